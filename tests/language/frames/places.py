# Where an exception or a trace event says that the program is.
import sys


def lines(trace):
    found = []
    while trace:
        found.append((trace.tb_frame.f_code.co_name, trace.tb_lineno))
        trace = trace.tb_next
    return found


def wrapped(error):
    try:
        raise error
    except* KeyError:
        pass
    except* ValueError as group:
        found = lines(group.__traceback__), lines(group.exceptions[0].__traceback__)
    return found


for _ in range(3000):
    lone, grouped = wrapped(ValueError()), wrapped(ExceptionGroup("two", [ValueError(), KeyError()]))
print(lone, grouped)


def stubborn():
    try:
        yield 1
    except GeneratorExit:
        yield 2


async def returning():
    try:
        yield 1
    except GeneratorExit:
        return


def drop():
    generator = stubborn()
    next(generator)
    generator = returning()
    try:
        anext(generator).send(None)
    except StopIteration:
        pass
    generator = print("dropping")


sys.unraisablehook = lambda details: print(repr(details.exc_value), lines(details.exc_traceback))
drop()


def tracer(frame, event, argument):
    print(event, frame.f_lineno)
    return tracer


def traced_twice():
    sys._getframe().f_trace = tracer
    for _ in range(2):
        sys.settrace(tracer)
        sys.settrace(None)


traced_twice()


def start_tracing():
    sys._getframe(1).f_trace = sys._getframe(2).f_trace = tracer
    sys.settrace(tracer)


def inner():
    start_tracing()
    yield 1


def outer():
    yield from inner()


held = outer()
next(held)
sys.settrace(None)
