"""Printing or comparing very deep data raises RecursionError, and freeing it does not crash."""

from collections import deque


def nest(wrap, depth):
    value = None
    for _ in range(depth):
        value = wrap(value)
    return value


for wrap in (lambda x: [x], lambda x: (x,), lambda x: {0: x}, lambda x: deque([x]), lambda x: slice(x), ValueError):
    print(len(repr(nest(wrap, 2000))), nest(wrap, 2000) == nest(wrap, 2000))
    deep, twin = nest(wrap, 300_000), nest(wrap, 300_000)
    for action in (repr, lambda value: value == twin):
        try:
            print(action(deep))
        except RecursionError as error:
            print("RecursionError", str(error).partition(") ")[2])

ring, other = [], []
ring.append(ring)
other.append(other)
try:
    ring == other
except RecursionError:
    print("RecursionError for a ring")
try:
    isinstance(1, nest(lambda x: (x or str,), 300_000))
except RecursionError:
    print("RecursionError for isinstance")
for size in (2**40, 2**62):
    try:
        [0] * size
    except MemoryError:
        print("MemoryError")
