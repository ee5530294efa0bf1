"""Calls methods and functions with arguments that empty, refill or restart the objects in use. See test_survival.py.

Usage: meddling.py FIRST STOP. Each turn is seeded by its number, which it prints before it starts.
"""

import bisect
import collections
import copy
import csv
import functools
import heapq
import io
import itertools
import json
import math
import operator
import random
import sys

from probing import Dice

victims = []
dice = Dice(0)
below, pick = dice.below, dice.pick
harms_left = 0


HARMS = "clear clear clear refill refill grow __init__ __next__ pop popitem close detach cache_clear".split()


def meddle():
    global harms_left
    if harms_left <= 0 or below(2):
        return
    harms_left -= 1
    harm = pick(HARMS)
    for victim in victims[:]:
        try:
            if harm == "refill":
                victim.clear()
            if harm in ("refill", "grow"):
                more = range(100, 100 + pick([1, 2, 90]))
                if isinstance(victim, dict):
                    victim.update(dict.fromkeys(more))
                elif isinstance(victim, set):
                    victim.update(more)
                else:
                    victim.extend(more)
            elif harm != "detach" or type(victim) is io.TextIOWrapper:
                getattr(victim, harm)()
        except Exception:
            pass


def answering(*answers):
    def answer(*arguments, **keywords):
        meddle()
        return pick(answers)

    return answer


class Meddler:
    __eq__ = __lt__ = __gt__ = __le__ = __ge__ = __bool__ = __contains__ = answering(True, False)
    __hash__ = answering(1)
    __index__ = __len__ = __int__ = answering(0, 1, 2, 3)
    __float__ = answering(1.5)
    __repr__ = __str__ = __format__ = answering("m")
    __add__ = __radd__ = __mul__ = __rmul__ = __sub__ = __rsub__ = __ror__ = answering(0, 1, "a")
    __call__ = __deepcopy__ = write = answering(0, 1, "a")
    keys = answering([0, 1])

    def __getitem__(self, key):
        meddle()
        return [1, (1, 2), "a", Meddler()][key]


class Text(str):
    __eq__ = answering(True, False)
    __hash__ = answering(1)
    __repr__ = __str__ = answering("m")
    __len__ = answering(0, 1, 99)


class Number(int):
    __eq__ = __lt__ = __bool__ = answering(True, False)
    __hash__ = answering(1)
    __repr__ = answering("m")


def cleanup():
    try:
        yield
    finally:
        meddle()


def doomed():
    """An item that meddles when it is freed."""
    generator = cleanup()
    next(generator)
    return generator


def stream(make):
    for _ in range(3):
        meddle()
        yield make()


def item():
    return pick([Meddler, key, key, lambda: Number(1), lambda: [1], lambda: (Meddler(), Meddler())])()


def key():
    return pick([Meddler, Meddler, doomed, lambda: Text("k"), lambda: 7, lambda: (Meddler(),)])()


def items():
    return [item() for _ in range(pick([1, 2, 3, 3, 5, 30]))]


def keys():
    return [key() for _ in range(pick([1, 2, 3, 6]))]


def table():
    return {name: item() for name in keys()}


def kept(value):
    """Makes it one of the objects that are meddled with."""
    victims.append(value)
    return value


class Items(list):
    pass


class Record:
    def __init__(self):
        self.a, self.b = item(), item()


CONTAINERS = [
    items, items, table, table, lambda: tuple(items()), lambda: Items(items()), lambda: set(keys()),
    lambda: set(keys()), lambda: frozenset(keys()), lambda: collections.deque(items()),
    lambda: collections.deque(items(), 3), lambda: collections.OrderedDict(table()),
    lambda: collections.defaultdict(Meddler(), table()), lambda: collections.Counter(keys()),
    lambda: kept(table()).keys(), lambda: kept(table()).items(), lambda: kept(table()).values(),
    lambda: kept(collections.OrderedDict(table())).items(), lambda: kept(table()).keys().mapping,
    lambda: bytearray(b"ab %s c%(a)s" * 4), lambda: "a{0!r}{0[0]} %s", lambda: b"a%rb",
]
MAKERS = CONTAINERS + [
    lambda: range(5), lambda: slice(Meddler(), Meddler()), lambda: io.StringIO("a\nb" * 9),
    lambda: io.BytesIO(b"a\nb" * 9), lambda: io.TextIOWrapper(io.BytesIO(b"a\nb" * 9)), lambda: iter(kept(items())),
    lambda: reversed(kept(items())), lambda: iter(kept(table()).items()), lambda: iter(kept(set(keys()))),
    lambda: reversed(kept(table()).items()), lambda: iter(kept(collections.OrderedDict(table()))),
    lambda: iter(kept(collections.deque(items()))), lambda: functools.partial(Meddler(), item(), a=item()),
    lambda: functools.lru_cache(2)(Meddler()), lambda: operator.itemgetter(Meddler(), 0),
    lambda: property(Meddler(), Meddler()), lambda: staticmethod(Meddler()), lambda: ValueError(*items()),
    lambda: OSError(item(), item(), item()), lambda: csv.writer(Meddler()), lambda: csv.reader(stream(lambda: 'a,"b')),
    lambda: random.Random(1), Record, lambda: 5, lambda: 1.5, lambda: itertools.groupby(stream(item), Meddler()),
    lambda: itertools.accumulate(stream(item)), lambda: itertools.chain(stream(item), stream(item)),
    lambda: itertools.islice(itertools.cycle(Meddler()), 9), lambda: itertools.islice(Meddler(), 1, 9),
    lambda: itertools.pairwise(Meddler()), lambda: itertools.tee(Meddler())[0],
    lambda: itertools.zip_longest(Meddler(), Meddler()), lambda: itertools.batched(Meddler(), 2),
    lambda: iter(Meddler(), 1), lambda: zip(Meddler(), Meddler(), strict=True), lambda: enumerate(Meddler()),
    lambda: itertools.islice(itertools.count(Meddler(), Meddler()), 9),
    lambda: itertools.compress(Meddler(), Meddler()), lambda: itertools.chain(Meddler(), Meddler()),
]


def argument():
    kind = below(10)
    if kind < 4:
        return item()
    if kind == 4:
        return pick(victims)
    if kind == 5:
        return stream(item)
    if kind == 6:
        return pick([0, -1, 2, None, "a", b"a", slice(Meddler(), None), slice(None, None, 2), slice(None)])
    return kept(pick(CONTAINERS)())


def use(result):
    repr(result)
    if hasattr(type(result), "__next__"):
        kept(result)
        for _ in range(4):
            next(result, None)


NAMES = """__add__ __call__ __contains__ __delitem__ __eq__ __format__ __getitem__ __iadd__ __iand__ __imul__ __init__
__isub__ __ixor__ __mod__ __next__ __repr__ __reversed__ __setitem__ __str__ add append appendleft center choice choices
clear copy count difference difference_update discard extend extendleft find format format_map fromkeys get getter hex
index indices insert intersection intersection_update isdisjoint issubset join most_common move_to_end pop popitem read
readinto readline readlines reconfigure remove replace resize rotate sample seek setdefault shuffle sort split
startswith subtract symmetric_difference symmetric_difference_update to_bytes translate truncate union update write
writelines writerow writerows""".split()
FUNCTIONS = [
    all, any, bytearray, bytes, dict, divmod, enumerate, filter, format, frozenset, hash, int, isinstance, list, map,
    max, min, next, pow, range, repr, reversed, round, set, sorted, str, sum, tuple, zip, bisect.bisect, bisect.insort,
    collections.Counter, collections.OrderedDict, collections.deque,
    lambda *values: copy.deepcopy([kept(items()), kept(table()), Record()]), functools.reduce, heapq.heapify,
    heapq.heappop, heapq.heappush, heapq.heappushpop, heapq.heapreplace, heapq.nsmallest, itertools.product,
    itertools.starmap, json.dumps, json.JSONEncoder(default=Meddler()).encode, math.dist, math.fsum, math.prod,
    math.sumprod, operator.add, operator.and_, operator.contains, operator.countOf, operator.delitem, operator.eq,
    operator.eq, operator.getitem, operator.iadd, operator.imul, operator.ior, operator.le, operator.lt, operator.mod,
    operator.mul, operator.or_, operator.setitem, operator.sub, operator.xor, lambda *values: [*values[0]],
    lambda *values: {**values[0]}, lambda *values: Meddler()(*values[0]),
    lambda *values: [value for value in values[0] if value], lambda *values: f"{values}",
]
KEYWORDS = "key default reverse start initial last strict sep line_buffering sort_keys".split()


def method_of(subject):
    while True:
        method = getattr(subject, pick(NAMES), None)
        if callable(method):
            return method


def one_call():
    global harms_left
    victims.clear()
    harms_left = 0
    subject = kept(pick(MAKERS)())
    arguments = [argument() for _ in range(pick([0, 1, 1, 1, 1, 2, 2, 3]))]
    if below(2):
        function = pick(FUNCTIONS)
        arguments.insert(below(len(arguments) + 1), subject)
    else:
        function = method_of(subject)
    named = {pick(KEYWORDS): argument()} if below(6) == 0 else {}
    harms_left = 3
    try:
        use(function(*arguments, **named))
    except Exception:
        pass
    harms_left = 0
    try:
        for victim in victims[:]:
            use(victim)
    except Exception:
        pass


for turn in range(int(sys.argv[1]), int(sys.argv[2])):
    dice.state = turn * 7919
    print(turn, flush=True)
    one_call()
