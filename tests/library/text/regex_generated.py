# Generated patterns give CPython's spans and groups, by every way of running them. A line is a digest of 25 patterns;
# pass a count and a seed to see each result.
import re
import sys
import warnings

warnings.simplefilter("ignore")
count, state = map(int, sys.argv[1:] or (400, 1))


def below(limit):
    global state
    state = (state * 1103515245 + 12345) % 2**31
    return (state >> 8) % limit


def pick(choices):
    return choices[below(len(choices))]


CHARACTERS = [*"aaabbbc k", ".", "[ab]", "[^a]", "[^\\n]", r"\w", r"\W", r"\d", r"\s", r"\S", "[b-k]", r"\n", "ab", "abc"]
WIDE_CHARACTERS = ["é", "ж", "[а-я]", "[^ж]", "\U00010400", "[\\wж-]", "ſ", "[^\\W\\d]"]
PLACES = ["^", "$", r"\b", r"\B", r"\A", r"\Z"]
REPEATS = ["*", "+", "?", "*", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}", "{0}"]
ALPHABETS = ["aab", "aabbc", "abc \n", "abAB1 k", "abéÉ ", "abжЖ\u212as", "ab\U00010400\U00010428ж"]


class Writer:
    def __init__(self, characters):
        self.characters = characters
        self.opened = 0
        self.closed = []

    def atom(self, depth):
        kind = below(16) if depth else 0
        if kind < 7:
            return pick(self.characters)
        if kind < 10:
            self.opened += 1
            number = self.opened
            body = self.choice(depth - 1)
            self.closed.append(number)
            return f"({body})"
        if kind == 10 and self.closed:
            number = pick(self.closed)
            return f"\\{number}" if below(2) else f"(?({number}){self.sequence(depth - 1)}|{self.sequence(depth - 1)})"
        if kind == 11:
            return pick(["(?<={})", "(?<!{})"]).format(pick(self.characters))
        opening = pick(["?:", "?:", "?:", "?:", "?>", "?=", "?!", "?i:", "?a:", "?s:"])
        return f"({opening}{self.choice(depth - 1)})"

    def piece(self, depth):
        if below(9) == 0:
            return pick(PLACES)
        atom = self.atom(depth)
        return atom + pick(REPEATS) + pick(["", "", "", "?", "?", "+"]) if below(5) < 2 else atom

    def sequence(self, depth):
        return "".join(self.piece(depth) for _ in range(pick([0, 1, 1, 1, 2, 2, 3])))

    def choice(self, depth):
        return "|".join(self.sequence(depth) for _ in range(pick([1, 1, 1, 2, 2, 3, 4])))


def shown(match):
    return match and (match.regs, match.lastindex)


def results(pattern, text):
    start, stop = sorted((below(len(text) + 1), below(len(text) + 2)))
    yield shown(pattern.match(text)), shown(pattern.fullmatch(text)), shown(pattern.match(text, start))
    yield shown(pattern.search(text, start, stop)), [shown(match) for match in pattern.finditer(text)]
    yield pattern.findall(text), pattern.split(text), pattern.subn(text[:1], text)


digest = 0
for number in range(1, count + 1):
    is_bytes = below(6) == 0
    source = Writer(CHARACTERS if is_bytes or below(2) else CHARACTERS + WIDE_CHARACTERS).choice(pick([1, 2, 2, 3]))
    flags = pick([0, 0, 0, re.I, re.M, re.S | re.M, re.I | re.A])
    pattern = re.compile(source.encode() if is_bytes else source, flags)
    for _ in range(5):
        alphabet = pick(ALPHABETS)
        text = "".join(pick(alphabet) for _ in range(below(9)))
        line = ascii([source, flags, text, *results(pattern, text.encode()[:9] if is_bytes else text)])
        digest = (digest * 31 + int.from_bytes(line.encode())) % (2**61 - 1)
        if sys.argv[1:]:
            print(line)
    if number % 25 == 0 and not sys.argv[1:]:
        print(number, digest)
