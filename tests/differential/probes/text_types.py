from probing import WRONG, Bytes, Dice, Index, Str, grid, method, misuse, show

dice = Dice(2)
ALPHABETS = [["a", "b", "ab", " "], ["a", "B", " ", "\t", "\n", "\r", "-", "1", "'", '"', "\\", "\x1c", "\0"]]
ALPHABETS += [
    ["a", "é", "É", "ß", "ÿ", "µ", "²", "\xa0", "\x85"],
    ["a", "Σ", "ǅ", "ŉ", "İ", ".", " ", "\u2028", "😀", "三", "\ud800"],
]
PLAIN = """lower upper swapcase capitalize title islower isupper istitle isalpha isalnum isascii isdigit isspace split
rsplit splitlines strip lstrip rstrip expandtabs""".split()
ONLY_STR = "casefold isdecimal isnumeric isprintable isidentifier".split()
SEARCHES = "count find rfind index rindex startswith endswith".split()
WITH_PART = "split rsplit partition rpartition strip lstrip rstrip removeprefix removesuffix".split()
BOUNDS = [None, 0, 1, 2, 5, -1, -3, 100, -100, 10**30, Index(1)]


def call(receiver, name, *arguments):
    return getattr(receiver, name)(*arguments)


def exercise(make):
    text, part, other = make(9), make(2), make(2)
    for name in PLAIN + (ONLY_STR if isinstance(text, str) else []):
        show("plain", call, text, name)
    for name in SEARCHES:
        show("search", call, text, name, part)
        show("search", call, text, name, part, dice.pick(BOUNDS), dice.pick(BOUNDS))
    for name in WITH_PART:
        show("part", call, text, name, part)
    for name in ("split", "rsplit"):
        show("limit", call, text, name, dice.pick([None, part]), dice.below(4) - 1)
    for name in ("center", "ljust", "rjust"):
        show("pad", call, text, name, dice.below(16), part)
    show("zfill", call, text, "zfill", dice.below(16))
    show("tabs", call, text, "expandtabs", dice.below(5) - 1)
    show("lines", call, text, "splitlines", True)
    show("replace", call, text, "replace", part, other, dice.below(5) - 2)
    show("affixes", call, text, "endswith", (part, other))
    show("join", call, part, "join", [text, other, part][: dice.below(4)])
    show("repr", repr, text)
    show("slice", lambda a, *bounds: a[slice(*bounds)], text, dice.pick(BOUNDS), dice.pick(BOUNDS), dice.pick(BOUNDS))
    show("item", lambda a, index: a[index], text, dice.pick(BOUNDS))
    show("operators", lambda a, b: (a + b, b * 3, b in a, a < b, a >= b, a == b, list(b), len(a)), text, part)
    show("long search", lambda a, b: ((a * 9 + b).find(a + b), (a * 9).count(a + b)), text, other)
    if isinstance(text, str):
        # Equal strings must be stored and hashed alike, however they were made.
        show("equal", lambda a, b: {a: 1}.get((a + b)[: len(a)]) == {a + b: 1}.get("".join([*a, *b])) == 1, text, part)
        show("translate", lambda a, *table: a.translate(str.maketrans(*table)), text, part, other, make(1))
    else:
        show("translate", lambda a, b, c: a.translate(bytes.maketrans(b, b.upper()), c), text, part, other)
        show("hex", lambda a, group: (a.hex(":", group), type(a).fromhex(a.hex(" "))), text, dice.below(7) - 3)


for turn in range(480):
    alphabet = ALPHABETS[turn % 4]
    kind = dice.pick([str, str, str, Str])
    exercise(lambda longest, kind=kind, alphabet=alphabet: kind(dice.text(alphabet, longest)))
for turn in range(150):
    alphabet = [piece.encode("latin-1") for piece in ALPHABETS[turn % 3]]
    kind = dice.pick([bytes, bytearray])
    exercise(lambda longest, kind=kind, alphabet=alphabet: kind(dice.text(alphabet, longest)))

for _ in range(600):
    text = dice.text(["a", "Z@[`{", ",", " ", "\t\x1f", "\0", "word" * 5, " " * 30], 30)
    print(ascii([text.split(), text.split(","), text.split("\0"), text.lower(), text.upper(), "--".join(text.split())]))

# The classes and cases of these blocks are the same in every Unicode version from 14 on.
for start, stop in [
    (0, 0x19B),
    (0x19C, 0x264),
    (0x265, 0x860),
    (0x1E00, 0x2400),
    (0x3000, 0x3100),
    (0xFB00, 0xFB50),
    (0xFF00, 0x10000),
]:
    for character in map(chr, range(start, stop)):
        print(ascii([call(character, name) for name in PLAIN[:13] + ONLY_STR[:4]]), ascii(repr(character)))

for receiver, part in (("a b", "a"), (b"a b", b"a"), (bytearray(b"a b"), b"a")):
    good = dict.fromkeys(PLAIN + (ONLY_STR if receiver == "a b" else []), ())
    good |= dict.fromkeys(WITH_PART, (part,)) | dict.fromkeys(SEARCHES, (part, 0, 2))
    good |= dict.fromkeys(["center", "ljust", "rjust"], (5, part)) | dict.fromkeys(["split", "rsplit"], (part, 1))
    good |= {"zfill": (5,), "expandtabs": (4,), "splitlines": (True,), "join": ([part],), "replace": (part, part, 1)}
    if receiver == "a b":
        good |= {"translate": ({97: "x"},), "encode": ("ascii", "strict"), "format_map": ({},)}
    else:
        good |= {"translate": (None, part), "decode": ("ascii", "strict"), "hex": (":", 1)}
    for name, arguments in good.items():
        misuse(name, method(receiver, name), *arguments)
    for operate in (lambda a, b: a + b, lambda a, b: a * b, lambda a, b: b in a, lambda a, b: a[b], lambda a, b: a < b):
        grid("operator", operate, [receiver], [*WRONG, 300, -1])
    grid("huge", lambda a, b: a * b, [receiver], [2**62, 10**30])
    grid("join", call, [receiver], ["join"], [[part, 1], (part, None)])
    show("keywords", receiver.split, maxsplit=1, sep=None)
show("keywords", "aaa".replace, "a", "b", count=2)
misuse("maketrans", str.maketrans, "a", "b", "c")
misuse("maketrans", bytes.maketrans, b"a", b"b")
grid("maketrans", str.maketrans, [{"a": 1, 98: None}, {"ab": 1}, {1.5: 1}])
grid("translate", call, ["abc"], ["translate"], [{97: None, 98: 0x1F600}, {97: 1.5}, {97: -1}, "x" * 99])
grid("fromhex", bytes.fromhex, ["", "a", "ax", "x", "0a 0B", "0 a", "é", b"41", 1])
misuse("str", str, b"a", "ascii", "strict")
for kind in (bytes, bytearray, Bytes):
    misuse("bytes", kind, "a", "ascii", "strict")
    grid("bytes", kind, [0, 3, -1, 10**30, [1, 255], [256], ["a"], range(3), b"ab", bytearray(b"a"), Index(2), {1: 2}])


def changed(change, *arguments):
    array = bytearray(b"abcdef")
    return (call(array, change, *arguments), array)


for name in ("append", "extend", "pop", "remove", "resize", "__iadd__", "__delitem__"):
    grid("bytearray", changed, [name], [*WRONG, 97, -1, 256, [1, 2], [300]])
grid("bytearray", changed, ["__imul__"], [*WRONG, -1, 0, 2])
grid("bytearray", changed, ["reverse", "clear", "copy", "pop"])
grid("bytearray", changed, ["insert", "__setitem__"], [0, -1, 9, -9, "a"], [65, 256, "a"])
SLICES = [slice(1, 3), slice(4, 2), slice(None, None, 2), slice(None, None, -2), slice(9, None)]
grid("bytearray", changed, ["__setitem__"], SLICES, [b"", b"xyz", [1, 2], 5, "a", None])
grid("bytearray", changed, ["__delitem__"], SLICES)
