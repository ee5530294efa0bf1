"""Objects that compiled code need not make, until a rare path keeps, compares or changes one."""

from .topic import Topic, definitions, rules

PRELUDE = """\
kept = [None]
def keep(value):
    kept.append(value)
    return 1
def outline(value, levels=3):
    if not levels or value is None or isinstance(value, (int, float, str, range)):
        return value if levels else 0
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, (tuple, list)):
        return [outline(item, levels - 1) for item in value[:4]]
    if hasattr(value, "item") and hasattr(value, "x"):
        return [value.x, outline(value.item, levels - 1)]
    return type(value).__name__
def packed(*given, **named):
    return given, named
def adder(step):
    def add(value=1):
        nonlocal step
        step += value
        return step
    return add
"""

DEFINITIONS = """
class Slim@@:
    __slots__ = ("x", "item")
    def __init__(self, x, item=None):
        self.x, self.item = x, item
    def get(self, by=1):
        return self.x - by
    def __add__(self, other):
        return Slim@@(self.x + other.x, other)
def leak@@(n, value):
    if n % 11 == 10:
        kept.append(value)
    return n
"""

TOPIC = Topic(
    PRELUDE,
    definitions(DEFINITIONS),
    rules=rules(
        part="$i ;; $f * 2 ;; $n ;; $p ;; ($i, $f) ;; Box@@($n) ;; $thing",
        made="2* Box@@($int, $part) ;; Slim@@($i, $part) ;; Box@@(item=$part, x=$n) ;; (Slim@@($n) + Slim@@($i))",
        light="$made ;; ($part, $part) ;; [$part] ;; range($n) ;; packed($part, k=$part) ;; {'k': $part} ;; $made.get",
        thing="3* $light",
        int="$made.x ;; $made.get($k) ;; adder($i)() ;; leak@@($n, $light) ;; packed($int, $part)[0][0]",
        simple="""
            3* $fresh = $light |> if $rare: |>     keep(($fresh, $fresh)) |>     note(kept[-1][0] is $fresh)
            2* $fresh = $made |> if $rare: |>     keep($fresh) |> $fresh.x += $int % 9 |> note($fresh.get())
            $fresh = $made |> $fresh.item = Box@@(1, $fresh) |> leak@@($n, $fresh.item) |> $fresh.x = $i
            $fresh = adder($n) |> $fresh($k) |> if $rare: |>     keep($fresh) |>     kept[-1](5) |> note($fresh())
            $fresh = $made if $often else $o |> $fresh.x += 1 |> $i = $o.x % 99
            $fresh = $made |> $p = $fresh if $rare else $p |> $fresh.x = $int % 99
            $fresh = Box@@($n) |> if $rare: |>     vars($fresh)["x"] = 7 |> note($fresh.x)
            $fresh = $made |> if $rare: |>     raise KeyError(keep($fresh)) |> $fresh.item = $part
            $fresh = $made.get |> if $rare: |>     $fresh.__self__.x = 9 |> note($fresh())
            $same_o = Box@@($same_o.x % 99 + 1, $part) ;; note(outline($p)) ;; note(outline(kept[-1]))
            $fresh = lambda: $same_i |> $same_i += 1 |> if $rare: |>     $p = $fresh.__closure__ |> note($fresh())
        """,
        compound="""
            3* $fresh = $made |> if $bool: |> $block |> $fresh.x += 1 |> if $rare: |>     keep($fresh)
            2* $fresh = $made |> try: |>     $fresh.x = 3 |> $block |>     $fresh.x = $int |> except Exception: \
            |>     keep($fresh) |> note($fresh.x)
            $fresh = $made |> for _ in range($n % 4): |>     $fresh = Box@@($fresh.x + 1, $fresh.item) |> $loop \
            |> note(outline($fresh))
        """,
    ),
    ending="note([outline(value) for value in kept[-50:]])\nkept[:] = [None]",
)
