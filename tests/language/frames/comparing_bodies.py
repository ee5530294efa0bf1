"""`co_code` tells whether two functions have the same body."""


def empty():
    pass


def documented():
    """Does nothing."""


def documented_pass(self, *rest, key=None):
    """Does nothing."""
    pass


def returns_none(self):
    return None


def bare_return(self, other):
    return


def ellipsis(self): ...


def returns_one():
    return 1


def returns_two():
    return 2


def calls():
    print()


def generates():
    yield


EMPTY = (empty.__code__.co_code, documented.__code__.co_code)
for function in (documented_pass, returns_none, bare_return, ellipsis, returns_one, calls, generates):
    print(function.__name__, function.__code__.co_code in EMPTY)
print(returns_one.__code__.co_code == returns_two.__code__.co_code)

bodies = [lambda x, y: x + y, lambda a, b: a + b, lambda x, y: y + x, lambda x, y: x - y]
print(len({body.__code__.co_code for body in bodies}))


def total(count):
    result = 0
    for number in range(count):
        result += number
    return result


cold = total.__code__.co_code
print(isinstance(cold, bytes), bool(cold), hasattr(total.__code__, "co_code"))
for _ in range(300):
    total(100)
print(total.__code__.co_code == cold, hash(total.__code__.co_code) == hash(cold))
print(total.__code__.replace(co_code=cold, co_name="renamed").co_code == cold)
