# Growing in place must never show through another reference, however the target is spelt and however hot the loop.
class Bag:
    shared = []

    def __init__(self):
        self.items, self.text = [], ""


def change(bag, rows):
    bag.items = ["swapped"]
    rows.reverse()
    return 0


def grow(steps):
    items, text, bag, rows, table, kept = [], "", Bag(), [[], []], {(1, "k"): ""}, []
    for n in range(steps):
        before, old_text = items, text
        if n % 3:
            before = old_text = None
        items = items + [n]
        items = items + [n] + [len(items)]
        text = text + str(n) + "," + text[:1]
        bag.items = bag.items + [n]
        bag.text += "é" if n % 5 else "日"
        rows[n % 2] = rows[n % 2] + [n]
        rows[len(rows) - 1] = rows[len(rows) - 1] + [-n]
        table[1, "k"] = table[1, "k"] + "x" + "y"
        Bag.shared = Bag.shared + [n]
        if n % 4 == 0:
            kept.append((before, old_text, bag.items, bag.text, rows[0], table[1, "k"], Bag.shared))
    return kept, items, text


for steps in (0, 2, 9, 14):
    print(grow(steps))

bag, rows = Bag(), [[1] + [2], [3] + [4]]
rows[0] = rows[0] + [change(bag, rows)]
print(rows)
items = [1] + [2]
items = items + [3] + [items.pop()]
print(items)
items = items + [items]
print(len(items), len(items[-1]))
frozen = ([1] + [2],)
try:
    frozen[0] = frozen[0] + [3]
except TypeError:
    print(frozen)


class Heir(Bag):
    pass


Bag.shared = [1] + [2]
Heir.shared = Heir.shared + [3]
bag.shared = bag.shared + [4]
print(Bag.shared, Heir.shared, bag.shared)


class Absorbs:
    def __radd__(self, other):
        return ("absorbed", other)


text = "a" + str(1)
text = text + "b" + Absorbs()
print(text)


def total():
    return len(log)


log = []
for n in range(40):
    log = log + [total()]
    same = log
    log = log + [n]
print(log[-4:], same[-2:])
