"""Renders chapters of reStructuredText as HTML with docutils."""
import random
import zlib

from docutils.core import publish_parts

rng = random.Random(3)
WORDS = "valve pump *pressure* gauge **seal** ``torque`` inlet flange the a of turn check before".split()


def sentence():
    return " ".join(rng.choices(WORDS, k=rng.randrange(6, 14))) + "."


def section(number):
    steps = "".join(f"#. {sentence()}\n" for _ in range(4))
    rows = "".join(f"{rng.choice(WORDS):14} {rng.randrange(900):6}\n" for _ in range(4))
    rule = "=" * 14 + " " + "=" * 6 + "\n"
    return (
        f"Part {number}\n----------\n\n{sentence()} {sentence()} See `Part 0`_ [#]_.\n\n{steps}\n"
        f"{rule}{rows}{rule}\n.. note:: {sentence()}\n\n.. [#] {sentence()}\n\n"
    )


checksum = 0
for _ in range(12):
    page = publish_parts("".join(map(section, range(12))), writer="html5")["body"]
    checksum = zlib.crc32(page.encode(), checksum)
print(checksum)
