# Each assumption about a class is broken in the middle of a hot loop: by a callee, a finalizer and a late import.
import sys

pending = []


class Trigger:
    def __del__(self):
        if pending:
            pending.pop()()


def by_call():
    if pending:
        pending.pop()()


def by_import():
    if pending:
        import make_pending_change  # noqa: F401

        del sys.modules["make_pending_change"]


# Each gets code of its own, so that nothing learnt from one serves the next.
LOOP = """
def loop():
    seen = []
    for step in range(4000):
        if step == 3000:
            pending.append(change)
        {interruption}
        try:
            value = {reading}
        except AttributeError as error:
            value = str(error)
        if not seen or seen[-1][1] != value:
            seen.append((step, value))
    return seen
"""


def run(interruption):
    class Base:
        limit = 1

        def size(self):
            return 1

    class Derived(Base):
        def __init__(self):
            self.own = "own"

        def inherited(self):
            return super().size()

    class Other:
        def size(self):
            return "other"

    class Late:
        def __repr__(self):
            return "late"

    class Meta(type):
        pass

    class Governed(metaclass=Meta):
        mode = "class"
        field = Late()

    item, governed = Derived(), Governed()
    names = globals() | locals()

    def watch(reading, change):
        scope = names | {"change": change}
        exec(LOOP.format(interruption=interruption, reading=reading), scope)
        return scope["loop"]()

    def move_limit():
        for number in range(50):
            setattr(Base, f"filler{number}", number)
        Base.limit = 4

    return [
        watch("item.size()", lambda: setattr(Base, "size", lambda self: 2)),
        watch("item.inherited()", lambda: setattr(Base, "size", lambda self: 3)),
        watch("item.size()", lambda: setattr(Derived, "size", staticmethod(lambda: 4))),
        watch("item.size()", lambda: delattr(Derived, "size")),
        watch("Derived.limit", lambda: setattr(Base, "limit", 2)),
        watch("item.limit", lambda: setattr(Base, "limit", 3)),
        watch("item.limit", move_limit),
        watch("item.limit", lambda: setattr(Base, "limit", property(lambda self: 5))),
        watch("item.own", lambda: vars(item).update(own="through the dict")),
        watch("item.own", lambda: setattr(Base, "own", property(lambda self: "property"))),
        watch("item.absent", lambda: setattr(Base, "__getattr__", lambda self, name: name)),
        watch("item.limit", lambda: setattr(Base, "__getattribute__", lambda self, name: "intercepted")),
        watch("item.size", lambda: (setattr(Derived, "__bases__", (Other,)), setattr(item, "size", "own size"))),
        watch("Derived().own", lambda: setattr(Derived, "__init__", lambda self: None)),
        watch("type(Derived()).__name__", lambda: setattr(Derived, "__new__", lambda cls: Other())),
        watch("isinstance(item, Derived)", lambda: setattr(item, "__class__", Other)),
        watch("repr(governed.field)", lambda: setattr(Late, "__get__", lambda self, instance, owner: "descriptor")),
        watch("Governed.mode", lambda: setattr(Meta, "mode", property(lambda cls: "metaclass"))),
        watch("bool(governed)", lambda: setattr(Governed, "__len__", lambda self: 0)),
    ]


results = run("by_call()")
print(*results, sep="\n")
print(run("Trigger()") == results, run("by_import()") == results)


class Counter:
    count = 0

    def __init__(self):
        Counter.count += 1
        self.number = self.count


print([Counter().number for _ in range(5000)][-1], Counter.count)

for target in (int, type("Slotted", (), {"__slots__": ("x",)})):
    try:
        Counter().__class__ = target
    except TypeError as error:
        print(error)
