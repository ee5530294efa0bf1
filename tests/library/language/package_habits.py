# Corners that serialisers, linters and module walkers lean on.
import copy
import datetime
import io
import json
import os
import pickle
import struct
import tempfile
import tokenize
import types
import typing
import zoneinfo
from collections import defaultdict, deque


def show(action):
    try:
        print(action())
    except (RuntimeError, TypeError, tokenize.TokenError) as error:
        print(repr(error))


class Tree(defaultdict):
    def __init__(self):
        super().__init__(self)

    def __call__(self):
        return Tree()


class Queue(deque):
    pass


class Keyed(deque):
    def __getitem__(self, key):
        return key


class Zone(datetime.tzinfo):
    __reduce__ = object.__reduce__


def with_class(given):
    def method(self):
        return super().__repr__(), hasattr(super(), "real")

    __class__ = given
    return method


def without_class(self):
    return super()


print(with_class(bool)(True), with_class(bool).__code__.co_freevars, without_class.__code__.co_freevars)
show(lambda: without_class(1))
print(type(copy.deepcopy(Zone())).__name__, open.__module__, open.__self__.__name__, bool(open.__doc__))
print(ascii(eval(r"'\udd00'")), compile(r"'\udd00'", "given.py", "exec", optimize=2).co_name)


class Slotted:
    __slots__ = ("size",)


class Computed(Slotted):
    __slots__ = ("half",)
    size = property(lambda self: 2 * self.half, lambda self, size: print("given", size))


class Veiled:
    __dict__ = property(lambda self: {})


computed, veiled = Computed(), Veiled()
computed.half = veiled.half = 2
for duplicate in (copy.copy, copy.deepcopy):
    print(duplicate(computed).half, hasattr(duplicate(veiled), "half"))

print(json.dumps("é"))
json.dumps.__kwdefaults__["ensure_ascii"] = False
print(json.dumps("é"))

print(Tree(), defaultdict(Tree()))

for value in (deque([1]), Queue(), Keyed(), [1], range(2)):
    show(lambda value=value: "plain" % value)
    show(lambda value=value: b"plain" % value)
    show(lambda value=value: eval("1", {}, value))

show(lambda: types.SimpleNamespace(a=1) < types.SimpleNamespace(a=2))
show(lambda: list(tokenize.generate_tokens(io.StringIO("a = 1\nb = \0\n").readline)))
print(isinstance(typing.NoDefault.__doc__, str))

for source in ('# coding: ascii\nx = "☃"\n'.encode(), b"# coding: nothing\n"):
    try:
        compile(source, "given.py", "exec")
    except SyntaxError as error:
        print(error.args, error.lineno, error.offset)

with tempfile.TemporaryDirectory() as zones:
    with open(os.path.join(zones, "Flat"), "wb") as file:
        file.write(b"TZif" + bytes(16) + struct.pack(">6l", 0, 0, 0, 0, 1, 4) + bytes(6) + b"FLT\0")
    zoneinfo.reset_tzpath([zones])
    zone = zoneinfo.ZoneInfo("Flat")
    restore, arguments = zone.__reduce__()
    print(isinstance(restore, types.BuiltinMethodType), restore.__qualname__, arguments)
    print(pickle.loads(pickle.dumps(zone)) is zone, restore("Flat", 0) is zone)

folder = os.path.dirname(json.__file__)
print(os.path.isdir(folder), os.path.isfile(folder), os.path.isfile(os.path.join(folder, "..", "os.py")))
print(sorted(entry.name for entry in os.scandir(folder) if entry.is_file()))
