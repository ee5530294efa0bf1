# A chain of delegations is resumed at its far end, which must not show.
import sys


def leaf():
    while True:
        try:
            yield depth(), sys.exception()
        except KeyError:
            yield "caught"


def depth():
    frame, count = sys._getframe(1), 0
    while frame.f_code.co_name != "<module>":
        frame, count = frame.f_back, count + 1
    return count


def link(inner):
    try:
        raise ValueError("handling")
    except ValueError:
        return (yield from inner)


inner = leaf()
middle = link(inner)
outer = link(middle)
rival = link(middle)
for generator in (outer, outer, middle, inner, outer, rival, outer):
    print(next(generator))
print(outer.throw(KeyError), outer.gi_yieldfrom is middle, middle.gi_running)


def meddle():
    yield
    yield [each.gi_running for each in chain]
    next(chain[1])


chain = [meddle()]
for _ in range(2):
    chain.append(link(chain[-1]))
next(chain[2])
print(next(chain[2]))
try:
    next(chain[2])
except ValueError as error:
    print(error, [each.gi_frame for each in chain])


def nest(count):
    if count:
        yield from nest(count - 1)
    yield count


print(sum(nest(500)))
try:
    sum(nest(5000))
except RecursionError:
    print("too deep")
