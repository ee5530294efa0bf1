"""Programs that use real packages, built and then run in a root that has nothing but them and glibc.

BUILT_PROGRAMS=all takes every one of bench/python/packages, and not a sample.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from shipping import EML, ROOT, find_python, run

SAMPLE = ["pygments_source", "yaml_settings"]


class BuiltProgramsTest(unittest.TestCase):
    def test_they_print_what_python_prints(self):
        python = find_python("packages")
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for library in re.findall(r"/\S+", subprocess.run(["ldd", EML], capture_output=True, text=True).stdout):
            (root / library[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, root / library[1:])
        enter = [shutil.which("unshare"), *["--map-root-user"] * (os.geteuid() != 0), f"--root={root}"]
        run(EML, "build", ROOT / "examples/primes.eml", "--out", root / "primes")
        if b"unshare" in subprocess.run([*enter, "/primes"], capture_output=True).stderr:
            print("SKIPPED: the empty root, which this user may not enter. The programs run in this one.")
            enter = []

        for source in sorted((ROOT / "bench/python/packages").glob("*.py")):
            if source.stem in SAMPLE or os.environ.get("BUILT_PROGRAMS") == "all":
                with self.subTest(source.stem):
                    run(EML, "build", source, "--out", root / "app", env={"CONDA_PREFIX": str(python.parents[1])})
                    self.assertEqual(run(*enter, "./app", cwd=root).stdout, run(python, source).stdout)
