# Every native codec with every error handler, on broken input, whole and a byte at a time.
import codecs
import warnings

ENCODINGS = """utf-8 utf-8-sig utf-16 utf-16-be utf-32 utf-32-le utf-7 ascii latin-1 cp1252 koi8-r cp437 unicode_escape
raw_unicode_escape""".split()
HANDLERS = "strict ignore replace backslashreplace xmlcharrefreplace namereplace surrogateescape surrogatepass mark".split()
TEXTS = ["a+é€\\", "ж\U0001f600-\n", "x\udc80\udcff\ud800y"]
BYTES = [b"\xff\xfe\x00\xd8a\x00\x00", b"a\xed\xa0\x80\xe2\x82", b"+IKw-+2D0+\x81+A", rb"\u20ac\N{DIGIT ONE}\x4\N{x}\U0011000"]

codecs.register_error("mark", lambda error: (f"<{error.end - error.start}>", error.end))
warnings.simplefilter("ignore")


def outcome(action, *arguments):
    try:
        return action(*arguments)
    except (UnicodeError, TypeError, LookupError, IndexError) as error:
        return f"{type(error).__name__}: {error} {getattr(error, '__notes__', '')}"


def by_bytes(data, encoding, errors):
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    return "".join(decoder.decode(data[i : i + 1]) for i in range(len(data))) + decoder.decode(b"", True)


for encoding in ENCODINGS:
    for errors in HANDLERS:
        results = [outcome(text.encode, encoding, errors) for text in TEXTS]
        results += [outcome(decode, data, encoding, errors) for data in BYTES for decode in (str, by_bytes)]
        line = ascii(results)
        print(encoding, errors, line if errors in ("strict", "mark") else int.from_bytes(line.encode()) % (2**61 - 1))

for answer in (("?", -1), ("?", 99), (b"?", 1), ("é", 1), None):
    codecs.register_error("fixed", lambda error: answer)
    print(ascii([outcome("\ud800b".encode, "ascii", "fixed"), outcome(b"\xffb".decode, "utf-8", "fixed")]))


def search(name):
    if name == "upper_case":
        return codecs.CodecInfo(lambda text, errors="strict": (text.upper().encode(), len(text)), None)


codecs.register(search)
print("abc".encode("Upper Case"))
codecs.unregister(search)
print(outcome("abc".encode, "upper-case"), outcome("abc".encode, "hex"), outcome("é".encode, "ascii", "missing"))
print(codecs.encode(b"ab", "hex"), codecs.decode("nop", "rot13"), "bücher.example".encode("idna"))
print([codecs.decode(codecs.encode(b"ab", name), name) for name in ("zlib", "bz2", "base64")])
for source in (
    b"#!/bin/sh\r\n# -*- coding: koi8-r -*-\r\ntext = '\xd6'",
    b"# vim: fileencoding=latin-1-unix\ntext = '\xe9'",
    b"pass\n# coding: latin-1\ntext = '\xc3\xa9'",
    b"\xef\xbb\xbf# coding: latin-1\ntext = ''",
    b"# coding: unheard-of\ntext = ''",
    b"# coding: ascii\ntext = '\xe9'",
):
    try:
        exec(source)
        print(ascii(text))
    except SyntaxError as error:
        print(error.msg)
print(codecs.escape_decode(rb"\x41\101\q"), codecs.escape_encode(b"'\n\xff"), codecs.utf_16_ex_decode(b"\xfe\xff\0a\0"))
