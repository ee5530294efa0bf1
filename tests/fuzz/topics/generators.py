"""Generators that are resumed, thrown into, closed and abandoned, from anywhere in their bodies."""

from .topic import Topic, Variable, rules

PRELUDE = """\
import itertools
def counting(n):
    try:
        yield n
        yield (yield n + 1) or 2
    finally:
        events.append(type(sys.exception()).__name__)
    return n
def turning(count):
    for turn in range(count):
        yield turn
def relay(inner):
    return (yield from inner)
def state(made):
    return made.gi_suspended, made.gi_running, made.gi_yieldfrom is None, made.gi_frame and made.gi_frame.f_lineno
class Delegate:
    def __init__(self, n):
        self.n = n
    def __iter__(self):
        return self
    def __next__(self):
        self.n += 1
        if self.n % 3 == 0:
            raise StopIteration(self.n)
        return self.n
    def send(self, value):
        return note(value) + next(self)
    def throw(self, error, *rest):
        return note(7) + next(self)
    def close(self):
        note("close")
"""

TOPIC = Topic(
    PRELUDE,
    variables={"g": Variable("running", ["counting(1)", "turning(3)"], "state({})")},
    rules=rules(
        plain_generator="2* counting($n) ;; turning($n % 4)",
        source="6* $generator ;; relay($generator) ;; (x + 1 for x in $generator) ;; (x for x in $generator if x % 2)",
        thrown="ValueError($n) ;; KeyError ;; GeneratorExit ;; StopIteration($n)",
        int="""
            2* sum($source) ;; next($source, 0) ;; 2* next($g, 0) ;; len(list($source)) ;; max($source, default=0)
            min(x for x in $source) ;; max(note(x) for x in $l) ;; next((x for x in $source if x > $i), 0)
            any(x > $n for x in $generator) ;; ($n in $source) ;; len([x for x in $source])
            sum(itertools.islice($source, 2)) ;; len(list((lambda: x) for x in range(1))[0].__qualname__)
        """,
        simple="""
            2* $g = $source ;; 2* $same_g = $source |> note(next($same_g)) ;; note($g.send($int % 9))
            2* note($g.throw($thrown)) ;; note($g.close()) ;; note(state($g)) ;; $i, $i = $source ;; $i, *_ = $source
            note(repr(sys.exception()))
            4* try: |>     $i = $advance % 99 |> except StopIteration as $fresh: |>     note($fresh.value) \
            |>     $g = $source
        """,
        advance="3* next($g) ;; $g.send($n) ;; $g.__next__() ;; ($g.throw($thrown) if $rare else next($g))",
        compound="""
            5* for $i in $source: |> $loop
            for $fresh in $source: |>     note($fresh) |> $loop |> else: |> $block
            for $i, $i in zip($source, $source): |> $loop
            for $i, $i in enumerate($source): |> $loop
            for _, $i in zip(range(2), $g): |> $loop
            $fresh = $source |> for $i in $fresh: |>     if $bool: |>         note($fresh.throw($thrown)) |> $loop
            $fresh = $source |> for $i in $fresh: |>     if $bool: |>         $fresh.close() |> $loop
            try: |>     raise KeyError($n) |> except KeyError: |>     note(next($g, 0)) |> $block
            try: |> $block |> finally: |> $block
        """,
        yields="""
            2* yield $int % 99
            2* for $fresh in range($n % 4): |>     yield $fresh + $i
            try: |>     yield $n |>     yield $i |> finally: |> $block
            for _ in range(2): |>     try: |>         yield $i |>     except Exception as $fresh: \
            |>         caught($fresh)
            try: |>     risky($n) |>     yield 1 |> except ValueError: |>     yield 2 |>     note(repr(sys.exception()))
        """,
        simple_in_generator="""
            4* yield $int % 99 ;; 2* $i = (yield $i) or $i ;; note($int + ((yield $n) or 0)) ;; 2* yield from $source
            note((yield from $generator)) ;; yield from $l[:2] ;; note((yield from Delegate($n)))
            $p = [$thing, (yield 1)]
        """,
        compound_in_generator="try: |>     yield $n |> $block |> except GeneratorExit: |> $block",
        use_generator="""
            3* for $i in $generator: |>     note($i)
            note(sum($generator)) ;; $same_g = $generator |> note(next($same_g)) |> note($same_g.throw($thrown))
            note(next($generator))
        """,
        turns="2* for $n in turning({}):",
        run_generator="note(sum(main@@())) ;; for _ in relay(main@@()): |>     pass",
    ),
    kinds=("generator", "generator"),
)
