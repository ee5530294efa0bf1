"""Runs each TOPIC/NAME.eml or NAME.py that has a NAME.out, natively and on every tier, and compares the output.

A test must exit with 0, unless a NAME.err holds what it writes to standard error before it fails.
A folder NAME that holds a `__main__` is a test too. Those in tests/library need CPython's library in the binary.
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
EML = str(Path(os.environ.get("EML", HERE.parent.parent / "build/eml")).resolve())
PATIENCE = 300 if os.environ.get("EML_SANITIZED") else 60  # In seconds. It is there to end a hang.
MODES = {
    "off": {"EML_JIT": "off"},
    "always": {"EML_JIT": "always"},
    "guards": {"EML_JIT": "always", "EML_JIT_STRESS": "guards"},
    "collect": {"EML_JIT": "off", "EML_GC_STRESS": "1"},
    "oracle": {"EML_PYTHON": sys.executable, "PYTHONDONTWRITEBYTECODE": "1"},
}


def is_python(test):
    return not any(test.rglob("*.eml")) if test.is_dir() else test.suffix == ".py"


def is_test(path):
    is_program = any(path.glob("__main__.*")) if path.is_dir() else path.suffix in (".eml", ".py")
    return is_program and path.with_suffix(".out").exists()


def has_library():
    probe = [EML, "run", "--engine=native", "-c", "import keyword"]
    return subprocess.run(probe, capture_output=True, check=False).returncode == 0


def without_markers(errors):
    """A build without the library, and Python running EML, put no markers under a traceback's lines."""
    return re.sub(rb"(?m)^ +[~^]+\n", b"", errors)


def execute(test, mode):
    if mode != "oracle":
        command = [EML, "run", "--engine=native", test]
    else:
        command = [sys.executable, test] if is_python(test) else [EML, "run", "--engine=python", test]
    with tempfile.TemporaryDirectory() as scratch:
        return subprocess.run(
            command, cwd=scratch, env=os.environ | MODES[mode], stdin=subprocess.DEVNULL, capture_output=True,
            timeout=PATIENCE, check=False,
        )


def difference(expected, actual):
    lines = [text.decode(errors="replace").splitlines(keepends=True) for text in (expected, actual)]
    return "".join(list(difflib.unified_diff(*lines, "expected", "actual", n=1))[:30])


def fault(test, mode):
    try:
        done = execute(test, mode)
    except subprocess.TimeoutExpired:
        return f"no answer in {PATIENCE} s"
    errors = without_markers(done.stderr.replace(os.fsencode(test.parent) + b"/", b""))
    expected_errors = test.with_suffix(".err")
    if done.returncode < 0 or (done.returncode != 0) != expected_errors.exists():
        return f"exit status {done.returncode}\n{errors.decode(errors='replace')[-1500:]}"
    if expected_errors.exists() and mode != "oracle" and errors != expected_errors.read_bytes():
        return difference(expected_errors.read_bytes(), errors)
    return difference(test.with_suffix(".out").read_bytes(), done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="only tests whose path holds this text")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=["off", "always", "guards"])
    parser.add_argument("--oracle", action="store_true", help="check the .out files against this Python instead")
    parser.add_argument("--update", action="store_true", help="rewrite the .out files from this Python")
    arguments = parser.parse_args()
    if (arguments.oracle or arguments.update) and sys.version_info[:2] != (3, 14):
        parser.error("the oracle is CPython 3.14: run this script under it")
    folders = [HERE, HERE.parent / "library"] if arguments.oracle or arguments.update or has_library() else [HERE]
    tests = [
        path for folder in folders for path in sorted(folder.glob("*/**/*"))
        if arguments.only in str(path) and is_test(path)
    ]
    if arguments.update:
        for test in tests:
            test.with_suffix(".out").write_bytes(execute(test, "oracle").stdout)
        return 0

    runs = [(test, mode) for test in tests for mode in (["oracle"] if arguments.oracle else arguments.modes)]
    failures = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for (test, mode), problem in zip(runs, pool.map(lambda run: fault(*run), runs), strict=True):
            if problem:
                failures += 1
                print(f"FAIL {test.relative_to(HERE.parent)} [{mode}]: {problem}")
    print(f"language: {len(tests)} tests, {len(runs) - failures} runs passed, {failures} failed")
    return 1 if failures or not tests else 0


if __name__ == "__main__":
    sys.exit(main())
