# Every form of parameter against every mistake in a call.
def plain(a, b, c):
    return a, b, c


def mixed(first, /, second, third=3, *, only, colour=5):
    """  Summary.

        Indented.
    Done.
    """
    return first, second, third, only, colour


def spread(a=1, *rest, key=None, **others):
    return a, rest, key, others


def nothing():
    pass


class Box:
    def __init__(self, size, label="box"):
        self.size, self.label = size, label

    def __repr__(self):
        return f"Box({self.size}, {self.label})"


class Talkative:
    def __init__(self):
        return 1


CALLS = [
    lambda: plain(), lambda: plain(1), lambda: plain(1, 2), lambda: plain(1, 2, 3, 4), lambda: plain(1, c=3, b=2),
    lambda: plain(1, 2, a=3), lambda: plain(1, 2, d=3), lambda: plain(*"ab", **{"c": 3}), lambda: plain(*1),
    lambda: plain(1, *2), lambda: plain(**[]), lambda: plain(**{1: 2}), lambda: plain(a=1, **{"a": 2}),
    lambda: mixed(1, 2), lambda: mixed(1, 2, only=4), lambda: mixed(1, 2, 3, 4), lambda: mixed(1, 2, 3, 4, only=1),
    lambda: mixed(first=1, second=2, only=3), lambda: mixed(1, 2, only=3, color=4), lambda: nothing(1),
    lambda: spread(), lambda: spread(1, 2, 3, key=4, rest=5), lambda: spread(*[1], 2, *[3], x=1, **{"y": 2}),
    lambda: Box(), lambda: Box(label="a", size=1), lambda: Box(1, 2, 3), lambda: Talkative(), lambda: Box(1)(),
]
for _ in range(3):
    for call in CALLS:
        try:
            print(call())
        except TypeError as error:
            print(error)
print(repr(mixed.__doc__), mixed.__defaults__, mixed.__kwdefaults__, plain.__doc__, Box.__init__.__qualname__)
