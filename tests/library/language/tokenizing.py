import io
import tokenize

for source in ("if a:  # é\n\tb = (1.5e3,\n\n 0x_f) ->\\\n c\n\n# end", "a = 1\r\n# b\r\nc", "x = '''é\nb''' rb'\\'' $ <> 01",
               "f'a{{{b!r:>{c}}\\N{DASH}' t\"{ {1: 2} = }\"\n", "f'''{a:\n}{\nb}'''", "", "(a\n", "'a", "a\\", "if a:\n  b\n c\n", "1_"):
    print(repr(source))
    try:
        for token in tokenize.generate_tokens(io.StringIO(source, newline="").readline):
            print("  ", tokenize.tok_name[token.exact_type], *map(repr, token[1:]))
    except (tokenize.TokenError, SyntaxError) as error:
        print("  ", type(error).__name__, error)

data = "# coding: latin-1\ndef f(é):\n    return é ** 2\n".encode("latin-1")
print(tokenize.untokenize(tokenize.tokenize(io.BytesIO(data).readline)) == data)

lines = iter(["a = 1\n", "b = 2\n"])
print(next(tokenize.generate_tokens(lines.__next__)).string, list(lines))
