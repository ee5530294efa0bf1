# Seeded runs of mixed operations on each kind of stream. Each prints a digest of everything that it saw.
import io
import random
import zlib


def digest(seen):
    return len(seen), zlib.crc32(repr(seen).encode())


class Trickle(io.RawIOBase):
    """A raw stream that moves only a few bytes at a time."""

    def __init__(self):
        self.store = io.BytesIO()

    def readinto(self, target):
        return self.store.readinto(memoryview(target)[:5])

    def write(self, data):
        return self.store.write(data[:3])

    def seek(self, offset, whence=0):
        return self.store.seek(offset, whence)

    def truncate(self, size=None):
        return self.store.truncate(size)

    readable = writable = seekable = lambda self: True


def exercise_binary(stream, chance):
    seen = []
    for _ in range(400):
        size = chance.choice([0, 1, 2, 7, 16, 40])
        match chance.randrange(8):
            case 0 | 1:
                seen.append(stream.write(bytes(chance.choices(b"ab\ncd", k=size))))
            case 2:
                seen.append(stream.read(size))
            case 3:
                seen.append(stream.readline(chance.choice([-1, size])))
            case 4:
                seen.append(stream.seek(chance.randrange(120)))
            case 5:
                seen.append(stream.seek(size - min(stream.tell(), 9), 1))
            case 6:
                target = bytearray(size)
                seen.append((stream.readinto(target), target))
            case 7 if size == 40:
                seen.append((stream.read(), stream.truncate(chance.randrange(stream.seek(0, 2) + 1))))
        seen.append(stream.tell())
    stream.seek(0)
    return digest([*seen, stream.read()])


for size in (1, 8, 33, 4096):
    with io.BufferedRandom(io.FileIO("data", "w+"), size) as file:
        print(size, exercise_binary(file, random.Random(size)), end=" ")
    print(exercise_binary(io.BufferedRandom(Trickle(), size), random.Random(size)))
print(exercise_binary(io.BytesIO(), random.Random(5)))

LETTERS = {"latin-1": "aé\r\n", "cp1252": "a€\r\n", "utf-7": "a+é\r\n"}
for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "latin-1", "cp1252", "utf-7"):
    results = []
    for newline in (None, "", "\n", "\r", "\r\n"):
        chance = random.Random(len(encoding))
        file = io.TextIOWrapper(io.BytesIO(), encoding, newline=newline)
        file._CHUNK_SIZE = 7
        for _ in range(20):
            file.write("".join(chance.choices(LETTERS.get(encoding, "aé日😀\r\n"), k=5)))
        file.seek(0)
        places, seen = [], [file.buffer.getvalue()]
        while places.append(file.tell()) or (part := chance.choice([file.read, file.readline])(chance.randrange(1, 9))):
            seen.append(part)
        seen.append(file.newlines)
        for index in chance.sample(range(len(places)), 10):
            file.seek(places[index])
            assert file.read() == "".join(seen[index + 1 : -1])
        results.append(digest(seen)[1])
    print(encoding, results)

for newline in (None, "", "\n", "\r", "\r\n"):
    chance, text, seen = random.Random(3), io.StringIO("x\r\ny", newline), []
    for _ in range(300):
        size = chance.randrange(6)
        operation, argument = chance.choice([
            (text.write, "".join(chance.choices("aé日😀\r\n", k=size))), (text.read, size), (text.readline, size - 1),
            (text.seek, size * 9), (text.truncate, size * 20),
        ])
        seen += [operation(argument), text.tell(), text.getvalue()]
    print(repr(newline), digest(seen), text.newlines)
