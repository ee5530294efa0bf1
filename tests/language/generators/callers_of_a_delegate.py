# A delegating generator is among the callers of what it throws into, but not of what it closes.
import sys


def show_callers():
    frame, names = sys._getframe(1), []
    while frame is not None:
        names.append(frame.f_code.co_name)
        frame = frame.f_back
    print("   ", names)


def generator():
    try:
        yield
    finally:
        show_callers()


class Iterator:
    def __iter__(self):
        return self

    def __next__(self):
        return None

    def throw(self, error):
        show_callers()
        raise error

    def close(self):
        show_callers()


def relay(inner):
    yield from inner


ENDINGS = {
    "drop": lambda running: None,
    "close": lambda running: running.close(),
    "throw GeneratorExit": lambda running: running.throw(GeneratorExit()),
    "throw ValueError": lambda running: running.throw(ValueError()),
}


def end(ending, make):
    running = relay(relay(make()))
    next(running)
    try:
        ending(running)
    except (GeneratorExit, ValueError):
        pass
    del running


for name, ending in ENDINGS.items():
    print(name)
    end(ending, generator)
    end(ending, Iterator)


# Looking at the callers makes frames for calls that were inlined, and those must outlast the closing.
def shy(turn, holder):
    try:
        yield
    finally:
        if turn == 5000:
            show_callers()
            print("   ", holder[0].gi_running, holder[0].gi_frame.f_back)


def finish(running, turn):
    running.close()
    if turn == 5000:
        show_callers()
    return turn


def one_turn(turn):
    holder = []
    running = relay(shy(turn, holder))
    holder.append(running)
    next(running)
    return finish(holder.pop() if turn != 5000 else running, turn)


total = 0
for turn in range(5002):
    total += one_turn(turn)
print(total)
