import ast
import copy
import pickle
import traceback
import warnings

SOURCE = '''\
from .. import a as b, c
import d.e
@first
async def f[T: int = bool, *U, **V](a, /, b: (int) = 1, *c: *U, d, e=2, **g) -> None:
    """é"""; global z
    async with a as (b, *c), d:
        del a[1:2, ::3], b.c
    async for i in [x async for x in y if x]: await i
    else: yield
class C(B, *bases, key=1): x: int = 1; (y): str
try: raise A from B
except* (A, B) as error: pass
finally: assert not a, u"m" "n"
while a < b is not c or {1: 2, **d} and {3}: a @= lambda *, k=-1j: (n := k) if a else ...
match a, b:
    case [1 | -2.5, *rest] | C(None, k={"a": x.y, **rest}) if rest: pass
    case (b"c" as d): pass
type A = f"a{b!r:>{c}}d" "e" f"{f = }{{"; t"{ a + b }"
f(x for x in y)
'''
tree = ast.parse(SOURCE)
for node in tree.body:
    print(ast.dump(node))
    print(*(f"{each.lineno}:{each.col_offset}-{each.end_lineno}:{each.end_col_offset}" for each in ast.walk(node) if each._attributes))
print(ast.compare(ast.parse(ast.unparse(tree)), pickle.loads(pickle.dumps(copy.deepcopy(tree)))))
print(ast.parse("[1, 2, 3]; f(x)"), ast.parse("a", mode="single"), ast.dump(ast.parse("(a, *b) -> c", mode="func_type")))
print(ast.dump(ast.parse("def f(a,  # type: int\n):\n  # type: (...) -> int\n  x = 1 # type: str\n  y # type: ignore[z]", type_comments=True)))
print(ast.literal_eval("{1: (2, -3.5, b'x'), 'a': [None, 1+2j]}"), ast.Name._field_types, ast.Call.__doc__, ast.boolop.__doc__)
print(ast.FunctionDef("f", ast.arguments()).body, ast.Name("a").ctx, copy.replace(ast.Name("a"), id="b"))
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    ast.Name(other=1)
print(*(each.message for each in caught), sep="\n")


class Rewrite(ast.NodeTransformer):
    def visit_Name(self, node):
        values = {"NUMBERS": (-1, -2.5, 2**70, 1 - 2j, frozenset([3])), "TEXT": "a"}
        return ast.copy_location(ast.Constant(values[node.id]), node) if node.id in values else node


tree = Rewrite().visit(ast.parse("def f(a, *, b=NUMBERS):\n    print(f'{TEXT}{a:>3}', b)\n    return 5 + (a //\n 0)\nf(1)"))
try:
    exec(compile(ast.increment_lineno(tree, 100), "<tree>", "exec"), {})
except ZeroDivisionError as error:
    for frame in traceback.extract_tb(error.__traceback__)[1:]:
        print(frame.name, frame.lineno, frame.colno, frame.end_lineno, frame.end_colno)

name, stored = ast.Name("x"), ast.Name("x", ast.Store())
endless = ast.UnaryOp(ast.Not(), name, lineno=1, col_offset=0)
endless.operand = endless
for body in (stored, ast.BoolOp(ast.Or(), [name]), ast.List([None]), ast.Constant([]), ast.Name("None"), ast.Name(1),
             ast.Dict([name], []), ast.Compare(name, [], []), ast.ListComp(name, []), ast.BinOp(name, 1, name),
             ast.Call(name, (), []), ast.Await(None), ast.Yield(), ast.Starred(name), ast.Pass(),
             ast.Name("x", lineno=2, end_lineno=1)):
    try:
        compile(ast.fix_missing_locations(ast.Expression(body)), "<tree>", "eval")
    except Exception as error:
        print(type(error).__name__, error)
for tree in (ast.Expression(ast.Name("y")), ast.Module(), ast.Expression(endless)):
    try:
        compile(tree, "<tree>", "eval")
    except Exception as error:
        print(type(error).__name__, "" if isinstance(error, RecursionError) else error)
for source, minor in (("(a := 1)", 7), ("(a := 1)", 8), ("def f[T](): pass", 11), ("t''", 13)):
    try:
        print(ast.unparse(ast.parse(source, feature_version=(3, minor))))
    except SyntaxError as error:
        print(error.msg)
