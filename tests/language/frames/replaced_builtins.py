# The builtins that have quicker forms are still only names.
import builtins


def use():
    seen = [i for i in range(2)]
    seen += [(i, x) for i, x in enumerate("ab", 1)]
    seen += [(x, y, z) for x, y, z in zip("ab", "cd", "ef")]
    return seen, sum(x for x in (1, 2)), any(x for x in (0, 1)), list(x for x in "a"), sorted(x for x in "ba")


print(use())
range = lambda n: [n, -n]
enumerate = lambda items, start: [("e", start)]
zip = lambda *items: [items]
print(use())
kept = builtins.sum, builtins.any, builtins.list, builtins.sorted
builtins.sum = builtins.any = builtins.list = builtins.sorted = lambda items: type(items).__name__
print(use())
builtins.sum, builtins.any, builtins.list, builtins.sorted = kept
del range, enumerate, zip
print(use())


class Base:
    def who(self):
        return "base"


class Child(Base):
    def who(self):
        return super().who(), type(super()).__name__


class Impostor:
    def who(self):
        return "impostor"


print(Child().who())
super = Impostor
print(Child().who())
