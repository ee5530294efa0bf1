def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Recorder(dict):
    def __setitem__(self, key, value):
        if not key.startswith("__"):
            print("  sets", key)
        super().__setitem__(key, value)


class Meta(type):
    @classmethod
    def __prepare__(meta, name, bases, **keywords):
        print("prepare", name, keywords)
        return Recorder(given=7)

    def __new__(meta, name, bases, body, **keywords):
        print("new", name, [base.__name__ for base in bases])
        return super().__new__(meta, name, bases, body, **keywords)

    def __init__(cls, name, bases, body, **keywords):
        print("init", name)

    def __call__(cls, *arguments):
        return "made", super().__call__(*arguments).__class__.__name__

    def __instancecheck__(cls, value):
        return value == 42

    def __len__(cls):
        return 3

    @property
    def label(cls):
        return cls.__name__.lower()

    def describe(cls):
        return "meta " + cls.__name__


class Named:
    def __set_name__(self, owner, name):
        print("  named", owner.__name__, name)


class Base(metaclass=Meta):
    label = "hidden by the metaclass"
    double = given * 2  # noqa: F821

    def __init_subclass__(cls, colour=None):
        print("  subclass", cls.__name__, colour)


class Child(Base, colour="red"):
    field = Named()

    def which(self):
        return __class__


print(Child(), len(Child), Child.label, Child.double, Child.describe(), isinstance(42, Child), Child.which(None))
print(object.__new__(Child).label)
attempt(lambda: object.__new__(Child).describe)


class Other(type):
    pass


attempt(lambda: type("Clash", (Base, Other("O", (), {})), {}))
attempt(lambda: type("Twice", (int, str), {}))
attempt(lambda: type("Order", (object, int), {}))


class StandIn:
    def __mro_entries__(self, bases):
        return (dict,)


class Resolved(StandIn()):
    pass


print(Resolved.__bases__, type(Resolved.__orig_bases__[0]).__name__)
attempt(lambda: type("Direct", (StandIn(),), {}))


class Mixin:
    greeting = "hello"


class Adopting(type):
    def mro(cls):
        return [cls, Mixin, object]


class Adopted(metaclass=Adopting):
    pass


for greeting in ("hello", "goodbye", "again"):
    Mixin.greeting = greeting
    print(Adopted().greeting, issubclass(Adopted, Mixin), Mixin.__subclasses__())


class Forgetful(type):
    def __new__(meta, name, bases, body):
        return super().__new__(meta, name, bases, {key: body[key] for key in body if key != "__classcell__"})


def forget():
    class Lost(metaclass=Forgetful):
        def method(self):
            return __class__


attempt(forget)


class Listing(metaclass=lambda name, bases, body: sorted(key for key in body if not key.startswith("_"))):
    b = a = 0


print(Listing)


class Abstract:
    pass


Abstract.__abstractmethods__ = frozenset({"run", "jump"})
attempt(Abstract)
Abstract.__abstractmethods__ = frozenset()
attempt(lambda: type(Abstract()).__name__)
