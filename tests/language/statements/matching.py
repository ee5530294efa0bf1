# Each kind of pattern, and what a failed one leaves bound.
from collections import deque, namedtuple

Pair = namedtuple("Pair", "left right")


class Point:
    __match_args__ = ("x", "y")
    ORIGIN = 0

    def __init__(self, x, y):
        self.x, self.y = x, y


def describe(subject):
    match subject:
        case None | True:
            return "constant"
        case -1 | 2.5 | "text" as same:
            return f"literal {same}"
        case Point(Point.ORIGIN, y=0):
            return "origin"
        case Point(x, y) if x == y:
            return f"diagonal {x}"
        case Point(x=[first, *_]) | Pair(first, None):
            return f"first {first}"
        case []:
            return "empty"
        case [a, [b, c], *rest, last]:
            return f"nested {a} {b} {c} {rest} {last}"
        case (a, b):
            return f"two {a} {b}"
        case {"kind": "box", "size": int(size) | float(size), **others}:
            return f"box {size} {others}"
        case {}:
            return "mapping"
        case str(text) | bytes(text):
            return f"string {text}"
        case _:
            return "other"


for subject in (None, True, 1, -1, 2.5, "text", "ab", b"ab", Point(0, 0), Point(3, 3), Point([7, 8], 1), Point(1, 2),
                Pair(5, None), Pair(5, 6), (), [1, (2, 3), 4], deque([1, [2, 3], 4, 5, 6]), [1, [2], 3], range(2),
                {"kind": "box", "size": 2.0, "lid": 1}, {"kind": "box", "size": "big"}, {1, 2}):
    print(describe(subject))

kept = "before"
match [1, 2]:
    case [kept, 3]:
        pass
print(kept)
match [1, 2]:
    case [kept, 2] if False:
        pass
print(kept)
for subject in (Point(1, 2), 5):
    try:
        match subject:
            case Point(1, x=1):
                pass
            case int(1, 2):
                pass
    except TypeError as error:
        print(error)


class Logged(list):
    def __len__(self):
        print("len")
        return super().__len__()

    def __getitem__(self, index):
        print("item", index)
        return super().__getitem__(index)

    def __iter__(self):
        print("iter")
        return super().__iter__()


for subject in Logged([1, 2, 3]), range(10**18):
    match subject:
        case [_, _]:
            print("two")
        case [first, *_, _, last]:
            print(first, last)
    match subject:
        case [*_]:
            print("any")
