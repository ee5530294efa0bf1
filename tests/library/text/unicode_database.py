# What unicodedata and str say of a sample of all code points, and of those that are new in Unicode 15 and 16.
import unicodedata

METHODS = "isalpha isalnum isdecimal isdigit isnumeric islower isupper istitle isprintable isidentifier".split()
METHODS += "lower upper title casefold swapcase".split()
FORMS = ["NFC", "NFD", "NFKC", "NFKD"]


def facts(character, database):
    for name in "category bidirectional east_asian_width combining mirrored decomposition".split():
        yield getattr(database, name)(character)
    for name in "decimal digit numeric name".split():
        yield getattr(database, name)(character, None)
    for form in FORMS:
        yield database.normalize(form, character + "\u0301\u0323")
    for name in METHODS:
        yield getattr(character, name)()


for database in (unicodedata, unicodedata.ucd_3_2_0):
    for plane in (range(0, 0x2400, 11), range(0x2400, 0x20000, 199), range(0x20000, 0x110000, 7919)):
        digest = 0
        for code in plane:
            digest = (digest * 31 + int.from_bytes(ascii([*facts(chr(code), database)]).encode())) % (2**61 - 1)
        print(database.unidata_version, plane, digest)

for character in "\u1c89\ua7cb\U00010d40\U000113c5\U0001e030\U0002ebf0ßﬃ각½":
    print(ascii([*facts(character, unicodedata)]))
for name in ("latin small letter a", "LINE FEED", "KEYCAP DIGIT ONE", "HANGUL SYLLABLE GAG", "CJK UNIFIED IDEOGRAPH-4E00", "A"):
    try:
        print(ascii(unicodedata.lookup(name)))
    except KeyError as error:
        print(error)
for text in ("\u1100\u1161\u11a8", "a\u0315\u0300\u05ae\u0300b", "\u212b\ufb01", "\U000113c2\U000113c5", "plain"):
    print(ascii([(unicodedata.normalize(form, text), unicodedata.is_normalized(form, text)) for form in FORMS]))
