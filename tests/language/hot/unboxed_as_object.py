# Code that has seen only objects, or floats too large to be immediate, is given a float that is still unboxed.
import math


class Plain:
    real = 7


def kind(value):
    return type(value) is int


def truth(value):
    return 1 if value else 0


def part(value):
    return value.real


def size(value):
    try:
        return len(value)
    except TypeError:
        return -1


def drive(function, first):
    for _ in range(3000):
        function(first)
    scale, results = 0.5, set()
    for turn in range(3000):
        if turn % 1000 == 999:
            results.add(function(scale * 3.0))
            results.add(function(scale * 1e308))
        scale += 8
    return sorted(results)


for function, first in ((kind, 1e200), (truth, Plain()), (part, Plain()), (size, [0] * 1000)):
    # Each function gets a caller with no history of its own.
    print(function.__name__, type(drive)(drive.__code__.replace(), globals())(function, first))

log = [0]


def note(value):
    log[0] = 1 + (type(value) is int)


def recover():
    note(1)


def note_large():
    note(1e200)


for _ in range(60):
    note(note_large())
step, scale, seen = 8, 0.5, [4611686018427387903, 7]
for _ in range(8, 400, 2):
    try:
        scale += step
        seen.append(math.floor(scale))
        if len(seen) in seen:
            note(scale * 1e308) % 1e19
        else:
            missing
    except Exception:
        recover()
print(log, len(seen))
