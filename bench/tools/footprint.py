#!/usr/bin/env python3
"""Start-up time, the cost of growing lists and strings, and memory that must stay flat."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each grows TARGET, which starts as EMPTY, N times.
PLACES = {
    "module": "EMPTY => xs\nfor i in [1:N]:\n    xs + MORE => xs\n",
    "function": "def f():\n    EMPTY => xs\n    for i in [1:N]:\n        xs + MORE => xs\nf()\n",
    "slot": "[0, EMPTY] => rows\n1 => k\nfor i in [1:N]:\n    rows[k] + MORE => rows[k]\n",
    "attribute": "class C:\n    pass\nC() => c\nEMPTY => c.xs\nfor i in [1:N]:\n    c.xs + MORE => c.xs\n",
}
CYCLES = """class Node:
    pass
for i in [1:10000000]:
    Node() => node
    [node, i] => node.parts
"""
IMPORTS = "import argparse, dataclasses, datetime, enum, json, logging, pathlib, re, typing, decimal\n"
CLASSES = "for i in [1:1000000]:\n    class Node:\n        pass\n"
TRACED = "0 => total\nfor i in [1:1000000]:\n    total + i => total\n"


def seconds(command: list[str | Path], runs: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start

    return min(once() for _ in range(runs))


def mebibytes(command: list[str | Path]) -> float:
    # A child of Python would start out with Python's own peak.
    done = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(done.stderr.split()[-1]) / 1024


def start_up(eml: Path, cpython: Path, program: Path, scratch: Path) -> None:
    translation = scratch / "translation.py"
    translation.write_bytes(subprocess.check_output([eml, "transpile", program]))
    theirs = seconds([cpython, translation], 50)
    ours = seconds([eml, "run", program], 200)
    print(f"{program.name}: {ours * 1000:.2f} ms, CPython {theirs * 1000:.1f} ms, {theirs / ours:.1f}x")


def growth(eml: Path, program: Path) -> None:
    for kind, empty, more in (("list", "[]", "[i]"), ("string", '""', '"ab"')):
        for place, text in PLACES.items():
            times = []
            for count in (1_000_000, 10_000_000):
                program.write_text(text.replace("EMPTY", empty).replace("MORE", more).replace(":N]", f":{count}]"))
                times.append(seconds([eml, "run", program], 3))
            print(f"growing a {kind}, {place}: {times[0] * 1000:.0f} ms, ten times as many {times[1] / times[0]:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eml", type=Path)
    parser.add_argument("cpython", type=Path)
    parser.add_argument("--short-program", type=Path, default=ROOT / "examples/tour.eml")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "program.eml")
        start_up(args.eml, args.cpython, args.short_program, Path(scratch))
        program.write_text(IMPORTS)
        start_up(args.eml, args.cpython, program, Path(scratch))
        growth(args.eml, program)
        program.write_text(CLASSES)
        print(f"a million classes: {mebibytes([args.eml, 'run', program]):.0f} MiB")
        program.write_text(CYCLES)
        print(f"ten million cycles: {mebibytes([args.eml, 'run', program]):.0f} MiB")
        program.write_text(TRACED)
        print(f"tracing a million events: {mebibytes([args.eml, 'trace', program]):.0f} MiB")


if __name__ == "__main__":
    main()
