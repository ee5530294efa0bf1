from probing import INF, NAN, WRONG, Dice, Float, Index, Int, Real, Str, grid, misuse, show

dice = Dice(3)
VALUES = [0, 7, -42, 1234567, -(10**25), 0x1F600, True, Int(9), 0.0, -0.0, 0.5, 2.5, -1234.5678, 1e16, 1e-5, -0.0001]
VALUES += [123456789.125, 1e300, 5e-324, INF, -INF, NAN, Float(1.25), "", "text", "é😀", Str("sub"), 1 + 2j, -0.5j]
VALUES += [complex(0.0, NAN), complex(1e6, -0.0)]
SPEC_PARTS = [
    ["", "", "<", ">", "^", "=", "*^", "0=", "😀>", "0<"],
    ["", "", "", "+", "-", " "],
    ["", "", "", "", "", "z"],
    ["", "", "", "#"],
    ["", "", "0"],
    ["", "1", "8", "12", "13", "25"],
    ["", "", "", ",", "_"],
    ["", "", "", ".0", ".1", ".2", ".7", ".20", ".7_", ".,"],
    ["", "", "", *"bcdeEfffFgGnosxX%"],
]

for _ in range(25000):
    show("format", format, dice.pick(VALUES), "".join([dice.pick(part) for part in SPEC_PARTS]))
for _ in range(3000):
    show("format", format, dice.pick(VALUES), dice.text([*"<=+z#0,_.2fdsq\x01é"], 4))
    show("float", format, dice.real(), f".{dice.below(22)}{dice.pick('fffeg%')}")
grid("huge", format, [1, 1.0, "a"], ["9" * 30, "." + "9" * 30])
show("huge", format, 1.0, ".3000000000f")
show("long", format, 0.1, ".500f")
grid("f-string", lambda a, width: f"{a}|{a!r:>{width}}|{a!a}|{a:{width}}|{a!s:.2}", VALUES, [1, 12])
misuse("format", format, 1, "d")

PERCENT_PARTS = [["%"], ["", "", "-", "+", " ", "#", "0", "0+", "-0", "#0"], ["", "3", "12"], ["", "", ".", ".2", ".9"]]
PERCENT_PARTS += [["", "", "", "l"], [*"ddiuoxXeEffFgGcssrab%y"]]
for _ in range(10000):
    directive = "<" + "".join([dice.pick(part) for part in PERCENT_PARTS]) + ">"
    value = dice.pick([*VALUES, None, b"by", "c", Index(65), Real(1.5), [1]])
    show("%", lambda a, b: a % (b,), dice.pick([directive, directive, directive.encode()]), value)
ARGUMENTS = [(), (1,), (5, 2), (-5, 2, 1.5), ("a", 1), 1, "a", {"a": 1, "(a)": 2}, [1]]
for _ in range(3000):
    show(
        "%",
        lambda a, b: a % b,
        dice.text(["%", "%", "%s", "%d", "(a)", "(", ")", "*", ".", "f", "é"], 4),
        dice.pick(ARGUMENTS),
    )
grid(
    "%",
    lambda a, b: a % b,
    ["%99999999999999999999d", "%.99999999999d", b"%(a)s", bytearray(b"%s"), b""],
    [*WRONG, {b"a": b"b"}],
)

FIELD_PIECES = ["{", "}", "{", "}", "{}", "0", "1", "2", "a", "z", ":", "!", "r", "[", "]", ".", "real", ">5", "é"]
for _ in range(12000):
    text = dice.text(FIELD_PIECES, 5)
    text = dice.pick([text, "{" + text + "}"])
    show("fields", lambda a: a.format(3, [1, 2], a={"a": 4, 0: "x", "z": 2}), text)
    if dice.below(4) == 0:
        show("map", lambda a: a.format_map({"a": 6}), text)
grid("fields", lambda a: a.format(1, 2, 3), ["{:{:{}}}", "{:{}.{}f}", "{" + "9" * 30 + "}", "{!\x01}", "{0!a:}", "{٠}"])
