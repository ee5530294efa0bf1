# Text of one, two and four bytes a character, short and long, against results worked out a character at a time.
state = 7


def below(limit):
    global state
    state = (state * 1103515245 + 12345) % 2**31
    return (state >> 8) % limit


def text_of(alphabet, length):
    return "".join([alphabet[below(len(alphabet))] for _ in range(length)])


def rebuilt(text):
    return "".join([chr(ord(character)) for character in text])


ALPHABETS = ["ab", "a\n,", "aé", "aж", "жя", "\u0161\u6161a", "a\U0001f600", "ж\U00010061a", "aéж\U0001f600"]
digest = 0
for _ in range(250):
    text = text_of(ALPHABETS[below(9)], [0, 1, 2, 7, 40, 300][below(6)])
    part = text_of(ALPHABETS[below(9)], below(3)) if below(2) else text[len(text) // 2 :][: below(40)]
    other = text_of(ALPHABETS[below(9)], below(3))
    places = [i for i in range(len(text) + 1) if text[i : i + len(part)] == part]
    assert text.find(part) == (places + [-1])[0] and text.rfind(part) == ([-1] + places)[-1], (text, part)
    assert (text < part) == ([ord(c) for c in text] < [ord(c) for c in part])
    results = [text.replace(part, other), text.replace(part, other, 2), text + other, other.join([text, part])]
    results += [text[::-1], text[1::3], text[2:5], text * 2, text.upper(), text.title(), text.strip(other)]
    results += [text.translate({97: other, 0x436: None}), f"{other}{text:.3}", *text.split(part or None), *text.splitlines()]
    results += [text.encode(encoding).decode(encoding) for encoding in ("utf-8", "utf-16", "utf-32-be")]
    for result in results:
        # Equal strings must have been stored alike.
        assert result == rebuilt(result) and hash(result) == hash(rebuilt(result)), (text, part, other)
    data, piece = text.encode(), part.encode()
    results += [text.count(part), data.replace(piece, other.encode()), data[::-1].hex(":", -3), data.swapcase()]
    results += [data.translate(None, piece), data.rfind(piece), bytearray(b"-").join(data.split(piece or None))]
    digest = (digest * 31 + int.from_bytes(ascii(results).encode())) % (2**61 - 1)
print(digest)

# Searches that almost match everywhere. CPython's own rfind is quadratic on these, so it gets shorter ones.
for unit, odd in (("a", "b"), ("ж", "я"), ("\U0001f600", "a"), (b"a", b"b")):
    part, text = unit * 100_000 + odd + unit * 100_000, unit * 1_000_000
    print(text.find(part), (text + part + text).find(part), end=" ")
    part, text = unit * 200 + odd + unit * 200, unit * 10_000
    print(text.rfind(part), (text + part + text).rfind(part))
for period in range(1, 6):
    text = "".join(["ab"[i % period == 0] for i in range(6000)])
    for flaw in (0, 1, 150, 298, 299):
        part = text[:flaw] + "ba"[flaw % period == 0] + text[flaw + 1 : 300]
        whole = text + part + text
        print(whole.find(part), whole.rfind(part), text.find(part), whole.count(part), end="; ")
    print()
