"""Parses untidy HTML and writes it out again with html5lib."""
import random
import zlib

import html5lib

rng = random.Random(6)


def section(i):
    items = "".join(f"<li class=c{rng.randrange(5)}>entry <b>{rng.randrange(999)}</b> &amp; more" for _ in range(4))
    cells = "".join(f"<tr><td>{row}<td><a href='/p/{i}?r={row}'>link</a>" for row in range(3))
    return f"<h2 id=s{i}>Part {i}</h2><p>Some <i>text<p>left open</i><ul>{items}</ul><table>{cells}</table><!-- {i} -->"


pages = [html5lib.serialize(html5lib.parse("".join(map(section, range(40))))) for _ in range(20)]
print(zlib.crc32("".join(pages).encode()))
