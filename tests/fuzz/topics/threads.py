"""Threads. Only one at a time notes anything, so the output does not depend on how they take turns."""

from .topic import Topic, definitions, rules

PRELUDE = """\
import threading
sys.setswitchinterval(0.0002)
own = threading.local()
def elsewhere(function):
    results = []
    def run():
        try:
            results.append(function())
        except BaseException as error:
            results.append(repr(error))
    thread = threading.Thread(target=run)
    thread.start()
    thread.join()
    return results[0]
def racing(function, *arguments):
    results = {}
    def run(place):
        results[place] = function(place, *arguments)
    threads = [threading.Thread(target=run, args=(place,)) for place in range(2)]
    for thread in threads:
        thread.start()
    run(2)
    for thread in threads:
        thread.join()
    return sorted(results.items())
"""

DEFINITIONS = """
def tally@@(place, counts, mutex):
    total = 0
    for step in range(150):
        try:
            total += risky(step + place)
        except ValueError as error:
            total += sys.exception() is error
        with mutex:
            counts[0] += 1
    return total
class Signal@@:
    def is_set(self):
        return False
def wait@@(place, signal):
    if place == 2:
        Signal@@.is_set = lambda self: True
    while not signal.is_set():
        pass
    return place
"""

TOPIC = Topic(
    PRELUDE,
    definitions(DEFINITIONS),
    rules=rules(
        int="getattr(own, 'number', 0)",
        simple="""
            4* if $rare: |>     note(elsewhere(lambda: $int))
            2* if $rare: |>     note(elsewhere(lambda: $call))
            3* if $rare: |>     elsewhere(lambda: $event)
            if $rare: |>     note(elsewhere(lambda: repr(sys.exception())))
            if $n == $late: |>     $fresh = [0] |>     note((racing(tally@@, $fresh, threading.Lock()), $fresh[0]))
            if $n == $late: |>     note(racing(wait@@, Signal@@()))
            own.number = $n
        """,
        compound="with threading.Lock(): |> $block",
        run_call="note(elsewhere(main@@))",
    ),
    ending="own.number = 0",
)
