# Products reduced at once, tuples unpacked at once, characters, chains of strings, records and class counters.
FACTORS = [2**61 + 12345, 2654435761, -(2**62), 2**62 - 1, 0, -1, 2**70]


def reduced(x, y, z, m):
    return (x * y + z) % m, x * y % m, (x * y + z) & m, x * y & m


def split(n, parts):
    if n % 1000 == 999:
        return [n, parts]
    return parts, [n] * 2


class Tally:
    made = 0

    def __init__(self):
        Tally.made += 1


class Heir(Tally):
    pass


checksum = 0
for n in range(2400):
    x, y = (FACTORS[n % 7], FACTORS[n // 7 % 7]) if n > 2100 else (FACTORS[0], n + 5)
    for value in reduced(x, y, 17 - n, (2**61 - 1, 0xFFFFFFFF, 1000003)[n % 3] if n < 2350 else -97):
        checksum = (checksum * 31 + value) % 1000000007
    first, second = split(n, [n])
    quotient, remainder = divmod(1200 - n, 7 if n < 2300 else -7)
    Heir()
    if n == 2200:
        Tally.made = 0.5
    checksum += len(str((first, second))) + quotient * remainder + round(n / 2)
print(checksum, Heir.made)


def scan(pieces):
    text, kept, score = "", [], 0
    for piece in pieces:
        score += piece.isdigit() + 2 * piece.isalpha() + (piece in "aeiouß") + len(piece.upper() + piece.lower())
        before = text
        text = text + piece + "," + piece
        if len(text) > 40:
            kept.append(before[-3:] + text[-5:])
            text = piece
        text = text + text[:1] + text[-1:]
    return score, len(text), kept[-3:]


print(scan([chr(n % 256) for n in range(2600)] + ["", "ae", "日", "12"] * 5))
records = [{"id": n, "tags": [n], "id2": None} for n in range(3)]
records[0]["extra"] = 1
del records[1]["tags"]
print(records, {"a": 1, "b": 2, "a": 3})
