# Tracing that stops and starts again within one resumption still hears each delegating generator suspend.
import sys


def tracer(frame, event, _):
    if event != "line":
        print(event, frame.f_code.co_name)
    return tracer


def inner():
    sys._getframe().f_trace = tracer
    sys.settrace(tracer)
    yield


def outer():
    sys.settrace(None)
    yield from inner()


running = outer()
sys.settrace(tracer)
next(running)
sys.settrace(None)

try:
    running.gi_frame.f_locals["missing"]
except KeyError as error:
    print(repr(error))
