# Loops over iterators that machine code steps through itself, while the loop's body meddles with them.
import collections


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        log.append(self.name)


def drain(iterator, meddle=None):
    seen = []
    for item in iterator:
        seen.append(item)
        if meddle is not None and len(seen) == 2:
            meddle()
    return seen


def fresh(function):
    """A copy that has seen nothing, so that each kind of iterator gets code of its own."""
    return type(function)(function.__code__.replace(), globals(), None, function.__defaults__)


def attempt(make):
    walk = fresh(drain)
    results = set()
    for _ in range(12):
        try:
            results.add(repr(walk(*make())))
        except (RuntimeError, ValueError) as error:
            results.add(repr(error))
    print(*results)


def changed(container, view, change):
    return view(container), lambda: change(container)


def twice(items):
    iterator = iter(items)
    return (zip(iterator, iterator),)


def rewound(iterator, position):
    return iterator, lambda: iterator.__setstate__(position)


def with_hole():
    table = dict.fromkeys("abcd", 1)
    del table["b"]
    return table


log = []
attempt(lambda: (zip([1, 2, 3], (4, 5), "xyz", b"ab"),))
attempt(lambda: (enumerate(zip(reversed([1, 2, 3]), {"a": 1, "b": 2}.items()), 5),))
attempt(lambda: (enumerate("abc", 2**62 - 2),))
attempt(lambda: (zip([1, 2], [1, 2, 3], strict=True),))
attempt(lambda: (zip([1, 2, 3], [1, 2], strict=True),))
attempt(lambda: (zip(with_hole(), with_hole().values()),))
attempt(lambda: twice([1, 2, 3, 4, 5]))
attempt(lambda: rewound(iter([1, 2, 3, 4]), -1))
attempt(lambda: rewound(reversed([1, 2, 3, 4]), 0))
attempt(lambda: changed([1, 2, 3], enumerate, lambda items: items.extend(range(20))))
attempt(lambda: changed([1, 2, 3, 4, 5], reversed, list.clear))
attempt(lambda: changed(dict.fromkeys("abc"), enumerate, dict.popitem))
attempt(lambda: changed(dict.fromkeys("abc"), iter, lambda table: table.update(z=table.pop("a"))))
attempt(lambda: (iter(type("Longer", (list,), {})([1, 2])),))


def pairs(table):
    return [key * value for key, value in table.items()]


for _ in range(5):
    products = pairs(collections.defaultdict(int, a=1, b=2)) + pairs(collections.Counter("xyx"))
print(products)


def lifetimes():
    for _ in zip([Noisy("a"), Noisy("b")], [0]):
        log.append("body")
    walk = enumerate([Noisy("c")])
    for pair in walk:
        log.append(pair[0])
    pair = walk = None
    log.append("end")


for _ in range(5):
    log.clear()
    lifetimes()
print(sorted(map(str, log)), log[-2:])


def rest_after(items):
    shared = iter(items)
    total = sum(left * right for left, right in zip(shared, [1, 2]))
    return total, list(shared)


print({repr(rest_after([1, 2, 3, 4, 5])) for _ in range(9)})
