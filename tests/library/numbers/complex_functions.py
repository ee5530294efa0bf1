# cmath on every kind of special value, and on seeded finite ones.
import cmath
import random
import statistics
import sys
import zlib

chance = random.Random(13)
PARTS = [0.0, -0.0, 1.0, -1.0, 2.5, -2.5, 4.0, 1e-310, 709.9, 1e200, -1.7e308, cmath.inf, -cmath.inf, cmath.nan]
POINTS = [complex(x, y) for x in PARTS for y in PARTS] + [complex(chance.gauss(), chance.gauss()) for _ in range(50)]
FUNCTIONS = {name: function for name, function in sorted(vars(cmath).items()) if callable(function) and name[0] != "_"}
FUNCTIONS |= {"rect": lambda z: cmath.rect(z.real, z.imag), "isclose": lambda z: cmath.isclose(z, 1, rel_tol=0.7)}
FUNCTIONS |= {"log in a base": lambda z: cmath.log(z, 2), "log of two": lambda z: cmath.log(2, z)}
# Where the angle underflows, CPython takes the C library's complaint for an overflow.
FUNCTIONS |= {"phase": lambda z: z.imag == 1e-310 or cmath.phase(z)}

for name, function in FUNCTIONS.items():
    lines = []
    for point in POINTS:
        try:
            lines.append(f"{name} {point} {function(point)}")
        except (ValueError, OverflowError) as error:
            lines.append(f"{name} {point} {error}")
    print("\n".join(lines) if len(sys.argv) > 1 else f"{name} {zlib.crc32(''.join(lines).encode()):08x}")
print([statistics.NormalDist(3, 2).inv_cdf(p) for p in (1e-300, 1e-9, 0.05, 0.3, 0.5, 0.99)])
