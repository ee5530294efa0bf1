# Patterns, matches, scanners and templates, and subjects too long for a matcher that recurses or rescans.
import copy
import pickle
import re
import weakref


def attempt(action):
    try:
        print(ascii(action()))
    except Exception as error:
        print(type(error).__name__, error)


pair = re.compile(r"(?P<key>\w+)(?:=(?P<value>\w*))?", re.I | re.M)
match = pair.search("-- é=1, b", 1, 20)
print(pair, pair.groups, pair.groupindex, pair.flags, re.compile(b"a", re.L), re.compile("a", 0x1000))
print(match, match.pos, match.endpos, match.regs, match.lastgroup, match["key"], match.group(0, 2), match.groupdict())
print(pair.match("b").groups("-"), pair.match("b").span(2), match.expand(r"\g<value>\n\1"), copy.copy(match) is match)
print(pickle.loads(pickle.dumps(pair)) == pair, weakref.ref(pair)() is pair, re.Match[str])
for action in (
    lambda: match.group(3),
    lambda: match.start("other"),
    lambda: match[[]],
    lambda: pair.match(b"a"),
    lambda: re.match(b"a", "a"),
    lambda: pair.search(None),
    lambda: pair.sub(lambda found: 1, " a b"),
    lambda: pair.sub(b"x", "a"),
    lambda: pair.sub(lambda found: None, "a, b"),
    lambda: pair.subn(r"\2:\1", "a=1 b c=3", count=2),
    lambda: pair.split("a=1;b", maxsplit=-1),
    lambda: re.sub(b"(a)", bytearray(rb"[\1]"), memoryview(b"banana")),
    lambda: re.compile("").match("abc", 2, 1),
    lambda: re.compile("a*").match("abc", 2, 1),
    lambda: re.findall(r"(?i)ß|ſ|ǆ|(\u03c3)\1", "ẞ S ǅ Σς"),
    lambda: re.search(r"(?a:\W)", "é"),
    lambda: re.Scanner([(r"\d+", lambda _, text: int(text)), (r"\s+", None)]).scan("1 22 x"),
):
    attempt(action)

scanner = pair.scanner("a b")
print(scanner.match(), scanner.match(), scanner.search())

data = bytearray(b"abcabc")
matches = re.finditer(b"bc", data)
first = next(matches)
attempt(data.clear)
print(len(list(matches)))
del data[2:]
print(first.group())

size = 200_000
print(re.fullmatch(r"(?:(a)|b)*c", "ab" * size + "c").span(1), re.match(r"(?:a|ab)*?c", "ab" * size + "c").end())
print(re.match(r'"(?:[^"\\]|\\.)*"', '"' + "ж\\\"" * size + '"').end(), re.search(r"(?m)^x$", "ax\n" * size + "x").start())
keywords = re.compile("|".join(f"(w{number}_)" for number in range(300)))
print([found.lastindex for found in keywords.finditer("w7_ w299_ w300_")])
