"""The notation in which both grammars are written, and its expansion.

A hole is a lower-case word after `$`. `$fresh` (a new name), `$count` and any `$same_x` are chosen once for a template.
"""

import functools
import random
import re

HOLE = re.compile(r"\$([a-z_]+)")


def templates(text):
    """One for each line or `;;` part. A leading `3*` makes one three times as likely, and `|>` starts a new line."""
    result = []
    for part in text.replace("\n", ";;").split(";;"):
        weight, star, rest = part.strip().partition("* ")
        count, template = (int(weight), rest) if star and weight.isdigit() else (1, part.strip())
        result += [re.sub(r" +\|> ", "\n", template)] * count if template else []
    return result


def indent(text):
    return "    " + text.replace("\n", "\n    ")


@functools.cache
def parsed(template):
    """The text before the first hole, and for each hole: its name, its line's margin and the text after it."""
    first, *rest = HOLE.split(template)
    margins = [re.match(" *", template[: hole.start()].rpartition("\n")[2])[0] for hole in HOLE.finditer(template)]
    return first, list(zip(rest[::2], margins, rest[1::2], strict=True))


class Expander:
    """A subclass says what fills each hole."""

    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.names = 0

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.seed}_{self.names}"

    def pick(self, choices):
        return choices[int(self.random.random() * len(choices))]

    def fill(self, hole, chosen):
        raise NotImplementedError

    def expand(self, template):
        text, holes = parsed(template)
        chosen = {}
        for hole, margin, after in holes:
            if hole in chosen:
                value = chosen[hole]
            elif hole == "fresh":
                value = chosen[hole] = self.fresh("t")
            elif hole == "count" or hole.startswith("same_"):
                value = chosen[hole] = self.fill(hole.removeprefix("same_"), chosen)
            else:
                value = self.fill(hole, chosen)
            text += (value.replace("\n", "\n" + margin) if margin else value) + after
        return text
