def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Bag:
    shared = 1


early = Bag()
for number in range(80):
    setattr(early, f"field{number}", number)
late = Bag()
late.field70, late.field3, late.shared = "seventy", "three", 2
print(sum(getattr(early, f"field{number}") for number in range(80)), late.field70, late.field3, late.shared, early.shared)
del late.shared, late.field70
attempt(lambda: (late.shared, late.field70))
attempt(lambda: delattr(late, "field4"))


class Fallback:
    def __getattr__(self, name):
        if name.startswith("no"):
            raise AttributeError(name)
        return name.upper()

    @property
    def broken(self):
        return self.nothing


print(Fallback().abc, hasattr(Fallback(), "nope"), Fallback().broken)


class Watched:
    def __getattribute__(self, name):
        print("read", name)
        return super().__getattribute__(name)

    def __setattr__(self, name, value):
        object.__setattr__(self, name, value * 2)

    def __delattr__(self, name):
        print("kept", name)


watched = Watched()
watched.size = 4
del watched.size
print(watched.size)


class Checked:
    def __set_name__(self, owner, name):
        self.name = "_" + name

    def __get__(self, instance, owner):
        return owner.__name__ if instance is None else getattr(instance, self.name, 0)

    def __set__(self, instance, value):
        if value < 0:
            raise ValueError(self.name)
        setattr(instance, self.name, value)


class Box:
    width = Checked()

    def __init__(self):
        self.width = 3


print(Box().width, Box.width)
attempt(lambda: setattr(Box(), "width", -1))
attempt(lambda: delattr(Box(), "width"))


class Slotted:
    __slots__ = ("x", "__hidden")

    def __init__(self):
        self.__hidden = 5


class Shadowing(Bag):
    __slots__ = ("shared",)


slotted = Slotted()
attempt(lambda: slotted.x)
attempt(lambda: setattr(slotted, "y", 1))
attempt(lambda: Shadowing().shared)
print(slotted._Slotted__hidden, Slotted.x, hasattr(slotted, "__dict" + "__"))


try:
    late.missing
except AttributeError as error:
    print(error.name, error.obj is late)


class Described(property):
    """The class's own text."""


def documented(self):
    """The getter's text."""


print(Described(documented).__doc__, Described(documented, doc="given").__doc__, Described.__doc__)
