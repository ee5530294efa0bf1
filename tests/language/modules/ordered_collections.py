"""A random walk over deque and OrderedDict, beside lists that must agree with them."""

from collections import OrderedDict, deque

seed = 3


def below(limit):
    global seed
    seed = (seed * 6364136223846793005 + 1442695040888963407) % 2**64
    return (seed >> 33) % limit


queue, bounded, table, order = deque(), deque(maxlen=5), OrderedDict(), []
total = 0
for step in range(1, 701):
    for target in (queue, bounded):
        action = below(9)
        if action < 4:
            (target.append, target.appendleft)[action % 2](step)
        elif action == 4:
            target.rotate(below(41) - 20)
        elif action == 5 and len(target) != target.maxlen:
            target.insert(below(41) - 20, step)
        elif target and action == 6:
            del target[below(len(target))]
        elif target:
            (target.pop, target.popleft)[action % 2]()
    key, action = (below(60), "k" * below(9), (below(3),))[below(3)], below(6)
    if key not in table:
        table[key] = step
        order.append(key)
    elif action < 4:
        table.move_to_end(key, last=action == 0)
        order.remove(key)
        order.insert(len(order) if action == 0 else 0, key)
    else:
        assert table.popitem(last=action == 4)[0] == order.pop(-1 if action == 4 else 0)
    assert list(table) == order == list(reversed(table))[::-1] == list(table.copy()) == list(filter(table.get, order))
    total = hash((total, tuple(queue), tuple(bounded), tuple(table.values())))
print(total, len(queue), bounded, len(table))
