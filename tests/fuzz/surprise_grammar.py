"""The values, templates and helpers of the programs that surprise compiled code.

Holes have no type:
  $x $v $k $block                 an expression, a variable, a constant and an indented statement
  $unary $binary                  something to call with one argument or with two

No template may depend on identity or on a str's hash, show an address, or do work that grows with an int's value.
"""

from templates import templates

KINDS = {
    "small": "0, 1, -1, 2, 7, 97, -300",
    "edge": "2**53 + 1, 2**62 - 1, -(2**62), 3037000500",
    "big": "2**62, -(2**70)",
    "float": "0.0, -0.0, 1.0, 2.5, -7.25, 1e300, 1e-300",
    "unusual_float": "math.inf, math.nan, 2.0**62",
    "bool": "True, False",
    "none": "None,",
    "text": "'', 'a', 'b', 'ab', '7', 'a b'",
    "wide_text": "'é', '✓', 'a✓'",
    "bytes": "b'ab', bytearray(b'abc')",
    "tuple": "(), (1,), (1, 'a'), (1.0, 'a'), Pair(1, 2)",
    "list": "[], [1], [2, 1.5], ['a', 'b', None], [(1, 2), (3, 4)]",
    "names": "{'a': 1, 'b': 2, '__builtins__': {}},",
    "dict": "{}, {1: 2, 'a': 3}, {1.0: 'x', (1,): 2}",
    "collection": "Counter('aab'), defaultdict(int), deque([1, 2])",
    "set": "set(), {1, 2}, {1.0}, frozenset([7])",
    "range": "range(3), range(0)",
    "instance": "Box(1), Box(2.5), Crate(3)",
    "lookalike": "Slim(1), Proxy([3]), Proxy(Box('a')), Shadowed(-2), Heir(4), SimpleNamespace(value=1, get=abs)",
    "callable": "int, str, abs, min, math.floor, Pair._make, Slim(2)",
    "subclass": "Whole(2), Text('a'), Row([1, 2]), Table(a=1), Odd()",
}
LIKELY_KINDS = [*KINDS, *["small"] * 4, *["text", "float", "instance", "lookalike", "list", "dict"] * 2, "bool"]

VARIABLES = ["a", "a", "b", "b", "c", "d", "kept"]
CONSTANTS = templates("0 ;; 1 ;; 2 ;; (-1) ;; 7 ;; 0.5 ;; 2.0 ;; 'a' ;; '' ;; None ;; True ;; (1,) ;; 1000003")
CALLEES = {
    "unary": templates("""
        abs ;; len ;; int ;; float ;; str ;; bool ;; repr ;; ord ;; chr ;; round ;; list ;; tuple ;; sum ;; sorted
        math.sqrt ;; math.floor ;; math.fabs ;; math.exp ;; str.upper ;; Box ;; Crate ;; total ;; Box(2).plus
        (lambda x: x) ;; {1: 2}.get ;; 'ab'.startswith
    """),
    "binary": templates("""
        2* min ;; 2* max ;; divmod ;; swapped ;; times ;; Pair ;; dict.get ;; Box.plus ;; {'a': 1}.get ;; spread
    """),
}

EXPRESSIONS = templates("""
    3* ($x + $x) ;; ($x - $x) ;; times($x, $x) ;; ($x * 3) ;; ($x / $x) ;; ($x // $x) ;; ($x % $x) ;; ($x // -3)
    ($x % 7) ;; ($x ** 2) ;; ($x ** 0.5) ;; ($x & $x) ;; ($x | $x) ;; ($x ^ $x) ;; ($x >> $x) ;; ($x << 3)
    (1 << $x % 70) ;; (-$x) ;; (+$x) ;; (~$x) ;; ($x + $x + $x) ;; ((times($x, $x) + 1) % 1000003)
    ($x < $x) ;; ($x <= $x) ;; ($x == $x) ;; ($x != $x) ;; ($x < $x < 5) ;; ($x is None) ;; ($x is True) ;; (not $x)
    2* ($x and $x) ;; 2* ($x or $x) ;; 3* ($x if $x else $x) ;; ($v := $x)
    6* $unary($x) ;; 4* $binary($x, $x) ;; 4* ($unary if $x else $unary)($x) ;; 3* ($binary if $x else $binary)($x, $x)
    2* $v($x) ;; $v($x, $x) ;; (spread if $x else Pair)($x, right=$x) ;; ($v.get if $x else $unary)($x)
    isinstance($x, $v) ;; (Heir if $x else Box).wrap($x) ;; list(relay($x)) ;; next(relay($x))
    ($unary, $unary)[not $x]($x) ;; $binary(*$x) ;; spread($x, *$x) ;; spread($x, other=$x) ;; spread(0, **$x)
    f"{$x}" ;; f"{$x}:{$x!r}" ;; f"{$x:>4}" ;; f"{$x:.2f}" ;; f"{$x:03d}" ;; ("%s" % $x) ;; type($x).__name__
    isinstance($x, int) ;; isinstance($x, (str, float)) ;; isinstance($x, Box) ;; (type($x) is type($x))
    hasattr($x, "value") ;; getattr($x, "value", $x) ;; round($x, 1)
    3* $v[$x] ;; $x[0] ;; $x[-1] ;; $x[$x:] ;; $x[:$x] ;; $x[::-1] ;; 2* ($x in $x) ;; ($x in (1, "a", None))
    ($x in "abé") ;; ($x in {0, 1, 2, 7}) ;; ($x not in {1: 0, "a": 0, (1,): 0})
    $v.value ;; $v.double ;; $v.left ;; $v.real ;; $v.plus($x) ;; 2* $v.get($x) ;; $v.get($x, $x) ;; 2* $v.pop()
    $v.upper() ;; $v.isdigit() ;; $v.startswith($x) ;; $v.split($x) ;; $v.count($x) ;; $v.strip() ;; $v.join($x)
    ($v or Box(1)).get($x) ;; ($v if $x else $v).upper() ;; Box($x).value ;; Box($x).double
    ($x, $x) ;; [$x] ;; ([$x] + $x) ;; [*$x, $x] ;; {"a": $x, "b": $x} ;; {$x: $x} ;; len({$x, $x})
    sum(x for x in ($v, $v)) ;; sum(x for x in (0.1, $v, $v)) ;; sum(x + $v for x in $v) ;; any(x for x in $v)
    min(x for x in $v) ;; next((x for x in $v if x), $v) ;; "".join(x for x in $v) ;; [x for x in $v if x != $v]
    [x for x in range($v % 5, $v % 9)] ;; [(x, y) for x, y in $v.items()] ;; [y for x, y in [$v]]
    [i for i, x in enumerate($v)] ;; [x == y for x, y in zip($v, $v)] ;; [x for x in reversed($v)]
    (lambda x, y=$v: (x, y, $v))($x)
""")

STATEMENTS = templates("""
    12* $v = $x ;; 2* $v += $x ;; $v -= $x ;; $v *= 2 ;; $v |= $x ;; $v /= $x ;; $same_v = $same_v + [$x]
    $same_v = $same_v + $x + $x ;; $v, $v = $x, $x ;; $v, $v = $x ;; $v, *$v = $x
    2* $v[$x] = $x ;; $v[$k] += $x ;; $v[:1] = $x ;; del $v[$x] ;; 2* $v.append($x) ;; $v.value = $x ;; $v.value += $x
    $v.double = $x ;; $v = Box($x) ;; $v = Slim($x) ;; 3* $x ;; del $v.value ;; setattr($v, "value", $x)
    2* run_in($v) ;; own($v)["value"] = $x ;; $v = dict(own($v)) ;; recast($v, Heir if $x else Box)
    for name in "abcdefgh" * isinstance($same_v, Box): |>     setattr($same_v, name, $x)
    for d in $same_v: |>     run_in($same_v) |>     kept = kept, d
    4* if $x: |> $block
    3* if $x: |> $block |> else: |> $block
    2* for $v in $x: |>     if (steps := steps + 1) > 4: |>         break |> $block
    for $v, $v in $x: |>     if (steps := steps + 1) > 4: |>         break |> $block
    2* while (steps := steps + 1) < 4: |> $block
    2* try: |>     $v = $v[$x] |> except LookupError: |> $block
    try: |>     $v = $v.value |> except AttributeError: |> $block
    2* try: |>     $v = $unary($v) |> except (TypeError, ValueError): |> $block
    2* try: |>     $x |> except Exception: |> $block
    try: |> $block |> finally: |> $block
    with $v as $v: |> $block
    match $x: |>     case 0 | "a" | None: |>         $v = $x |>     case [$v, *_] | Box($v): |>         pass
    match $x: |>     case {"a": $v}: |>         pass |>     case int() | float(): |>         $v = $x
""")

# Box has the names of built-in methods, so that one call may meet both kinds.
PRELUDE = """\
import math
from collections import Counter, defaultdict, deque, namedtuple
from types import SimpleNamespace
Pair = namedtuple("Pair", "left right")
calls = [0]
class Box:
    __match_args__ = ("value",)
    def __init__(self, value):
        self.value = value
    @property
    def double(self):
        return self.value * 2
    @double.setter
    def double(self, value):
        self.value = value / 2
    def plus(self, other):
        calls[0] += 1
        return self.value + other
    def get(self, key, default=None):
        calls[0] += 1
        return default if key else self.value
    def append(self, item):
        self.value = item
    def pop(self):
        return self.value
    def upper(self):
        return "BOX"
    def startswith(self, other):
        return other
    def __add__(self, other):
        calls[0] += 1
        return NotImplemented if other == 7 else self.value
    def __lt__(self, other):
        return self.value
    def __getitem__(self, index):
        return [self.value][index]
    def __setitem__(self, index, value):
        self.value = value
    def __enter__(self):
        return self.value
    def __exit__(self, kind, error, trace):
        calls[0] += 1
        return kind is TypeError
    def __hash__(self):
        return 5
    def __repr__(self):
        return "Box"
    def copy(self):
        return type(self)(getattr(self, "value", 0))
    @classmethod
    def wrap(cls, value):
        return cls(value).get(0)
class Heir(Box):
    def __init__(self, value):
        self.left = 0
        super().__init__(value)
    def get(self, key, default=1):
        return super().get(default=key, key=default)
    def __bool__(self):
        return self.value == 4
class Shadowed(Box):
    def __init__(self, value):
        self.value, self.get, self.upper = value, abs, list
class Slim:
    __slots__ = ("value",)
    get = staticmethod(max)
    def __init__(self, value):
        self.value = value
    def __call__(self, *given):
        return given[-1]
    def __iter__(self):
        yield self.value
    def __sub__(self, other):
        return other
    def __hash__(self):
        return 6
    def __repr__(self):
        return "Slim"
    def copy(self):
        return Slim(getattr(self, "value", 0))
class Proxy:
    def __init__(self, inner):
        self.inner = inner
    def __getattr__(self, name):
        return getattr(self.inner, name)
    def __hash__(self):
        return 7
    def __repr__(self):
        return "Proxy"
    def copy(self):
        return Proxy(self.inner.copy())
class Crate(Box):
    double = 9
    def __len__(self):
        return 0
    def __radd__(self, other):
        return "right"
    def __contains__(self, item):
        return item
class Whole(int):
    def __neg__(self):
        return "minus"
class Text(str):
    def upper(self):
        return 0
class Row(list):
    def __len__(self):
        return 1
    def copy(self):
        return Row(self)
class Table(dict):
    def __missing__(self, key):
        return key
    def copy(self):
        return Table(self)
class Odd:
    __slots__ = ()
    def __eq__(self, other):
        return False
    def __hash__(self):
        return 1
    def __index__(self):
        return 1
    def __repr__(self):
        return "Odd"
def times(a, b):
    return 0 if hasattr(a, "__getitem__") or hasattr(b, "__getitem__") else a * b
def swapped(a, b):
    x, y = b, a
    return y, x
def spread(first, *rest, other=0, **named):
    return first, len(rest), other, len(named)
def total(items):
    count = 0
    for item in items:
        count += 1
    return count
def run_in(names):
    if type(names) is dict and "__builtins__" in names:
        eval("0", names)
def own(value):
    return vars(value) if isinstance(value, (Box, SimpleNamespace)) else None
def recast(value, kind):
    if isinstance(value, Box):
        value.__class__ = kind
def relay(items):
    for item in items:
        yield item
def fresh(value):
    if type(value) is SimpleNamespace:
        return SimpleNamespace(vars(value))
    return value.copy() if hasattr(value, "copy") else value
def attempt(function, arguments):
    try:
        text = repr(function(*map(fresh, arguments)))
    except RecursionError:
        text = "too deep"
    except Exception as error:
        text = repr(error)
    return text if len(text) < 120 else (len(text), sum(text.encode()))
def usual(pools, i):
    return [pools[0][i % len(pools[0])], pools[1][i // 3 % len(pools[1])], pools[2][i // 7 % len(pools[2])]]
def examine(seed, function, every, *pools):
    rounds = [usual(pools, i) for i in range(50)]
    for _ in range(54):
        for a, b, c in rounds:
            try:
                function(fresh(a), fresh(b), fresh(c))
            except Exception:
                pass
    print(seed, [attempt(function, arguments) for arguments in rounds[:20]])
    for i in range(seed, seed + 3 * len(every)):
        arguments = usual(pools, i // 3)
        arguments[i % 3] = every[i // 3 % len(every)]
        print(seed, i, attempt(function, arguments), calls[0])
    calls[0] = 0
"""
