"""Makes programs that train a function on a few kinds of value until it is compiled, and then give it every kind.

Nothing in the templates has a type. Each part is tried on the training values, and is chosen again if it mostly raises.
"""

import warnings

import surprise_grammar as grammar
from templates import Expander, indent

SAMPLES = 6
TRIES_FOR_A_TEMPLATE = 5
DEEPEST = 2

HELPERS = {}
exec(grammar.PRELUDE, HELPERS)


def values_of(kind):
    return eval(f"[{grammar.KINDS[kind]}]", HELPERS)


def pool_of(kinds, is_wary):
    return " + ".join("float_values" if is_wary and kind == "unusual_float" else f"{kind}_values" for kind in kinds)


class Program(Expander):
    def __init__(self, seed):
        super().__init__(seed)
        self.depth = self.nesting = 0
        self.kinds = [self.random.sample(grammar.LIKELY_KINDS, self.pick([1, 1, 2, 2, 3])) for _ in "abc"]
        pools = [[value for kind in some for value in values_of(kind)] for some in self.kinds]
        self.states = []
        for _ in range(SAMPLES):
            a, b, c = map(self.pick, pools)
            self.states.append({"a": a, "b": b, "c": c, "d": 0, "kept": b, "steps": 0})

    def survivors(self, text):
        """The variables after the code has run, in each sample where it does not raise."""
        try:
            with warnings.catch_warnings(action="ignore"):
                code = compile(text, "candidate", "exec")
        except SyntaxError:
            return []
        states = []
        for state in self.states:
            try:
                variables = HELPERS | {name: HELPERS["fresh"](value) for name, value in state.items()}
                exec(code, variables)
            except Exception:
                continue
            states.append({name: variables[name] for name in state})
        return states

    def working(self, choices):
        while True:
            template = self.pick(choices)
            for _ in range(TRIES_FOR_A_TEMPLATE):
                text = self.expand(template)
                if 2 * len(self.survivors(text)) >= len(self.states):
                    return text

    def fill(self, hole, chosen):
        if hole in grammar.CALLEES:
            return self.pick(grammar.CALLEES[hole])
        if hole == "block":
            return self.block()
        if hole == "x" and self.depth < DEEPEST and self.random.random() < (0.75, 0.2)[self.depth]:
            self.depth += 1
            text = self.working(grammar.EXPRESSIONS)
            self.depth -= 1
            return text
        is_constant = hole == "k" or (hole == "x" and self.random.random() < 0.2)
        return self.pick(grammar.CONSTANTS if is_constant else grammar.VARIABLES)

    def block(self):
        self.nesting += 1
        text = self.working(grammar.STATEMENTS if self.nesting == 1 else ["$v = $x"])
        self.nesting -= 1
        return indent(text)

    def text(self):
        lines = ["global kept", "d, kept, steps = 0, b, 0"]
        is_generator = self.random.random() < 0.2
        for _ in range(self.pick([1, 1, 2, 3])):
            lines.append(self.working(grammar.STATEMENTS))
            self.states = self.survivors(lines[-1]) or self.states
            lines += ["yield steps"] * is_generator
        lines.append(f"{'yield' if is_generator else 'return'} {self.working(grammar.EXPRESSIONS)}, a, b, c, d, kept")
        # Two NaNs may be one object where CPython has two, which a container would show.
        is_wary = any(mark in line for line in lines for mark in ("[", "{", " in ", "count", "get"))
        pools = ", ".join(pool_of(kinds, is_wary) for kinds in [grammar.KINDS, *self.kinds])
        name = self.fresh("function")
        caller = f"lambda a, b, c: [item for item in {name}(a, b, c)]" if is_generator else name
        return f"def {name}(a, b, c):\n" + indent("\n".join(lines)) + f"\nexamine({self.seed}, {caller}, {pools})"


def generate(seeds):
    lines = [grammar.PRELUDE, *(f"{kind}_values = [{values}]" for kind, values in grammar.KINDS.items())]
    return "\n".join(lines + [Program(seed).text() for seed in seeds]) + "\n"
