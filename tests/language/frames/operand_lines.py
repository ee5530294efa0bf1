# A line that holds only a variable or a constant is traced like any other.
import sys


def same(value):
    return value


def spread_out(n):
    """A docstring,
    which is no line."""
    a = (same(1) +
         same(n)) % 1009
    b = same(
        a,
    )
    c = [a,
         1,
         same(2)]
    if (a and
            n):
        b = (
            c[0]
        )
    return (a +
            b)


lines = []


def tracer(frame, event, argument):
    if frame.f_code is spread_out.__code__:
        lines.append(frame.f_lineno)
        return tracer


sys.settrace(tracer)
spread_out(1)
sys.settrace(None)
print(lines)
