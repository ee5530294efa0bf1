"""Programs that must not end `eml` by a signal. CPython is no oracle here, as some of them crash it."""

import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

from probe_runner import EML, HERE

# Each ends in a call that recurses through native code alone.
ENDLESS = [
    "class A:\n    x = property(operator.attrgetter('x'))\nA().x",
    "class A:\n    pass\nA.__new__ = A\nA()",
    "p = property()\np.__init__(p)\np.__name__",
    "m = len\nfor _ in range(10**6):\n    m = types.MethodType(m, 1)\nhash(m)",
    "rows = []\nfor _ in range(10**5):\n    rows = csv.reader(rows, dialect)\nnext(rows)",
]

# Gives back one megabyte more before each try, so that each of GMP's allocations fails in its turn.
STARVED = """
import math
number = (1 << 8_000_000) + 1
ballast = []
try:
    while True:
        ballast.append(bytes(1 << 20))
except MemoryError:
    pass
while True:
    ballast.pop()
    try:
        print(math.comb(number, 3).bit_length())
        break
    except MemoryError:
        pass
"""

# With such a generator in the program, tracebacks hold their frames' variables.
RAISED_VARIABLES = """
def guarded():
    try:
        yield
    finally:
        pass
def fail(number):
    error = ValueError("x" * 100_000 + str(number))
    raise error
for number in range(5000):
    try:
        fail(number)
    except ValueError:
        pass
print("done")
"""


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))


def run(*arguments, **options):
    command = [EML, "run", "--engine=native", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=False, **options)


def run_source(source, **options):
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "program.py")
        path.write_text(source, encoding="utf-8")
        return run(path, **options)


class SurvivalTest(unittest.TestCase):
    def test_arguments_that_change_the_objects_in_use(self):
        done = run(HERE / "probes/meddling.py", "0", "40000")
        self.assertEqual((done.stdout.split()[-1:], done.returncode), (["39999"], 0), done.stderr[-1500:])

    def test_endless_native_recursion(self):
        for source in ENDLESS:
            with self.subTest(source):
                done = run_source("import csv, operator, types\ndialect = csv.get_dialect('excel')\n" + source)
                self.assertEqual(done.returncode, 1)
                self.assertIn("RecursionError: Stack overflow", done.stderr)

    def test_a_static_method_that_wraps_itself_keeps_its_name(self):
        done = run_source("s = staticmethod(len)\ns.__init__(s)\nprint(s.__name__)")
        self.assertEqual((done.returncode, done.stdout), (0, "len\n"), done.stderr)

    def test_gmp_without_memory(self):
        done = run_source(STARVED, preexec_fn=limit_memory)
        self.assertEqual((done.returncode, done.stdout), (0, "23999998\n"), done.stderr)

    def test_cycles_through_tracebacks_are_collected(self):
        done = run_source(RAISED_VARIABLES, preexec_fn=limit_memory)
        self.assertEqual((done.returncode, done.stdout), (0, "done\n"), done.stderr)
