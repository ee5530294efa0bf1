# A generator expression that does its consumer's work still looks like a generator's frame.
def names(error):
    link, found = error.__traceback__, []
    while link:
        found.append(link.tb_frame.f_code.co_name)
        link = link.tb_next
    return found


class Stops:
    def __radd__(self, other):
        raise StopIteration

    __bool__ = __hash__ = lambda self: next(iter(()))


for attempt in (lambda: sum(1 / n for n in [0]), lambda: sum(n for n in ["a"]), lambda: sum(n for n in [Stops()]),
                lambda: all(n for n in [Stops()]), lambda: set(n for n in [Stops()]), lambda: any(n for n in 3),
                lambda: tuple(next(iter(())) for _ in "a"), lambda: "".join(n for n in ["a", 1])):
    try:
        attempt()
    except Exception as error:
        print(type(error).__name__, error, names(error))

print(list((lambda: n) for n in "ab")[0].__qualname__, any((last := n) > 1 for n in range(5)), last)
items = [1, 2]
lazy = (n for n in items)
items.append(3)
print(list(lazy), sum(n / 10 for n in range(10)), all(n for n in ()), sorted(n for n in "ba"))
