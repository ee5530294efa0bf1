"""Sees when objects die by the plainest means: the `finally` of a suspended generator."""

from .topic import Topic, rules

PRELUDE = """\
def watch(name):
    try:
        yield
    finally:
        events.append(("freed", name))
def token(name):
    made = watch(name)
    next(made)
    return made
def source(name):
    try:
        yield from (0, 1, 2)
    finally:
        events.append(("closed", name))
def forget(value, other=None):
    del value
    return note(0)
class Spent:
    def __radd__(self, other):
        raise StopIteration("add")
    def __bool__(self):
        raise StopIteration("bool")
    def __hash__(self):
        raise StopIteration("hash")
"""

TOPIC = Topic(
    PRELUDE,
    rules=rules(
        token="token($n) ;; token(-$n) ;; token($k)",
        thing="8* $token ;; {0: $token} ;; ($token if $often else $p)",
        consumer="any ;; all ;; sum ;; list ;; tuple ;; set ;; sorted ;; max ;; next",
        int="""
            forget($thing) ;; len([$thing, note($n)]) ;; ($thing, $int)[1] ;; Box@@($n, $token).get()
            ($token is None)
            first(any(x > $n % 3 for x in source($n)), note(0)) ;; sum(6 // ($n % 5 - x) for x in source($n))
            next(source($n)) ;; first($n, $token)
        """,
        simple="""
            5* $p = $thing ;; 2* $p = None ;; 2* $fresh = $token ;; $thing ;; $p, $p = $thing, $p ;; $o.item = $thing
            $p = $o.item |> $o.item = None ;; $o = Box@@($n, $thing) ;; $same_p = $thing |> del $same_p |> $same_p = 0
            $p, _ = $thing, $int ;; $fresh = [$token, $token] |> $p = $fresh[0] |> $fresh.clear() |> note(1)
            note(repr($consumer(6 // ($n % 5 - x) for x in source($n))))
            $consumer(x if $often else Spent() for x in source($n))
            $i, $i = source($n) ;; $i, *_ = source($n)
        """,
        compound="""
            2* for $i in source($n): |> $loop
            for $p in ($thing, $thing): |> $loop
            for _, $i in zip($l[:2], source($n)): |> $loop
            $fresh = $token |> if $bool: |>     del $fresh |> else: |> $block
            try: |>     $p = [$token, $int, risky($n)] |> except ValueError: |> $block
            match $thing: |>     case [$p]: |>     $block |>     case ($p, _) if $bool: |>         note(2)
        """,
    ),
    makes_cycles=False,
)
