"""What every scene has. A scene's output is a digest of all that it has given to `note`.

Topics add templates to these holes, and may have their own:
  $simple $compound $block $loop       statements, and an indented suite. A `$loop` runs about three times
  $int $bool $thing                    expressions. A thing is any object, and is only held, never printed
  $event                               an expression with an effect that is costly or lasting, so it runs rarely
  $n $late $period $rare $often        the turn, a late turn, a number of turns, and conditions on the turn
  $i $f $p $l $o                       variables: an int, a float, a thing, a list of ints and a Box
  $call $generator $coroutine $stream  a call of an earlier function of that kind. A stream is an async generator

For each kind of function, `simple_in_KIND` and `compound_in_KIND` are the statements that only it may hold,
`plain_KIND` stands in when there is none to call, `use_KIND` uses one, and `run_KIND` runs a main loop that is one.
No template may let a value grow faster than the turns do, or note an address or the order of a set.
"""

from templates import templates

from .topic import Topic, Variable, definitions, rules

PRELUDE = """\
events = []
def note(value):
    events.append(value)
    return value
def report(scene):
    text = repr(events)
    digest = int.from_bytes(text.encode(), "big") % 1000000007
    print(scene, len(events), digest, text[-60:], " at 0x" * (" at 0x" in text))
    events.clear()
def caught(error):
    events.append(repr(error))
def risky(value):
    if value % 7 == 3:
        raise ValueError(value)
    return value
def answer(base, owner, name, known):
    return 13 if name == known else base.__getattribute__(owner, name)
def first(value, other):
    return value
"""

DEFINITIONS = """
total@@ = [0]
class Box@@:
    scale = 2
    def __init__(self, x, item=None):
        self.x = x
        self.item = item
    def get(self, by=1):
        return self.x + by
"""

TOPIC = Topic(
    PRELUDE,
    definitions(DEFINITIONS),
    {
        "i": Variable("a b", ["0", "1", "5"]),
        "f": Variable("f", ["0.5", "1e300"]),
        "p": Variable("p q", ["None"], "type({}).__name__"),
        "l": Variable("items", ["[1, 2, 3]", "[0] * 5"]),
        "o": Variable("box", templates("Box@@($k)"), "{}.x"),
    },
    rules(
        k="0 ;; 2* 1 ;; 2* 2 ;; 3 ;; 7 ;; (-1)",
        rare="3* $n == $late ;; 2* $n % $period == 4 ;; $n > $late and $n % $period < 2",
        often="$n % 2 ;; $n % 3 == 0 ;; $n % 7 > 1 ;; $n & 4 ;; $n > $late",
        bool="4* ($often) ;; 2* ($rare) ;; ($i > $i) ;; ($int % 3 == 1) ;; ($bool and $bool) ;; ($p is None)",
        int="""
            5* $i ;; 3* $n ;; 2* $k ;; $o.x ;; $l[$n % 3] ;; $o.get() ;; 3* ($int + $int) ;; ($int * 3 - $i) ;; 6* $call
            ($int if $bool else $int) ;; note($int) ;; risky($int) ;; first($int, $thing) ;; total@@[0]
        """,
        thing="2* $p ;; None ;; [$n] ;; ($thing, $i) ;; [$thing] ;; Box@@($n, $thing)",
        event="note($n)",
        arguments="3* ($n, $i) ;; 2* ($n, $int, $thing) ;; ($n) ;; ($n, p=$thing) ;; (*($n, $i), **{'p': $p})",
        simple="""
            4* $i = $int % 1009 ;; 2* $i += $int % 5 ;; $i += 1 ;; 2* note($int) ;; $f = $f * 0.5 + $i
            $o.x = $int % 99
            $l[$n % 3] = $int % 99 ;; $i, $i = $int % 99, $i ;; total@@[0] += $int % 7 ;; $p = $thing
            $i = $call % 1009
            note(($i := $int % 99) + $int) ;; if $rare: |>     $i = ($i + 2**62, $i + 0.5, True)[$n % 3]
        """,
        compound="""
            3* if $bool: |> $block
            2* if $bool: |> $block |> else: |> $block
            2* for $fresh in range($n % 4): |> $loop
            $fresh = 3 |> while $fresh := $fresh - 1: |> $loop |> else: |> $block
            $fresh = 0 |> for _ in range(3): |>     held = [$n] |>     note(id(held) == $fresh) \
            |>     $fresh = id(held)
            2* try: |> $block |> except Exception as $fresh: |>     caught($fresh)
        """,
        turns="""
            4* for $n in range({}):
            $n = -1 |> while ($n := $n + 1) < {}:
            for $n, _ in enumerate([0] * {}):
        """,
        last_handler="2* except BaseException as $fresh: |>     caught($fresh) ;; except BaseException: |>     $i += 1",
        plain_call="risky($n) ;; note($n)",
        use_call="$i = $call % 1009 ;; note($call)",
        run_call="main@@()",
    ),
    makes_cycles=False,
)
