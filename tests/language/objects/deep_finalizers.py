# Depth alone does not change the order in which a structure's parts are freed.
import _weakref

events = []


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        events.append(self.name)


class Link:
    def __init__(self, inner, payload):
        self.inner = inner
        self.payload = payload


WRAPPERS = {
    "tuple": lambda inner, payload: (payload, inner),
    "list": lambda inner, payload: [payload, inner],
    "dict": lambda inner, payload: {"inner": inner, "payload": payload},
    "instance": Link,
}

for name, wrap in WRAPPERS.items():
    chain = None
    for level in range(900):
        chain = wrap(chain, Noisy(level))
    del chain
    print(name, events == list(range(900)), events[:3])
    events.clear()


def dive():
    dive()


def watch_and_overflow():
    watcher = None
    watched = Link(None, None)
    watcher = _weakref.ref(watched, lambda _: events.append("callback"))
    dive()
    return watcher


try:
    watch_and_overflow()
except RecursionError:
    events.append("caught")
print(events)
