# The order of evaluation in assignments, and where each name lives.
def note(value):
    print("note", value, end="; ")
    return value


items = [0, 0, 0]
i = 0
i, items[i] = 1, 2
items[note(0)], items[note(1)] = note("a"), note("b")
items[note(2)] += note(5)
first = second = items[note(0)] = note([])
print(i, items, first is second)
a, (b, *c), [d] = 1, "xyz", {4}
*e, f = range(3)
print(a, b, c, d, e, f, {note(1): note(2), **{3: 4}}, [*c, *e], {*e}, (*c,))
for source in (5, [1], "abc", iter("abc"), {1: 1, 2: 2, 3: 3}):
    try:
        a, b = source
    except (TypeError, ValueError) as error:
        print(error)
print(a + (a := 10) + a, [y := n * 2 for n in range(3)], y, 1 < note(2) < note(0) < note(9))
print(0 or [] or "last", 1 and "" and 2, 1 < 2 == 2 in [2] is not None)

sum = sum([1, 2])
del sum
print(sum([3]))
count = 0


def bump():
    global count
    count += 1
    return count


print(count + bump() + count, [count for count in range(2)], count)
late = [lambda: n for n in range(3)]
print([call() for call in late], [[row * column for row in range(column)] for column in range(3)])


class Table:
    size = 2
    count = count + 1
    cells = [n for n in range(size)]
    __hidden = "private"
    del size

    def peek(self):
        return self.__hidden, __class__.__name__, (lambda: 0).__qualname__


print(Table.cells, Table.count, Table().peek(), Table._Table__hidden, hasattr(Table, "size"))


def unbound(flag):
    if flag:
        value = 1
    for value in ():
        pass
    try:
        print(value)
        del value
        print(value)
    except UnboundLocalError as error:
        print(error)


unbound(True)
unbound(False)
for n, (left, right) in enumerate(zip("ab", iter([1, 2, 3])), start=1):
    print(n, left, right)
source = iter(range(5))
for x, y in zip(source, "ab"):
    pass
print(list(source), any(note(n) > 0 for n in range(5)), all(n for n in ()), sorted(-n for n in (1, 2)))
try:
    print(list(next(source) for _ in "a"))
except RuntimeError as error:
    print(error, repr(error.__cause__))
