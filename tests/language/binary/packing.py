"""struct and array pack the extremes of each format, and refuse what lies beyond them."""

import _struct as struct
from array import array


def show(function, *arguments):
    try:
        print(repr(function(*arguments)))
    except Exception as error:
        print(type(error).__name__, error)


for code in "bBhHiIlLqQ":
    bits = 8 * struct.calcsize(code)
    low = -(1 << bits - 1) if code.islower() else 0
    high = low + (1 << bits) - 1
    print(struct.unpack("2" + code, struct.pack("2" + code, low, high)), array(code, [low, high]))
    for number in low - 1, high + 1:
        show(struct.pack, ">" + code, number)
        show(array, code, [number])

for layout in "<e", ">f", "f", "!d", "F", ">D":
    for number in -0.0, 5.9e-8, 1 / 3, 65519.0, 65520.0, 1e39, float("-inf"), float("nan"), "1":
        show(lambda: struct.unpack(layout, struct.pack(layout, number)))

for layout in "bi0q", "=bi", "3x2s?c", " 2h\tP", "bD", "2", "<n", "y", "9" * 20 + "b", "a\0", 5:
    show(struct.calcsize, layout)
show(struct.pack, "4p0s2s?cP", b"abcdef", b"gone", bytearray(b"a"), [1], b"c", -1)
show(struct.unpack, "4p0p", b"\x09abc")
show(struct.pack, "c", b"ab")
show(struct.pack, "s", "a")
show(struct.unpack, "h", b"a")
record = struct.Struct(">h")
target = bytearray(5)
for offset in 3, -5, 4, -1, -6:
    show(record.pack_into, target, offset, 258)
    show(record.unpack_from, target, offset)
show(record.pack_into, b"ab", 0, 1)
print(record, list(record.iter_unpack(target[:4])))

numbers = array("h", range(10))
del numbers[1::3]
numbers[::-3] = array("h", [-1, -2, -3])
numbers[2:3] = numbers
numbers.reverse()
print(numbers * 2, numbers.index(3), numbers.count(2), numbers < numbers[1:], memoryview(numbers).format)
with memoryview(numbers):
    show(numbers.append, 1)
    show(numbers.__imul__, 2)
show(array, "w", "añ😀")
show(array, "i", "text")
show(array, "i", b"abc")
show(array, "x")
show(numbers.extend, array("i"))
show(numbers.fromlist, [1, None])
print(len(numbers), numbers.__reduce_ex__(3)[1][1:3])
