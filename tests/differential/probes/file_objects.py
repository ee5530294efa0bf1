import io
import sys

from probing import WRONG, Dice, grid, method, misuse, show

dice = Dice(5)
NEWLINES = [None, "", "\n", "\r", "\r\n"]


def put(data):
    with open("data", "wb") as file:
        file.write(data)


def contents():
    with open("data", "rb") as file:
        return file.read()


def act(file, name, *arguments):
    show(f"  {name}", getattr(file, name), *arguments)


def wander(file, pieces, may_jump):
    for _ in range(10):
        actions = [("read", dice.below(5)), ("read",), ("readline",), ("readline", dice.below(4)), ("readlines", 2)]
        actions += [
            ("seek", 0),
            ("seek", 0, 2),
            ("flush",),
            ("write", dice.text(pieces, 4)),
            ("writelines", pieces[:2]),
        ]
        if may_jump:
            actions += [("seek", dice.below(12)), ("tell",), ("truncate", dice.below(9)), ("truncate",), ("__next__",)]
        act(file, *dice.pick(actions))


LETTERS = ["a", "b", "\n", "\r", "\r\n", "é", "😀"]
for _ in range(300):
    newline = dice.pick(NEWLINES)
    memory = io.StringIO(dice.text(LETTERS, 9), newline)
    print("StringIO", ascii(newline), ascii(memory.getvalue()))
    wander(memory, LETTERS, True)
    act(memory, "getvalue")

    memory = io.BytesIO(dice.text([b"a", b"\n"], 9))
    wander(memory, [b"a", b"\n"], True)
    act(memory, "getvalue")

    put(dice.text([b"a", b"\n"], 9))
    with open("data", dice.pick(["rb", "wb", "r+b", "w+b"])) as file:
        print(file, file.mode)
        for _ in range(4):
            act(
                file, *dice.pick([("read", 2), ("readline",), ("write", b"xy"), ("seek", 3), ("seek", 1, 1), ("tell",)])
            )
    print(contents())

    encoding = dice.pick(["utf-8", "utf-8-sig", "utf-16"])
    put(dice.text(LETTERS, 9).encode(encoding))
    with open("data", dice.pick(["r", "r", "w", "a", "r+", "w+", "a+"]), encoding=encoding, newline=newline) as file:
        print(file, ascii(newline), contents())
        wander(file, LETTERS, False)
    print(contents())

# Line endings and characters that straddle the end of a buffer.
for size in (8190, 8191, 8192, 65535):
    for newline in NEWLINES:
        put(("x" * size + "\r\né\r" + "y" * 8186 + "😀\nend\r").encode())
        with open("data", newline=newline) as file:
            print([(len(line), ascii(line[-3:])) for line in file])
        with open("data", newline=newline) as file:
            print(ascii(file.read(size + 1)[-2:]), ascii(file.read(3)), len(file.read()))

put("é\r\nsecond\nthird".encode())
with open("data") as file:
    file.readline()
    place = file.tell()
    print(place, file.read(), file.seek(place), file.readline(), next(file))
    act(file, "tell")
    grid("seek", file.seek, [0, 1, -1], [0, 1, 2, 3])
put(b"good\n" * 2000 + b"bad \xff\n")
for errors in ("strict", "replace", "ignore"):
    show("lines", lambda errors: open("data", errors=errors).readlines()[-1], errors)
    show("whole", lambda errors: open("data", errors=errors).read()[-6:], errors)
show("encode", lambda: open("data", "w", encoding="ascii").write("é"))
open("data", "w").write("closed when dropped")
print(contents())

grid("open", open, ["data", b"data", "missing/a", ".", "a\0", "", -1, 999, 1.5, None], ["r", "rb", "x"])
grid("mode", open, ["data"], ["", "q", "rr", "rw", "rbt", "rt", "+", "ab+", "U", 1, None])
grid("options", open, ["data"], ["r", "rb"], [-1, 2, "a"], [None, "nonsense", 1], [None, "ignore"], [None, "x"])
show("closefd", open, "data", closefd=False)
show("unbuffered", open, "data", buffering=0)
show("none", open)

GOOD = {"read": (1,), "readline": (1,), "readlines": (1,), "seek": (0, 0), "truncate": (1,), "writelines": ([],)}
GOOD |= dict.fromkeys(["tell", "flush", "readable", "writable", "seekable", "isatty", "close"], ())
for make, piece in (
    (io.StringIO, "a"),
    (io.BytesIO, b"a"),
    (lambda: open("data", "w+"), "a"),
    (lambda: open("data", "w+b"), b"a"),
):
    for name, arguments in (GOOD | {"write": (piece,)}).items():
        with make() as file:
            misuse(f"{type(file).__name__}.{name}", method(file, name), *arguments)
        act(file, name, *arguments)
    show("closed", lambda file=file: (file.closed, next(file)))
    show("closed", lambda file=file: file.__enter__())
grid("StringIO", lambda *given: io.StringIO(*given).getvalue(), WRONG, [*WRONG, "\r"])
grid("BytesIO", lambda given: io.BytesIO(given).getvalue(), WRONG)
show("reopened", lambda: ((file := io.BytesIO()).close(), file.__init__(b"x"), file.read()))
show("wrapper", lambda: list(io.TextIOWrapper(io.BytesIO(b"\xe9\r\nb"), "latin-1")))
show("readinto", lambda into: (io.BytesIO(b"abc").readinto(into), into), bytearray(2))
show("bases", lambda: [kind.__name__ for kind in io.UnsupportedOperation.__mro__])


def printed(*values, **options):
    sys.stdout = io.StringIO()
    try:
        print(*values, **options)
        return sys.stdout.getvalue()
    finally:
        sys.stdout = sys.__stdout__


def answered(text, *prompt):
    sys.stdin = io.StringIO(text)
    return input(*prompt)


for option in ("sep", "end", "file", "flush", "unknown"):
    for value in WRONG:
        show("print", printed, 1, "two", **{option: value})
grid("input", answered, ["", "\n", "a\r\nb", "last"], ["> ", 5])
show("input", input, 1, 2)
for stream in (sys.__stdin__, sys.stdout, sys.stderr):
    print(stream, stream.errors, stream.fileno(), stream.isatty(), stream.line_buffering, stream.buffer)
