# Frames of compiled and inlined calls, with objects that were never made, look as the interpreter's do.
import sys

ROUNDS = 3000


class Point:
    def __init__(self, x, y):
        self.x = x
        self.y = y


def shown(value):
    if isinstance(value, Point):
        return vars(value)
    if callable(value):
        return value.__name__, value(1)
    return value


def look(i):
    if i != ROUNDS - 100:
        return
    frame = sys._getframe(1)
    while frame.f_code.co_name != "<module>":
        print(frame.f_code.co_name, frame.f_lineno, {name: shown(value) for name, value in frame.f_locals.items()})
        frame = frame.f_back


def inner(i, *rest, **named):
    point = Point(i, i / 4)
    alias = point
    look(i)
    return point.x + alias.y + len(rest) + named["scale"]


def outer():
    total = 0.0
    for i in range(ROUNDS):
        pair = (i, i * 0.5)
        wide = (i * 6364136223846793005 + 1) & 0xFFFFFFFFFFFFFFFF
        shift = lambda x, by=i: x + by
        total += inner(shift(0), pair, wide, scale=2)
    return total


print(outer())


def meddle(i):
    if i == ROUNDS - 100:
        variables = sys._getframe(1).f_locals
        variables["step"] = 1000
        variables["point"].x = -1


def meddled():
    total, step = 0, 1
    for i in range(ROUNDS):
        point = Point(i, 0)
        meddle(i)
        total += step + point.x
    return total


print(meddled())


def divide(point):
    return point.x // point.y


def failing():
    total = 0
    for i in range(ROUNDS):
        total += divide(Point(i, ROUNDS - 1 - i))


try:
    failing()
except ZeroDivisionError as error:
    entry = error.__traceback__.tb_next
    while entry:
        print(entry.tb_lineno, {name: shown(value) for name, value in entry.tb_frame.f_locals.items()})
        entry = entry.tb_next


def leaf(n):
    return n + 1


def deep(n):
    global reached
    reached = leaf(n)
    deep(n + 1)


sys.setrecursionlimit(300)
depths = set()
for _ in range(20):
    try:
        deep(0)
    except RecursionError:
        depths.add(reached)
print(depths)
