"""Calls every native builtin, method and function on objects and containers, and compares with this CPython.

The names come from CPython's own dir(), so one that becomes native is covered at once. Set $EML_BUDGET for more calls.
"""

import builtins
import inspect
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import containers_driver
from probe_runner import EML

DRIVER = inspect.getsource(containers_driver)
BUDGET = int(os.environ.get("EML_BUDGET", "120"))

POOL = """0; 1; 2; -1; 3; -7; True; 2**63; -(2**70); 1.0; 2.5; None; "a"; "ba"; ""; b"a"; []; [3, 1, 2]; [1, 2, 2, 5]
[1, "a", None]; [(1, 2), (3, 4)]; [[1], [2]]; (); (1, 2); (2, [3]); {}; {1: 2, 3: 4}; {"a": 1}; {9, 1, 17}
frozenset({1, 2}); range(4); slice(1, None); slice(None, None, -2); slice("a"); iter([2, 0, 1]); {1: 2}.keys()
Plain(); Index(); Hostile(); Items([1, 2]); Table({1: 5}); Point(1, 2); collections.deque([1, 2]); echo; abs; int
collections.OrderedDict({3: 4, 1: 2}); collections.Counter({1: 2, 5: -1})"""

RECEIVERS = """[3, 1, 2, 1]; []; Items([2, 1]); (3, 1, 2, 1); (); {1: 2, 3: [4]}; {}; Table({1: 2})
{1, 2, 9, 17}; set()
frozenset({1, 2, 9}); range(1, 10, 2); range(2**70, -5, -(2**68)); slice(1, None, 2); {1: 2, 3: 4}.keys()
{1: 2, 3: 4}.values(); {1: 2, 3: 4}.items(); collections.deque([3, 1, 2, 1]); collections.deque([1, 2], 2)
collections.deque(); collections.defaultdict(list, {1: [2]}); collections.defaultdict(None)
collections.OrderedDict({1: 2, 3: 4, 2: 0}); collections.OrderedDict({1: 2}).items()
collections.Counter([1, 1, 2, 3])
collections.ChainMap({1: 2}, {1: 3, 2: 4}); Point(1, 2); ValueError(1, "a"); KeyError("k"); OSError(2, "gone", "f")
iter([1, 2]); reversed((1, 2)); iter(range(3)); iter({1: 2}); Plain(); None; property(echo); staticmethod(abs)
collections.UserDict({1: 2, 3: [4]})
functools.partial(echo, 1, k=2); functools.cache(echo); functools.lru_cache(1, True)(echo); operator.itemgetter(1, 0)
operator.attrgetter("x"); operator.methodcaller("count", 1); functools.cmp_to_key(operator.sub); Point"""

BUILTINS = """abs all any callable classmethod delattr dict enumerate filter frozenset getattr hasattr hash isinstance
issubclass iter len list map max min next object property range repr reversed set setattr slice sorted staticmethod sum
tuple type zip""".split()

# The public names of each module that stay with Python.
MODULES = {
    "bisect": "",
    "collections": "UserList UserString abc heapq",
    "copy": "dispatch_table",
    "functools": "GenericAlias MappingProxyType MethodType RLock UnionType get_cache_token itemgetter namedtuple "
    "recursive_repr singledispatch singledispatchmethod",
    "heapq": "",
    "itertools": "",
    "operator": "length_hint",
}
OPERATORS = "+ - * // ** & | ^ < <= == != in".split()
KEYWORDS = {"dict": "a", "max": "key default", "min": "key default", "sorted": "key reverse", "update": "a"}
KEYWORDS |= {"deque": "iterable maxlen", "repeat": "object times", "product": "repeat", "_replace": "x y"}

# These differ for a reason that docs/engines.md gives.
SKIPPED_NAMES = set("__annotate__ __class__ __dict__ __doc__ __hash__ __module__".split())
SKIPPED_NAMES |= {"__text_signature__", "__type_params__", "__vectorcalloffset__"}
# Leaving out these gaps, which every object has, saves a run for each.
COMMON_GAPS = set("__dir__ __getstate__ __reduce__ __reduce_ex__ __sizeof__ __subclasshook__".split())
EXCUSES = [
    r'^hash\t\((b?"|slice\("|Plain|Index|echo|abs|int|iter)',  # strings and addresses
    r"(\.__new__|^Point\.__\w+|(ChainMap|UserDict).*\.__class_getitem__|deque.*\.__\w+item__|cache_parameters)\t[^\t]*\t!",
    r"OrderedDict.*(!TypeError: unhashable|(pop|move_to_end)\t\((None|\(|Point).*!KeyError)",
    r"Counter.*\.__(delitem|missing)__\t([^\t]*=|[^\t]*\t!TypeError: Counter)|^OSError.*\.__init__\t",
]
# Some arguments to these are gaps, which stop the program.
GAPS = {"BlockingIOError", "SyntaxError", "IndentationError", "TabError"}


def sources(text):
    return [source.strip() for source in re.split("[;\n]", text)]


def evaluate(source):
    return eval(source, vars(containers_driver))


def run(command, program):
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "program.py")
        path.write_text(program, encoding="utf-8")
        return subprocess.run([*command, path], capture_output=True, encoding="utf-8", timeout=300, check=False)


def run_natively(program):
    return run([EML, "run", "--engine=native"], program)


def native_names(source, names):
    """Those that the value has natively. Reading any other stops the program, so each such name costs one more run."""
    found, remaining = [], list(names)
    while remaining:
        spelled = f"[name.strip() for name in {[name + ' ' for name in remaining]}]"
        probe = f"for name in {spelled}:\n    getattr({source}, name, None)\n    print(name)\n"
        done = run_natively(DRIVER + probe)
        reached = done.stdout.split()
        assert done.returncode == 0 or "natively" in done.stderr, done.stderr
        found += reached
        remaining = remaining[len(reached) + 1 :]
    return found


def keyword_names(name, function):
    if name in KEYWORDS:
        return KEYWORDS[name].split()
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [item.name for item in parameters if item.kind in (item.POSITIONAL_OR_KEYWORD, item.KEYWORD_ONLY)]


def exercise(label, receiver, find, keywords=(), budget=BUDGET):
    return f"exercise({label!r}, lambda: {receiver}, lambda subject: {find}, POOL, {list(keywords)}, {budget})\n"


def exercise_attribute(source, name):
    find = f"getattr(subject, {name + ' '!r}.strip())"
    value = getattr(evaluate(source), name, None)
    if not callable(value):
        return f"attempt({source + '.' + name!r}, lambda: {source}, lambda subject: lambda: {find}, [], [])\n"
    if name == "cached_property":  # It reads __doc__, which built-in values lack.
        return f"attempt({name!r}, lambda: {source}, lambda subject: {find}(echo).func, [], [])\n"
    if name == "update_wrapper":  # Likewise.
        return f"attempt({name!r}, lambda: {source}, lambda subject: {find}(lambda: 0, echo), [], [])\n"
    if name == "deepcopy":  # A memo that is not a dict is a gap.
        return exercise(f"{source}.{name}", source, find, budget=0)
    budget = BUDGET // 8 if name.startswith("__") and "item" not in name else BUDGET
    return exercise(f"{source}.{name}", source, find, keyword_names(name, value), budget)


@unittest.skipUnless(sys.version_info[:2] == (3, 14), "the oracle is CPython 3.14")
class ContainersTest(unittest.TestCase):
    def compare(self, calls, without=()):
        pool = (
            "POOL = ["
            + ", ".join(f"({source!r}, lambda: {source})" for source in sources(POOL) if source not in without)
            + "]\n"
        )
        program = DRIVER + pool + "".join(calls)
        expected, actual = run([sys.executable, "-W", "ignore"], program), run_natively(program)
        self.assertEqual(expected.returncode, 0, expected.stderr)
        theirs, ours = (re.sub("0x[0-9a-f]+", "0x", done.stdout).splitlines() for done in (expected, actual))
        self.assertGreaterEqual(len(theirs), len(calls))
        differences = {}
        for their_line, our_line in zip(theirs, ours, strict=False):
            if their_line != our_line and not any(re.search(excuse, their_line) for excuse in EXCUSES):
                label, arguments, outcome = their_line.split("\t", 2)
                kind = label, re.sub(r"[^!A-Za-z]|'\w+'", "", outcome)[:30] if outcome[0] == "!" else ""
                differences.setdefault(
                    kind, f"{label}{arguments}\tCPython: {outcome}\teml: {our_line.split(chr(9), 2)[-1]}"
                )
        report = list(differences.values())
        if actual.returncode != 0:
            report.append(f"status {actual.returncode} at {theirs[len(ours) :][:1]}: {actual.stderr[-300:]}")
        if report:
            self.fail("\n" + "\n".join(report))

    def test_builtins(self):
        self.compare(
            [
                exercise(name, "None", name, keyword_names(name, getattr(builtins, name)), BUDGET * 4)
                for name in BUILTINS
            ]
        )

    def test_exceptions(self):
        classes = [
            name
            for name, value in vars(builtins).items()
            if inspect.isclass(value) and issubclass(value, BaseException)
        ]
        names = [name for name in classes if "Group" not in name and name[0] != "_" and name not in GAPS]
        self.compare([exercise(name, "None", name, ["name"], BUDGET // 4) for name in names])

    def test_methods(self):
        for source in sources(RECEIVERS):
            with self.subTest(source):
                names = [name for name in dir(evaluate(source)) if name not in SKIPPED_NAMES | COMMON_GAPS]
                native = native_names(source, names)
                self.assertEqual([name for name in names if name[0] != "_" and name not in native], [])
                self.compare([exercise_attribute(source, name) for name in native])

    def test_operators(self):
        statements = [f"return left {operator} right" for operator in OPERATORS]
        statements += [f"left {operator}= right; return left" for operator in "+-*&|^"]
        statements += ["return left[right]", "left[right] = [0]; return left", "del left[right]; return left"]
        operands = [source for source in sources(POOL) if not re.fullmatch(r"""[-\d.*()]*\d\)?|b?".*"|True""", source)]
        calls = []
        for statement in statements:
            calls.append(f"def operate(left, right):\n    {statement}\n")
            for source in [*operands, "2"] if "**" not in statement else operands:
                calls.append(
                    exercise(
                        f"{statement}: {source}", source, "lambda right: operate(subject, right)", budget=0
                    ).replace("lambda right:", "lambda right=None:")
                )
        self.compare(calls)

    def test_modules(self):
        for module, left_to_python in MODULES.items():
            with self.subTest(module):
                names = [name for name in dir(evaluate(module)) if name[0] != "_"]
                native = native_names(module, names)
                self.assertLessEqual(set(names) - set(native), set(left_to_python.split()))
                gaps = ["iter([2, 0, 1])"] if module == "copy" else []
                self.compare([exercise_attribute(module, name) for name in native], gaps)
