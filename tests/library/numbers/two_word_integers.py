# Ints around the sizes where their representation changes.
import math
import warnings

EDGES = [
    sign * (2**bits + step)
    for bits in (0, 31, 53, 62, 63, 64, 65, 127, 128, 129)
    for step in (-1, 0, 6)
    for sign in (1, -1)
]
OPERATIONS = {
    "product": lambda a, b: a * b,
    "quotient": lambda a, b: b and (a / b).hex(),
    "gcd": lambda a, b: math.gcd(a * 6, b * 4),
    "lcm": math.lcm,
    "shift": lambda a, b: a << b % 70,
    "conversions": lambda a, b: (hash(a + b), float(a + b), int(float(a + b))),
    "bytes": lambda a, b: (
        (data := (a + b).to_bytes(17, signed=True)),
        int.from_bytes(data[b % 17 :], "little", signed=True),
    ),
}
for name, operation in OPERATIONS.items():
    text = repr([operation(a, b) for a in EDGES for b in EDGES])
    print(name, int.from_bytes(text.encode()) % (2**89 - 1))


class Loose:
    def __index__(self):
        return True

    def __float__(self):
        return type("Real", (float,), {})(2)

    def __complex__(self):
        return type("Plane", (complex,), {})(3)


with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    print(int(Loose()), float(Loose()), complex(Loose()), ~bool(EDGES), complex(1j, 1j))
for warning in caught:
    print(warning.category.__name__, warning.message)
print(int(memoryview(b"12")), float(memoryview(b"1.5")), float.__getformat__("double"))
print([float.fromhex(text) for text in ("0x0.ffffffffffffecp-1022", "0x1.000000000000000000001p-1075", "0x1p-1075")])
