# Loops whose numbers change type or size after the code has been compiled.
import math

EDGES = [0, 1, -1, 2, 7, -7, 61, 62, 63, 2**31, 2**53 + 1, 2**61, 2**62 - 1, -(2**62), 2**62, True, False, 0.0, -0.0,
         0.5, -2.5, 1e-200, 1e200, 1e308, 5e-324, math.inf, math.nan]
BINARY = [
    lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a / b, lambda a, b: a // b,
    lambda a, b: a % b, lambda a, b: a & b, lambda a, b: a | b, lambda a, b: a ^ b, lambda a, b: a >> b,
    lambda a, b: a << min(b, 70), lambda a, b: (a < b, a <= b, a == b, a != b), lambda a, b: 1 if not a >= b else 0,
    lambda a, b: (min(a, b), max(a, b)), lambda a, b: sum(n for n in (a, b, a, 0.1, b)),
]
UNARY = [
    lambda a: (a % 7, a // 7, a % 8, a // 8, a % 1, a // 1), lambda a: (a % 1000000007, a // (2**61 - 1), a % -3),
    lambda a: (a * 3, 5 - a, a + a), lambda a: a**2, lambda a: a**3, lambda a: a**0.5, lambda a: (a / 2, a / 3),
    lambda a: (-a, +a, abs(a)), lambda a: ~a, lambda a: (a << 3, a >> 3), lambda a: int(a), lambda a: float(a),
    lambda a: f"{a}", lambda a: "yes" if a else "no", lambda a: math.sqrt(a), lambda a: math.floor(a),
    lambda a: math.log(a), lambda a: math.exp(a), lambda a: ord(chr(a)), lambda a: [n for n in range(a, a + 5, 2)],
]


def attempt(function, *arguments):
    try:
        return repr(function(*arguments))
    except (ArithmeticError, TypeError, ValueError) as error:
        return repr(error)


def digest(texts):
    value = 0
    for text in texts:
        for letter in text:
            value = (value * 131 + ord(letter)) % 1000000007
    return value


for number, function in enumerate(BINARY):
    print(number, digest(attempt(function, a, b) for a in EDGES for b in EDGES))
for number, function in enumerate(UNARY):
    print(number, digest(attempt(function, a) for a in EDGES[:5] * 2 + [0.25] * 6 + EDGES))

total, scale, tiny, best = 0, 1, 1.0, 0
for n in range(2500):
    total += n / 7
    scale = scale * 3 if n > 2400 else scale + 1
    tiny = tiny / 1.5
    if n % 700 == 699:
        best = total
print(total, scale, tiny, best)
print(digest(repr((n * 0.37) ** 2) + repr((n * 1.13) ** 0.5) for n in range(30000)))
