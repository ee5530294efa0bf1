# Equal strings are equal, and hash alike, whatever they were cut from or built of.
table = {"ab": "narrow", "é": "latin", "😀": "wide"}
for source in ("ab😀é", "éab😀", "xx" * 20 + "😀abé"):
    start = source.index("ab")
    print(table[source[start : start + 2]], table[source[source.index("é")]], table["".join(set(source) & {"😀"})])

grown = ""
for piece in ("a", "b" * 30, "é", "c" * 600, "😀", "d"):
    grown += piece
    print(len(grown), grown.isascii(), {grown: True}[grown[:1] + grown[1:]], grown[-2:])
print(sorted(["b", "ab", "a", "é", "😀", "a\0", ""]), "ΟΔΟΣ ΟΔΟΣ.".lower(), "straße".upper(), ascii("é\u2028😀"))
