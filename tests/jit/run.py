"""Compares the JIT's IR with the golden files. golden/PASS.ir is what golden/PASS.py compiles to, after that pass."""

import argparse
import difflib
import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
EML = str(Path(os.environ.get("EML", HERE.parent.parent / "build/eml")).resolve())


def dump(program):
    """The IR of the program's last function, the first time that the pass has run on its call."""
    name = re.findall(r"(?m)^def (\w+)", program.read_text())[-1]
    settings = {"EML_JIT": "on", "EML_JIT_STRESS": "", "EML_JIT_DUMP": program.stem}
    done = subprocess.run(
        [EML, "run", "--engine=native", program], env=os.environ | settings, capture_output=True, text=True,
        timeout=60, check=True,
    )
    units = re.split(r"(?m)^(?===)", done.stderr)
    return next((unit for unit in units if unit.startswith(f"== call of {name} ")), "nothing was compiled\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="rewrite the golden files")
    arguments = parser.parse_args()
    if os.uname().machine != "x86_64":
        print("jit: skipped, as there is no JIT for this processor")
        return 0
    programs = sorted((HERE / "golden").glob("*.py"))
    failures = 0
    for program in programs:
        golden, actual = program.with_suffix(".ir"), dump(program)
        if arguments.update:
            golden.write_text(actual)
        elif actual != golden.read_text():
            failures += 1
            lines = [text.splitlines(keepends=True) for text in (golden.read_text(), actual)]
            print(f"FAIL {golden.name}:", "".join(difflib.unified_diff(*lines, "expected", "actual", n=1)))
    print(f"jit: {len(programs)} golden files, {failures} differ")
    return 1 if failures or not programs else 0


if __name__ == "__main__":
    sys.exit(main())
