# A dict is laid out anew once code has run in it. Nothing may show that, even in the middle of a loop over it.
import copy
import json
import marshal
import pickle
import pprint
from collections import ChainMap, Counter, OrderedDict
from types import MappingProxyType, SimpleNamespace


def table():
    return {"a": 1, "bb": 2, "ccc": 3, "__builtins__": {}}


def keys(names, at):
    seen = []
    for key in names:
        seen.append(key)
        if len(seen) == at:
            eval("a", names)
    return seen


def values(names, at):
    seen = []
    for value in names.values():
        seen.append(value)
        if len(seen) == at:
            eval("a", names)
    return seen


def pairs(names, at):
    seen = []
    for key, value in names.items():
        seen.append((key, value))
        if len(seen) == at:
            eval("a", names)
    return seen


def twice(names, at):
    first = [key for key in names if at != 1 or eval("a", names)]
    return first, [value for value in names.values()], [(value, key) for key, value in names.items()]


for walk in (keys, values, pairs, twice):
    results = set()
    for turn in range(4000):
        results.add(repr(walk(table(), 1 if turn % 7 == 0 and turn > 3000 else 0)))
        if walk is keys:
            results.add(repr(walk(iter(table()), 0)))
    print(results)

try:
    formulas = {"a": "1", "b": "a"}
    for formula in formulas.values():
        eval(formula, formulas)
except RuntimeError as error:
    print(error)


def unpack(names):
    first, second = names


def trimmed(names):
    del names["bb"], names["ccc"], names["__builtins__"]
    return names


def kind_of(names):
    match names:
        case dict({"a": number, **rest}):
            return number, rest


USES = [
    *(lambda names, protocol=protocol: pickle.dumps([names, names], protocol) for protocol in (0, 2, 5)),
    lambda names: marshal.loads(marshal.dumps(names)),
    lambda names: str.maketrans(trimmed(names)),
    lambda names: json.dumps(names, indent=1),
    lambda names: "%(a)s {bb}".format_map(names) % names,
    lambda names: (names | {}, {} | names, {**names}, dict(**names), MappingProxyType(names) | {}),
    lambda names: (names == table(), table() == names, names.keys() - {"a"} == {"bb", "ccc", "__builtins__"}),
    lambda names: (list(reversed(names)), names.popitem(), names.setdefault("a"), names.copy()),
    lambda names: type("Made", (), names).bb,
    *(copy.copy, copy.deepcopy, pprint.pformat, OrderedDict, Counter, ChainMap, SimpleNamespace, unpack, kind_of),
]


def outcome(use, names):
    try:
        return repr(use(names))
    except (TypeError, ValueError) as error:
        return repr(error)


for use in USES:
    used = table()
    eval("a", used)
    print(outcome(use, used) == outcome(use, table()), outcome(use, table())[:60])
