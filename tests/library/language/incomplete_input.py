import ast
import codeop
import inspect

for source in ("", "a = 1", "if a:", "if a: b", "if a: b\n", "if a:\n  b", "if a:\n  b\n", "(a,", "'''a", "'a", "a +", "a \\", "@a",
               "try:\n  a\n", "a b", "a\nb", "a; b", "def f():\n  a\n b", "match a:", "f'{a", "a)"):
    try:
        print(repr(source), "waits" if codeop.compile_command(source) is None else "runs")
    except SyntaxError as error:
        print(repr(source), error.msg)

code = compile("async with a: await b", "<input>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
print(bool(code.co_flags & inspect.CO_COROUTINE))
remembering = codeop.Compile()
remembering("from __future__ import annotations", "<input>", "exec")
space = {}
exec(remembering("x: unknown", "<input>", "exec"), space)
print(space["__annotations__"])
