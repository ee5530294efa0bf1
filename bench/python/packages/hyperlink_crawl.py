"""Resolves and normalises the links that a crawler might find, with hyperlink. Nothing is fetched."""
import random
import zlib

from hyperlink import URL, parse

rng = random.Random(4)
words = ["docs", "café", "a%20b", "..", ".", "index.html", "v2", "Straße", "%7Euser"]
seen = set()
for i in range(1900):
    base = URL.from_text(f"https://Site{i % 40}.example.org:{rng.choice([443, 8443])}/root/section/page?lang=en#top")
    link = "/".join(rng.choices(words, k=rng.randint(1, 4))) + f"?page={rng.randrange(20)}&utm_source=feed"
    url = base.click(link).remove("utm_source").set("ref", f"r {i % 7}").normalize()
    seen.add(url.to_uri().to_text())
    seen.add(parse(url.to_text()).child("print view").to_iri().to_text())
print(len(seen), zlib.crc32("\n".join(sorted(seen)).encode()))
