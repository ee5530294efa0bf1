"""A long random walk over sets of numbers, whose order must stay CPython's."""

seed = 7


def below(limit):
    global seed
    seed = (seed * 6364136223846793005 + 1442695040888963407) % 2**64
    return (seed >> 33) % limit


def element():
    return (below(40), below(40) * 64, below(9) / 4, (below(4), below(4)), frozenset([below(5), 9]), -below(9))[below(6)]


def operand():
    items = [element() for _ in range(below(3) ** 4)]
    return (items, set(items), dict.fromkeys(items), dict.fromkeys(items).keys(), sets[below(4)])[below(5)]


METHODS = "union intersection difference symmetric_difference".split()
UPDATES = "update update update intersection_update difference_update symmetric_difference_update".split()
sets = [set() for _ in range(4)]
total = 0
for step in range(1, 6001):
    chosen = sets[below(4)]
    action = below(8)
    if action < 2:
        chosen.add(element())
    elif action == 2:
        chosen.discard(element())
    elif action == 3 and chosen:
        chosen.pop()
    elif action == 4:
        chosen = sets[below(4)] = getattr(chosen, METHODS[below(4)])(operand())
    elif action == 5:
        getattr(chosen, UPDATES[below(6)])(operand())
    elif action == 6:
        keys = dict.fromkeys(operand()).keys()
        chosen = (keys & chosen, keys | chosen, keys - chosen, keys ^ chosen, chosen & keys)[below(5)]
    total = hash((total, tuple(chosen), frozenset(chosen), tuple(chosen.copy())))
    if step % 600 == 0:
        print(step, total)
print(hash(range(1, 9, 2)), hash(slice(1, 2)), hash((1, (2.5, None))), hash(frozenset()))
