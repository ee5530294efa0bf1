# Sites that meet more classes than they have room for, while the classes change; and dicts that fill missing keys.
import collections


def make_class(number):
    class Shape:
        __slots__ = ("unset", "size") if number % 2 else ("__dict__",)

        def __init__(self):
            self.size = number

        def area(self):
            return number * self.size

    return Shape


classes = [make_class(number) for number in range(12)]
shapes = [kind() for kind in classes]


def survey():
    total = 0
    for shape in shapes:
        try:
            total += shape.area() + shape.size
        except AttributeError:
            total += 1000
    return total


def after(change):
    before = {survey() for _ in range(10)}
    change()
    print(before, survey())


after(lambda: setattr(classes[3], "area", lambda self: -1))
after(lambda: setattr(shapes[4], "area", lambda: -2))
after(lambda: delattr(shapes[5], "size"))
after(lambda: setattr(classes[6], "size", property(lambda self: 100)))
after(lambda: setattr(classes[7], "area", staticmethod(lambda: 7)))
after(lambda: vars(shapes[8]).update(size=0))
after(lambda: shapes.append(collections.namedtuple("Pair", "area size")(int, 5)))


class Doubling(dict):
    def __missing__(self, key):
        if key == 13:
            raise KeyError("unlucky")
        return key * 2


def look_up(table, count):
    total = 0
    for key in range(count):
        total += table[key]
    return total


def tally(table):
    for number in range(30):
        table[number % 4, "x"] += number
    return dict(table)


print(look_up(Doubling({1: 100}), 13), look_up(Doubling(), 13))
try:
    look_up(Doubling(), 20)
except KeyError as error:
    print(repr(error))
Doubling.__missing__ = lambda self, key: self.setdefault(key, 1)
print(look_up(Doubling(), 20))
del Doubling.__missing__
try:
    look_up(Doubling(), 20)
except KeyError as error:
    print(repr(error))
for factory in (int, int, float, None):
    try:
        print(tally(collections.defaultdict(factory)))
    except KeyError as error:
        print(repr(error))
