text = "→ naive ✓ 😀 end"
print(len(text), text[0], text[-5], text[::-1], text[2:7], text.find("✓"), "😀" > "✓", [text], f"{text:*^21}")
print([c for c in "a→😀"], ord("→"), chr(65), text.upper(), text.split(), text.replace("", "."), text.count("n"))
print(repr("it's"), repr('say "x"'), repr("both ' \""), repr("\t\n\\\x00\x7f"), "what??!", len("a\0b"))
print("a,b,,c".split(","), "-".join(str(n) for n in range(3)), "  pad ".strip() + "|", "xxaxx".lstrip("x"))
print("ab" * 3, 0 * "ab", "-5".zfill(4), "7".rjust(3) + "7".ljust(3) + "|", "12".isdigit(), "".isalpha(), "" or "empty")
print("%5s|%-5s|%.2s|%r" % ("a", "b", "xyz", "q"), f"{'a'!r:>5} {len(text)=}", sep=" ; ", end=".\n")
for numeral in [" 42 ", "-1_000", "1__0", "4.5", "", "0x10", "1e3", "inf"]:
    try:
        print(float(numeral), int(numeral))
    except ValueError as error:
        print(error)
built = ""
kept = []
for letter in "abc":
    built += letter
    built = built + built[0] + "."
    kept.append(built)
print(kept, "b" in built, "a" == 1, None, None is None)
