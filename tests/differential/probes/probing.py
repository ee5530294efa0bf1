"""Calls a function on many arguments, and prints each result or error."""


class Index:
    def __init__(self, value):
        self.value = value

    def __index__(self):
        return self.value

    def __repr__(self):
        return f"Index({self.value!r})"


class Real:
    def __init__(self, value):
        self.value = value

    def __float__(self):
        return self.value

    def __repr__(self):
        return f"Real({self.value!r})"


class Int(int):
    pass


class Float(float):
    pass


class Str(str):
    pass


class Bytes(bytes):
    pass


INF = float("inf")
NAN = float("nan")
WRONG = [None, "a", b"a", 1.5, 1, [], (1,)]


def show(label, function, *arguments, **keywords):
    shown = ascii(arguments) + (ascii(keywords) if keywords else "")
    try:
        result = function(*arguments, **keywords)
        outcome = f"{type(result).__name__} {result!a}"
    except Exception as error:
        outcome = f"{type(error).__name__}: {str(error)!a}"
    print(label, shown[:200], "->", outcome)


def grid(label, function, *pools):
    """Every combination of one value from each pool."""
    combinations = [()]
    for pool in pools:
        combinations = [(*chosen, value) for chosen in combinations for value in pool]
    for arguments in combinations:
        show(label, function, *arguments)


def misuse(label, function, *good):
    """From a good call: every shorter one, a longer one, an unknown keyword, and wrong types in each place."""
    for count in range(len(good) + 1):
        show(label, function, *good[:count])
    show(label, function, *good, 1)
    show(label, function, *good, unknown=1)
    for place in range(len(good)):
        for wrong in WRONG:
            show(label, function, *good[:place], wrong, *good[place + 1 :])


def method(receiver, name):
    """Calls the method as source would, which decides how CPython words some errors."""
    unbound = getattr(type(receiver), name)
    return lambda *arguments, **keywords: unbound(receiver, *arguments, **keywords)


class Dice:
    """Seeded choices that do not depend on the random module."""

    def __init__(self, seed):
        self.state = seed

    def below(self, limit):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 16) % limit

    def pick(self, choices):
        return choices[self.below(len(choices))]

    def text(self, pieces, longest):
        return pieces[0][:0].join([self.pick(pieces) for _ in range(self.below(longest + 1))])

    def integer(self, bits):
        number = 0
        for _ in range(bits // 32 + 1):
            number = number << 32 | self.pick([0, 2**32 - 1, self.below(2**32), self.below(2**32)])
        return (number >> self.below(bits)) * self.pick([1, -1])

    def real(self):
        if self.below(2):
            return (self.below(2000001) - 1000000) / 10 ** self.below(8)
        return (self.below(2**47) * 64 + self.below(64) - 2**52) * 2.0 ** self.pick([-52, -45, self.below(1900) - 1000])
