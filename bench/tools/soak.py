"""Mixed work in one long-lived process, whose memory must not grow once it has settled. Run this with eml."""

import argparse
import asyncio
import dataclasses
import enum
import gc
import json
import os
import pickle
import re
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from importlib import import_module
from pathlib import Path
from typing import Any

jinja2, networkx, yaml, markdown_it = map(import_module, ("jinja2", "networkx", "yaml", "markdown_it"))

# A name in compiled code is kept for good, as in CPython, so the rounds' names come round again.
DISTINCT_ROUNDS = 400
# The resident size moves by this much with how the threads happen to take turns.
NOISE_MEBIBYTES = 1


def render_template(serial: int) -> None:
    template = jinja2.Template(f"{{% for row in rows|sort %}}{{{{ row + {serial} }}}},{{% endfor %}}")
    assert template.render(rows=range(50)).startswith(f"{serial},")


def convert_documents(serial: int) -> None:
    data = {f"key{serial}_{i}": [i, str(Decimal(serial) / 7), None] for i in range(5)}
    assert yaml.safe_load(yaml.safe_dump(data)) == json.loads(json.dumps(data)) == pickle.loads(pickle.dumps(data))
    assert f"<em>{serial}</em>" in markdown_it.MarkdownIt().render(f"# Title\n\n- *{serial}*\n- `code`\n")
    assert re.fullmatch(rf"(?P<name{serial}>\w+)-{serial}", f"word-{serial}")


def search_graph(serial: int) -> None:
    size = 40 + serial % 40
    assert networkx.shortest_path_length(networkx.cycle_graph(size), 0, size // 2) == size // 2


def make_and_drop_classes(serial: int) -> None:
    """Each has names of its own, and a method that runs for long enough to be compiled."""
    field = f"field{serial}"
    namespace: dict[str, Any] = {"Base": dataclasses.make_dataclass(f"Base{serial}", [field])}
    exec(f"class Made(Base):\n def total(self):\n  return sum(self.{field} + i for i in range(5000))", namespace)
    instance = namespace["Made"](serial)
    instance.cycle = [instance, weakref.ref(instance)]
    assert instance.total() == 5000 * serial + 12497500
    make_enum: Any = enum.Enum
    assert len(make_enum(f"Kind{serial}", [field, "other"])) == 2


def await_tasks(serial: int) -> None:
    async def fail() -> None:
        await asyncio.sleep(0)
        raise ValueError(serial)

    async def gather() -> int:
        return len(await asyncio.gather(*(fail() for _ in range(10)), return_exceptions=True))

    assert asyncio.run(gather()) == 10


JOBS = [render_template, convert_documents, search_graph, make_and_drop_classes, await_tasks]


def run_round(serial: int) -> None:
    with ThreadPoolExecutor(3) as pool:
        for future in [pool.submit(job, 2 * serial) for job in JOBS]:
            future.result()
    for job in JOBS:
        job(2 * serial + 1)


def resident_mebibytes() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--settled", type=int, default=5, help="the minute that the last is compared with")
    parser.add_argument("--load", type=float, default=1, help="the share of a core to use; it sleeps for the rest")
    args = parser.parse_args()
    if not (0 < args.settled < args.minutes and 0 < args.load <= 1):
        parser.error("--settled must be within --minutes, and --load above 0 and at most 1")

    start, rounds, sizes = time.monotonic(), 0, {}
    for minute in range(1, args.minutes + 1):
        while time.monotonic() < start + 60 * minute:
            used = time.process_time()
            run_round(rounds % DISTINCT_ROUNDS)
            rounds += 1
            time.sleep((time.process_time() - used) * (1 / args.load - 1))
        sizes[minute] = resident_mebibytes()
        print(f"minute {minute}: {rounds} rounds, {sizes[minute]:.1f} MiB", flush=True)
    growth = sizes[args.minutes] - sizes[args.settled]
    print(f"since minute {args.settled}: {growth:+.1f} MiB")
    sys.exit(growth > NOISE_MEBIBYTES)


if __name__ == "__main__":
    main()
