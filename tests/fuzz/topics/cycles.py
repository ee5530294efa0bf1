"""Joins any topic that makes cycles. When they are collected is open, so it happens only on request.

CPython leaves a dropped generator or coroutine that ignores GeneratorExit in a cycle, so nothing later is compared.
"""

from .topic import Topic

PRELUDE = """\
import gc
import sys
import warnings
gc.disable()
warnings.simplefilter("ignore")
ignored = []
def unraisable(details):
    events.append(("unraisable", details.exc_type.__name__))
    if "ignored GeneratorExit" in str(details.exc_value):
        ignored.append(len(events))
sys.unraisablehook = unraisable
def collect():
    start = len(events)
    gc.collect()
    events[start:] = sorted(map(repr, events[start:]))
def collect_quietly():
    start = min([len(events), *ignored])
    gc.collect()
    del events[start:], ignored[:]
"""

TOPIC = Topic(PRELUDE, ending="collect_quietly()")
