"""Sorting gives CPython's result, and makes the same comparisons in the same order."""

seed = 1


def below(limit):
    global seed
    seed = (seed * 6364136223846793005 + 1442695040888963407) % 2**64
    return (seed >> 33) % limit


def digest(items):
    total = 0
    for character in repr(items):
        total = (total * 31 + ord(character)) % 1000000007
    return total


class Logged:
    log = []

    def __init__(self, value):
        self.value = value

    def __lt__(self, other):
        Logged.log.append(self.value * 10000 + other.value)
        return self.value < other.value


class Fickle:
    def __init__(self, name):
        self.name = name

    def __lt__(self, other):
        return below(5) < 2


for size in (0, 1, 2, 3, 7, 24, 25, 63, 64, 65, 200, 700):
    shapes = [
        [below(1000) for _ in range(size)],
        [below(3) for _ in range(size)],
        [(size - index) // 3 for index in range(size)],
        [index % 97 + index // 200 * 40 for index in range(size)],
        [index if below(20) else below(size) for index in range(size)],
    ]
    Logged.log.clear()
    for shape in shapes:
        sorted(map(Logged, shape))
    fickle = [item.name for item in sorted(map(Fickle, range(size)))]
    print(size, len(Logged.log), hash(tuple(Logged.log)), hash(tuple(fickle)))

words = ["common prefix " * below(8) + "ab\0é"[below(4)] * below(10) for _ in range(300)]
floats = [(below(9) - 4) * 10.0 ** (below(5) * 70 - 150) * (-1) ** below(2) for _ in range(300)]
ints = [(below(99) - 50) << below(56) for _ in range(300)]
flags = [below(2) == 1 for _ in range(300)]
with_nan = [float("nan") if below(9) == 0 else float(below(50)) for _ in range(300)]
mixed = [(below(9) - 4, (below(9) - 4) / 2, True)[below(3)] for _ in range(300)]
for keys in (words, floats, ints, flags, with_nan, list(zip(flags, words, floats)), words + ["wide ✓"], ints + floats, mixed):
    order = range(len(keys))
    print(digest(sorted(keys)), digest(sorted(order, key=keys.__getitem__, reverse=True)))

items = [3, 1, "a", 2]
try:
    items.sort()
except TypeError as error:
    print(error, items)
items = [3, 1, 2]
try:
    items.sort(key=lambda item: items.append(item) or item)
except ValueError as error:
    print(error, items)
