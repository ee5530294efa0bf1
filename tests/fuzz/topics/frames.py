"""Reading and writing the frames of running, suspended and finished functions, and tracing them from the middle.

A write from amid an expression goes only to `$poked`, which is never a waiting operand. The line of a frame that an
exception has left is not read. A repeated line and the end of an iteration are not traced. docs/engines.md lists
these differences.
"""

from .topic import Topic, Variable, rules

PRELUDE = """\
frames = []
def plain(value):
    return value if type(value) in (int, float, bool) else type(value).__name__
def view(frame):
    names = frame.f_locals
    return frame.f_code.co_name, [plain(names.get(name)) for name in ("n", "a", "b", "f", "p", "poked")]
def callers(count):
    frame, found = sys._getframe(1), []
    while frame and len(found) < count and frame.f_globals.get("events") is events:
        found.append(frame)
        frame = frame.f_back
    return found
def look(depth):
    events.append([(frame.f_lineno, view(frame)) for frame in callers(depth + 1)[1:]])
    return 1
def poke(depth, name, value):
    frame = callers(depth + 1)[-1]
    if name in frame.f_locals:
        frame.f_locals[name] = value
    return 2
def unwound(error):
    trace, views = error.__traceback__, []
    while trace and len(views) < 5:
        views.append((trace.tb_lineno, view(trace.tb_frame)))
        trace = trace.tb_next
    return views
traced = {}
def tracer(frame, event, argument):
    if event == "line" and traced.get(frame.f_code.co_name) == frame.f_lineno:
        return tracer
    traced[frame.f_code.co_name] = frame.f_lineno
    if event == "exception" and argument[0] in (StopIteration, StopAsyncIteration):
        return tracer
    if frame.f_code.co_name.startswith(("call", "main", "generator", "coroutine", "stream", "risky")):
        events.append((event, event == "return" and argument is None or frame.f_lineno))
        return tracer
def start_tracing():
    sys._getframe(1).f_trace = tracer
    sys.settrace(tracer)
def suspended(n):
    a = n
    while True:
        a += 1
        yield a
"""

TOPIC = Topic(
    PRELUDE,
    variables={"poked": Variable("poked", ["1", "2.5"])},
    rules=rules(
        depth="1 ;; 1 ;; 2 ;; 3",
        write='poke($depth, "$poked", $n + 1000)',
        variable='3* "$i", $n + 1000 ;; "$f", 3 ;; 2* "$p", $thing',
        int="""
            3* (look($depth) if $rare else 0) ;; 3* ($write if $rare else 0) ;; sys._getframe().f_lineno ;; look(1)
            sum([look(2) for b in range($rare)]) ;; 2* ($poked + 1)
        """,
        event='look($depth) ;; poke($depth + 1, "poked", $n)',
        simple="""
            3* if $rare: |>     look($depth)
            3* if $rare: |>     poke(1, $variable) |> note(($i, $i))
            2* note($poked * 2 + ($rare and $write) + $poked) ;; 2* $poked += 1 ;; note($call + $poked)
            2* if $rare: |>     frames[:] = callers($depth)
            2* note([view(frame) for frame in frames])
            if frames and $rare: |>     frames[-1].f_locals["poked"] = $n
            sys._getframe().f_locals["$i"] = $n
            $fresh = sys._getframe().f_locals |> $same_i = $n |> note($fresh["$same_i"]) |> del $fresh
            $fresh = suspended($n) |> next($fresh) |> if $rare: |>     $fresh.gi_frame.f_locals["a"] = 0 \
            |> note(next($fresh))
        """,
        compound="""
            2* try: |> $block |>     risky($n) |> except Exception as $fresh: |>     note(unwound($fresh))
            try: |>     if $rare: |>         start_tracing() |> $block |> finally: |>     sys.settrace(None)
        """,
        last_handler="2* except BaseException as $fresh: |>     note(unwound($fresh))",
    ),
    ending="sys.settrace(None)\nframes.clear()\ntraced.clear()",
)
