# Every way out of try, except, finally and with, nested in loops and functions.
import sys


class Manager:
    def __init__(self, name, swallow=False, fail=None):
        self.name, self.swallow, self.fail = name, swallow, fail

    def __enter__(self):
        print("enter", self.name)
        if self.fail == "enter":
            raise KeyError(self.name)
        return self.name, 2

    def __exit__(self, kind, error, traceback):
        print("exit", self.name, kind and kind.__name__, traceback is not None, repr(sys.exception()))
        if self.fail == "exit":
            raise IndexError(self.name)
        return self.swallow


def leave(how, cleanup):
    for i in range(2):
        try:
            with Manager("a") as (name, n), Manager("b", swallow=how == "swallowed"):
                try:
                    if how in ("raise", "swallowed", "handled"):
                        raise ValueError(how)
                    if how == "return":
                        return [name, n]
                    if how == "break":
                        break
                    if how == "continue":
                        continue
                except ValueError as error:
                    if how != "handled":
                        raise
                    return repr(error)
                else:
                    print("else")
        finally:
            print("finally", i, repr(sys.exception()))
            if cleanup == "return":
                return "overridden"
            if cleanup == "continue":
                continue
            if cleanup == "raise":
                raise OSError(i)
    else:
        return "exhausted"
    return "broke"


for how in ("raise", "swallowed", "handled", "return", "break", "continue", "none"):
    for cleanup in ("none", "return", "continue", "raise"):
        try:
            print(how, cleanup, leave(how, cleanup))
        except Exception as error:
            print(how, cleanup, repr(error), repr(error.__context__))
        print(sys.exception())

for fail in ("enter", "exit"):
    try:
        with Manager("outer"), Manager("inner", fail=fail):
            1 / 0
    except LookupError as error:
        print(repr(error), repr(error.__context__))
for manager in (3, type("Half", (), {"__exit__": print})()):
    try:
        with manager:
            pass
    except TypeError as error:
        print(error)


def keeps_its_value():
    value = 1
    try:
        return value
    finally:
        value = 2


def forgets_the_name():
    try:
        raise KeyError
    except KeyError as error:
        pass
    return error


print(keeps_its_value())
for action in (forgets_the_name, lambda: missing):
    try:
        action()
    except NameError as error:
        print(repr(error))
try:
    assert 1 > 2, ["why"]
except AssertionError as error:
    print(repr(error))
