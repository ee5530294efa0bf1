# Seeded operations under seeded contexts. Each line is a digest of one operation's results and flags.
import decimal
import random
import sys
import zlib
from decimal import Context, Decimal

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 150
ROUNDINGS = sorted(name for name in dir(decimal) if name.startswith("ROUND_"))
UNARY = """abs exp ln log10 logb logical_invert minus next_minus next_plus normalize number_class plus sqrt
to_eng_string to_integral_exact to_integral_value to_sci_string create_decimal is_normal is_subnormal""".split()
BINARY = """add compare compare_signal compare_total compare_total_mag copy_sign divide divide_int divmod logical_and
logical_or logical_xor max max_mag min min_mag multiply next_toward power quantize remainder remainder_near rotate
same_quantum scaleb shift subtract""".split()
chance = random.Random(13)


def number():
    kind = chance.randrange(20)
    sign = chance.choice(["", "", "-"])
    if kind == 0:
        return Decimal(sign + chance.choice(["inf", "nan", "snan", "nan12345678", "0", "0e-9", "0e12", "1", "1.00"]))
    if kind < 5:
        return Decimal(sign + str(chance.randrange(12)))
    length = chance.choice([1, 2, 3, 5, 9, 17, 18, 19, 20, 28, 37, 38, 39, 60])
    digits = "".join(chance.choices(chance.choice(["0123456789"] * 3 + ["01", "9", "05", "49"]), k=length))
    exponent = chance.choice([0, 0, -2, -length, 1 - length, chance.randint(-12, 12), chance.randint(-120, 120)])
    return Decimal(f"{sign}{digits}e{exponent}")


def context():
    limit = chance.choice([9, 99, 999999, 999999])
    precision = chance.choice([1, 3, 7, 18, 19, 28, 38, 50])
    clamp = chance.randrange(2) if precision <= limit else 0
    return Context(precision, chance.choice(ROUNDINGS), -limit, limit, 1, clamp, traps=[])


def spec():
    parts = [["", "", "<", "*^", "="], ["", "+", " "], ["", "z"], ["", "", "#"], ["", "12", "025"], ["", ",", "_"]]
    return "".join(map(chance.choice, [*parts, ["", ".0", ".2", ".25", ".7_"], ["", *"eEfFgG%"]]))


def outcome(function, *operands):
    try:
        return repr(function(*operands))
    except (ArithmeticError, TypeError, ValueError) as error:
        return f"{type(error).__name__}: {error}"


def report(name, count, extra=None, function=None):
    lines = []
    for _ in range(ROUNDS):
        with decimal.localcontext(context()) as current:
            operands = [number() for _ in range(count)] + ([extra()] if extra else [])
            result = outcome(function or getattr(current, name), *operands)
            flags = [signal.__name__ for signal, is_set in current.flags.items() if is_set]
            lines.append(
                f"{name} {operands} {current.prec} {current.rounding} {current.Emax} {current.clamp}: {result} {flags}"
            )
    print("\n".join(lines) if len(sys.argv) > 1 else f"{name} {zlib.crc32(''.join(lines).encode()):08x}")


for name in UNARY:
    report(name, 1)
for name in BINARY:
    report(name, 2)
report("fma", 3)
report("power", 3)
report("format", 1, spec, format)
report("round", 1, lambda: chance.randint(-3, 9), round)
report("less than a float", 1, lambda: chance.uniform(-9, 9), lambda a, b: (a < b, Decimal(b)))
report("hash", 1, None, lambda a: a.is_nan() or hash(a))
for function in (int, float, round, Decimal.as_tuple, Decimal.as_integer_ratio):
    report(function.__name__, 1, None, function)
