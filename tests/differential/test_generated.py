"""A quick, seeded batch of the generated programs that `make fuzz` runs at length."""

import subprocess
import sys
import unittest
from pathlib import Path

FUZZ = Path(__file__).resolve().parent.parent / "fuzz"
sys.path.insert(0, str(FUZZ))

import scenes  # noqa: E402
import surprises  # noqa: E402
from generate import generate  # noqa: E402
from run import fewest_seeds  # noqa: E402
from shrink import shrink  # noqa: E402
from topics import TOPICS  # noqa: E402

SCENES = scenes.SCENES_IN_A_BLOCK * ((len(TOPICS) + 1) // 2)


class GeneratedProgramsTest(unittest.TestCase):
    def check(self, generator, count):
        command = [sys.executable, FUZZ / "run.py", "--generator", generator, "--count", count, "--most-failures", "1"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(done.stdout, f"generated programs: {count} checked, 0 disagreements\n", done.stderr)

    def test_every_way_agrees_with_cpython(self):
        self.check("grammar", "250")

    def test_scenes_on_every_topic_agree_with_cpython(self):
        covered = {name for seed in range(SCENES) for name in scenes.topics_of(seed, tuple(TOPICS))}
        self.assertEqual(covered, set(TOPICS))
        self.check("scenes", str(SCENES))

    def test_compiled_code_survives_values_that_it_has_not_met(self):
        self.check("surprises", "200")

    def test_a_seed_always_gives_the_same_program(self):
        for make in (generate, scenes.generate, surprises.generate):
            self.assertEqual(make([5]), make([5]))
            self.assertNotEqual(make([5]), make([6]))

    def test_a_failing_file_is_narrowed_to_the_seeds_that_it_needs(self):
        self.assertEqual(fewest_seeds(range(100), lambda seeds: 37 in seeds), range(37, 38))
        self.assertEqual(fewest_seeds(range(8), lambda seeds: 5 in seeds and 6 in seeds), range(4, 8))

    def test_shrinking_keeps_only_what_fails(self):
        source = generate([1]) + "for x in range(3):\n    if x:\n        print(x + (marker * 2), 5)\n"
        self.assertLess(len(shrink(source, lambda candidate: "marker" in candidate)), len("print(x + marker, 5)"))
