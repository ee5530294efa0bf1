"""NaNs are told apart, but not by their bytes."""

import array
import cmath
import decimal
import marshal
import math
import pickle
import struct


def stored(number):
    view = memoryview(bytearray(8)).cast("d")
    view[0] = number
    forms = [struct.pack(layout, number) for layout in (">d", ">f", ">e")]
    forms += [array.array("d", [number]), view, pickle.dumps(number, 2), marshal.dumps(number, 2)]
    return [bytes(form).hex() for form in forms]


for nan in (float("nan"), -float("nan"), math.nan, math.nan + 1, cmath.nanj.imag, float(decimal.Decimal("nan"))):
    print(*stored(nan))
print(marshal.dumps(complex("nan+nanj"), 2).hex(), len({float("nan"), float("nan"), math.nan, math.nan}))

for chosen in ("7ff8000000000001", "7ff80000000007a2", "fff8000010000000", "7fffffffffffffff"):
    print(*stored(struct.unpack(">d", bytes.fromhex(chosen))[0]))

pair = [math.nan, math.nan]
loaded = [array.array("d", pair), array.array("f", pair), struct.unpack("2d", struct.pack("2d", *pair))]
loaded += [pickle.loads(pickle.dumps(pair)), marshal.loads(marshal.dumps(pair, 2))]
for nans in loaded:
    print(len(set(nans)), math.nan in nans, *stored(nans[1]))
