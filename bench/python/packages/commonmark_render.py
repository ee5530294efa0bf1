"""Renders a long Markdown manual to HTML with commonmark, and lists its headings."""
import random
import zlib

import commonmark

rng = random.Random(5)
words = "engine table *quick* **value** `code` [link](/page 'Title') &amp; <b>tag</b> parser stream _note_ result".split()


def sentence():
    return " ".join(rng.choices(words, k=rng.randint(6, 16))).capitalize() + "."


parts = []
for i in range(100):
    parts.append(f"{'#' * rng.randint(1, 3)} Section {i}")
    parts.append("\n".join(sentence() for _ in range(3)) + f" See [the notes][n{i}].")
    parts.append("\n".join(f"- {sentence()}\n  1. {sentence()}" for _ in range(2)))
    parts.append(f"> {sentence()}\n\n```python\nprint({i} < 3)\n```\n\n[n{i}]: /notes/{i}")
tree = commonmark.Parser().parse("\n\n".join(parts))
headings = [node.first_child.literal for node, entering in tree.walker() if entering and node.t == "heading"]
print(len(headings), zlib.crc32(commonmark.HtmlRenderer().render(tree).encode()))
