"""Runs a program of probes/ natively and under this interpreter, and compares what they print, line by line."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
EML = str(Path(os.environ.get("EML", HERE.parent.parent / "build/eml")).resolve())
SHOWN = int(os.environ.get("EML_DIFFERENCES_SHOWN", "20"))


def lines_of(command):
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            command,
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=300,
            check=False,
            env=os.environ | {"LC_ALL": "C.UTF-8", "TZ": "EST5EDT", "PYTHONUNBUFFERED": ""},
        )
    lines = done.stdout.decode().split("\n")
    if done.returncode != 0:
        errors = done.stderr.decode(errors="replace")[-1500:]
        raise AssertionError(f"{command[0]} ended with {done.returncode} after {lines[-2:]}\n{errors}")
    return lines


@unittest.skipUnless(sys.version_info[:2] == (3, 14), "the oracle is CPython 3.14")
class ProbeCase(unittest.TestCase):
    def assert_same(self, name):
        program = HERE / "probes" / f"{name}.py"
        expected = lines_of([sys.executable, "-B", "-W", "ignore", program])
        actual = lines_of([EML, "run", "--engine=native", program])
        self.assertGreater(len(expected), 100)
        wrong = [f"CPython: {a[:300]}\n    eml: {b[:300]}" for a, b in zip(expected, actual, strict=False) if a != b]
        if wrong:
            self.fail(f"{len(wrong)} of {len(expected)} lines differ\n" + "\n".join(wrong[:SHOWN]))
        self.assertEqual(len(expected), len(actual))
