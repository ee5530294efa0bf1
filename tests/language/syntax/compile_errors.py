# What compile() says of bad source.
SOURCES = [
    # Tokens.
    "a = 'b", "a = '''b\nc", "a = (1,\n2", "a = (1]", "a = [\n1)", "a)", "1_", "0o8", "012", "1abc", "a € b", "a\xa0b", "a $ b",
    "a \\ b", "a \\", "ub''", "b'é'", "'a' b'b'", "'\\x1'", "'\\N{nothing}'", "a b\n'c",
    # Indentation.
    " a", "if a:\nb", "def f():\n", "class A:\n  try:\nb", "if a:\n    b\n  c", "if a:\n\tb\n        c", "class A:\n  @a\nb",
    # Expressions.
    "a +", "a +  # b", "é é", "f(a b)", "[1, 2\n 3]", "print 'a'", "a if b", "a if b else pass", "{a: }", "{a: b, c}", "{a: *b}", "(*a)",
    "[*a for a in b]", "[a, b for a in c]", "[a for a b]", "f(a=)", "f(a.b=1)", "f(True=1)", "f(a=1, b)", "f(**a, b)", "f(**a, *b)",
    "f(a for a in b, c)", "f(a=1, a=2)", "a + not b", "(a.b := 1)", "'a' b 'c'",
    "f'{}'", "f'{a!x}'", "f'{a b}'", "f'{a;}'", "f'{a'", "f'}'", "f'{a)}'", "f'{lambda: 1}'", "f'{a! r}'",
    # Targets.
    "1 = a", "f() = 1", "a = f() = 1", "(a, 1) = b", "None = 1", "a + 1 += 1", "a, b: int", "f(): int", "del f()", "for 1 in a: pass",
    "with a as f(): pass", "if a = 1: pass", "while a.b = 1: pass", "*a = b", "*a, *b = c", "__debug__ = 1", "yield = 1",
    # Statements.
    "if a\n  b", "def f:\n  a", "def f() a", "try:\n  a\nb", "try: a\nexcept A, B as c: d", "try: a\nexcept A as b.c: d",
    "try: a\nexcept: b\nexcept C: d", "try: a\nexcept A: b\nexcept* C: d", "if a: b\nelse: c\nelif d: e", "import a from b",
    "from a import b,", "import a as b.c", "from __future__ import braces", "a\nfrom __future__ import annotations",
    "def f(a=1, b): pass", "def f(*): pass", "def f(/, a): pass", "def f(*a=1): pass", "def f(**a, b): pass", "def f(a, a): pass",
    "def f((a, b)): pass", "def f[](): pass", "def f[*T: int](): pass", "def f[T, T](): pass", "def f[T=int, U](): pass",
    "match a\n  case 1: pass", "match a:\n  case b: pass\n  case 1: pass", "match a:\n  case [b, b]: pass",
    "match a:\n  case {1: b, 1: c}: pass", "match a:\n  case 1 + 1: pass", "match a:\n  case A(b=1, c): pass",
    # Scopes.
    "return", "break", "continue", "yield", "await a", "def f(): await a", "def f(): [(yield) for a in b]", "a: (yield)",
    "def f():\n  async for a in b: pass", "async def f():\n  yield\n  return 1", "nonlocal a", "def f(): nonlocal a",
    "def f(a): global a", "a = 1\nglobal a", "print(a)\nglobal a", "def f():\n  global a\n  a: int", "def f(): from a import *",
    "[a := 1 for a in b]", "[a for a in (b := c)]", "class A: [a := 1 for b in c]", "type A = (a := 1)",
    "def f[T]():\n  def g(): nonlocal T",
]
for source in SOURCES:
    try:
        compile(source, "<text>", "exec")
    except SyntaxError as error:
        print(repr(source), type(error).__name__, error.msg)
        print("   ", error.lineno, error.offset, error.end_lineno, error.end_offset, repr(error.text))

for arguments in [("a = 1", "eval"), ("a\nb", "single"), ("a\0", "exec"), (b"'\xff'", "exec"), (b"# coding: none\n", "exec"),
                  (1, "exec"), ("a", "other"), ("a", "func_type"), ("a", "exec", 1), ("a", "exec", 0, False, 3)]:
    try:
        compile(arguments[0], "<text>", *arguments[1:])
    except (SyntaxError, TypeError, ValueError) as error:
        print(type(error).__name__, error.args[0])

print(eval(compile(b"# coding: latin-1\n'\xe9'", b"<bytes>", "eval")), eval(compile("# coding: latin-1\n'é'", "<text>", "eval")))
exec(compile("assert False; print(__debug__)", "<text>", "exec", optimize=1))
exec(compile("1 + 1; None; 'a'", "<text>", "single"))
