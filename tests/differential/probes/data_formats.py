import csv
import io
import json

from probing import INF, NAN, WRONG, Dice, Float, Int, Str, grid, show

dice = Dice(7)
TOKENS = [*'[]{},:"" \n\\-+.eE019', '"a"', '"key":', "null", "true", "false", "NaN", "-Infinity", "é", "😀", "\x01"]
TOKENS += ["\\u00e9", "\\ud83d", "\\ude00", "\\n", "\\u12", "9" * 20]
SCALARS = [None, True, 0, -7, 10**30, 0.1, 1e22, -INF, NAN, "", 'q"\\\n\x7f', "é😀\ud800", Int(1), Float(2.5), Str("s")]


def value(depth):
    kind = dice.below(5 if depth else 2)
    if kind < 2:
        return dice.pick(SCALARS) if dice.below(30) else dice.pick([b"bytes", 1j])
    items = [value(depth - 1) for _ in range(dice.below(4))]
    if kind == 4:
        return dice.pick([items, tuple(items)])
    return {dice.pick(["key", "other", "é", dice.pick([*SCALARS, (1,)])]): item for item in items}


def dumped(given, **options):
    try:
        return json.dumps(given, **options)
    except (TypeError, ValueError) as error:
        return (error, getattr(error, "__notes__", None))


class Sets(json.JSONEncoder):
    def default(self, o):
        return sorted(o) if isinstance(o, set) else super().default(o)


OPTIONS = [{}, {}, {"indent": 2}, {"indent": "\t", "sort_keys": True}, {"indent": 0}, {"ensure_ascii": False}]
OPTIONS += [
    {"separators": (",", ":")},
    {"allow_nan": False},
    {"skipkeys": True, "indent": 1},
    {"default": repr},
    {"cls": Sets},
]
HOOKS = [
    {},
    {},
    {"strict": False},
    {"object_hook": len},
    {"object_pairs_hook": tuple},
    {"parse_float": str, "parse_int": str},
]
HOOKS += [{"parse_constant": str}]
for _ in range(2500):
    given = value(3)
    options = dice.pick(OPTIONS)
    print(sorted(options), ascii(dumped(given, **options)))
    good = json.dumps(given, skipkeys=True, default=repr)
    cut = dice.below(len(good) + 1)
    for text in (
        good,
        good[:cut],
        good[:cut] + dice.pick(TOKENS) + good[cut:],
        dice.text(TOKENS, 6),
        '"' + dice.text(TOKENS, 4) + '"',
    ):
        show("loads", lambda text: json.loads(text, **dice.pick(HOOKS)), text)
circle = []
circle.append({"again": circle})
show("circle", dumped, circle)
show("sets", lambda: json.dumps({"a": {2, 1}}, cls=Sets))
grid(
    "loads",
    json.loads,
    [*WRONG, "\ufeff1", b"\xef\xbb\xbf[1]", "[1]".encode("utf-16"), "[1]".encode("utf-16-be"), "1" * 5000],
)
grid("raw", json.JSONDecoder().raw_decode, ["[1] x", " 1"], [0, 1, 9, -1])
for option in ("indent", "separators", "unknown"):
    for wrong in WRONG:
        show("option", json.dumps, [1], **{option: wrong})
out = io.StringIO()
json.dump({"a": [1]}, out)
print(json.load(io.StringIO(out.getvalue())))
try:
    json.loads('{\n "a": }')
except json.decoder.JSONDecodeError as error:
    print(type(error), error.msg, error.doc, error.pos, error.lineno, error.colno)


def written(rows, **options):
    out = io.StringIO()
    csv.writer(out, **options).writerows(rows)
    return out.getvalue()


def read(text, **options):
    reader = csv.reader(io.StringIO(text, newline="") if isinstance(text, str) else text, **options)
    return list(reader), reader.line_num


def records(text, **options):
    reader = csv.DictReader(io.StringIO(text), **options)
    return [(record, reader.line_num) for record in reader], reader.fieldnames


def written_records(rows, **options):
    out = io.StringIO()
    writer = csv.DictWriter(out, ["a", "b"], **options)
    return writer.writeheader(), writer.writerows(rows), out.getvalue()


CELLS = ["a", "1", ",", ",", '"', '"', " ", "\\", "\n", "\r\n", "\r", ";", "é", "😀"]
SETTINGS = [{"quoting": style} for style in range(6)] + [{}] * 6 + [{"escapechar": "\\"}, {"doublequote": False}]
SETTINGS += [
    {"skipinitialspace": True},
    {"strict": True},
    {"delimiter": " "},
    {"quotechar": None},
    {"lineterminator": ";"},
]
SETTINGS += [{"dialect": "unix"}, {"dialect": csv.excel_tab}]
for _ in range(6000):
    options = dice.pick(SETTINGS) | dice.pick(SETTINGS)
    show("read", read, dice.text(CELLS, 10), **options)
    show("lines", read, [dice.text(CELLS, 4), dice.text(CELLS, 4)], **options)
    row = [dice.pick([dice.text(CELLS, 3), None, 1, 2.5, ""]) for _ in range(dice.below(4))]
    show("write", written, [row], **options)
for _ in range(500):
    show("long", read, dice.text([",", ",", "a", "field" * 4, '"q,"', "\x0b", "\n"], 30))
    options = dice.pick([{}, {"restkey": "more", "restval": 0}, {"fieldnames": ["x", "y"]}])
    show("records", records, dice.text(["a", "b", ",", "\n", "a,b\n"], 8), **options)
for option in "dialect delimiter doublequote escapechar lineterminator quotechar quoting strict unknown".split():
    for wrong in [*WRONG, "", "ab", "\n", ",", '"', 9, True]:
        show("dialect", read, "a,b", **{option: wrong})
grid("rows", read, [1, [1], [b"a"], ["a" * 200000], ['"' + "a" * 200000 + '"']])
grid("rows", written, [1, [1], ["ab"], [[]]])
grid("writer", csv.writer, WRONG)
for options in ({}, {"extrasaction": "ignore"}, {"extrasaction": "x"}, {"restval": "-"}):
    show("records", written_records, [{"a": 1}, {"b": 2, "c": 3}], **options)
csv.register_dialect("pipes", delimiter="|")
print(csv.list_dialects(), csv.get_dialect("pipes").delimiter, read("a|b", dialect="pipes"))
for function in (csv.unregister_dialect, csv.get_dialect, csv.register_dialect, csv.field_size_limit):
    grid("registry", function, ["pipes", 2, None])
show("limit", read, "ab,abc")
show("incomplete", csv.Dialect)
