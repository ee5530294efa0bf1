# configparser and string.Formatter, which stand on `_sre` and `_string`.
import configparser
import io
import string

TEXT = """\
[DEFAULT]
root = /srv\r
[café]
path: ${root}/menu ; not a comment
hours = 9
  to 17
open = yes
# a comment
bare
[other]
copy = ${café:path}
loop = ${loop}
"""
parser = configparser.ConfigParser(allow_no_value=True, interpolation=configparser.ExtendedInterpolation())
parser.read_string(TEXT)
print(parser.sections(), dict(parser["café"]), parser.getboolean("café", "open"), parser["other"]["copy"])
written = io.StringIO()
parser.write(written)
print(written.getvalue())
for action in (
    lambda: parser["other"]["loop"],
    lambda: parser.getint("café", "open"),
    lambda: parser.read_string("key = 1"),
    lambda: parser.read_string("[a]\nx = 1\nx = 2"),
    lambda: list(string.Formatter().parse("a{{b{0.x[1]!r:>{w}}{}c")),
    lambda: list(string.Formatter().parse("a}")),
    lambda: string.Formatter().format("{0[1]}{k.real:{w}}{0[a]}", {1: "x", "a": "y"}, k=2, w=3),
    lambda: string.Formatter().format("{0[1]x}", [1, 2]),
    lambda: string.Template("$a ${b}c $$").substitute(a=1, b=2),
):
    try:
        print(action())
    except (configparser.Error, ValueError) as error:
        print(type(error).__name__, error)
