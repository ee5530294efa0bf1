# A generator expression that is given straight to min, max or next makes no generator, and nothing may show that.
import sys


class Loud:
    def __init__(self, size):
        self.size = size

    def __lt__(self, other):
        print("less", self.size, other.size, "from", sys._getframe(1).f_code.co_name)
        if self.size < 0:
            raise StopIteration("from a comparison")
        return self.size < other.size

    def __del__(self):
        print("gone", self.size)


def show(function, *arguments):
    try:
        print(repr(function(*arguments)))
    except (RuntimeError, StopIteration, TypeError, ValueError) as error:
        names, entry = [], error.__traceback__
        while entry:
            names.append(entry.tb_frame.f_code.co_name)
            entry = entry.tb_next
        print(repr(error), names)


def least(items):
    return min(item for item in items)


def most(items):
    return max(item for item in items)


def first_odd(items):
    return next(item for item in items if item % 2)


def first_odd_or_none(items):
    return next((item for row in items for item in row if item % 2), None)


NAN = float("nan")
for items in ([3, 1, 2], [1, 1.0, True], [NAN, 1.0], [1.0, NAN], [None], [], [1, "a"], "hello", [(1, 2), (1,)]):
    show(least, items)
    show(most, items)
for items in ([2, 3, 5], [2], []):
    show(first_odd, items)
    show(first_odd_or_none, [items, items])

show(lambda: min(Loud(size) for size in (2, 3, 1)).size)
show(lambda: max(Loud(size) for size in (2, 3, 1)).size)
show(lambda: min(Loud(size) for size in (2, -1)))
show(lambda: next(next(iter(())) for _ in [0]))

rest = iter(range(6))
print(first_odd(rest), list(rest))

min, max, next = (lambda *arguments, name=name: (name, list(arguments[0]), arguments[1:]) for name in "abc")
print(least([2, 1]), most([1, 2]), first_odd([1, 3]), first_odd_or_none([[1, 3]]))
del min, max, next


def tracer(frame, event, _):
    events.append(f"{event} {frame.f_code.co_name}")
    return tracer


def traced():
    return sum(item for item in (1, 2)), max(item for item in (1, 2)), sorted(item for item in (2, 1))


def stops_tracing():
    return sum(sys.settrace(None) or item for item in (1, 2))


for function in (traced, stops_tracing):
    events = []
    sys.settrace(tracer)
    result = function()
    sys.settrace(None)
    print(result, events)
