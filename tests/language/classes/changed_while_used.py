"""A class or descriptor that is changed while the runtime relies on it."""

import json
import time
from collections import namedtuple


def attempt(action):
    try:
        print(action())
    except RecursionError:
        print("RecursionError")
    except Exception as error:
        print(type(error).__name__, error)


class Once:
    def __iter__(self):
        return self

    def __next__(self):
        del Once.__next__
        return 1


attempt(lambda: [item for item in Once()])


class Looped:
    pass


Looped.__init__ = Looped
attempt(Looped)
wrapper = staticmethod(len)
wrapper.__init__(wrapper)
attempt(wrapper)


class Truthy:
    def __bool__(self):
        return True


class Empties:
    def __eq__(self, table):
        table.clear()
        return True

    __ror__ = __eq__


print(bool(Truthy()), Truthy.__dict__ == Empties(), Truthy.__dict__ | Empties(), bool(Truthy()))

json.JSONDecodeError.__new__ = lambda *arguments: 5
attempt(lambda: json.loads("x"))

try:
    namedtuple("Short", "only").__new__(time.struct_time, 1)
except TypeError:
    print("a struct_time keeps its length")


class Boastful(str):
    def __len__(self):
        return 10**9


print(UnicodeEncodeError("ascii", Boastful("x"), 10**8, 10**8 + 1, "reason"))
