"""Allocations that fail at random give MemoryError, and leave the runtime whole.

The pools hide most allocations from the failing allocator, so the sanitized build, which has none, tests far more.
"""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import EML, CliTest, needs_library

FOLDER = Path(__file__).with_name("starved")
ROUNDS = 22 if "EML_SANITIZED" in os.environ else 220


class StarvationTest(CliTest):
    @classmethod
    def setUpClass(cls):
        if subprocess.run(["ldd", EML], capture_output=True, check=False).returncode:
            raise unittest.SkipTest("a static binary takes no other allocator")
        cls.allocator = Path(cls.enterClassContext(tempfile.TemporaryDirectory()), "failing_allocator.so")
        subprocess.run(["c++", "-shared", "-fPIC", "-o", cls.allocator, FOLDER / "failing_allocator.cpp"], check=True)

    def starved(self, **settings):
        # What an operation had half made may leak.
        sanitizer = "verify_asan_link_order=0:alloc_dealloc_mismatch=0:detect_leaks=0"
        return {"LD_PRELOAD": str(self.allocator), "ASAN_OPTIONS": sanitizer} | settings

    @needs_library
    def test_work_can_go_on_afterwards(self):
        done = self.eml("run", FOLDER / "workloads.py", ROUNDS, env=self.starved(FAILING_SEED="1"))
        failures = dict(map(str.split, done.stdout.splitlines()))
        self.assertGreater(len(failures), 10)
        self.assertGreater(sum(map(int, failures.values())), ROUNDS)

    def test_starting_and_ending(self):
        self.write("helper.py", "class Box:\n    size = 6\n")
        self.write("a.eml", "import helper\nΣ(i, i in [1:helper.Box().size])^0\n")
        statuses = set()
        for seed in range(ROUNDS // 4):
            process = self.start("run", "a.eml", env=self.starved(FAILING_SEED=str(seed), FAILING_PERIOD="300"))
            output, errors = process.communicate(timeout=60)
            statuses.add(process.returncode)
            with self.subTest(seed=seed):
                if process.returncode == 0:
                    self.assertEqual(output, "21\n")
                else:
                    self.assertEqual(process.returncode, 1, errors)
                    self.assertRegex(errors, "MemoryError|out of memory|Cannot allocate memory")
        self.assertIn(1, statuses)
