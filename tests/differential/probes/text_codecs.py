from probing import Dice, grid, show

dice = Dice(4)
ENCODINGS = ["utf-8", "UTF8", "utf-8-sig", "latin-1", "ascii", "cp1252", "utf-16", "utf-16-le", "UTF-16BE"]
HANDLERS = "strict ignore replace backslashreplace xmlcharrefreplace surrogateescape surrogatepass unheard".split()
CHARACTERS = ["a", "\n", "é", "\x81", "€", "Ā", "\ufeff", "😀", "\ud800", "\udc80"]
BYTES = [bytes([byte]) for byte in b"a\x00\x80\x81\x9f\xa0\xbf\xc0\xc3\xe0\xe2\xed\xf0\xf4\xf5\xd8\xdc"]
BYTES += ["é".encode(), "😀".encode(), b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"]


def details(convert, *arguments):
    try:
        return convert(*arguments)
    except UnicodeError as error:
        return (str(error), error.encoding, error.object, error.start, error.end, error.reason)


for _ in range(8000):
    encoding, handler = dice.pick(ENCODINGS), dice.pick(HANDLERS)
    show("encode", lambda *given: details(str.encode, *given), dice.text(CHARACTERS, 4), encoding, handler)
    show("decode", lambda *given: details(bytes.decode, *given), dice.text(BYTES, 5), encoding, handler)
grid("name", str.encode, ["a"], ["", "nonsense", "ISO-8859-1", "Windows-1252", "US-ASCII", " utf 8 ", "a\0"])
show("table", bytes.decode, bytes(range(256)), "cp1252", "replace")
