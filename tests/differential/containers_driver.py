"""The start of each program in test_containers.py. It runs on both engines and prints one line for each call."""

import bisect  # noqa: F401
import collections
import copy  # noqa: F401
import functools  # noqa: F401
import heapq  # noqa: F401
import itertools  # noqa: F401
import operator  # noqa: F401
import weakref  # noqa: F401  # CPython's `copy` imports it, and get_cache_token() counts the class that it registers


class Plain:
    def __repr__(self):
        return "Plain()"


class Index:
    def __index__(self):
        return 1

    def __repr__(self):
        return "Index()"


class Hostile:
    """Fails in every protocol that it offers."""

    def fail(self, *arguments):
        raise ZeroDivisionError("hostile")

    __eq__ = __lt__ = __gt__ = __bool__ = __hash__ = __call__ = __next__ = fail

    def __iter__(self):
        return self

    def __repr__(self):
        return "Hostile()"


class Items(list):
    pass


class Table(dict):
    pass


Point = collections.namedtuple("Point", "x y", defaults=[7])


def echo(*arguments, **keywords):
    return (*arguments, *keywords.items())


def show(value, depth=0):
    kind = type(value)
    if isinstance(value, (set, frozenset)) and not all(type(item) in (int, float, bool) for item in value):
        return kind.__name__ + repr(sorted(repr(item) for item in value))
    if kind is not Hostile and depth < 3 and hasattr(kind, "__next__"):
        return kind.__name__ + "<" + ", ".join(drain(value, depth)) + ">"
    if kind is tuple and depth < 3:
        return "(" + ", ".join([show(item, depth + 1) for item in value]) + ")"
    if isinstance(value, BaseException):
        return f"{value!r} {value}"
    try:
        return repr(value)
    except ZeroDivisionError:
        return "a container of Hostile()"


def drain(iterator, depth):
    shown = []
    try:
        for item in iterator:
            shown.append(show(item, depth + 1))
            if len(shown) == 9:
                break
    except Exception as error:
        shown.append(show(error))
    return shown


def attempt(label, receiver, find, positional, keywords):
    """Each of the arguments is a (source, maker) pair, so that every call gets fresh values."""
    subject = receiver()
    values = [make() for _, make in positional]
    named = {name: make() for name, (_, make) in keywords}
    try:
        outcome = show(find(subject)(*values, **named))
    except Exception as error:
        outcome = f"!{type(error).__name__}: {error}"
    sources = [source for source, _ in positional] + [name + "=" + source for name, (source, _) in keywords]
    after = [show(value) for value in (subject, *values[:1]) if type(value).__hash__ is None]
    print(label, "(" + ", ".join(sources) + ")", outcome, *after, sep="\t")


def exercise(label, receiver, find, pool, keyword_names, budget):
    """Calls with no argument and with each one, then with a fixed sample of longer lists and of keywords."""
    attempt(label, receiver, find, [], [])
    for argument in pool:
        attempt(label, receiver, find, [argument], [])
    seed = len(label)
    for turn in range(budget):
        picks = []
        for _ in range(5):
            seed = (seed * 6364136223846793005 + 1442695040888963407) % 2**64
            picks.append(pool[(seed >> 33) % len(pool)])
        if turn % 3 == 0 and (keyword_names or turn == 0):
            names = [*keyword_names, "other"]
            keywords = [(names[(seed >> 20) % len(names)], picks[4])]
            attempt(label, receiver, find, picks[: (seed >> 12) % 3], keywords)
        else:
            attempt(label, receiver, find, picks[: (2, 2, 2, 2, 3, 2, 3, 4)[turn % 8]], [])
