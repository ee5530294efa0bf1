"""What the tests of shipped things share."""

import os
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EML = str(Path(os.environ.get("EML", ROOT / "build/eml")).resolve())


def run(*command, status=0, env=None, **options):
    """Runs a command away from any active environment, checks its exit status, and returns the finished process."""
    unset = ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "EML_PYTHON")
    variables = {name: value for name, value in os.environ.items() if name not in unset} | (env or {})
    done = subprocess.run(command, env=variables, capture_output=True, encoding="utf-8", timeout=600, **options)
    if done.returncode != status:
        raise AssertionError(f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


def find_python(environment):
    found = subprocess.run([ROOT / "scripts/find-tool", environment], capture_output=True, encoding="utf-8")
    if found.returncode:
        print(f"SKIPPED: the tests that need the conda environment `{environment}`. Install micromamba.")
        raise unittest.SkipTest(found.stderr)
    return Path(found.stdout.strip())
