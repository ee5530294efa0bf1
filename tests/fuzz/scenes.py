"""Makes a scene from a seed: a few small functions, and a loop that calls them and now and then does something rare.

Its statements come from one to three topics. Any number of scenes can share a file, after their topics' preludes.
"""

import functools
import random
import re

from templates import HOLE, Expander, indent
from topics import BASE, CYCLES, TOPICS

SCENES_IN_A_BLOCK = 100  # These draw on the same three topics, so a file imports little.
HOT_TURNS = 2700  # Enough for the JIT to compile a function unasked.
CALL_LIMIT = 40  # The most statements that one call may add to a turn.
INNER_TURNS = 3
NESTING_HOLES = {"int", "bool", "thing", "event"}
HEADS = {"call": "def", "generator": "def", "coroutine": "async def", "stream": "async def"}


def with_needs(names):
    wanted = {*names, *(need for name in names for need in TOPICS[name].needs)}
    return tuple(name for name in TOPICS if name in wanted)


def topics_of(seed, names):
    block = seed // SCENES_IN_A_BLOCK
    # Two by turns, so that a short run meets them all.
    pool = [names[2 * block % len(names)], names[(2 * block + 1) % len(names)], random.Random(block).choice(names)]
    mask = seed % 7 + 1
    return with_needs([name for place, name in enumerate(pool) if mask >> place & 1])


@functools.cache
def merged(names):
    """For each hole its templates, those of them that do not nest, and the variables."""
    rules, variables = {}, {}
    for topic in (BASE, *(TOPICS[name] for name in names)):
        variables |= topic.variables
        for hole, choices in topic.rules.items():
            rules[hole] = rules.get(hole, []) + choices
    leaves = {
        hole: [choice for choice in rules[hole] if not NESTING_HOLES & set(HOLE.findall(choice.replace("same_", "")))]
        for hole in NESTING_HOLES
    }
    return rules, leaves, variables


class Scene(Expander):
    def __init__(self, seed, names):
        super().__init__(seed)
        self.topics = [BASE, *(TOPICS[name] for name in names)]
        self.rules, self.leaves, self.variables = merged(names)
        self.is_hot = seed % 16 == 0
        self.turns = HOT_TURNS if self.is_hot else self.pick([12, 24, 48])
        self.kinds = ["call", *(kind for topic in self.topics for kind in topic.kinds)]
        self.functions = []  # (kind, name, the statements that one call runs)
        self.depth = self.nesting = 0
        self.begin("call", is_global=False)

    def begin(self, kind, is_global):
        self.kind, self.suffix = kind, "@@" if is_global else ""
        self.used = {}
        self.jumps = []
        self.repeats = 1
        self.cost = 0

    def fill(self, hole, chosen):
        if hole in self.variables:
            name = self.pick(self.variables[hole].names.split())
            self.used[name] = self.variables[hole]
            return name + self.suffix
        if hole in NESTING_HOLES:
            is_leaf = self.random.random() < (0.3, 0.7, 1)[min(self.depth, 2)]
            self.depth += 1
            text = self.expand(self.pick((self.leaves if is_leaf else self.rules)[hole]))
            self.depth -= 1
            return text
        if hole in HEADS:
            return self.call(hole)
        match hole:
            case "n":
                return "n" + self.suffix
            case "late":
                return str(self.turns - self.random.randint(2, 150 if self.is_hot else self.turns * 2 // 3))
            case "period":
                return str(self.pick([401, 701, 1319] if self.is_hot else [5, 7, 11]))
            case "block":
                return self.suite(self.pick([1, 1, 2]))
            case "loop":
                return self.inner_loop()
            case "collect":
                # The order in which the collector closes generators is open, and theirs can run any statement.
                return "collect()" if self.kinds == ["call"] else "None"
        return self.expand(self.pick(self.rules[hole]))

    def call(self, kind):
        fitting = [made for made in self.functions if made[0] == kind and made[2] * self.repeats <= CALL_LIMIT]
        if not fitting or self.cost > 2 * CALL_LIMIT:
            return self.fill("plain_" + kind, {})
        _, name, cost = self.pick(fitting + fitting[-1:])
        self.cost += cost * self.repeats
        self.depth += 1
        text = name + self.fill("arguments", {})
        self.depth -= 1
        return text

    def statement(self):
        self.cost += self.repeats
        roll = self.random.random()
        if roll < (0.45, 0.25, 0.1, 0)[self.nesting]:
            own = "compound_in_" + self.kind
            return self.fill(own if own in self.rules and roll < 0.1 else "compound", {})
        if roll > 0.93 and self.jumps:
            return self.expand(f"if $bool:\n    {self.pick(self.jumps)}")
        own = "simple_in_" + self.kind
        return self.fill(own if own in self.rules and self.random.random() < 0.4 else "simple", {})

    def statements(self, count):
        return "\n".join([self.statement() for _ in range(count)])

    def suite(self, count):
        self.nesting += 1
        text = self.statements(count)
        if self.jumps and self.nesting > 1 and self.random.random() < 0.06:
            text += "\n" + self.expand(self.pick(self.jumps))
        self.nesting -= 1
        return indent(text)

    def inner_loop(self):
        outer = self.jumps, self.repeats
        self.jumps, self.repeats = [*self.jumps, "break", "continue"], self.repeats * INNER_TURNS
        text = self.suite(self.pick([1, 2]))
        self.jumps, self.repeats = outer
        return text

    def declarations(self, given=()):
        """Sets the variables that were used. Their first values name no other."""
        return [
            f"{name}{self.suffix} = {self.expand(self.pick(variable.values))}"
            for name, variable in self.used.items()
            if name not in given
        ]

    def summary(self):
        shown = [variable.shown.format(name + self.suffix) for name, variable in self.used.items() if variable.shown]
        return f"note(repr([{', '.join(shown)}]))"

    def function(self, kind):
        self.begin(kind, is_global=False)
        self.jumps = ["return" if kind == "stream" else "return $int"]
        lines = [self.statements(self.pick([1, 1, 2, 3]))]
        if kind in ("generator", "stream"):
            lines.insert(self.pick([0, 1, 1]), self.expand(self.pick(self.rules["yields"])))
        ending = self.expand(self.jumps[0])
        lines = [*self.declarations(given=("a", "p")), *lines, *[self.summary()] * self.pick([0, 0, 1]), ending]
        name = self.fresh(kind)
        self.functions.append((kind, name, self.cost + 1))
        return f"{HEADS[kind]} {name}(n, a=1, p=None):\n" + indent("\n".join(lines))

    def main(self):
        kind = self.pick(["call", "call", *self.kinds])
        is_global = kind == "call" and self.random.random() < 0.25
        self.begin(kind, is_global)
        self.jumps = ["continue"]
        parts = [self.statements(self.pick([1, 2])) for _ in range(1 if self.is_hot else self.pick([1, 2]))]
        # A function that nothing calls would test only the compiler.
        for made in reversed(self.functions):
            if made[1] + "(" not in self.written + "".join(parts):
                others, self.functions, self.cost = self.functions, [(*made[:2], 1)], 0
                parts.insert(self.pick([0, 1]), self.fill("use_" + made[0], {}))
                self.functions = others
        body = "\n".join(f"try:\n{indent(part)}\n{self.fill('last_handler', {})}" for part in parts)
        if kind in ("generator", "stream"):
            body += self.expand("\nyield $i")
        head = self.fill("turns", {}).format(self.turns)
        text = "\n".join([*self.declarations(), head, indent(body), self.summary()])
        if is_global:
            return text + "".join(f"\n{name}@@ = None" for name in self.used)
        return f"{HEADS[kind]} main@@():\n{indent(text)}\n{self.fill('run_' + kind, {})}"

    def text(self):
        self.written = "\n".join([self.function(self.pick(self.kinds)) for _ in range(self.pick([0, 1, 2, 2, 3]))])
        text = f"{self.written}\n{self.main()}".lstrip("\n")
        # Only the definitions that are named, since compiling is most of what a scene costs.
        for topic in reversed(self.topics):
            for name, definition in reversed(topic.definitions.items()):
                text = f"{definition}\n{text}" if name in text else text
        if any(topic.has_own_globals for topic in self.topics) and self.random.random() < 0.7:
            names = ", ".join(dict.fromkeys(re.findall(r"\b\w+@@", text) + [made[1] for made in self.functions]))
            text = f"def scene@@():\n{indent(f'global {names}')}\n{indent(text)}\nwith_own_globals(scene@@)"
        endings = [topic.ending for topic in self.topics if topic.ending]
        endings += [CYCLES.ending] * any(topic.makes_cycles for topic in self.topics)
        return "\n".join([text, *endings, "report(@@)\n"]).replace("@@", str(self.seed))


def generate(seeds, names=tuple(TOPICS)):
    chosen = {seed: topics_of(seed, names) for seed in seeds}
    topics = [topic for name, topic in TOPICS.items() if any(name in some for some in chosen.values())]
    topics = [BASE, *[CYCLES] * any(topic.makes_cycles for topic in topics), *topics]
    return "".join([*(topic.prelude for topic in topics), *(Scene(*scene).text() for scene in chosen.items())])
