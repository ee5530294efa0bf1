# The native shortcuts of json, csv and random give way whenever the program could tell the difference.
import copy
import csv
import inspect
import io
import json
import pickle
import random
from unittest import mock

DATA = {"b": [1, 2.5, None, "é"], "a": {2: (), True: {}}}
for options in (
    {},
    {"indent": 0},
    {"indent": "\t"},
    {"indent": 2, "separators": (";", "=")},
    {"ensure_ascii": False, "sort_keys": True},
):
    file = io.StringIO()
    json.dump(DATA, file, **options)
    print(repr(json.dumps(DATA, **options)), file.getvalue() == json.dumps(DATA, **options))

file = io.StringIO()
for attempt in (
    lambda: json.dump([1, {2}], file),
    lambda: json.loads("[1] x"),
    lambda: json.loads("\ufeff1"),
    lambda: json.dumps(),
):
    try:
        attempt()
    except (TypeError, ValueError) as error:
        print(type(error).__name__, error, repr(file.getvalue()))
seen = []
json.dump([1, {2}], file, default=lambda value: seen.append(value))
print(seen, json.dumps([{3}], default=list), json.loads(" [NaN, -Infinity] "))
with mock.patch.object(json.JSONEncoder, "default", lambda self, value: "patched"):
    print(json.dumps([{4}]))
with mock.patch.object(json.JSONEncoder, "item_separator", "|"), mock.patch.object(json.JSONDecoder, "decode", len):
    print(json.dumps([5, 6]), json.loads("[7]"))
print(inspect.isfunction(json.loads), list(inspect.signature(random.randint).parameters), json.dumps.__name__)
print(pickle.loads(pickle.dumps(json.dumps)) is copy.deepcopy(json.dumps) is json.dumps)

reader = csv.DictReader(["a,b", "1,2", "", "3", '4,"5', '6",7'], restkey="more", restval="-")
print([(row, reader.line_num) for row in reader])


class Halves(random.Random):
    def random(self):
        return 0.5


def draws(source):
    items = list(range(6))
    source.shuffle(items)
    numbers = source.randint(-5, 5), source.randrange(2**40), source.randrange(3, 9), source.randrange(0, 9, 4)
    return items, numbers, source.choice("abc"), source.gauss(1, 2), source.getstate()[2], source.gauss(0, 1.5)


generator = random.Random(13)
print(draws(generator), draws(Halves(13)), sep="\n")
generator.getrandbits = lambda count: 0
print(draws(generator))
with mock.patch.object(random.Random, "_randbelow", lambda self, limit: limit - 1):
    print(draws(random.Random(13)))
