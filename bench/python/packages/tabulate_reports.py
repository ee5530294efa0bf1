"""Lays out tables of mixed columns with tabulate."""
import random
import zlib

from tabulate import tabulate

rng = random.Random(4)
pages = []
for style in ["simple", "grid", "github", "rst", "html"] * 3:
    rows = [[f"item {i}", rng.randrange(10**5), rng.uniform(0, 99), rng.choice([None, "ok", "late"])] for i in range(600)]
    pages.append(tabulate(rows, ["name", "count", "share", "state"], style, floatfmt=".2f", missingval="?"))
print(zlib.crc32("".join(pages).encode()))
