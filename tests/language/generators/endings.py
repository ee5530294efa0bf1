# How a StopIteration enters and leaves a generator, and the order in which a traceback lets generators' frames go.
def giving(value):
    yield
    return value


def context_of(advance, value):
    generator = giving(value)
    next(generator)
    try:
        raise KeyError
    except KeyError:
        try:
            advance(generator)
        except StopIteration as stop:
            return stop.args, stop.__context__


for advance in (next, lambda generator: generator.send(0), lambda generator: generator.__next__()):
    print([context_of(advance, value) for value in (None, 1, (2, 3))])


class Closing:
    def __iter__(self):
        return self

    def __next__(self):
        return 0

    def close(self):
        raise StopIteration("from close")


def relay(inner):
    yield (yield from inner)


for inner, thrown in (([1, 2], StopIteration(4)), (Closing(), StopIteration), (Closing(), GeneratorExit)):
    generator = relay(inner)
    next(generator)
    print(generator.throw(thrown))


class Noted:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print("freed", self.name)


def failing(held):
    yield 1 // 0


def passing(held):
    yield next(failing(Noted("innermost")))


def caller(held):
    next(passing(Noted("middle")))


try:
    caller(Noted("outermost"))
except ZeroDivisionError:
    print("caught")
