def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Base:
    def __add__(self, other):
        return "Base.add"

    def __radd__(self, other):
        return "Base.radd"

    def __lt__(self, other):
        return NotImplemented


class Derived(Base):
    def __radd__(self, other):
        return "Derived.radd"

    def __gt__(self, other):
        return "Derived.gt"


class Same(Base):
    pass


print(Base() + Derived(), Base() + Same(), 1 + Base(), [1] + Base(), Base() < Derived())
items = [1]
items += Base()
print(items)
attempt(lambda: Base() < Base())
attempt(lambda: Base() * 2)
attempt(lambda: -Base())
Base.__neg__ = lambda self: "added later"
print(-Derived())
del Base.__add__
attempt(lambda: Same() + 1)


class Wrong:
    def __len__(self):
        return -1

    def __repr__(self):
        return 1

    def __hash__(self):
        return "h"

    def __iter__(self):
        return []

    def __format__(self, spec):
        return None


for action in (len, bool, repr, str, hash, iter, format):
    attempt(lambda: action(Wrong()))


class Equal:
    def __eq__(self, other):
        return other == 1


print(Equal() != 1, Equal() != 2, 1 == Equal(), Equal() in [0, 1], Equal.__hash__)
attempt(lambda: {Equal()})


class Squares:
    def __getitem__(self, index):
        if index > 3:
            raise IndexError
        return index * index

    def __len__(self):
        return 4


print(list(Squares()), 9 in Squares(), list(reversed(Squares())))


class Money(int):
    def __add__(self, other):
        return Money(int(self) + other)

    def __repr__(self):
        return f"${int(self)}"


class Stack(list):
    def __mul__(self, other):
        return "many"


class Lenient(dict):
    def __missing__(self, key):
        return key * 2


print(Money(2) + 3, 3 + Money(2), Money(2) * 3, f"{Money(2)}", Stack([1]) + [2], Stack([1]) * 2, 2 * Stack([1]))
print(Lenient(a=1)["b"], Lenient().get("b"), Lenient(a=1) | {"c": 2}, type(Lenient().copy()))


class Countdown:
    def __iter__(self):
        return self

    def __next__(self):
        raise StopIteration("why")


attempt(lambda: next(Countdown()))
print(list(Countdown()), next(Countdown(), "default"))
