"""workloads.py ROUNDS [NAME...], under failing_allocator.cpp. Each try gives the right answer or MemoryError."""

import ast
import collections
import csv
import datetime
import decimal
import functools
import gc
import hashlib
import heapq
import io
import itertools
import json
import marshal
import os
import pickle
import re
import struct
import sys
import weakref
import zlib

SOURCE = """
def outer(a, *rest, key=1.5, **more):
    squares = {x: [x * y for y in range(3)] for x in {1, 9, 17}}
    match rest:
        case [first, *others] if others:
            return lambda: (first, a, f"{key:>{a}}", squares, more)
"""
RECORD = {"name": "Zoë" * 200, "sizes": [1, 2.5, None, 10**40, *range(80)], "nested": {"flag": True}}


def containers():
    table = {str(i): [i] * i for i in range(80)}
    ordered = collections.OrderedDict(table)
    ordered.move_to_end("3")
    heap = [(len(value) % 7, key) for key, value in table.items()]
    heapq.heapify(heap)
    queue = collections.deque(table, 50)
    queue.rotate(3)
    return sorted(set(table) ^ {"x", "1"}, key=len), list(ordered), heapq.nsmallest(5, heap), list(queue)


def text():
    line = "%s and %5.2f; " % ("é" * 300, 2.5) + f"{10**30:,} {'ß':^700}".upper()
    return line.split("é", 9), line.encode("utf-16").decode("utf-16").replace(" ", "😀"), repr(RECORD)


def numbers():
    large = 7**3000
    return str(large // 3**900), pow(large, 5, 10**200 + 7), float("1e300").hex(), str(decimal.Decimal(2).sqrt().ln())


def classes():
    class Base:
        __slots__ = ("first",)

        def __init_subclass__(cls):
            cls.marked = True

    class Derived(Base):
        double = property(lambda self: self.first * 2)

        def __del__(self):
            pass

    made = Derived()
    made.first, made.cycle = 4, made
    for i in range(12):
        setattr(made, f"field{i}", [i])
    Base.added = staticmethod(len)
    return made.double, weakref.ref(made)() is made, sorted(vars(made)), made.added("abc"), Derived.marked


def generators():
    def walk(depth):
        try:
            yield depth
            if depth:
                yield from walk(depth - 1)
        finally:
            depth = None

    async def double(number):
        return number * 2

    try:
        double(4).send(None)
    except StopIteration as stop:
        return stop.value, list(itertools.islice(itertools.product(walk(9), walk(3)), 20))


def exceptions():
    try:
        try:
            {}["missing"]
        except KeyError as error:
            raise ExceptionGroup("both", [error, ValueError(sys._getframe().f_lineno)]) from error
    except ExceptionGroup as group:
        return repr(group.split(KeyError)), repr(group.__cause__)


def compiling():
    namespace = {}
    exec(marshal.loads(marshal.dumps(compile(ast.parse(SOURCE), "source", "exec"))), namespace)
    return namespace["outer"](8, 1, 2, extra=3)()


def formats():
    sheet = io.StringIO()
    csv.writer(sheet).writerows([RECORD, RECORD.values()])
    packed = zlib.compress(pickle.dumps(RECORD))
    return (
        json.loads(json.dumps(RECORD, indent=1)), pickle.loads(zlib.decompress(packed)),
        list(csv.reader(sheet.getvalue().splitlines())), struct.unpack("<3q", struct.pack("<3q", 1, 2, 3)),
        hashlib.sha256(packed).hexdigest(), datetime.datetime.fromisoformat("2020-02-29T01:02+03:00").strftime("%F %z"),
    )


def patterns():
    re.purge()
    return re.sub(r"(?P<word>\w+?)(\s|,)+", lambda found: found["word"].title(), "one, two  three, " * 20)


def streams():
    raw = io.BytesIO()
    stream = io.TextIOWrapper(io.BufferedRandom(raw, 64), "utf-8")
    print(*range(300), sep="\n", file=stream)
    stream.seek(0)
    return stream.readlines()


def hot_code():
    namespace = {"cache": functools.lru_cache(8)}
    exec("pair = cache(lambda n: (n, n / 3))\ndef total(items):\n return sum(pair(n)[0] for n in items)", namespace)
    return namespace["total"](range(30)), namespace["total"]([1.5, 10**30])


def attempt(work, period):
    try:
        try:
            os.nice(period)
            return work()
        finally:
            os.nice(0)
    except MemoryError:
        return MemoryError


WORKLOADS = [
    containers, text, numbers, classes, generators, exceptions, compiling, formats, patterns, streams, hot_code,
]

sys.unraisablehook = id
for work in WORKLOADS:
    if sys.argv[2:] and work.__name__ not in sys.argv[2:]:
        continue
    expected, failures = work(), 0
    for turn in range(int(sys.argv[1])):
        result = attempt(work, 2 << turn % 11)
        assert result in (expected, MemoryError), (work.__name__, turn, result)
        failures += result is MemoryError
    gc.collect()
    assert work() == expected, work.__name__
    print(work.__name__, failures, flush=True)
