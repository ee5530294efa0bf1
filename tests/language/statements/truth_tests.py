# How often `and`, `or` and `not` ask for a value's truth, and what is unbound inside a generator expression.
from itertools import product


class Loud:
    def __init__(self, name, truth):
        self.name, self.truth = name, truth

    def __bool__(self):
        print(self.name, end="")
        return self.truth

    def __lt__(self, other):
        return self

    def __repr__(self):
        return "=" + self.name


FORMS = [
    lambda a, b, c: a and b or c, lambda a, b, c: (a or b) and c, lambda a, b, c: (a and b) and c,
    lambda a, b, c: a or (b and c), lambda a, b, c: (a and (b or c)) or a, lambda a, b, c: not (a and b),
    lambda a, b, c: not not a, lambda a, b, c: not a or b, lambda a, b, c: 1 if not (a or b) and c else 0,
    lambda a, b, c: not a < b < c, lambda a, b, c: (a if b else c) or a, lambda a, b, c: a < b < c or c,
    lambda a, b, c: any(x and b for x in [a]), lambda a, b, c: all(x < b < c for x in [a]),
]
for form in FORMS:
    for truths in product((False, True), repeat=3):
        print(form(*map(Loud, "abc", truths)), end=" ")
    print()


def too_early():
    for _ in range(2):
        try:
            print(sum(later for _ in "a"), [later for _ in "a"])
        except NameError as error:
            print(repr(error))
        later = 1


too_early()
fresh = (n for n in "a")
try:
    fresh.throw(StopIteration(1))
except StopIteration as error:
    print(repr(error), list(fresh))
