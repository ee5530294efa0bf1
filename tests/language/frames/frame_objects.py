import sys


def caller():
    frame = sys._getframe(1)
    return frame.f_code.co_name, frame.f_lineno - frame.f_code.co_firstlineno, frame.f_back.f_code.co_name


def ask():
    return caller(), sum([caller()[0] == "ask" for _ in "ab"]), list(caller()[0] for _ in "a")


print(ask())


class Addend:
    def __radd__(self, other):
        return sys._getframe(1).f_code.co_name


def total():
    return sum(item for item in [Addend()])


print(total())


def outlives(a, *rest, key=3):
    shared = [a]
    inner = lambda: shared  # noqa: E731, F841
    return sys._getframe()


frame = outlives(1, 2)
print({name: value for name, value in frame.f_locals.items() if name != "inner"}, frame.f_back is sys._getframe())
frame.clear()
print(dict(frame.f_locals))


def writes():
    x = 1
    read = lambda: x  # noqa: E731
    view = sys._getframe().f_locals
    view["x"] = 2
    view["extra"] = 3
    view |= {"y": 4}
    y = y + 1  # noqa: F821
    try:
        del view["x"]
    except ValueError as error:
        print(error)
    return read(), y, view.pop("extra"), "extra" in view


print(writes())


def generate():
    count = 0
    while True:
        count += yield sys._getframe().f_back.f_code.co_name


running = generate()
print(next(running), running.gi_frame.f_back, running.gi_suspended, running.gi_frame.f_generator is running)
running.gi_frame.f_locals["count"] = 10
running.send(1)
held = running.gi_frame
running.close()
print(running.gi_frame, held.f_code.co_name)

try:
    (1 +
     [][0])
except IndexError as error:
    link = error.__traceback__
    line, end_line, column, end_column = list(link.tb_frame.f_code.co_positions())[link.tb_lasti // 2]
    print(link.tb_lineno == line == end_line, column, end_column)


def first(a, b=1):
    return "first", a, b


def second(a, b):
    return "second", a, b


first.__code__ = second.__code__
first.__defaults__ = (7, 8)
print(first(), first.__name__, first.__code__.co_name)
renamed = second.__code__.replace(co_name="third", co_firstlineno=100)
print(renamed.co_name, renamed.co_firstlineno, renamed == second.__code__, renamed.co_varnames)
