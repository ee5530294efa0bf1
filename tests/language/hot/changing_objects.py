# Loops in which classes, functions and containers change under compiled and inlined code.
class Shape:
    sides = 0

    def __init__(self, size):
        self.size = size

    def area(self):
        return self.size * self.sides

    @property
    def double(self):
        return self.size * 2

    def __add__(self, other):
        return NotImplemented if other == 2450 else Shape(self.size + 1)

    def __getitem__(self, index):
        return self.size // index


class Square(Shape):
    sides = 4

    def __init__(self, size=2):
        super().__init__(size)


def measure(shape, scale=1, *, offset=0):
    return shape.area() * scale + shape.double + offset


total = 0
shape = Square()
for n in range(2600):
    if n == 2100:
        Square.sides = 5
    elif n == 2200:
        Shape.area = lambda self: -1
    elif n == 2250:
        shape.area = lambda: 100
    elif n == 2300:
        shape = Square(size=1.5)
        shape.late = 3
    elif n == 2350:
        del shape.size
    elif n == 2353:
        shape = Shape(7)
    elif n == 2500:
        measure = lambda shape, scale, offset: 1
    try:
        total += measure(shape, offset=n, scale=2) + (shape + n).size + shape[2400 - n] + getattr(Square(), "late", 0)
    except (AttributeError, TypeError, ZeroDivisionError) as error:
        print(n, error, error.__traceback__.tb_lineno)
print(total)


def borrowed(rounds):
    lengths = 0
    for n in range(rounds):
        rows = [[n] * 3, [str(n) * 2]]
        first, text = rows[0], rows[1][0]
        rows[0] = rows[1] = None
        filler = [[0] * 3, "zz" + str(n)]
        table = {"key": (n, filler)}
        pair = table["key"]
        table["key"] = n
        lengths += first[2] + len(text) + pair[0] + len(pair[1])
    return lengths


print(borrowed(2500))


def depth(n):
    try:
        return through(n + 1)
    except RecursionError:
        return n


def through(n):
    return depth(n + 1)


print([depth(0) for _ in range(8)])


def walk(sources):
    seen = 0
    for source in sources:
        for item in source:
            seen += len(str(item))
    return seen


print(walk([[1, 2]] * 2000 + [(3, 4), "ab", "日本", {5: 6}, range(9, 0, -4), {7}, (n for n in "xyz"), b"ab"]))
table = dict.fromkeys(range(3000), 1)
try:
    for key, value in table.items():
        if key == 2900:
            del table[0]
except RuntimeError as error:
    print(key, error)
data, text = bytearray(300), bytes(range(256))
for n in range(2300):
    try:
        data[n % 301 - 1] = text[n % 258 - 1] + n // 2290
    except (IndexError, ValueError) as error:
        total += len(str(error))
print(total, sum(byte for byte in data), sum(byte for byte in text), len(data))
