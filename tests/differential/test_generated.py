"""A quick, seeded batch of the generated programs that `make fuzz` runs at length."""

import subprocess
import sys
import unittest
from pathlib import Path

FUZZ = Path(__file__).resolve().parent.parent / "fuzz"
sys.path.insert(0, str(FUZZ))

from generate import generate  # noqa: E402
from shrink import shrink  # noqa: E402


class GeneratedProgramsTest(unittest.TestCase):
    def check(self, generator, count):
        command = [sys.executable, FUZZ / "run.py", "--generator", generator, "--count", count, "--most-failures", "1"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(done.stdout, f"generated programs: {count} checked, 0 disagreements\n", done.stderr)

    def test_every_way_agrees_with_cpython(self):
        self.check("grammar", "600")

    def test_compiled_code_survives_values_that_it_has_not_met(self):
        self.check("surprises", "3")

    def test_a_seed_always_gives_the_same_program(self):
        self.assertEqual(generate([5]), generate([5]))
        self.assertNotEqual(generate([5]), generate([6]))

    def test_shrinking_keeps_only_what_fails(self):
        source = generate([1]) + "for x in range(3):\n    if x:\n        print(x + (marker * 2), 5)\n"
        self.assertLess(len(shrink(source, lambda candidate: "marker" in candidate)), len("print(x + marker, 5)"))
