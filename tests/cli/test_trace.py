import json

from support import WITH_PYTHON, CliTest, needs_library

ENVELOPE = ["stream", "proto", "seq", "ts", "type", "mono"]


class TraceTest(CliTest):
    def events(self, code, *flags, **options):
        self.done = self.eml("trace", self.write("a.eml", code), *flags, **options)
        return [json.loads(line) for line in self.done.stdout.splitlines()]

    def brief(self, code, *flags, **options):
        events = self.events(code, *flags, **options)
        return [(event["type"][4:], *(event[key] for key in event if key not in ENVELOPE)) for event in events]

    def test_envelope_and_summary(self):
        self.events('"é\\n"^0\n', "--deterministic")
        self.assertEqual(self.done.stdout.splitlines()[1], (
            '{"stream":"eml","proto":"eml-trace-v1","seq":2,"ts":"1970-01-01T00:00:00.000Z","type":"eml:output",'
            '"mono":2,"text":"é\\n","end":"\\n"}'
        ))
        self.assertEqual(self.done.stderr, "eml-trace-v1: 3 events, 0 anomalies\n")
        self.assertRegex(self.events("pass\n")[0]["ts"], r"^2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$")

    def test_calls_and_the_cache(self):
        self.assertEqual(self.brief("@cold\ndef f(n):\n    return n\nf(1) + f(1) => x\nx^+1\n"), [
            ("run:start", "a.eml", 3), ("def", "f", ["n"], "cold", False), ("call", "f", ["1"], "cold"),
            ("cache:miss", "f", ["1"]), ("return", "f", "1"), ("cache:hit", "f", ["1"], "1"),
            ("assign", "x", "2", True), ("augment", "x", "+", "3"), ("run:done", True, 0, 0),
        ])

    def test_statements_beyond_the_first_standard(self):
        events = self.brief("from math import pi\ndef g():\n    yield 1\nlist(g()) => xs\ndel xs\n")
        self.assertEqual([event for event in events if event[0] in ("import", "yield", "resume", "delete")], [
            ("import", "math"), ("resume", "g"), ("yield", "g", "1"), ("resume", "g"), ("delete", "xs"),
        ])

    def test_the_programs_own_tracer_hears_no_extra_lines(self):
        events = self.brief("""import sys
def fails():
    1 // 0
    return 1
def gives():
    yield fails()
def tracer(frame, event, argument):
    if event == "line":
        print(frame.f_lineno)
    return tracer
sys.settrace(tracer)
try:
    next(gives())
except ZeroDivisionError:
    sys.settrace(None)
""", "--only", "output")
        self.assertEqual([text for _, text, _ in events], ["6", "3"])

    def test_values_never_run_the_program_or_show_an_address(self):
        prelude = """
import collections, functools
class Loud(list):
    def __repr__(self):
        raise SystemExit(9)
    __repr__ => __iter__
class Point:
    Loud.__repr__ => __repr__
    def move(self):
        pass
[] => loop
loop.append(loop)
functools.cache(len) => cache
cache => cache.__wrapped__
collections.defaultdict() => table
table => table.default_factory
"""
        cases = {
            "[Point(), Point]": "[<Point object>, <class 'Point'>]",
            "Point().move": "<bound method Point.move of <Point object>>",
            "Loud([Point()])": "[<Point object>]",
            "{1: (Point(),), 2: frozenset()}": "{1: (<Point object>,), 2: frozenset()}",
            "ValueError(Point(), 1.5)": "ValueError(<Point object>, 1.5)",
            "loop": "[[...]]",
            "cache": "...",
            "table": "defaultdict(defaultdict(..., {...}), {})",
            "[iter([]), len]": "[<list_iterator object>, <built-in function len>]",
            "[].pop": "<built-in method pop of list object>",
            "collections.deque([Point()], 3)": "deque([<Point object>], maxlen=3)",
            "collections.Counter('abb')": "Counter({'b': 2, 'a': 1})",
            "collections.defaultdict(int, a=1)": "defaultdict(<class 'int'>, {'a': 1})",
            "collections.namedtuple('Pair', 'a b')(1, 2)": "Pair(a=1, b=2)",
            "{1: 2}.items()": "dict_items([(1, 2)])",
            "10**5000": "<int too large to show>",
        }
        events = self.events(prelude + "".join(f"{code} => shown\n" for code in cases), "--only=assign")
        self.assertEqual([event["value"] for event in events if event["name"] == "shown"], list(cases.values()))

    def test_only_keeps_the_numbering(self):
        code = "def f():\n    return 1\nf()^0\n"
        whole = self.events(code, "--deterministic")
        kept = [event for event in whole if event["type"] in ("eml:call", "eml:run:start", "eml:run:done")]
        self.assertEqual(self.events(code, "--deterministic", "--only", "eml:call,run"), kept)
        self.assertIn("no event type 'calls'", self.eml("trace", "a.eml", "--only=calls", status=1).stderr)

    def test_max_value(self):
        events = self.events("'é' * 99 => a\nlist([1:10**6]) => b\n'abcd' => c\n", "--only=assign", "--max-value=6")
        self.assertEqual([event["value"] for event in events], ["'éééé…", "[1, 2…", "'abcd'"])

    def test_failures_are_anomalies_even_when_filtered_out(self):
        self.assertEqual(self.brief("1 / 0\n", status=1)[-1], ("run:error", "ZeroDivisionError", "division by zero"))
        self.assertEqual(self.events("1 / 0\n", "--only=call", status=1), [])
        self.assertEqual(self.brief("while 1:\n    pass\n", "--max-steps=50", status=1)[-1][1], "StepLimitExceeded")

    def test_a_program_that_needs_python(self):
        types = [event[0] for event in self.brief("1^0\nimport sqlite3\n")]
        self.assertEqual(types, ["run:start", "unsupported", "run:incomplete"])
        self.assertIn("module sqlite3", self.done.stderr)

    def test_run_gives_both_engines_the_same_input(self):
        self.assertEqual(self.brief("input()^0\n", "--run", stdin="hi\n", env=WITH_PYTHON)[-2:], [
            ("equiv", "interp", "python", "hi\n", "hi\n", True), ("python:exit", 0),
        ])

    @needs_library
    def test_run_copies_temporal_events(self):
        code = "@temporal_loop(max_wait=1)\nasync def f():\n    return await temporal_wait(1)\nrun_temporal(f)^0\n"
        events = self.brief(code, "--run", env=WITH_PYTHON)
        self.assertEqual([event[0] for event in events[-5:]], [
            "equiv", "temporal:start", "temporal:resolved", "temporal:done", "python:exit",
        ])

    def test_run_without_python_warns(self):
        self.assertEqual(self.brief("pass\n", "--run")[-1][0], "run:done")
        self.assertIn("warning", self.done.stderr)

    def test_out(self):
        self.assertEqual(self.eml("trace", self.write("a.eml", "1^0\n"), "-o", "t.jsonl").stdout, "wrote t.jsonl\n")
        self.assertEqual(self.read("t.jsonl").count("\n"), 3)
        self.eml("trace", "a.eml", "-o", "b.py", status=1)
        self.eml("trace", self.write("a.eml", "x = 5\n"), "-o", "u.jsonl", status=1)
        self.assertEqual(self.files(), ["a.eml", "t.jsonl"])
