# When several suspended generators go at once, the last made or the innermost is closed first.
log = []


def waiting(name):
    try:
        yield 1
    finally:
        log.append(name)


def started(name):
    generator = waiting(name)
    next(generator)
    return generator


def show(action):
    for _ in range(3):
        try:
            action()
        except ZeroDivisionError:
            log.append("caught")
    print(action.__name__, *log)
    log.clear()


@show
def returning():
    a, b = started("a"), started("b")
    for x in waiting("outer"):
        for y in waiting("inner"):
            return


@show
def raising():
    a = started("a")
    for x in waiting("outer"):
        for y in waiting("inner"):
            [started("first"), started("second"), 1 / 0]


@show
def in_containers():
    [[started("a"), started("b")], (started("c"), started("d"))]
    started("left") == started("right")


@show
def left_early():
    any(True for x in waiting("outer") for y in waiting("inner"))
    for x, y in zip(waiting("left"), waiting("right")):
        break


@show
def closing():
    def holder():
        a, b = started("a"), started("b")
        for x in waiting("outer"):
            yield 1

    running = holder()
    next(running)
    running.close()
