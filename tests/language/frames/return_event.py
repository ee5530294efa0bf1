# When an exception ends a traced frame, its loop is closed before the `return` event.
import sys


def source():
    try:
        yield 0
    finally:
        print("closed")


def work():
    for item in source():
        1 // item


def tracer(frame, event, argument):
    if frame.f_code.co_name == "work":
        print(event)
        return tracer


sys.settrace(tracer)
try:
    work()
except ZeroDivisionError:
    sys.settrace(None)
