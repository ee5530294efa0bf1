# Seeded values are written as the same bytes as in CPython, and read back with the same sharing.
import collections
import io
import pickle
import random
import zlib

chance = random.Random(13)


class Plain:
    class Inner:
        __slots__ = ("item",)


class Keyed(list):
    def __getnewargs_ex__(self):
        return (1,), {"key": 2}


class Neighbour:
    def __init__(self, holder):
        self.holder = holder

    def __reduce__(self):
        return list, ([self.holder[0]],)


def text():
    return "".join(
        chance.choices("ab\\\n\0é€😀\ud800" if chance.randrange(3) == 0 else "abc", k=chance.choice([0, 2, 9, 300]))
    )


def leaf():
    makers = [text, lambda: chance.randbytes(chance.choice([2, 300])), chance.random, lambda: None, lambda: True]
    return chance.choice([*makers, lambda: chance.choice([1, -1]) * 2 ** chance.randrange(140) - chance.randrange(2)])()


def value(depth, made):
    kind = chance.randrange(10) if depth else 0
    if kind == 1 and made:
        return chance.choice(made)
    if kind < 3:
        return leaf()
    items = [value(depth - 1, made) for _ in range(chance.randrange(5))]
    members = {f"key{place}": item for place, item in enumerate(items)}
    result = [
        items,
        tuple(items),
        members,
        collections.OrderedDict(members),
        Keyed(items),
        Plain(),
        set(range(len(items))),
    ][kind - 3]
    if isinstance(result, Plain):
        result.items, result.inner = items, Plain.Inner()
        result.inner.item = result
    if chance.randrange(3) == 0:
        made.append(result)
    return result


for protocol in range(6):
    digest = 0
    for _ in range(60):
        original = value(4, [])
        try:
            data = pickle.dumps(original, protocol)
        except TypeError as error:
            data = str(error).encode()
        else:
            assert type(pickle.load(io.BufferedReader(io.BytesIO(data), 64))) is type(original)
        digest = zlib.crc32(data, digest)
    large = [
        list(range(1001)),
        dict.fromkeys(range(1000)),
        set(range(2000)),
        "x" * 70000,
        bytearray(70000),
        [str(n) for n in range(10, 20000)],
    ]
    file = io.BytesIO()
    pickle.dump(large, file, protocol)
    assert file.getvalue() == pickle.dumps(large, protocol) and pickle.loads(file.getvalue()) == large
    print(protocol, digest, zlib.crc32(file.getvalue()))

# An item that only its list holds is met again, through the program's code.
holder = [["only here"]]
holder.append(Neighbour(holder))
copy = pickle.loads(pickle.dumps(holder))
print(copy, copy[1][0] is copy[0])
knot = ([],)
knot[0].append(knot)
print([(lambda copy: copy[0][0] is copy)(pickle.loads(pickle.dumps(knot, protocol))) for protocol in range(6)])

buffers = []
data = pickle.dumps(
    [pickle.PickleBuffer(bytearray(b"out")), pickle.PickleBuffer(b"of band")], 5, buffer_callback=buffers.append
)
print(data, [bytes(item) for item in pickle.loads(data, buffers=buffers)], memoryview(buffers[0]).obj)

for unpicklable in ([(1, {"a": (n for n in ())})], {frozenset([Neighbour(None)])}):
    try:
        pickle.dumps(unpicklable)
    except TypeError as error:
        print(error, error.__notes__)

DAMAGED = [
    b"",
    b".",
    b"(.",
    b"\xff",
    b"t",
    b"K",
    b"I1",
    b"Ix\n.",
    b"Sx\n.",
    b"T\xff\xff\xff\xff",
    b"\x8e" + b"\xff" * 8,
]
DAMAGED += [
    b"\x95" + b"\x01" * 8,
    b"\x80\x06",
    b"h\x01",
    b"Np-1\n",
    b"(Nd",
    b"}(Nu",
    b"(o",
    b"N)\x81",
    b"NN\x93",
    b"\x82\x01",
]
DAMAGED += [
    b"NK\x01b",
    b"NNR",
    b"\x97",
    b"NNa",
    b"]N(a",
    b"N(\x85",
    b"U\x01\xff.",
    b"Nr\xff\xff\x0f\x00j\xff\xff\x0f\x00\x86.",
]
for data in DAMAGED:
    try:
        print(data, pickle.loads(data))
    except Exception as error:
        print(data, type(error).__name__, error)
