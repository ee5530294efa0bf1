"""Coroutines and async generators, driven by hand."""

from .topic import Topic, rules

PRELUDE = """\
import types
@types.coroutine
def pause():
    yield
class Later:
    def __init__(self, value):
        self.value = value
    def __await__(self):
        if self.value % 2:
            yield
        return risky(self.value)
class Gate:
    def __init__(self, swallows):
        self.swallows = swallows
    async def __aenter__(self):
        await pause()
        return 2
    async def __aexit__(self, kind, error, trace):
        await pause()
        events.append((kind and kind.__name__, type(sys.exception()).__name__))
        return self.swallows
async def pausing(n):
    try:
        await pause()
        return risky(n)
    finally:
        events.append(type(sys.exception()).__name__)
async def ticking(n):
    try:
        yield n
        await pause()
        yield n + 1
    finally:
        events.append(type(sys.exception()).__name__)
async def drain(stream):
    total = 0
    async for value in stream:
        total += value
    return total
def drive(awaitable, step=-1, error=None):
    steps = 0
    try:
        while True:
            awaitable.throw(error) if steps == step else awaitable.send(None)
            steps += 1
    except StopIteration as stop:
        return steps + (stop.value or 0)
def started(coroutine):
    try:
        coroutine.send(None)
    except StopIteration:
        pass
    events.append((coroutine.cr_suspended, coroutine.cr_await is None))
    return coroutine
"""

AWAITS = """
    2* await pause() ;; 4* $i = await $coroutine % 99 ;; note($int + await Later($n)) ;; note(await anext($stream, 0))
    note([x async for x in $stream]) ;; note(sum([await Later($n + x) for x in range(2)]))
    $fresh = $stream |> note(await $fresh.asend(None)) |> note(await $fresh.athrow($interruption))
    $fresh = $stream |> note(await anext($fresh)) |> await $fresh.aclose() ;; $p = [$thing, await $coroutine]
"""
BLOCKS = """
    2* async for $i in $stream: |> $loop
    2* async with Gate($bool) as $i: |> $block
    try: |>     await $coroutine |> except Exception: |>     await pause() |>     note(repr(sys.exception())) |> $block
    try: |>     await pause() |> $block |> finally: |> $block
"""

TOPIC = Topic(
    PRELUDE,
    rules=rules(
        plain_coroutine="pausing($n)",
        plain_stream="ticking($n)",
        interruption="ValueError($n) ;; KeyError ;; GeneratorExit ;; StopAsyncIteration",
        int="3* drive($coroutine) ;; drive($coroutine, $n % 4, $interruption) ;; drive(drain($stream))",
        simple="""
            $p = started($coroutine) ;; note(started($coroutine).close()) ;; note(drive(started($coroutine)))
            note(drive(drain($stream), $n % 4, $interruption)) ;; note(drive(anext($stream)))
        """,
        compound="try: |> $block |> finally: |> $block",
        simple_in_coroutine=AWAITS,
        compound_in_coroutine=BLOCKS,
        simple_in_stream=AWAITS + "6* yield $int % 99 ;; $i = (yield $i) or $i",
        compound_in_stream=BLOCKS,
        yields="yield $int % 99 ;; try: |>     yield $n |> finally: |> $block",
        use_coroutine="2* note(drive($coroutine)) ;; note(drive($coroutine, $n % 3, $interruption))",
        use_stream="note(drive(drain($stream)))",
        run_coroutine="note(drive(main@@()))",
        run_stream="note(drive(drain(main@@())))",
    ),
    kinds=("coroutine", "coroutine", "stream"),
)
