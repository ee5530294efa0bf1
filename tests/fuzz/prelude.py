"""The helpers and classes that generated programs start with."""

PRELUDE = """\
import bisect
import copy
import functools
import heapq
import itertools
import json
import math
import operator
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
Pair = namedtuple("Pair", "left right")
log = [0]
def note(value):
    log[0] = (log[0] * 31 + (value if type(value) is int else sum(repr(value)[-40:].encode()))) % 1000003
    return value
def risky(value):
    if value % 7 == 3:
        raise ValueError(value % 100)
    return value
def caught(error):
    note(sum(repr(error).encode()))
def show(value):
    try:
        text = repr(value)
    except ValueError:
        text = "too many digits"
    print(text[:150], len(text), sum(text.encode()))
def counter(limit):
    try:
        for index in range(limit):
            sent = yield index * index
            if sent:
                yield from (sent, -sent)
    finally:
        note(limit)
class Guard:
    def __init__(self, swallows):
        self.swallows = swallows
    def __enter__(self):
        return note(4)
    def __exit__(self, kind, error, trace):
        note(kind is None)
        return self.swallows
class Fault(LookupError):
    def __init__(self, code):
        super().__init__(code % 50)
        self.code = code
class Odd:
    __slots__ = ("number",)
    def __init__(self, number):
        self.number = number
    def __eq__(self, other):
        return note(self.number % 3)
    def __lt__(self, other):
        return self.number % 4 == 1 or NotImplemented
    def __hash__(self):
        return self.number % 5
    def __bool__(self):
        return note(self.number % 2 == 0)
    def __index__(self):
        return self.number % 3
    def __contains__(self, item):
        return self.number % 2
    def __call__(self, value):
        return value - self.number
    def __getattr__(self, name):
        return len(name)
    def __repr__(self):
        return "Odd"
class Countdown:
    def __init__(self, left):
        self.left = left
    def __iter__(self):
        return self
    def __next__(self):
        self.left -= 1
        if self.left < 0:
            raise StopIteration
        return self.left
class Row(list):
    def __getitem__(self, index):
        return super().__getitem__(index) if type(index) is slice else 7
class Count(int):
    def __add__(self, other):
        return 3
def halves(value):
    return value // 2, value - value // 2
def ordered(first, second):
    if first > second:
        return second, first
    return first, second
def spread(first, /, *rest, shift=1, **named):
    return first + len(rest) + shift * len(named)
def accumulator(total):
    def add(value):
        nonlocal total
        total = (total + value) % 9973
        return total
    return add
def doubled(function):
    @functools.wraps(function)
    def wrapper(*given, **named):
        return 2 * function(*given, **named)
    return wrapper
def depth(level):
    return risky(level) if level < 4 else depth(level - 2) + 1
@functools.lru_cache(maxsize=4)
def cached(value):
    return note(value % 11)
"""

# Each program has classes of its own, since it may change them. `@@` is the program's number.
CLASSES = """\
class Cell@@:
    scale = 2
    __match_args__ = ("x", "y")
    def __init__(self, x, y):
        self.x = x
        self.y = y
        self.items = [x]
        self.text = ""
    def step(self, by=1):
        self.x += by
        return self.x
    @property
    def size(self):
        return self.x * self.scale
    @size.setter
    def size(self, value):
        self.x = value // 2
    def __add__(self, other):
        return self.x + 1
    __radd__ = __add__
    def __mul__(self, other):
        return self.x - 1 if self.x % 29 else NotImplemented
    def __getitem__(self, index):
        return self.items[index]
    def __setitem__(self, index, value):
        self.items[index] = value
    @classmethod
    def make(cls, x):
        return cls(x, y=cls.scale)
    @staticmethod
    def twice(value):
        return value + value
    def __repr__(self):
        return f"{type(self).__name__}({self.x}, {self.y}, {self.items[-4:]}, {len(self.items)}, {self.text[-9:]})"
class Twin@@(Cell@@):
    scale = -3
    def __init__(self, x, y):
        self.extra = 0
        super().__init__(x, y)
    def step(self, by=2):
        return super().step(by) - 1
"""
