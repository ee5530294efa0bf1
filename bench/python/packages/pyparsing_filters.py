"""Parses a small language of filters with pyparsing."""
import random
import zlib

import pyparsing as pp

rng = random.Random(2)
value = pp.common.number | pp.QuotedString("'")
comparison = pp.Group(pp.common.identifier("field") + pp.one_of("< <= = >= >")("operator") + value("value"))
condition = pp.Forward()
term = pp.Opt(pp.Keyword("not")) + (comparison | pp.Group(pp.Suppress("(") + condition + pp.Suppress(")")))
condition <<= term + pp.ZeroOrMore(pp.one_of("and or", as_keyword=True) + term)


def text(depth):
    if depth == 0 or rng.random() < 0.2:
        return f"{rng.choice(['size', 'age', 'cost'])} {rng.choice(['<', '=', '>='])} {rng.choice([7, 2.5, repr('x y')])}"
    return f"{rng.choice(['', 'not '])}({text(depth - 1)} {rng.choice(['and', 'or'])} {text(depth - 1)})"


trees = [condition.parse_string(text(4), parse_all=True).as_list() for _ in range(600)]
print(zlib.crc32(repr(trees).encode()))
