"""Makes a valid, terminating Python program from a seed. Any number of them can share a file, after the prelude."""

import grammar
from prelude import CLASSES, PRELUDE
from templates import Expander, indent

SMALL_INTS = [0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 10, 16, -1, -1, -2, -3]
EDGES = [eval(edge) for edge in grammar.EDGES.split()]
WORK_LIMIT = 400  # how many times one statement may run, unless its loop is chosen to be hot
HOT_WORK_LIMIT = 2500


def parenthesized(number):
    return f"({number})"


class Program(Expander):
    def __init__(self, seed):
        super().__init__(seed)
        self.functions = []  # (name, the work of one call)
        self.variables = {}
        self.work = self.most_work = 1
        self.limit = HOT_WORK_LIMIT if seed % 8 == 0 else WORK_LIMIT
        self.jumps = []
        self.nesting = self.depth = 0
        # Each program leans on a part of the grammar, so that rare forms also meet each other.
        self.simple = self.random.sample(grammar.SIMPLE, self.pick([8, 25, len(grammar.SIMPLE)]))

    def fill(self, hole, chosen):
        choice = self.pick
        if hole in self.variables:
            return choice(self.variables[hole])
        if hole in grammar.LEAVES:
            return self.expression(hole)
        match hole:
            case "k":
                return parenthesized(choice(SMALL_INTS))
            case "edge":
                return parenthesized(choice(EDGES))
            case "real":
                return parenthesized(choice(grammar.REALS.split()))
            case "text":
                return repr(choice(grammar.TEXTS))
            case "count":
                return str(max(1, min(choice([2, 5, 12, 40, 150, self.limit]), self.limit // self.work)))
            case "block":
                return self.suite()
            case "loop":
                return self.suite(chosen["count"])
            case "call":
                return self.call()
            case "jump":
                return self.expand(f"if $bool and $bool:\n    {choice(self.jumps or ['pass'])}")
        raise KeyError(hole)

    def expression(self, kind):
        is_leaf = self.random.random() < (0.15, 0.55, 0.8, 1)[self.depth]
        self.depth += not is_leaf
        text = self.expand(self.pick((grammar.LEAVES if is_leaf else grammar.EXPRESSIONS)[kind]))
        self.depth -= not is_leaf
        return text

    def call(self):
        affordable = [(name, work) for name, work in self.functions if work * self.work <= self.limit]
        if not affordable:
            return self.expand("note($i)")
        name, work = self.pick(affordable)
        self.most_work = max(self.most_work, work * self.work)
        return name + self.expand(
            self.pick(["($i, $l)", "($k, $l, $n)", "($i, $l[:5], scale=$f)", "(*($i, $l))"])
        )

    def suite(self, repeats=None):
        outer = self.work, self.jumps
        if repeats:
            self.work *= int(repeats)
            self.most_work = max(self.most_work, self.work)
            self.jumps = [*self.jumps, "break", "continue"]
        self.nesting += 1
        text = "\n".join(self.statement() for _ in range(self.random.randint(1, 5 if repeats else 2)))
        # Most loops outlive an exception, and so get hot.
        if repeats and self.random.random() < 0.7:
            text = f"try:\n{indent(text)}\nexcept Exception as error:\n    caught(error)"
        self.nesting -= 1
        self.work, self.jumps = outer
        return indent(text)

    def statement(self):
        roll = self.random.random() * (1 + self.nesting * self.nesting)
        kinds = grammar.LOOPS if roll < 0.45 else grammar.COMPOUND if roll < 0.8 else self.simple
        return self.expand(self.pick(kinds if self.nesting < 4 else self.simple))

    def declare(self, share):
        """Adds new variables of some kinds, and returns the statements that set them."""
        lines = []
        for kind, values in grammar.VARIABLES.items():
            count = {"i": 3, "l": 2, "v": 2}.get(kind, 1) if self.random.random() < share else 0
            names = [self.fresh(kind) for _ in range(count)]
            lines += [f"{name} = {self.expand(self.pick(values))}" for name in names]
            self.variables[kind] = names * 2 + self.variables.get(kind, [])
        return lines

    def guarded(self, count):
        return [
            f"try:\n{indent(self.statement())}\nexcept Exception as error:\n    print(repr(error))"
            for _ in range(count)
        ]

    def function(self, module_names, enclosing=()):
        outer = dict(self.variables), self.jumps, self.most_work, self.functions
        name, number, items = self.fresh("work"), self.fresh("i"), self.fresh("l")
        is_generator = self.random.random() < 0.2
        self.most_work, self.jumps = 1, ["yield $i", "return"] if is_generator else ["return $int"]
        lines = [f"global {', '.join(module_names)}"] + ([f"nonlocal {', '.join(enclosing)}"] if enclosing else [])
        lines += self.declare(self.pick([0.3, 1]))
        self.variables["i"] = [number, number, *self.variables["i"]]
        self.variables["l"] = [items, items, *self.variables["l"]]
        lines.append(self.expand("$n = scale"))
        if not enclosing and self.random.random() < 0.3:
            lines.append(self.function(module_names, sorted(self.visible() - set(module_names))))
        is_small = self.random.random() < 0.4
        self.nesting += 3 * is_small
        lines += [self.statement() for _ in range(self.random.randint(1, 3))]
        self.nesting -= 3 * is_small
        lines.append(self.expand("yield $int" if is_generator else "return $int"))
        text = f"def {name}({number}, {items}, scale=1):\n" + indent("\n".join(lines))
        if is_generator:
            text += f"\ndef {name}_total(*given, **named):\n    return sum({name}(*given, **named))"
        made = name + "_total" * is_generator, self.most_work
        self.variables, self.jumps, self.most_work, self.functions = outer
        self.functions = [*self.functions, made]
        return text

    def visible(self):
        return {name for names in self.variables.values() for name in names}

    def text(self):
        lines = [CLASSES.rstrip(), *self.declare(1)]
        names = sorted(self.visible())
        for _ in range(self.random.randint(0, 3)):
            lines.append(self.function(names))
        lines += self.guarded(self.random.randint(1, 3))
        for name, work in self.functions:
            loop = f"for _ in range({min(60, max(1, self.limit // work))}):\n" + indent(
                self.expand(f"try:\n    note({name}($i, $l, $n))\nexcept Exception as error:\n    caught(error)")
            )
            lines.append(loop)
        lines.append(f"print({self.seed}, log[0])\nlog[0] = 0")
        shown = [name for name in names if name not in self.variables["c"]]
        lines.append(f"for value in ({', '.join(shown)}):\n    show(value)")
        return "\n".join(lines).replace("@@", str(self.seed)) + "\n"


def generate(seeds):
    return PRELUDE + "".join(Program(seed).text() for seed in seeds)
