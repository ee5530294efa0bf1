import annotationlib
import dataclasses
import inspect
from annotationlib import Format, get_annotations


def outer():
    local = int

    def function(a: local, /, *b: list[missing], c: "text" = 1, **d: missing.attribute | None) -> tuple[local, ...]: ...

    return function


class Record:
    Alias = str
    first: Alias
    second: dict[str, Later]
    if False:
        never: int


for owner in (outer(), Record):
    for format in (Format.VALUE, Format.FORWARDREF, Format.STRING):
        try:
            found = get_annotations(owner, format=format)
        except NameError as error:
            print(format.name, error)
        else:
            print(format.name, {key: type(value).__name__ if format == Format.FORWARDREF else value for key, value in found.items()})

reference = get_annotations(Record, format=Format.FORWARDREF)["second"].__args__[1]
Later = bytes
print(reference.__forward_arg__, reference.evaluate(), Record.__annotations__)
print(inspect.signature(outer(), annotation_format=Format.STRING))

type Lazy[T: undefined] = list[unknown]
print(annotationlib.call_evaluate_function(Lazy.evaluate_value, Format.STRING))
print(annotationlib.call_evaluate_function(Lazy.__type_params__[0].evaluate_bound, Format.STRING))


@dataclasses.dataclass
class Node:
    next: Node | None = None


print(Node(Node()))

for text in ("a[1:2, ::3, *b]", "(a, b)", "a[(b, c)]", "a[()]", '''"it's"''', "u'a' 'b'", "b'\\xff'", "0x10 + 1e999 + 2.50j", "1 .real",
             "(a + b) * c ** -d ** e", "not (a or b) and c", "a if (b if c else d) else e", "lambda a, /, b=1, *, c, **d: (a, b)",
             "lambda *a: 0", "{a: b, **(c or d)}", "[a for a, b in (c if d else e) if f]", "f(a for a in b)", "f(*a, b=1, **c)",
             "f'{a!r:>{b}} {{ {(lambda: 0)} { {1} }'", "f'{a=}'", "t'{ a + b :c}'", "a < (b < c) is not d", "..."):
    space = {}
    exec(f"from __future__ import annotations\nx: {text}", space)
    print(space["__annotations__"]["x"])
