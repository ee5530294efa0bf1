"""Runs the tests of one file for `eml test`, on either engine, as `-c THIS DESCRIPTOR`.

The descriptor holds the job as JSON. Each event goes to standard output as a record that src/tools/testing/runner.cpp
reads. This must also run on whatever older Python 3 the user has.
"""

from __future__ import annotations

import sys

# The project's own modules must not take the place of the standard ones below.
PATH_AT_START = sys.path[:]
sys.path.sort(key=lambda folder: "python3" not in folder)

import ast
import importlib
import importlib.machinery
import json
import linecache
import os
import re
import time
import traceback
import unittest
from collections.abc import Callable, Iterator
from types import CodeType, CoroutineType, FunctionType, GeneratorType, ModuleType
from typing import Any

sys.path[:] = PATH_AT_START
RECORDS = os.dup(1)
PROCESS = os.getpid()
# Tests may replace these.
now, write, process_id, to_json = time.perf_counter, os.write, os.getpid, json.dumps

LONGEST_VALUE = 2000
MOST_DIFFERENCES = 40


def emit(event: str, **fields: object) -> None:
    if process_id() != PROCESS:
        os._exit(0)  # A test forked, and its child has come back here.
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream and not stream.closed:
            stream.flush()
    record = b"\0eml-test " + to_json({"event": event, **fields}).encode() + b"\n"
    while record:
        record = record[write(RECORDS, record) :]


def shown(value: object) -> str:
    try:
        text = repr(value)
    except Exception as error:
        return f"<a {type(value).__name__} whose repr raised {type(error).__name__}>"
    return text if len(text) <= LONGEST_VALUE else f"{text[: LONGEST_VALUE // 2]} ... {text[-LONGEST_VALUE // 2 :]}"


def differences(left: object, right: object) -> list[str]:
    """Where two values of one built-in kind differ, if that is hard to see."""
    if type(left) is not type(right):
        return []
    if isinstance(left, str) and isinstance(right, str) and "\n" in left + right:
        import difflib

        lines = difflib.unified_diff(left.split("\n"), right.split("\n"), "left", "right", lineterm="", n=1)
        return list(lines)[:MOST_DIFFERENCES]
    if len(shown(left)) + len(shown(right)) < 60:
        return []
    if isinstance(left, (str, bytes, list, tuple)) and isinstance(right, (str, bytes, list, tuple)):
        for index in range(min(len(left), len(right))):
            if left[index] != right[index]:
                return [f"first difference at [{index}]: {shown(left[index])} != {shown(right[index])}"]
        return [f"lengths: {len(left)} != {len(right)}"]
    if isinstance(left, (dict, set, frozenset)) and isinstance(right, (dict, set, frozenset)):
        found = [f"only left: {shown(key)}" for key in left if key not in right]
        found += [f"only right: {shown(key)}" for key in right if key not in left]
        if isinstance(left, dict) and isinstance(right, dict):
            changed = [key for key in left if key in right and left[key] != right[key]]
            found += [f"at [{shown(key)}]: {shown(left[key])} != {shown(right[key])}" for key in changed]
        return found[:MOST_DIFFERENCES]
    return []


class Witness:
    """Notes the values in one `assert` as they are computed, so that nothing is evaluated twice."""

    def __init__(self) -> None:
        self.clauses: dict[int, list[tuple[str, object]]] = {}

    def __call__(self, clause: int, role: str, value: object) -> object:
        self.clauses.setdefault(clause, []).append((role, value))
        return value

    def explain(self, shows_all: bool) -> Iterator[str]:
        for seen in list(self.clauses.values())[0 if shows_all else -1 :]:
            # A chain of comparisons stops at the one that fails.
            if seen[-1][0] in ("right", "equal"):
                (_, left), (role, right) = seen[-2:]
                yield f"  left:  {shown(left)}"
                yield f"  right: {shown(right)}"
                if role == "equal":
                    yield from (f"  {line}" for line in differences(left, right))
            else:
                yield from (f"  {role}: {shown(value)}" for role, value in seen)

    def failure(self, shows_all: bool, *message: object) -> AssertionError:
        error = AssertionError(*message)
        lines: list[str] = []
        try:
            lines.extend(self.explain(shows_all))
        except Exception:
            lines.append("  (comparing the parts raised an exception)")
        vars(error)["_eml_values"] = lines
        return error


class AssertRewriter(ast.NodeTransformer):
    """Turns `assert a == b` into code that tells a Witness of `a` and `b`, and lets go of them if all is well."""

    TEMPLATE = "_eml_seen = _eml_witness()\nif not TEST: raise _eml_seen.failure(SHOWS_ALL)\ndel _eml_seen"

    def __init__(self) -> None:
        self.clause = 0

    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        statements: Any = ast.parse(self.TEMPLATE).body
        for statement in statements:
            for part in ast.walk(statement):
                ast.copy_location(part, node)
        shows_all = any(isinstance(part, ast.Or) for part in ast.walk(node.test))
        statements[1].test.operand = self.watch_clause(node.test)
        statements[1].body[0].exc.args = [ast.Constant(shows_all), *([node.msg] if node.msg else [])]
        return list(statements)

    def watch_clause(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.BoolOp):
            node.values = [self.watch_clause(value) for value in node.values]
            return node
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self.watch_clause(node.operand)
            return node
        self.clause += 1
        if isinstance(node, ast.Compare):
            node.left = self.watch("left", node.left)
            for index, operator in enumerate(node.ops):
                role = "equal" if isinstance(operator, ast.Eq) else "right"
                node.comparators[index] = self.watch(role, node.comparators[index])
            return node
        if isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute):
                node.func.value = self.watch("object", node.func.value)
            unshown = (ast.Starred, ast.GeneratorExp, ast.Lambda)
            node.args = [each if isinstance(each, unshown) else self.watch("argument", each) for each in node.args]
        return node if isinstance(node, ast.Constant) else self.watch("value", node)

    def watch(self, role: str, node: ast.expr) -> ast.expr:
        call = ast.Call(ast.Name("_eml_seen", ast.Load()), [ast.Constant(self.clause), ast.Constant(role), node], [])
        return ast.copy_location(call, node)


def compile_tests(path: str, source: str, python: str, line_numbers: str) -> CodeType:
    linecache.cache[path] = (0, None, [line + "\n" for line in source.split("\n")], path)
    tree = ast.fix_missing_locations(AssertRewriter().visit(ast.parse(python, path)))
    if lines := [int(number) or 1 for number in line_numbers.split()]:
        for node in ast.walk(tree):
            if "lineno" in vars(node):
                line = lines[vars(node)["lineno"] - 1]
                vars(node).update(lineno=line, end_lineno=line, col_offset=-1, end_col_offset=-1)
    code: CodeType = compile(tree, path, "exec", dont_inherit=True)
    return code


def load_module(job: dict[str, Any]) -> ModuleType:
    package, _, name = job["module"].rpartition(".")
    module = ModuleType(job["module"])
    module.__file__ = os.path.abspath(job["path"])
    module.__spec__ = importlib.machinery.ModuleSpec(job["module"], None, origin=module.__file__)
    vars(module).update(__package__=package, _eml_witness=Witness)
    if package:
        setattr(importlib.import_module(package), name, module)
    sys.modules[job["module"]] = module
    exec(compile_tests(job["path"], *job["translation"].split("\0")[:3]), vars(module))
    return module


def describe_error(error: BaseException) -> str:
    """Its traceback and those of its causes, without this file's frames or unittest's, and with the asserted values."""
    parts: list[str] = []
    seen = set()
    current: BaseException | None = error
    while current is not None and id(current) not in seen:
        seen.add(id(current))
        places = [
            (frame.f_code.co_filename, line or 0, frame.f_code.co_name, None)
            for frame, line in traceback.walk_tb(current.__traceback__)
            if frame.f_globals is not globals() and not is_machinery(frame.f_globals)
        ]
        lines = traceback.format_list(places) + traceback.format_exception_only(type(current), current)
        lines += [f"{line}\n" for line in vars(current).get("_eml_values", [])]
        lines += ["  in the group:\n" + describe_error(member) for member in members_of(current)]
        parts.append("".join(lines))
        current = current.__cause__ or (None if current.__suppress_context__ else current.__context__)
    return "which led to:\n".join(reversed(parts))


def members_of(error: BaseException) -> tuple[BaseException, ...]:
    is_group = any(kind.__name__ == "BaseExceptionGroup" for kind in type(error).__mro__)
    return getattr(error, "exceptions", ()) if is_group else ()


def is_machinery(variables: dict[str, object]) -> bool:
    return "__unittest" in variables or str(variables.get("__name__")).startswith(("asyncio.", "importlib", "_frozen"))


def is_skip(error: BaseException) -> bool:
    return isinstance(error, unittest.SkipTest) or (type(error).__name__, type(error).__module__) == (
        "Skipped",
        "builtins",
    )


def call_test(function: Callable[[], object]) -> None:
    result = function()
    if isinstance(result, GeneratorType):
        raise TypeError("a test cannot be a generator, as its body would never run")
    if isinstance(result, CoroutineType):
        import asyncio

        asyncio.run(result)


def call_test_method(kind: type, name: str) -> None:
    instance = kind()
    method = getattr(instance, name)

    def call_hook(hook: str) -> None:
        if function := getattr(instance, hook, None):
            function(*[method][: function.__code__.co_argcount - 1])

    call_hook("setup_method")
    try:
        call_test(method)
    finally:
        call_hook("teardown_method")


def plain_case(module: ModuleType, name: str, run: Callable[..., None], *arguments: object) -> unittest.TestCase:
    """Its class belongs to the module, so that `setUpModule` counts."""
    members = {"__module__": module.__name__, "runTest": lambda self: run(*arguments), "_eml_name": name}
    case: unittest.TestCase = type("PlainCase", (unittest.TestCase,), members)()
    return case


def cases_in(suite: Any) -> Iterator[unittest.TestCase]:
    for each in suite:
        yield from cases_in(each) if isinstance(each, unittest.TestSuite) else [each]


def find_cases(module: ModuleType) -> Iterator[unittest.TestCase]:
    """In the order of their definitions. What the module only imports is left to its own file."""
    for name, value in list(vars(module).items()):
        if not isinstance(value, (type, FunctionType)) or value.__module__ != module.__name__:
            continue
        if not isinstance(value, type):
            if name.startswith("test"):
                yield plain_case(module, name, call_test, value)
        elif issubclass(value, unittest.TestCase):
            yield from cases_in(unittest.defaultTestLoader.loadTestsFromTestCase(value))
        elif name.startswith("Test"):
            for method in dict.fromkeys(each for kind in reversed(value.__mro__) for each in vars(kind)):
                if method.startswith("test") and callable(getattr(value, method)):
                    yield plain_case(module, f"{name}::{method}", call_test_method, value, method)
    if load_tests := vars(module).get("load_tests"):
        yield from cases_in(load_tests(unittest.defaultTestLoader, unittest.TestSuite(), None) or [])


def name_of(test: unittest.TestCase) -> str:
    if name := getattr(test, "_eml_name", None):
        return str(name)
    method = getattr(test, "_testMethodName", "runTest")
    return test.id() if method == "runTest" else f"{type(test).__name__}::{method}"


def matcher(keywords: str) -> Callable[[str], bool]:
    """Words match any part of a name, in any case, and combine with `and`, `or`, `not` and parentheses."""
    tokens = re.findall(r"[()]|[^\s()]+", keywords) or ["*"]

    def matches(name: str) -> bool:
        def spelling(token: str) -> str:
            if token in ("and", "or", "not", "(", ")"):
                return token
            return str(bool(re.search(".*".join(map(re.escape, token.split("*"))), name, re.IGNORECASE)))

        return bool(eval(" ".join(map(spelling, tokens)), {}))

    # An operand follows exactly those tokens that need one.
    for before, token in zip(["(", *tokens], [*tokens, ")"]):  # noqa: B905
        if (before in ("(", "and", "or", "not")) == (token in (")", "and", "or")):
            raise SyntaxError(keywords)
    matches("")
    return matches


class Reporter(unittest.TestResult):
    """Gives one result for each test, however many of its subtests and clean-ups fail."""

    def __init__(self) -> None:
        super().__init__()
        self.running: unittest.TestCase | None = None
        self.reset()

    def reset(self) -> None:
        self.verdict, self.message, self.details, self.start = "passed", "", "", now()

    def send(self, name: str) -> None:
        seconds = now() - self.start
        emit("result", name=name, verdict=self.verdict, seconds=seconds, message=self.message, details=self.details)
        self.reset()

    def note(self, test: unittest.TestCase | None, verdict: str, message: str, details: str = "") -> None:
        if self.verdict in ("passed", "skipped"):
            self.verdict, self.message = verdict, message.partition("\n")[0]
        self.details += details
        # The file, or the setting up of a class or the module, is no test.
        if self.running is None:
            self.send(name_of(test) if test else "")

    def note_error(self, test: unittest.TestCase | None, error: BaseException, heading: str = "") -> None:
        if is_skip(error):
            return self.note(test, "skipped", str(error))
        values = vars(error).get("_eml_values", [])
        message = traceback.format_exception_only(type(error), error)[-1].strip()
        message += "".join(f"; {' '.join(line.split(None, 1))}" for line in values[:2])
        self.note(
            test, "failed" if isinstance(error, AssertionError) else "broken", message, heading + describe_error(error)
        )

    def startTest(self, test: unittest.TestCase) -> None:
        emit("begin", name=name_of(test))
        self.running = test
        self.reset()

    def stopTest(self, test: unittest.TestCase) -> None:
        if self.running is not None:
            self.running = None
            self.send(name_of(test))

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.note_error(test, err[1])

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.note_error(test, err[1])

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.note_error(test, err[1], f"subtest {subtest.id()[len(test.id()) :].strip()}:\n")

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        if self.running in (None, test):
            self.note(test, "skipped", reason)

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        """It counts as passed."""

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, "failed", "unexpected success", "it passed, but is marked as an expected failure\n")


def main() -> None:
    with open(int(sys.argv[1]), encoding="utf-8") as file:
        job = json.load(file)
    sys.argv[:] = [job["path"]]
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    try:
        matches = matcher(job["keywords"])
    except SyntaxError:
        return emit("misuse", message=f"-k takes words joined by and, or, not and parentheses, not {job['keywords']!r}")
    emit("load")
    reporter = Reporter()
    try:
        cases = {name_of(case): case for case in find_cases(load_module(job))}
    except BaseException as error:
        reporter.note_error(None, error)
    else:
        for name in job["done"]:
            cases.pop(name, None)
        prefix = os.path.basename(job["path"])
        unittest.TestSuite(case for name, case in cases.items() if matches(f"{prefix}::{name}")).run(reporter)
    emit("finish")


main()
