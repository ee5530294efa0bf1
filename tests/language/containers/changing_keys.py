# A loop that swaps a dict's keys for others ends, or fails, at the same point as in CPython.


def attempt(table, change):
    seen = []
    try:
        for key in table:
            seen.append(key)
            change(table, key)
    except RuntimeError as error:
        seen.append(str(error))
    print(seen, table)


def rename(table, key):
    table[key * 2] = table.pop(key)


def to_numbers(table, key):
    value = table.pop(key)
    table[value + 100] = value + 100


def replace_last(table, key):
    last, value = table.popitem()
    table[last + type(last)(20)] = value


def reinsert(table, key):
    table[key] = table.pop(key)


for change in rename, to_numbers, replace_last, reinsert:
    for size in 1, 2, 3, 4, 5, 7, 10:
        attempt({letter: i for i, letter in enumerate("abcdefghij"[:size])}, change)
        attempt({i + 1: i for i in range(size)}, change)

emptied = {"a": 1, "b": 2}
del emptied["a"], emptied["b"]
print(list(emptied), list(reversed(emptied)), emptied.copy())
emptied["c"] = 3
print(next(iter(emptied)), emptied.popitem(), emptied)
