# Calls that compiled code inlines through a class: `__new__`, `__call__` and `with`. Each changes late in its loop.
import sys

ROUNDS = 5000


class Pair(tuple):
    def __new__(cls, left, right):
        return tuple.__new__(cls, (left, right))


def records():
    total = 0
    for i in range(ROUNDS):
        pair = Pair(i, right=0.5)
        total += pair[0] + len(pair)
        if i == ROUNDS - 2:
            pair.note = "late"
            print(type(pair).__name__, pair, vars(pair), hash(pair) == hash((i, 0.5)))
    return total


class Base:
    def __new__(cls, n, *, tag):
        if n == ROUNDS - 3:
            return "no instance"
        return object.__new__(Special if n == ROUNDS - 2 else cls)


class Special(Base):
    def __init__(self, n, *, tag):
        print("initialised with", n, tag)


def creation():
    names = [type(Base(i, tag=[i])).__name__ for i in range(ROUNDS)]
    Base.__init__ = lambda self, n, tag: names.append(n)
    for i in range(3):
        Base(i, tag=None)
    return names[-7:]


class Scale:
    def __call__(self, n, by=2):
        return n * by


def calls(scale):
    total = 0
    for i in range(ROUNDS):
        total += scale(i) + scale(i, by=3)
        if i == ROUNDS - 5:
            Scale.__call__ = lambda self, n, by=0: -1
    return total


class Depth:
    level = 0

    def __enter__(self):
        self.level += 1
        return self.level

    def __exit__(self, kind, error, traceback):
        self.level -= 1
        if kind:
            print("leaving on", kind.__name__, "at line", traceback.tb_lineno, sys._getframe(1).f_code.co_name)
        return True


def managed(depth):
    total = 0
    for i in range(ROUNDS):
        with depth as outer, depth as inner:
            total += outer + inner // (ROUNDS - 4 - i)
            if i == ROUNDS - 2:
                Depth.__exit__ = lambda *arguments: print("replaced")
    return total, depth.level


class Holder:
    def __init__(self, number):
        for _ in range(2):
            self.number = number


def huge_argument(number):
    return Holder(number * 1e30).number


print(records(), creation(), calls(Scale()), managed(Depth()))
print([huge_argument(1.5 if i < ROUNDS else 1e200) for i in range(ROUNDS + 1)][-2:])
