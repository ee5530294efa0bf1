import gc
import io
import os
import pickle
import warnings


def show(operation, *arguments, **keywords):
    try:
        print(operation(*arguments, **keywords))
    except (OSError, ValueError, TypeError, BufferError, RuntimeError) as error:
        print(type(error).__name__, error)


def describe(mode, buffering):
    with open("a", mode, buffering, None if "b" in mode else "utf-8") as file:
        return repr(file), file.mode


for mode, buffering in (("w", -1), ("rb", -1), ("rb", 0), ("ab", 10), ("r+b", -1), ("x", -1), ("r", 0), ("rw", -1)):
    show(describe, mode, buffering)

# An unbuffered file reads only what it is asked for.
reader, writer = os.pipe()
os.write(writer, b"one\ntwo\nthree")
with open(reader, "rb", buffering=0, closefd=False) as raw:
    print(raw.readline(), raw.read(2), os.read(reader, 100))

# Nothing to read yet is not the end.
os.set_blocking(reader, False)
with open(reader, encoding="utf-8") as text:
    print(text.buffer.read(), text.buffer.raw.read(1))
    show(text.read)
    os.write(writer, b"late\n")
    os.close(writer)
    print(text.readlines(), text.buffer.read())


class Shouting(io.TextIOWrapper):
    def readline(self):
        return super().readline().upper()

    def close(self):
        print("closing", self.closed)
        super().close()


print(list(Shouting(io.BytesIO(b"a\nb"), "ascii")))

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    open("a", "w", encoding="utf-8").write("dropped")
    gc.collect()
print([(item.category.__name__, str(item.message)) for item in caught])
del caught

# A dead cycle closes its file, even while something else holds the raw stream.
warnings.simplefilter("ignore", ResourceWarning)
for keeps_raw in (False, True):
    raw = io.FileIO("cycle", "w")
    text = io.TextIOWrapper(io.BufferedWriter(raw), "ascii")
    text.write("all of it")
    text.itself = text
    del text
    raw = raw if keeps_raw else None
    gc.collect()
    print(raw)

with open("a", "r+", encoding="utf-8") as file:
    print(next(file))
    show(file.tell)
    show(file.seek, 1, 1)
    show(file.reconfigure, encoding="latin-1")
    show(pickle.dumps, file)
    buffer = file.detach()
    show(file.read)
    file.__init__(buffer, "latin-1")
show(file.read)
show(buffer.read)

memory = io.BytesIO(b"abc")
with memory.getbuffer() as view:
    before = memory.getvalue()
    view[0] = 65
    show(memory.write, b"more")
memory.note = "kept"
twin = pickle.loads(pickle.dumps(memory))
print(before, twin.read(), twin.note)

# A large file is decoded in pieces, which must not show in the result or in an error.
with open("large", "wb") as file:
    file.write("aé\r\n".encode() * 300_000)
with open("large", encoding="utf-8") as file:
    print(file.read(3), file.read() == "aé\n" * 299_999, repr(file.newlines), file.tell())
with open("large", "ab") as file:
    file.write(b"\xff")
with open("large", encoding="utf-8") as file:
    show(file.read)
