"""Makes programs that train a function on a few kinds of value until it is compiled, and then give it every kind."""

import random

KINDS = {
    "small": "0, 1, -1, 2, 7, 97, -300",
    "edge": "2**53 + 1, 2**62 - 1, -(2**62), 3037000500",
    "big": "2**62, -(2**70)",
    "float": "0.0, -0.0, 1.0, 2.5, -7.25, 1e300, 1e-300",
    "unusual_float": "math.inf, math.nan, 2.0**62",
    "bool": "True, False",
    "none": "None,",
    "text": "'', 'a', 'b', 'ab', '7', 'é', '✓'",
    "bytes": "b'ab', bytearray(b'abc')",
    "tuple": "(), (1,), (1, 'a'), (1.0, 'a'), Pair(1, 2)",
    "list": "[], [1], [2, 1.5], ['a', 'b', None]",
    "dict": "{}, {1: 2, 'a': 3}, {1.0: 'x', (1,): 2}, Counter('aab')",
    "set": "set(), {1, 2}, {1.0}, frozenset([7])",
    "range": "range(3), range(0)",
    "instance": "Box(1), Box(2.5), Crate(3)",
    "subclass": "Whole(2), Text('a'), Odd()",
}

# Each reads `a` and `b`. None may change them, or depend on identity or on a str's hash.
EXPRESSIONS = """
    a + b ;; a - b ;; times(a, b) ;; a * 3 ;; a / b ;; a // b ;; a % 7 ;; a // -3 ;; a // 4 ;; 1000 % b ;; a / 2 ;; a**2
    a**0.5 ;; a & b ;; a | b ;; a ^ b ;; a >> b ;; a << 3 ;; 1 << b % 70 ;; -a ;; +a ;; ~a ;; abs(a) ;; a + b + a
    a < b ;; a <= b ;; a == b ;; a != b ;; a == a ;; a != a ;; a > 1 ;; 2.5 >= a ;; a == "a" ;; a < b < 5 ;; a is None
    not a ;; a and b ;; a or b ;; 1 if a else b ;; 1 if a == b else 2 ;; int(a == b) ;; int(a) ;; float(a) ;; str(a)
    f"{a}" ;; f"{a}{b}" ;; ord(a) ;; chr(a) ;; len(a) ;; round(a) ;; min(a, b) ;; max(a, b) ;; divmod(a, b)
    isinstance(a, int) ;; isinstance(a, Box) ;; a[b] ;; a[0] ;; a[-1] ;; a[b:] ;; a[:b] ;; a.get(b) ;; a.get(b, 0.5)
    1 in a ;; "a" in a ;; b in {1: 0, "a": 0, (1,): 0} ;; a in (1, "a", None) ;; a in "abé" ;; a in {0, 1, 2, 7}
    a.value ;; a.double ;; a.plus(b) ;; a.left ;; a.upper() ;; a.isdigit() ;; Box(a).value ;; (a, b) ;; [a] + [b]
    sum(x for x in (a, b)) ;; sum(x for x in (0.1, a, b)) ;; [x for x in a] ;; [x for x in range(a % 5, b % 9)]
    [(x, y) for x, y in a.items()] ;; [y for x, y in [a]] ;; [i for i, x in enumerate(a)] ;; any(x for x in a)
    math.sqrt(a) ;; math.floor(a) ;; math.fabs(a) ;; swapped(a, b) ;; total(a) ;; (times(a, b) + 1) % 1000003
"""

PRELUDE = """\
import math
from collections import Counter, namedtuple
Pair = namedtuple("Pair", "left right")
class Box:
    def __init__(self, value):
        self.value = value
    @property
    def double(self):
        return self.value * 2
    def plus(self, other):
        return self.value + other
    def __add__(self, other):
        return NotImplemented if other == 7 else self.value
    def __getitem__(self, index):
        return [self.value][index]
    def __repr__(self):
        return "Box"
class Crate(Box):
    double = 9
    def __len__(self):
        return 0
    def __radd__(self, other):
        return "right"
class Whole(int):
    def __neg__(self):
        return "minus"
class Text(str):
    def upper(self):
        return 0
class Odd:
    def __eq__(self, other):
        return False
    def __hash__(self):
        return 1
    def __repr__(self):
        return "Odd"
def times(a, b):
    return a * b if not hasattr(a, "__len__") and not hasattr(b, "__len__") else 0
def swapped(a, b):
    x, y = b, a
    return y, x
def total(items):
    count = 0
    for item in items:
        count += 1
    return count
def attempt(function, a, b):
    try:
        return repr(function(a, b))
    except Exception as error:
        return repr(error)
def examine(name, function, lefts, rights):
    for i in range(1900):
        try:
            function(lefts[i % len(lefts)], rights[i // 3 % len(rights)])
        except Exception:
            pass
    for a in lefts + every:
        print(name, repr(a), [attempt(function, a, b) for b in rights[:2] + every[len(name) % 5 :: 5]])
"""


def cases(seed):
    """One function for each expression, which also keeps its value while it works out another."""
    choice = random.Random(seed)
    expressions = [part.strip() for part in EXPRESSIONS.strip().replace("\n", ";;").split(";;")]
    lines = []

    def some_kinds():
        likely = [*KINDS, "small", "small", "small", "float", "text", "bool"]
        return " + ".join(f"{kind}_values" for kind in choice.sample(likely, choice.choice([1, 1, 2, 3])))

    for expression in expressions:
        later = choice.choice([expression, "int(a == a)", "a == b", "b"])
        lines.append(f"def function(a, b):\n    first = {expression}\n    a, b = b, a\n    return first, {later}")
        lefts = some_kinds()
        lines.append(f"examine({expression!r}, function, {lefts}, {choice.choice([lefts, some_kinds()])})")
    return lines


def generate(seeds):
    lines = [PRELUDE, *(f"{kind}_values = [{values}]" for kind, values in KINDS.items())]
    lines.append("every = " + " + ".join(f"{kind}_values" for kind in KINDS))
    return "\n".join(lines + [line for seed in seeds for line in cases(seed)]) + "\n"
