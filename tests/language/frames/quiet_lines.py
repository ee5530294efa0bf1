# A trace function hears of a line that does nothing, and of the closing of a generator that has no cleanup.
import sys


def hear(frame, event, argument):
    print(event, frame.f_code.co_name, frame.f_lineno - frame.f_code.co_firstlineno)
    return hear


def items():
    yield 1
    yield 2


def work(x):
    x = x
    for x in items():
        break
    return x


sys.settrace(hear)
work(0)
sys.settrace(None)
