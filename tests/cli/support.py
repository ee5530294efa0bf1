"""What the command tests share: the binary, a scratch folder to run it in, and the oracle."""

import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EML = str(Path(os.environ.get("EML", ROOT / "build/eml")).resolve())
CPYTHON = os.environ.get("CPYTHON", "")
# Programs are never handed to Python unless a test passes env=WITH_PYTHON.
WITH_PYTHON = {"EML_PYTHON": CPYTHON or sys.executable}

# A shell starts a background job with SIGINT ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

needs_cpython = unittest.skipUnless(CPYTHON, "needs CPython 3.14 in $CPYTHON")
_probe = subprocess.run([EML, "run", "--engine=native", "-c", "import keyword"], capture_output=True, check=False)
needs_library = unittest.skipIf(_probe.returncode, "needs a build with CPython's library")
needs_sandbox = unittest.skipIf("EML_SANITIZED" in os.environ, "the sandbox refuses the sanitizers' system calls")


class CliTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()

    def write(self, name, contents):
        """Writes bytes as they are, and text without its common indentation. Returns the name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else textwrap.dedent(contents).lstrip("\n").encode())
        return name

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def files(self):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*"))

    def environment(self, env=None):
        unset = {"VIRTUAL_ENV": "", "CONDA_PREFIX": "", "PYTHONPATH": ""}
        return os.environ | unset | {"EML_PYTHON": "/nonexistent/python"} | (env or {})

    def eml(self, *words, status=0, stdin="", env=None, **options):
        """Runs the binary in the scratch folder, checks its exit status, and returns the finished process."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        done = subprocess.run(
            [EML, *map(str, words)], cwd=self.folder, env=self.environment(env), input=stdin, encoding="utf-8",
            timeout=60, check=False, **options,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def start(self, *words, env=None):
        """Starts the binary with pipes on its three streams. It is killed when the test ends."""
        process = subprocess.Popen(
            [EML, *words], cwd=self.folder, env=self.environment(env), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, encoding="utf-8",
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process
