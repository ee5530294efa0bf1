"""Raising and handling, and all that an exception remembers: its context, its cause and the lines that it passed."""

from .topic import Topic, Variable, definitions, rules

PRELUDE = """\
import contextlib
class Fault(LookupError):
    def __init__(self, code=0, held=None):
        super().__init__(code)
        self.held = held
class Minor(Fault):
    pass
class Halt(BaseException):
    pass
class Unmakeable(Exception):
    def __init__(self):
        raise Minor(5)
def path(trace):
    places = []
    while trace and len(places) < 8:
        places.append((trace.tb_frame.f_code.co_name, trace.tb_lineno))
        trace = trace.tb_next
    return places
def story(error, levels=3):
    if error is None or not levels:
        return None
    links = story(error.__context__, levels - 1), story(error.__cause__, levels - 1), error.__suppress_context__
    return repr(error), path(error.__traceback__), links
def handling():
    return type(sys.exception()).__name__
def again():
    raise
class Guard:
    def __init__(self, swallows, fails=0):
        self.swallows, self.fails = swallows, fails
    def __enter__(self):
        if self.fails == 1:
            raise Fault(1)
        return 4
    def __exit__(self, kind, error, trace):
        events.append((kind and kind.__name__, handling(), trace and trace.tb_lineno))
        if self.fails == 2:
            raise Minor(2)
        return self.swallows
@contextlib.contextmanager
def managed(swallows):
    try:
        yield 3
    except LookupError:
        if not swallows:
            raise
    finally:
        events.append(handling())
"""

DEFINITIONS = """
def fail@@(when, error):
    if when:
        raise error
    return 1
def sink@@(level, n):
    try:
        return sink@@(level - 1, n) + 1 if level else 6 // (n % 3)
    finally:
        total@@[0] += level
def dive@@(level):
    return dive@@(level + 1) + 1
class Quiet@@:
    def __enter__(self):
        return 1
    def __exit__(self, kind, error, trace):
        return kind is ValueError
class Touchy@@:
    def __init__(self, n):
        self.n = risky(n + 1)
    @property
    def value(self):
        if self.n % 3 == 0:
            raise AttributeError("value")
        return risky(self.n)
    def __getitem__(self, index):
        return (1, 2)[index] + risky(self.n)
    def __add__(self, other):
        return other // (self.n % 4)
class Steps@@:
    def __init__(self, n):
        self.n = n
    def __iter__(self):
        return self
    def __next__(self):
        self.n += 1
        if self.n % 4 == 0:
            raise StopIteration
        return risky(self.n)
"""

TOPIC = Topic(
    PRELUDE,
    definitions(DEFINITIONS),
    {"saved": Variable("saved", ["Fault(9)", "ValueError()"], "story({})")},
    rules(
        error="""
            3* ValueError($n) ;; 2* Fault($i) ;; Minor($n, $thing) ;; KeyError ;; Minor ;; StopIteration($n) ;; $saved
            (ValueError, KeyError, Halt)[$n % 3] ;; ExceptionGroup("many", [ValueError($n), Minor(1)]) ;; $odd_error
        """,
        odd_error="Halt($n) ;; Unmakeable ;; $n ;; OSError(2, 'gone') ;; GeneratorExit ;; AttributeError('x')",
        kind="""
            4* Exception ;; 3* ValueError ;; 2* LookupError ;; Fault ;; (ValueError, ArithmeticError) ;; BaseException
            (KeyError, (ValueError, Minor)[$n % 2]) ;; (Exception if $n != $late else 5) ;; StopIteration
        """,
        manager="""
            2* Guard($bool) ;; Guard($often, $n % 5) ;; 2* Quiet@@() ;; managed($often) ;; contextlib.suppress($kind)
        """,
        int="""
            3* fail@@($bool, $error) ;; (12 // ($n % 4)) ;; $l[$n % 6] ;; {0: 1, 1: 2}[$n % 3] ;; int("1x"[: $n % 3])
            sink@@($n % 4, $n) ;; Touchy@@($n).value ;; getattr(Touchy@@($n), "value", 0) ;; (Touchy@@($n) + $int)
            sum(Steps@@($n)) ;; sum([risky($n + x) for x in range(2)]) ;; sum(risky($n + x) for x in range(2))
            ($i + (None if $rare else 1)) ;; len(handling()) ;; max(map(risky, ($n, $i))) ;; ($int + |>     risky($n))
            sum(Touchy@@($n)) ;; next(Steps@@($n), 0) ;; int(1.5 / ($n % 5)) ;; ($n == $late and dive@@(0))
        """,
        raising="""
            5* raise $error ;; raise $error from None ;; raise $error from $saved ;; raise $error from KeyError
            assert $bool, $n ;; $i, $i = $l[: $n % 4]
        """,
        simple="""
            8* if $bool: |>     $raising
            2* note(handling()) ;; note(story(sys.exception())) ;; if $rare: |>     note(story(sys.exc_info()[1]))
            $saved = sys.exception() or $saved ;; if sys.exception() and $bool: |>     raise
            $saved.__traceback__ = None ;; if $rare: |>     note(story($saved))
        """,
        reaction="""
            4* $i += 1 ;; 2* pass ;; 2* note(story(sys.exception())) ;; 2* raise ;; 2* if $bool: |>     raise
            2* $raising ;; again() ;; note(handling()) ;; $saved = sys.exception()
            if $rare: |>     note(story(sys.exception()))
        """,
        handler="""
            3* except $kind: |>     $reaction
            2* except $kind: |> $block |>     $reaction
            except $kind as $fresh: |>     note(repr($fresh.args)) |> $block
            except $kind as $fresh: |>     if $bool: |>         raise $error from $fresh
            except $kind as $fresh: |> $block |>     raise $fresh
            except $kind as $fresh: |>     note(story($fresh))
            except $kind as $fresh: |>     $saved = $fresh.with_traceback(None) if $often else $fresh
        """,
        attempt="""
            2* $block
            2* $block |>     if $bool: |>         $raising
            $block |>     $raising
            2* $block |>     $i = fail@@($bool, $error) + $call % 9 |>     $f += 1
        """,
        compound="""
            6* try: |> $attempt |> $handler
            2* try: |> $attempt |> $handler |> $handler
            2* try: |> $attempt |> $handler |> else: |> $block
            3* try: |> $attempt |> finally: |> $block
            try: |> $attempt |> $handler |> except: |>     $reaction |> else: |> $block |> finally: |> $block
            3* with $manager: |> $attempt
            with $manager as $p, $manager: |> $attempt
            try: |> $attempt |> except* ValueError as $fresh: |>     note(story($fresh)) |> except* Fault: \
            |>     $reaction
            $fresh = 0 |> try: |> $attempt |> except $kind as $fresh: |>     pass |> note($fresh)
            for $i in Steps@@($n): |> $loop
            for $fresh in range(3): |>     try: |>         $i = risky($n + $fresh) |>     $loop |>     $handler
        """,
        last_handler="3* except BaseException as $fresh: |>     note(story($fresh))",
    ),
)
