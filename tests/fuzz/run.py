"""Generates programs from seeds, and checks that every tier, the tracer and the translation agree with CPython 3.14.

Run it under that Python. A disagreement is shrunk and printed with its seed.
"""

import argparse
import functools
import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import batched
from typing import NamedTuple

import generate as grammatical
import scenes
import surprises
from check import WAYS, InvalidProgram, check
from shrink import shrink
from topics import TOPICS


class Generator(NamedTuple):
    generate: Callable  # Makes a file from seeds.
    programs_in_a_file: int
    as_eml: bool


GENERATORS = {
    "scenes": Generator(scenes.generate, scenes.SCENES_IN_A_BLOCK, as_eml=False),
    "grammar": Generator(grammatical.generate, 50, as_eml=True),
    "surprises": Generator(surprises.generate, 50, as_eml=True),
}
SHRINKING_SECONDS = 3


def fewest_seeds(seeds, fails):
    """Halves them while either half fails. What is left may be several, as programs in a file share their helpers."""
    while len(seeds) > 1:
        half = next(filter(fails, (seeds[: len(seeds) // 2], seeds[len(seeds) // 2 :])), None)
        if half is None:
            break
        seeds = half
    return seeds


def examine(generator, ways, shrinks, seeds):
    """Returns a report of one disagreement among these programs, or None."""
    generate, _, as_eml = generator
    try:
        fault = check(generate(seeds), as_eml, ways)
    except InvalidProgram as error:
        return f"seeds {seeds[0]} to {seeds[-1]}: the generator is at fault: {error}"
    if fault is None:
        return None
    way = fault[0]

    def fails(source):
        try:
            found = check(source, as_eml, [way], SHRINKING_SECONDS)
        except InvalidProgram:
            return False
        return found is not None and found[0] == way

    seeds = fewest_seeds(seeds, lambda some: fails(generate(some)))
    source = shrink(generate(seeds), fails) if shrinks else generate(seeds)
    _, detail = check(source, as_eml, [way]) or fault
    return f"--first {seeds[0]} --count {len(seeds)}: {way}: {detail}\n{source if shrinks else ''}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generator", choices=GENERATORS, default="grammar")
    parser.add_argument("--topics", nargs="+", choices=TOPICS, help="what scenes may be about; by default, anything")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100_000, help="how many programs")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--most-failures", type=int, default=3, help="stop after this many")
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--print", action="store_true", help="print the programs instead")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    generator = GENERATORS[options.generator]
    if options.topics:
        if options.generator != "scenes":
            parser.error("--topics needs --generator scenes")
        generator = generator._replace(generate=functools.partial(scenes.generate, names=options.topics))
    if options.print:
        print(generator.generate(seeds), end="")
        return 0
    if sys.version_info[:2] != (3, 14):
        parser.error("the oracle is CPython 3.14: run this script under it")

    checked = failures = 0
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")) as pool:
        batches = list(batched(seeds, generator.programs_in_a_file, strict=False))
        task = functools.partial(examine, generator, options.ways, not options.no_shrink)
        for batch, report in zip(batches, pool.map(task, batches, buffersize=options.jobs), strict=True):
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
