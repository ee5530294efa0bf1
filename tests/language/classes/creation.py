def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Plugin:
    known = []

    def __init_subclass__(cls, label="none", **rest):
        super().__init_subclass__(**rest)
        cls.known.append((cls.__name__, label))

    def __class_getitem__(cls, item):
        return cls.__name__, item


class A(Plugin, label="a"):
    pass


class B(Plugin):
    pass


C = type("C", (A, B), {"size": 3}, label="c")
print(Plugin.known, C[int], C.size, [base.__name__ for base in C.__mro__], Plugin.__subclasses__(), C.__bases__)
attempt(lambda: type("D", (Plugin, A), {}))
attempt(lambda: type("D", (A, A), {}))
attempt(lambda: type("D", (list, dict), {}))
attempt(lambda: type("D", (bool,), {}))
attempt(lambda: type("D", (A,), {}, colour=1))


class Single:
    instance = None

    def __new__(cls, *arguments):
        if cls.instance is None:
            cls.instance = super().__new__(cls)
        return cls.instance

    def __init__(self, value):
        self.value = value


class Other:
    def __new__(cls):
        return 5

    def __init__(self):
        print("never")


class Pair(tuple):
    def __new__(cls, first, second):
        return super().__new__(cls, (first, second))


class Passes:
    def __init__(self, value):
        super().__init__(value)


print(Single(1) is Single(2), Single.instance.value, Other(), Pair(1, 2), type(Pair(1, 2)[:]))
attempt(lambda: A(1))
attempt(lambda: Passes(1))
attempt(lambda: object.__new__(Pair))
print(list[int], dict[str, list[int]], int | None, isinstance(1, str | int), tuple[int, ...]([1]), type[A])


class Failure(KeyError, AttributeError):
    def __init__(self, code):
        self.code = code


error = Failure(3)
error.add_note("seen")
print(repr(error), error, error.code, error.__notes__, OSError(2, "gone", "f"), repr(OSError(13, "no")))
print(StopIteration(4).value, SystemExit(1, 2).code, UnicodeEncodeError("ascii", "é", 0, 1, "too big"))
