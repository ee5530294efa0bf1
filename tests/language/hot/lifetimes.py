# In compiled code, objects are freed just when they are in the interpreter.
import _weakref

ROUNDS = 3000
events = []


class Noted:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        events.append(self.name)


class Box:
    def __init__(self, item):
        self.item = item


def summary(title, counts):
    print(title, sorted(set(counts[1:])), events[-3:])
    events.clear()


def held_by_a_dead_variable():
    counts = []
    for i in range(ROUNDS):
        unused = Noted(i)
        counts.append(i - len(events))
        unused = None
        counts.append(i - len(events))
    return counts


def held_by_an_object_never_made():
    counts = []
    for i in range(ROUNDS):
        box = Box((Noted(i), 1))
        counts.append(i - len(events))
        del box
        counts.append(i - len(events))
    return counts


def borrowed_from_what_goes():
    counts = []
    box = Box(None)
    for i in range(ROUNDS):
        box.item = [Noted(i)]
        first = box.item[0]
        box.item = None
        counts.append(first.name - len(events))
        first = 0
        counts.append(i - len(events))
    return counts


def forget(argument, i):
    del argument
    return i - len(events)


def given_to_a_callee():
    return [forget(Noted(i), i) for i in range(ROUNDS)]


def two(i):
    first = Noted("first")
    second = Noted("second")
    return i


def in_order():
    return [2 * two(i) - len(events) for i in range(ROUNDS)]


def weakly_held():
    counts = []
    for i in range(ROUNDS):
        box = Box(i)
        reference = _weakref.ref(box, lambda _: events.append("gone"))
        counts.append(i - len(events))
        box = None
        counts.append(i - len(events))
    return counts


for case in (
    held_by_a_dead_variable,
    held_by_an_object_never_made,
    borrowed_from_what_goes,
    given_to_a_callee,
    in_order,
    weakly_held,
):
    summary(case.__name__, case())


class Pair:
    def __init__(self, left, right):
        self.left = left
        self.right = right


def held_twice():
    first = Noted("first")
    second = Noted("second")
    again = first


def part_outlives_whole(boxes):
    part = None
    whole = boxes.pop()
    part = whole.left


def parts_of_an_object_never_made():
    pair = Pair(Noted("left"), Noted("right"))


for case in held_twice, lambda: part_outlives_whole([Pair(Noted("left"), Noted("right"))]), parts_of_an_object_never_made:
    orders = set()
    for _ in range(ROUNDS):
        case()
        orders.add(tuple(events))
        events.clear()
    print(orders)


class Reader:
    def __del__(self):
        events.append(step - total)


total = 0
for step in range(ROUNDS):
    total += 1
    reader = Reader()
print(set(events))
