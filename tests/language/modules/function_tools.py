import functools
import itertools
from collections import ChainMap, Counter, UserDict, namedtuple


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments)

    return wrapper


@logged
@functools.lru_cache(maxsize=2)
def square(number):
    """Squares."""
    print("computing", number)
    return number * number


print([square(number) for number in (1, 2, 1, 3, 2, 1.0)], square.__name__, square.__doc__)
print(square.__wrapped__.cache_info())

for root in ("__lt__", "__le__", "__gt__", "__ge__"):
    body = {
        "__init__": lambda self, value: setattr(self, "value", value),
        "__eq__": lambda self, other: self.value == other.value,
        root: lambda self, other, root=root: getattr(self.value, root)(other.value),
    }
    Ranked = functools.total_ordering(type("Ranked", (), body))
    print([(a < b, a <= b, a > b, a >= b) for a, b in itertools.product(map(Ranked, (1, 2)), repeat=2)])


class Report:
    @functools.cached_property
    def total(self):
        print("adding")
        return 6


report = Report()
print(report.total, report.total)
del report.total
print(report.total)
divide = functools.partial(divmod, functools.Placeholder, 4)
print(divide(9), divide, sorted("bca", key=functools.cmp_to_key(lambda a, b: (a < b) - (a > b))))

groups = list(itertools.groupby("aabbbc"))
print([(key, list(group)) for key, group in groups], [len(list(group)) for _, group in itertools.groupby("aabbbc")])
first, second = itertools.tee(iter(range(200)))
print(sum(itertools.islice(first, 130)), sum(itertools.tee(first)[1]), sum(second), next(first))
source = iter(range(20))
print(list(itertools.islice(source, 2, 9, 4)), next(source))
for width in range(6):
    tools = (itertools.permutations, itertools.combinations, itertools.combinations_with_replacement)
    print([hash(tuple(tool(range(4), width))) for tool in tools])

Row = namedtuple("Row", "name size colour", defaults=["red"])
row = Row("a", size=2)
print(row, row._replace(size=3), row._asdict(), Row._field_defaults, Row.__doc__, row[1:], row == ("a", 2, "red"))
match row:
    case Row(name, size=2):
        print("matched", name)
counts = Counter("abracadabra")
counts["z"] += 1
del counts["missing"]
print(counts, counts.most_common(2), counts - Counter("aab"), counts & Counter("aaz"))
scopes = ChainMap({"a": 1}, {"a": 2, "b": 3}).new_child()
scopes["b"] = 4
print(scopes, dict(scopes), scopes.keys(), sorted(scopes.keys() & {"a"}), list(scopes.values()), ("b", 4) in scopes.items())


class Lowered(UserDict):
    def __setitem__(self, key, value):
        super().__setitem__(key.lower(), value)

    def __missing__(self, key):
        return -1

    put_a = functools.partialmethod(__setitem__, "A")


lowered = Lowered({"B": 1}, C=2)
lowered.put_a(3)
Lowered.put_a(lowered.copy(), 4)
print(lowered, lowered["z"], lowered.get("z"), lowered.pop("b"), lowered | {"D": 4}, lowered == {"c": 2, "a": 3})
