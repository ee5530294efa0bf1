import io, marshal

shared = [1.5]
values = [None, True, ..., -2**31, 2**31, -2**200, 1e300, 2j, "é\ud800", b"x", (1, [2, {3: {4}}]), frozenset("a"), [shared, shared]]
for version in range(6):
    print(marshal.loads(marshal.dumps(values, version)) == values, end=" ")
print(marshal.dumps([2**70, -5, "é", 0.5, {b"": ()}], 2).hex())
print(marshal.dumps([{"b", "a", 16, 8}, frozenset([(2,), (1,)])], 2).hex())

shared.append(shared)
copy = marshal.loads(marshal.dumps(shared))
print(copy[1] is copy, eval(marshal.loads(marshal.dumps(compile("(lambda n: n * 2)(21)", "f", "eval")))))
file = io.BytesIO(marshal.dumps(1) + marshal.dumps("two"))
print(marshal.load(file), marshal.load(file))

for bad in [b"", b"i\x01", b"\x01", b"r\x05\x00\x00\x00", b"[\xff\xff\xff\xff", b"0", b")\x01" * 5000]:
    try:
        marshal.loads(bad)
    except (EOFError, TypeError, ValueError) as error:
        print(type(error).__name__, error)
