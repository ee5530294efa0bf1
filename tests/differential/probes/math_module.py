import math

from probing import INF, NAN, Dice, Float, Index, Real, grid, misuse, show

dice = Dice(6)
REALS = [0, 0.0, -0.0, 1, -1, 0.5, -2.5, 3, 23, 24, 171.7, -170.5, -200.5, 710, 1e-300, 5e-324, 1e308, INF, -INF, NAN]
REALS += [True, 2**70, 10**400, -(10**400), Float(2.5), Real(0.25), Index(4), 1j]
INTS = [0, 1, -1, 5, 12, 30, 70, True, Index(3), 2.0]
ONE = """acos acosh asin asinh atan atanh cbrt ceil cos cosh degrees erf erfc exp exp2 expm1 fabs floor frexp gamma
isfinite isinf isnan lgamma log log10 log1p log2 modf radians sin sinh sqrt tan tanh trunc ulp""".split()
TWO = "atan2 copysign fmod hypot isclose log nextafter pow remainder".split()

for name in ONE:
    function = getattr(math, name)
    grid(name, function, REALS)
    for _ in range(150):
        show(name, function, dice.real())
    misuse(name, function, 0.5)
for name in TWO:
    function = getattr(math, name)
    grid(name, function, REALS, REALS)
    for _ in range(300):
        show(name, function, dice.real(), dice.real())
    misuse(name, function, 2.0, 3.0)
for name in ("comb", "perm", "gcd", "lcm"):
    grid(name, getattr(math, name), [*INTS, 2**70, -(2**62)], INTS)
    misuse(name, getattr(math, name), 6, 4)
for name in ("factorial", "isqrt"):
    grid(name, getattr(math, name), [*INTS, 10**30])
    misuse(name, getattr(math, name), 6)
grid("comb", math.comb, [60, 61, 62, 63, 67], [1, 29, 30, 31])
grid("factorial", math.factorial, [20, 21])
grid("isqrt", math.isqrt, [root * root - less for root in (2**26, 2**26 + 1, 2**31, 10**30) for less in (0, 1)])
grid("huge", lambda name: getattr(math, name)(10**30, 10**29), ["comb", "perm"])
grid("ldexp", math.ldexp, REALS, [0, 3, -1080, 2000, 10**30, -(10**30), 1.0])
grid("fma", math.fma, *[[0.0, 0.1, 1e308, -INF, NAN]] * 3)
grid(
    "steps",
    lambda x, y, steps: math.nextafter(x, y, steps=steps),
    *[[0.0, -5e-324, 1.0, -INF, NAN]] * 2,
    [0, 1, 2, 10**30, -1],
)
grid("isclose", lambda a, b: math.isclose(1, 1.05, rel_tol=a, abs_tol=b), *[[0, 0.1, -1, "a"]] * 2)

for _ in range(1500):
    numbers = [dice.pick([dice.real(), dice.real(), dice.pick(REALS), 1e16, -1e16, 1.0]) for _ in range(dice.below(7))]
    others = [dice.pick([dice.real(), 3]) for _ in numbers]
    show("fsum", math.fsum, numbers)
    show("prod", math.prod, numbers)
    show("hypot", math.hypot, *numbers)
    show("dist", math.dist, numbers, others)
    show("sumprod", math.sumprod, numbers, others)
grid("ties", math.fsum, [[1.0, 2.0**-53, 2.0**-200], [1.0, 2.0**-53, -(2.0**-200)], [1e-16, 1, 1e16], [-0.0]])
misuse("fsum", math.fsum, [1])
misuse("prod", math.prod, [2])
misuse("dist", math.dist, [1], [2])
misuse("sumprod", math.sumprod, [1], [2])
misuse("fma", math.fma, 1, 2, 3)
misuse("ldexp", math.ldexp, 1, 2)
show("start", math.prod, ["a", 2], start=2)
print(math.pi, math.e, math.tau, math.inf, math.nan)
