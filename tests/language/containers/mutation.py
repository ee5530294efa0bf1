"""Containers stay whole when a comparison or an iteration changes them."""

import heapq
from collections import OrderedDict, deque


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Clears:
    def __init__(self, victim):
        self.victim = victim

    def __eq__(self, other):
        self.victim.clear()
        return False

    __lt__ = __eq__

    def __hash__(self):
        return 1

    def __index__(self):
        self.victim.clear()
        return 1

    def __repr__(self):
        self.victim.clear()
        return "Clears"


def filled(container, add):
    add(container, [Clears(container) for _ in range(3)])
    return container


for action in (repr, lambda xs: 5 in xs, lambda xs: xs.count(5), lambda xs: xs.remove(5), lambda xs: xs[xs[0]]):
    attempt(lambda: action(filled([], list.extend)))
for action in (lambda xs: xs == [1, 2, 3], lambda xs: xs[xs[0] :], heapq.heapify, max):
    attempt(lambda: type(action(filled([], list.extend))).__name__)
attempt(lambda: 5 in filled(deque(), deque.extend))
for container in (set(), {}):
    container.update({Clears(container): 0})
    print(1 in container, len(container))

table = OrderedDict.fromkeys("abc")
attempt(lambda: [table.move_to_end(key) for key in table])
table = dict.fromkeys("abc")
attempt(lambda: [table.pop(key) for key in table])
items = list(range(10))
items[2:4] = items
items[::-6] = "wxy"
del items[1::3]
print(items)
items.append(items)
table["self"] = table
print(items[-2:], table, deque([items[-1:]]))


class Refills:
    def __hash__(self):
        return 1

    def __eq__(self, other):
        table.clear()
        table[5] = 1
        return True


table = {7: 1, Refills(): [1, 2, 3]}
print(table.get(Refills()), table)
print(deque([1], 2**63 - 1) * 3, deque([1, 2], 5) * 9)


class Vanishing:
    def __hash__(self):
        return 1

    def __eq__(self, other):
        for container in emptied:
            container.clear()
        return answer

    def __del__(self):
        right.clear()


left, right, answer = {Vanishing(): 0}, {Vanishing(): Vanishing()}, True
emptied = [left]
print(left == right)
left, right, answer = [Vanishing()], [Vanishing()], False
emptied = [left, right]
print(left == right)
