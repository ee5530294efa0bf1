# What a delegating generator is handling is seen from below when it is resumed, but not when it is thrown into.
import sys


def inner():
    try:
        print("resumed", repr(sys.exception()))
        try:
            yield 1
        except KeyError:
            pass
        print("thrown into", repr(sys.exception()))
        yield 2
        print("resumed", repr(sys.exception()))
        try:
            yield 3
        except (KeyError, GeneratorExit):
            pass
        raise IndexError
    except IndexError as error:
        print("context", repr(error.__context__))


def outer():
    try:
        raise ValueError("handled")
    except ValueError:
        yield from inner()
    yield 4


for end in (lambda made: made.throw(KeyError()), lambda made: made.close()):
    made = outer()
    print(next(made), made.throw(KeyError()), next(made), end(made))
