# Loops, sums and powers
import functools


@functools.cache
def triangle(n: int) -> int:
    return sum(i for i in range(1, n + 1))


total = 0
for n in range(1, 9):
    total += n**3
    print(n, total, "square" if total == triangle(n) ** 2 else "not a square")
