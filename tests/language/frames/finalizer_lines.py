# A finalizer sees the line of the statement that set it off.
import sys

lines = []


class Noisy:
    def __del__(self):
        lines.append(sys._getframe(1).f_lineno)


def stores():
    global shared
    local, items, table, holder, shared = Noisy(), [Noisy()], {1: Noisy()}, Noisy(), Noisy()
    holder.part = Noisy()
    enclosed = Noisy()

    def read():
        return enclosed

    local = None
    items[0] = 1
    table[1] = 2
    holder.part = 3
    shared = 4
    enclosed = 5
    del holder
    first, second = (Noisy(), 1)[1], 2
    return local, read, first, second


for turn in range(3000):
    lines.clear()
    stores()
    if turn in (0, 2999):
        print(lines)

lines.clear()
kept = Noisy()
len(lines)
kept = None
print(lines)
