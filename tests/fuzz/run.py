"""Generates programs from seeds, and checks that every tier, the tracer and the translation agree with CPython 3.14.

Run it under that Python. A disagreement is shrunk and printed with its seed.
"""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import batched

import generate as grammatical
import surprises
from check import WAYS, InvalidProgram, check
from shrink import shrink

# For each: what makes a file from seeds, and how many programs share one.
GENERATORS = {"grammar": (grammatical.generate, 20), "surprises": (surprises.generate, 1)}
SHRINKING_SECONDS = 3


def fails(source, way):
    try:
        fault = check(source, [way], SHRINKING_SECONDS)
    except InvalidProgram:
        return False
    return fault is not None and fault[0] == way


def examine(generate, seeds, ways, shrinks):
    """Returns a report of one disagreement among these programs, or None."""
    try:
        fault = check(generate(seeds), ways)
    except InvalidProgram as error:
        return f"seeds {seeds[0]} to {seeds[-1]}: the generator is at fault: {error}"
    if fault is None:
        return None
    way = fault[0]
    seeds = next(([seed] for seed in seeds if fails(generate([seed]), way)), seeds)
    source = shrink(generate(seeds), lambda candidate: fails(candidate, way)) if shrinks else generate(seeds)
    _, detail = check(source, [way]) or fault
    return f"--first {seeds[0]} --count {len(seeds)}: {way}: {detail}\n{source if shrinks else ''}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generator", choices=GENERATORS, default="grammar")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100_000, help="how many programs")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--most-failures", type=int, default=3, help="stop after this many")
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--print", action="store_true", help="print the programs instead")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    generate, programs_in_a_file = GENERATORS[options.generator]
    if options.print:
        print(generate(seeds), end="")
        return 0
    if sys.version_info[:2] != (3, 14):
        parser.error("the oracle is CPython 3.14: run this script under it")

    checked = failures = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        batches = list(batched(seeds, programs_in_a_file, strict=False))
        tasks = [(generate, batch, options.ways, not options.no_shrink) for batch in batches]
        for batch, report in zip(
            batches, pool.map(examine, *zip(*tasks, strict=True), buffersize=options.jobs), strict=True
        ):
            checked += len(batch)
            if report:
                failures += 1
                print(report, flush=True)
            if failures == options.most_failures:
                break
        pool.shutdown(cancel_futures=True)
    print(f"generated programs: {checked} checked, {failures} disagreements")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
