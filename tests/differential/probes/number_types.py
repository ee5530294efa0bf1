from probing import INF, NAN, WRONG, Dice, Float, Index, Int, Real, Str, grid, method, misuse, show

EDGES = [edge + step for edge in (2**53, 2**62, 2**63, 2**64, 2**128) for step in (-1, 0, 1)]
INTS = [0, 1, -1, 7, -7, True, Int(5), Int(0), 10**40, -(10**400), *EDGES, *[-edge for edge in EDGES]]
FLOATS = [0.0, -0.0, 1.0, -2.5, 0.1, 1e16, 1e-5, 2.0**63, 5e-324, 1e-100, 1e100, 1.7e308, INF, -INF, NAN, Float(1.5)]
COMPLEXES = [complex(a, b) for a in (0.0, -1.5, INF, NAN, 1e200) for b in (-0.0, 2.0, -INF, NAN)]
OPERATORS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    "//": lambda a, b: a // b,
    "%": lambda a, b: a % b,
    "divmod": divmod,
    "order": lambda a, b: (a < b, a <= b, a > b, a >= b),
    "==": lambda a, b: (a == b, a != b),
    "bits": lambda a, b: (a & b, a | b, a ^ b),
}
dice = Dice(1)

for symbol, operator in OPERATORS.items():
    grid(symbol, operator, INTS + FLOATS, INTS + FLOATS)
    grid(symbol, operator, COMPLEXES, [*COMPLEXES, 0, 2, -0.0, INF, 10**400])
    grid(symbol, operator, [0, 2, -0.0, INF], COMPLEXES)
    for _ in range(600):
        show(symbol, operator, dice.integer(dice.pick([70, 140, 700])), dice.integer(dice.pick([70, 140, 700])))
        show(symbol, operator, dice.real(), dice.real())
for _ in range(20000):
    base = dice.real()
    print(base**2 if abs(base) < 1e150 else 0, abs(base) ** 0.5)
grid("tiny /", lambda a, shift: a / (3 << shift), [1, 3, 4, 9, 2**60 + 1], [1020, 1070, 1073, 1074, 1075, 1130, 1140])
grid("shift", lambda a, b: (a << b, a >> b), INTS, [-1, 0, 1, 61, 62, 63, 64, 65, 127, 128, 200])
grid(">>", lambda a, b: a >> b, INTS, [2**62, 10**30])
grid("<<", lambda a, b: a << b, [0, 1], [2**62, 10**30])
grid("**", pow, INTS, [0, 1, 2, 3, -1, -2, True, 0.5])
grid("**", pow, [0, 1, -1, 2, -3], [61, 62, 63, 64, 81, 127, 128, 129])
grid("**", pow, [0, 1, -1], [10**30, 10**30 + 1])
grid("**", pow, FLOATS + COMPLEXES, [*FLOATS, 2, -3, 101, 1j, 1 + 2j])
grid("pow", pow, [0, 3, -3, 2**70, 1.0], [0, 5, -1, 2**64 - 1, 2**70], [0, 1, -1, 7, -7, 6, 2**64 - 59, 2**89 - 1])

for name, function in {
    "signs": lambda a: (-a, +a, abs(a)),
    "~": lambda a: ~a,
    "bool": bool,
    "int": int,
    "float": float,
    "complex": complex,
    "str": str,
    "round": round,
    "bases": lambda a: (bin(a), oct(a), hex(a)),
    "hash": lambda a: a == a and type(a) not in (Index, Real, type(None)) and hash(a),
    "parts": lambda a: (a.real, a.imag, a.conjugate()),
    "ratio": lambda a: (a.as_integer_ratio(), a.is_integer()),
    "bits": lambda a: (a.bit_length(), a.bit_count(), a.numerator, a.denominator),
    "hex": lambda a: (a.hex(), float.fromhex(a.hex())),
    "rounding": lambda a: (a.__trunc__(), a.__floor__(), a.__ceil__()),
    "from_number": lambda a: (complex.from_number(a), float.from_number(a)),
}.items():
    grid(name, function, INTS + FLOATS + COMPLEXES + [Index(3), Index(1.5), Real(2.5), Real(1), None, []])
    for _ in range(200):
        show(name, function, dice.real())
        show(name, function, dice.integer(200))

grid("round", round, [*INTS, 25, 35, -15, 250], [0, 2, -1, -2, -19, -500, None, Index(-1), 1.5])
grid("round", round, [*FLOATS, 2.675, 0.5, 25.0, 25.5, 35.0, -0.001], [0, 1, 2, 17, 25, 324, -1, -308, -309, 10**30])
for _ in range(3000):
    show("round", round, dice.real(), dice.below(24) - 5)

PIECES = [*"0179_-+ .exbofj", "inf", "NaN", *"٣\u2003()p"]
for _ in range(4000):
    text = dice.text(PIECES[: dice.pick([6, 10, 22])], 6)
    show("int", int, text, dice.pick([10, 10, 0, 2, 16, 36]))
    for parse in (float, complex, float.fromhex):
        show("parse", parse, text)
LITERALS = ["1" * 4300, "1" * 4301, "-" + "9" * 19, "0x_f", "0_0", "00", "07", "1\0", "\x1c1", "1e400", "1e-400"]
LITERALS += ["infinity", "0." + "3" * 30, "123456789012345", "0.1234567890123", "( 1+2j )", "1p9999"]
LITERALS += [Str("4"), b" 4 ", bytearray(b"x")]
for parse in (int, lambda text: int(text, 0), float, complex):
    grid("literal", parse, LITERALS)
grid("digits", lambda power: len(str(10**power)), [4299, 4300, 5000])

grid(
    "to_bytes",
    lambda a, *rest: a.to_bytes(*rest[:2], signed=rest[2]),
    [*INTS, 127, 128, -128, -129],
    [0, 1, 8, 17],
    ["big", "little"],
    [False, True],
)
grid(
    "from_bytes",
    lambda a, order, signed: Int.from_bytes(a, order, signed=signed),
    [b"", b"\x80", b"\xff" * 9, b"\x01" + bytes(70), [1, 2]],
    ["big", "little"],
    [False, True],
)
grid("complex", complex, [1, -0.0, 1j, Real(2.0), Index(1), *WRONG], [2, -0.0, 1j, *WRONG])
grid("subclass", lambda kind, a: kind(a) + 1, [Int, Float], [0, "3", 2**70, -2.5])
grid("chr", chr, [-1, 0, 65, 255, 256, 0xD800, 0x10FFFF, 0x110000, 10**30, True, Index(66)])
grid("ord", ord, ["", "a", "ab", "\U0001f600", b"a", b"", bytearray(b"b")])

misuse("int", int, "11", 2)
misuse("float", float, "1")
misuse("bool", bool, 1)
misuse("complex", complex, 1, 2)
misuse("round", round, 1.5, 1)
misuse("pow", pow, 2, 3, 5)
misuse("divmod", divmod, 7, 2)
for builtin in (bin, oct, hex, chr, ascii):
    misuse(builtin.__name__, builtin, 65)
misuse("ord", ord, "a")
misuse("to_bytes", method(5, "to_bytes"), 1, "big")
misuse("from_bytes", int.from_bytes, b"a", "big")
misuse("fromhex", float.fromhex, "1")
misuse("from_number", float.from_number, 1)
for name in ("bit_length", "bit_count", "conjugate", "as_integer_ratio", "is_integer"):
    misuse(name, method(5, name))
for name in ("hex", "conjugate", "as_integer_ratio", "is_integer"):
    misuse(name, method(2.5, name))
