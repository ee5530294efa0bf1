"""Containers and their iterators can be taken apart and rebuilt, and say how much is left."""

import copy
import functools
import itertools
import operator
from array import array
from collections import OrderedDict, defaultdict, deque

table = {1: "a", 2: "b", 3: "c"}
sources = [
    [1, 2, 3], (1, 2, 3), range(3), range(2**70, 2**70 + 3), "abc", b"abc", bytearray(b"abc"), {1, 2, 3}, table,
    table.values(), table.items(), deque([1, 2, 3]), OrderedDict(table), array("h", [1, 2, 3]),
]
iterators = [iter(source) for source in sources]
iterators += [reversed(source) for source in sources if not isinstance(source, set)]
iterators += [enumerate("abc", 5), zip("abc", "def", strict=True), map(pow, (1, 2, 3), (2, 2, 2)), filter(None, "abc")]
for iterator in iterators:
    next(iterator)
    hint = operator.length_hint(iterator, -1)
    twin = copy.deepcopy(iterator)
    print(type(iterator).__name__, hint, list(twin), list(iterator), list(copy.copy(iterator)))

for source, position in ([1, 2], 9), ((1, 2), -4), (range(4), 3):
    iterator = iter(source)
    iterator.__setstate__(position)
    print(list(iterator))

for value in (
    range(1, 9, 2), slice(1, None), {1}, frozenset(), bytearray(b"\xff"), deque([1], 4), OrderedDict(a=[1]),
    defaultdict(list, a=[1]), operator.itemgetter(1, 2), operator.attrgetter("a.b"),
    operator.methodcaller("get", 1, default=2), functools.partial(pow, functools.Placeholder, 2, mod=5),
):
    print(copy.deepcopy(value), len(value.__reduce_ex__(2)))

print(functools.partial(max).__module__, operator.itemgetter(0).__module__)
first, _ = itertools.tee("abc")
next(first)
print(list(copy.copy(first)), list(first), operator.length_hint(itertools.repeat(0, 4)))


class Boastful:
    def __iter__(self):
        return iter([1])

    def __length_hint__(self):
        return -1


for consume in list, bytearray().extend, operator.length_hint:
    try:
        consume(Boastful())
    except ValueError as error:
        print(error)
