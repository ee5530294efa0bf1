# What is sent, thrown and returned through `yield from`, and when cleanup runs.
import sys


def inner():
    try:
        received = yield 1
        print("received", received)
        yield 2
    except KeyError:
        yield "caught"
    except IndexError:
        return "returned early"
    finally:
        print("inner cleanup")
    return "result"


def outer():
    print("got", (yield from inner()))
    print("got", (yield from [3]))
    return 4


for action in ("send", KeyError, IndexError, ValueError("x"), "close"):
    generator = outer()
    next(generator)
    try:
        if action == "send":
            print(generator.send("value"))
        elif action == "close":
            print(generator.close())
        else:
            print(generator.throw(action))
        while True:
            print(next(generator))
    except Exception as error:
        print(repr(error))


def handling():
    try:
        raise KeyError("inside")
    except KeyError:
        yield repr(sys.exception())
    yield repr(sys.exception())


generator = handling()
print(next(generator), sys.exception())
try:
    raise ValueError("outside")
except ValueError:
    print(next(generator))


def guarded(name):
    try:
        yield from range(5)
    finally:
        print("cleanup", name)


def abandon():
    for n in guarded("loop"):
        break
    print("after the loop")
    kept = guarded("variable")
    next(kept)
    kept = guarded("frame")
    next(kept)
    print("before failing")
    raise KeyError


for _ in range(4):
    try:
        abandon()
    except KeyError:
        print("handler")


def itself():
    yield next(running)


running = itself()
for action in (lambda: running.send(1), lambda: next(running), lambda: running.throw(5)):
    try:
        action()
    except (TypeError, ValueError) as error:
        print(error)
last = guarded("exit")
next(last)


class NotAnError(Exception):
    def __new__(cls, *arguments):
        return 5


def reporter():
    while True:
        try:
            yield
        except Exception as error:
            print("inside:", repr(error))


for arguments in (NotAnError,), (NotAnError, 1), (NotAnError, (1, 2)), (KeyError, (1, 2)), (KeyError, None, 5):
    running = reporter()
    next(running)
    try:
        running.throw(*arguments)
    except TypeError as error:
        print("outside:", error)
