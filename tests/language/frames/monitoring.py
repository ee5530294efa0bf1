import sys

events = []


def note(frame, event, argument):
    detail = argument.__name__ if event.startswith("c_") else frame.f_lineno - frame.f_code.co_firstlineno
    events.append(f"{frame.f_code.co_name}:{event}:{detail}")
    return note


class Manager:
    def __enter__(self): return self
    def __exit__(self, *details): return True


def pairs():
    yield 1
    yield len("ab")


def work():
    total = 0
    for item in pairs():
        if item == 1:
            continue
        total += item
    else:
        pass
    while True:
        with Manager():
            raise KeyError
        break
    return total


for install in (sys.settrace, sys.setprofile):
    install(note)
    work()
    install(None)
    print(*events)
    events.clear()


def refuse(frame, event, argument):
    raise RuntimeError(event)


sys.settrace(refuse)
try:
    work()
except RuntimeError as error:
    print(error, sys.gettrace())
