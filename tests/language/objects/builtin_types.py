from _types import GenericAlias, MappingProxyType, MethodType, SimpleNamespace


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


print(dict[str, list[int]], tuple[()], tuple[int, ...], [*tuple[int]], GenericAlias(list, ([int], None)))
print(int | None | int, (int | str) == (str | int), hash(int | str) == hash(str | int), isinstance("", int | str))
attempt(lambda: isinstance([], list[int]))
attempt(lambda: list[int][str])
attempt(lambda: int | 3)
print(list[int]("ab"), list[int].append is list.append, type("Numbers", (list,), {})[int])

space = SimpleNamespace({"a": 1}, b=2)
space.me = space
print(space, SimpleNamespace(x=1) == SimpleNamespace(x=1), SimpleNamespace(x=1).__replace__(y=2))

view = MappingProxyType({"k": 1})
print(view | {"j": 2}, list(view.items()), len(view))
attempt(lambda: MappingProxyType([]))
print(MethodType(len, "abc")(), dict.__dict__["fromkeys"](dict, "a"), pow(3, 4, 5), (3).__pow__(4, 5))


class Point:
    __slots__ = ("x", "__y", "__dict__")

    def __init__(self):
        self.x, self.__y, self.z = 1, 2, 3

    @classmethod
    def origin(cls):
        "The origin."


print(Point().__getstate__(), [name for name in dir(Point()) if not name.endswith("__")])
print(vars(Point)["origin"].__doc__, Point.x.__objclass__.__name__, super(Point), Point.__mro__ is Point.__mro__)
print(sorted(set(vars(object)) ^ set(dir(object))), len.__text_signature__, str.split.__text_signature__)
print(all(isinstance(value.__doc__, str) for value in (len, int, 1, str.split, b"".split, int.__add__, KeyError)))
attempt(lambda: setattr(int, "x", 1))
attempt(lambda: object.__setattr__(Point, "x", 1))
