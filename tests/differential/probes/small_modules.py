import random
import string
import sys
import time

from probing import NAN, WRONG, Dice, Index, grid, misuse, show

dice = Dice(8)
DRAWS = {
    "random": [()],
    "getrandbits": [(0,), (1,), (32,), (33,), (64,), (700,), (-1,)],
    "randbytes": [(5,)],
    "randrange": [
        (10,),
        (1,),
        (0,),
        (5, 9),
        (9, 5),
        (0, 20, 3),
        (20, 0, -3),
        (1, 2, 0),
        (1, None, 2),
        (10**30,),
        (Index(4),),
    ],
    "randint": [(1, 6), (3, 3), (2, 1), (-(2**62), 2**62 - 1), (0, 2**32)],
    "choice": [("abc",), ([],), (range(100),)],
    "sample": [(range(10), 3), (range(1000), 4), (range(80), 20), ("ab", 3), ({1}, 1)],
    "choices": [("abc",), ("abc", [1, 2, 7]), ("abc", [0, 0, 0]), ("abc", [1]), ("abc", 2), ([],)],
    "uniform": [(1, 2)],
    "triangular": [(), (1, 5, 2), (1, 1, 1)],
    "normalvariate": [(), (5, 2)],
    "gauss": [(), (5, 2)],
    "lognormvariate": [(0, 1)],
    "expovariate": [(), (2,), (0,)],
    "paretovariate": [(3,)],
    "weibullvariate": [(1, 2)],
    "vonmisesvariate": [(1, 4), (1, 0)],
    "gammavariate": [(0.4, 2), (1, 2), (3.5, 2), (0, 1)],
    "betavariate": [(2, 5), (0.5, 0.5)],
    "binomialvariate": [(), (20, 0.2), (500, 0.3), (500, 0.9), (5, 0), (5, 1), (-1,), (5, 2)],
}


class Floats(random.Random):
    def random(self):
        return super().random() / 2


class Bits(random.Random):
    def getrandbits(self, k):
        return super().getrandbits(k) // 2


def shuffled(source, items):
    source.shuffle(items)
    return items


for seed in [0, 1, 42, -42, 2**32, 10**50, 2.5, "", "text", "é" * 100, b"bytes", bytearray(b"a"), True] + list(
    range(100, 120)
):
    random.seed(seed)
    for source in (random, Floats(seed), Bits(seed)):
        for name, calls in DRAWS.items():
            for arguments in calls if source is random or name in ("randint", "choice", "sample", "gauss") else []:
                show(name, getattr(source, name), *arguments)
        print(shuffled(source, list(range(12))), shuffled(source, bytearray(b"abcdef")))
    show("counts", random.sample, "ab", 3, counts=[2, 5])
    show("totals", random.choices, "abc", cum_weights=[1, 2, 9], k=4)
    saved = random.getstate()
    first = random.gauss()
    random.setstate(saved)
    print(first == random.gauss(), sum(saved[1]))
random.seed("old", version=1)
print(random.random())
grid("seed", random.seed, [[], (1,), 1j])
grid(
    "setstate", random.setstate, [(5,), (3, 1, None), (3, (1,), None), (3, (1000,) * 625, None), (3, (-1,) * 625, None)]
)
random.seed(1)
misuse("randint", random.randint, 1, 6)
misuse("randrange", random.randrange, 1, 6, 2)
misuse("choice", random.choice, "ab")
misuse("sample", random.sample, "ab", 1)
misuse("uniform", random.uniform, 1, 2)
grid("getrandbits", random.getrandbits, WRONG)

for name in (
    "ascii_letters ascii_lowercase ascii_uppercase digits hexdigits octdigits printable punctuation whitespace".split()
):
    print(ascii(getattr(string, name)))
grid("capwords", string.capwords, [" an  éCLAIR-bun ", ""], [None, "-", ""])
for _ in range(1500):
    template = string.Template(dice.text(["$", "$", "{", "}", "a", "b", "_", "1", " ", "\n", "é", "${a}"], 6))
    print(ascii(template.template), template.is_valid(), template.get_identifiers())
    show("substitute", template.substitute, {"a": 1, "b": 2}, b="B")
    show("safe", template.safe_substitute, a=[1])

print(
    sys.maxsize, sys.maxunicode, sys.byteorder, sys.platform, sys.float_info, sys.float_info.epsilon, sys.float_info[0]
)
print(sys.version_info[:2], sys.version_info >= (3, 9), sys.version_info.major, sys.exc_info(), sys.exception())
try:
    int("x")
except ValueError:
    print(sys.exc_info()[:2], repr(sys.exception()))
grid("limit", lambda limit: (sys.setrecursionlimit(limit), sys.getrecursionlimit()), [0, 2, 500, 2**40, 1.5, 1000])
grid(
    "digits",
    lambda most: (sys.set_int_max_str_digits(most), sys.get_int_max_str_digits(), len(str(10**700))),
    [5, 640, 0, "a"],
)
misuse("intern", sys.intern, "a")
for status in [(), (None,), (3,), ("text",), ((1, 2),), ((),)]:
    try:
        sys.exit(*status)
    except SystemExit as request:
        print(request.code, request.args)

STAMPS = [0, 1.9, -0.5, 951782400, 1720000000, 1e300, NAN, "a"]
for name in ("gmtime", "localtime", "ctime"):
    grid(name, getattr(time, name), STAMPS)
    show(name, getattr(time, name), 1, 2)
MOMENTS = [
    time.gmtime(1720000000),
    time.localtime(1720000000),
    (2024, 2, 29, 1, 2, 3, 3, 60, 0),
    (2024, 0, 0, 0, 0, 0, 0, 0, -1),
]
MOMENTS += [(2024, 13, 1, 0, 0, 0, 0, 1, 0), (2024, 1, 1, 24, 0, 0, 0, 1, 0), (1,), 1, ("a",) * 9]
grid("strftime", time.strftime, ["%Y-%m-%d %H:%M:%S", "%a %b %j %y %p %%", "%Z %z", "é\0%d", "", 1], MOMENTS)
grid("asctime", time.asctime, MOMENTS)
grid("mktime", time.mktime, MOMENTS)
grid("sleep", time.sleep, [0, 0.001, -1, NAN, 1e300, "a", None])
print(MOMENTS[1].tm_zone, MOMENTS[1].tm_gmtoff, MOMENTS[1][:3], time.struct_time(MOMENTS[2]))
print(time.timezone, time.altzone, time.daylight, time.tzname)
for name in ("time", "monotonic", "perf_counter", "process_time", "thread_time"):
    for clock in (getattr(time, name), getattr(time, name + "_ns")):
        print(type(clock()), clock() <= clock())
        show(name, clock, 1)
