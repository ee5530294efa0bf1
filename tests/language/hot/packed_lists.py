# A long list of bools has a layout of its own until anything but indexing is done to it. Nothing may show that.
import gc

SIZE = 20000


def flags():
    made = [False] * SIZE
    for index in range(-SIZE, 0, 997):
        made[index] = True
    return made


def digest(items):
    return len(items), sum(index for index in range(len(items)) if items[index]), type(items).__name__


def check(name, change):
    packed, plain = flags(), list(flags())
    outcomes = []
    for items in (packed, plain):
        try:
            outcomes.append((change(items), digest(items)))
        except (IndexError, TypeError, ValueError) as error:
            outcomes.append(repr(error))
    print(name, outcomes[0] == outcomes[1], packed == plain, str(outcomes[0])[:60])


def store(index, value):
    return lambda items: items.__setitem__(index, value)


def unpack(items):
    first, *_, last = items
    return first, last


def match(items):
    match items:
        case [first, *_]:
            return first


check("nothing", lambda items: (items[-1], items[True], bool(items)))
check("outside", lambda items: items[SIZE])
check("outside below", store(-SIZE - 1, True))
check("an int", store(5, 1))
check("a slice", store(slice(None, None, 2), [True] * (SIZE // 2)))
check("append", lambda items: items.append(True))
check("pop", lambda items: items.pop(0))
check("sum", sum)
check("loop", lambda items: [index for index, item in enumerate(items) if item][:3])
check("generator", lambda items: sum(1 for item in items if item))
check("reversed", lambda items: next(reversed(items)))
check("in", lambda items: (1 in items, None in items))
check("text", lambda items: repr(items)[:20])
check("bytes", lambda items: bytes(items)[:3])
check("repeat", lambda items: digest(items * 2))
check("sort", list.sort)
check("unpack", unpack)
check("match", match)
check("referents", lambda items: gc.collect() * 0 + sum(gc.get_referents(items)))
check("spread", lambda items: max(*items))
check("hash", hash)


def changes_in_loop(items, change):
    alias = items
    total = 0
    for index in range(60):
        items[index] = index % 3 == 0
        if index == 40:
            change(None)
        total += items[index] + len(items) + (alias is items) + items[-1]
    return total


for _ in range(3):
    items = flags()
    print(changes_in_loop(items, lambda _: items.append(True)))


def appends_in_loop(items):
    append = items.append
    total = 0
    for index in range(60):
        total += items[index] + items[-1]
        if index % 20 == 19:
            append(True)
        total += items[index] + items[-1]
    return total


print([appends_in_loop(flags()) for _ in range(4)])

SHARED = flags()


def is_shared(items):
    return items is SHARED, len(items)


print([is_shared([1]) for _ in range(4)][-1])
SHARED.reverse()
print(is_shared(SHARED))
