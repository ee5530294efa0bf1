import math
from math import sqrt

ints = [0, 1, -1, 7, -7, 3, -3, 9007199254740993, -9223372036854775807, 9223372036854775807]
for a in ints:
    for b in ints:
        if b != 0:
            print(a // b, a % b, a / b, divmod(a, b), a < b, a == float(b), a > float(b), a & b, a | b, a ^ b)

floats = [0.0, -0.0, 0.1, -2.5, 3.5, 1e15, 1e16, 1e-4, 9.9e-5, 1e22, 5e-324, 123456789.125, 2.675]
for x in floats:
    print(x, -x, abs(x), round(x, 2), f"{x:10.3f}|{x:<+12.2e}|{x:g}|{x:,}|{x:08.1%}", "%5.1f %-9g|%+e" % (x, x, x))
    for y in [0.3, -0.3, 2.0]:
        print(x % y, x // y, x / y, min(x, y), max(x, y))

# One variable can be an int at some times and a float at others.
total = 0
for step in [1, 2, 0.5, 0.5]:
    total += step
    print(total, total // 2, total % 2, total / 2, -total, total**2, f"{total:>6}", round(total), int(total))
print(max(1, 1.0), max(1.0, 1), min(2, 2.5), 1 if total > 9 else 0.5, 0 or 2.5, 3 and 4)
print(sum([0.1] * 10), sum([1e100, 1.0, -1e100]), sum(x for x in floats if x > 1e99), sum([1, 0.1, 2, 0.2]))
print(sum(i > 2 for i in range(6)), sum([], 0.0), True + True, True & False, -True, ~5, 1 << 62, -9 >> 1)
for n in range(-2, 3):
    print(2**n, (-3) ** n, 2.0**n, n in range(2), n not in range(-1, 1), -1 < n <= 1)
print(round(0.5), round(1.5), round(-2.5), math.floor(-0.5), math.ceil(0.5), math.gcd(-12, 18), sqrt(2), math.pi)
print(math.log(10), math.exp(1), math.sin(1), math.atan2(1, 2), 1e308 * 10, -math.inf, 100000.0)
print(f"{255:x} {255:#>6X} {5:08b} {-5:05d} {1234567:,} {7:^5}|{True:d} {True}", "%03d|%-4d|% d|%o %d%%" % (5, 5, 5, 8, 2.9))
print(list(range(9223372036854775800, 9223372036854775807, 5)), list(range(5, -5, -4)))
