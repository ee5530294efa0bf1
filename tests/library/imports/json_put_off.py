# json's own code waits until more than its four functions is needed, and nothing may show that.
import io, json
from json import dumps, load, loads

print(dumps({"a": [1, None]}, indent=1), load(io.StringIO("[2.5]")), json.__doc__.split()[0], json.__package__)
json.dump = "replaced"
json.extra = 1
try:
    loads("[1,")
except ValueError as error:
    print(type(error).__name__, error, type(error) is json.JSONDecodeError)
print(json.dump, json.extra, json.dumps is dumps, dumps.__name__, load(io.StringIO("1.5"), parse_float=str))
print(hasattr(json, "nothing"), sorted(name for name in vars(json) if name.startswith("__")))
json.JSONEncoder.item_separator = "; "
print(dumps([1, 2]))
