# Code is compiled after the classes that it has seen have gone, and others have taken their memory.
import gc


def new_class():
    class Passing:
        pass

    return Passing


def label(thing, number):
    thing.number = number
    return thing.number


Lasting = new_class()
print(label(new_class()(), 1), label(Lasting(), 2))
gc.collect()
heirs = [new_class() for _ in range(20)]
print(sum(label(Lasting(), number) for number in range(4000)))
print([vars(thing) for thing in (heir() for heir in heirs[:3]) if label(thing, 7)])
