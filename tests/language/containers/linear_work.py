"""Containers reuse the hashes that they know, sort nearly sorted input in few steps, and give storage back."""

from collections import OrderedDict, deque
from functools import lru_cache

counts = {"hash": 0, "less": 0}


class Key:
    def __init__(self, number):
        self.number = number

    def __hash__(self):
        counts["hash"] += 1
        return self.number

    def __lt__(self, other):
        counts["less"] += 1
        return self.number < other.number


def counted(kind, action):
    counts[kind] = 0
    action()
    return counts[kind]


keys = [Key(number) for number in range(200)]
table, group, pair = dict.fromkeys(keys), set(keys), (keys[0], keys[1])
frozen = frozenset(keys)
for name, action in {
    "tuple": lambda: [hash(pair) for _ in range(9)],
    "nested tuple": lambda: hash((pair, (pair, pair))),
    "frozenset": lambda: [hash(frozen) for _ in range(9)],
    "copies": lambda: (table.copy(), dict(table), {**table}, table | table, {0: 0} | table),
    "fromkeys": lambda: (dict.fromkeys(table), dict.fromkeys(group), dict.fromkeys(frozen)),
    "sets": lambda: (set(table), group | frozen, group - frozen, group & frozen, group ^ frozen, group <= frozen),
    "equality": lambda: table == dict(table),
    "cache": lambda: list(map(lru_cache(8)(lambda key: 0), keys)),
}.items():
    print(name, counted("hash", action))

scores = [Key(number * 3) for number in range(5000)]
for place, number in ((10, 9000), (2500, 1), (4990, 77)):
    scores[place] = Key(number)
print("comparisons", counted("less", scores.sort))


def shrinks(container, remove):
    before = container.__sizeof__()
    while len(container) > 10:
        remove(container)
    return container.__sizeof__() * 10 < before


def cut_front(items):
    del items[:8]


print(shrinks(list(range(9000)), list.pop), shrinks(list(range(9000)), cut_front))
print(shrinks(deque(range(90000)), deque.popleft), shrinks(bytearray(9000), cut_front))

order = OrderedDict.fromkeys(range(50))
for step in range(3000):
    order.move_to_end(step * 7 % 50, last=step % 3 == 0)
print(list(order))

ring = deque(range(13))
for step in range(200):
    ring.rotate(step * 5 - 300)
    ring.insert(step * 3 % 14, step)
    del ring[step * 11 % 14]
print(ring)
