# A call that has met a few callees, and then gets arguments that one of them has not had.
class Settings:
    def __init__(self, values):
        self.values = values

    def get(self, key, default=None):
        return ("mine", self.values.get(key, default))


def look_up(table, key):
    return table.get(key)


def extreme(is_least, a, b):
    return (min if is_least else max)(a, b)


def convert(which, value):
    return (abs if which == 0 else float if which == 1 else str)(value)


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except TypeError as error:
        return str(error)


for tables in ([{"a": 1, 2: 3}, Settings({"a": 2})], [Settings({"a": 2}), {"a": 1, 2: 3}]):
    for i in range(6000):
        look_up(tables[i % 2], "a")
    print([look_up(table, key) for key in (2, 2.0, None, "a") for table in tables])

for i in range(6000):
    extreme(i % 2, i, 7)
    convert(i % 3, -i)
print([extreme(which, a, b) for a, b in (("a", "b"), (1.5, 2), ([2], [1])) for which in (0, 1)])
print([attempt(convert, which, value) for value in (-2.5, "3", None, -(2**70)) for which in range(3)])
