class Pause:
    def __init__(self, label):
        self.label = label

    def __await__(self):
        return (yield self.label)


def drive(coroutine):
    seen = []
    try:
        while True:
            seen.append(coroutine.send(len(seen) or None))
    except StopIteration as stop:
        print(seen, stop.value)
    except Exception as error:
        print(seen, type(error).__name__, error)


class Resource:
    async def __aenter__(self):
        return await Pause("enter")

    async def __aexit__(self, kind, error, traceback):
        await Pause(f"exit {kind and kind.__name__}")
        return kind is KeyError


async def numbers(count):
    try:
        for number in range(count):
            yield number + await Pause("next")
    finally:
        await Pause("closing")


async def main():
    async with Resource() as first, Resource():
        raise KeyError
    squares = [n * n async for n in numbers(2)]
    lazy = (await Pause(n) for n in "ab")
    source = numbers(5)
    async for n in source:
        break
    await source.aclose()
    async with Resource():
        return first, squares, [n async for n in lazy], await anext(source, "ended")


drive(main())


async def faulty(number):
    if number == 0:
        await 1
    if number == 1:
        async for _ in [1]:
            pass
    if number == 2:
        with Resource():
            pass
    if number == 3:
        raise StopIteration
    source = numbers(1)
    await source.asend(None)
    await source.athrow(ValueError("thrown"))


for number in range(5):
    drive(faulty(number))
spent = faulty(0)
drive(spent)
drive(spent)
