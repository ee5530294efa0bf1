def later(a: Undefined, *rest: *Parts, key: int = 0) -> "text": ...


Undefined, Parts = float, [str]
print(later.__annotations__, later.__annotate__.__name__)


class Record:
    Local = bytes
    plain: Local
    __private: int = 1
    if Undefined is float:
        reached: int
    else:
        skipped: str
    (parenthesised): 1 / 0

    def method(self, other: Local) -> Record: ...


print(Record.__annotations__, Record.method.__annotations__)
Record.Local = set
print(Record.__annotate__(1)["plain"])
try:
    Record.__annotate__(3)
except NotImplementedError:
    print("only values")


def outer():
    kind = int
    unused: missing = 1

    def inner(x: kind): ...

    kind = complex
    return inner


print(outer().__annotations__)
space = {}
exec("from __future__ import annotations\nx: list[ 'a' ]\nclass C:\n  y: a|b\ndef f(z: 1+2): ...", space)
print(space["__annotations__"], space["C"].__annotations__, space["f"].__annotations__)
exec("x: int\nif x := 0:\n  y: str", space := {})
print(space["__annotate__"](1))
