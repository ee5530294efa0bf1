"""Changes to classes, functions, globals and builtins, while code that relies on them runs."""

from .topic import Topic, Variable, definitions, rules

PRELUDE = """\
import builtins
import math
import types
real_builtins, real_floor = dict(vars(builtins)), math.floor
def with_own_globals(scene):
    copy = types.ModuleType("builtins")
    vars(copy).update(real_builtins)
    types.FunctionType(scene.__code__, globals() | {"builtins": copy, "__builtins__": copy})()
def restore():
    vars(builtins).update(real_builtins)
    math.floor = real_floor
    for name in ("len", "range", "abs", "min", "isinstance", "zip", "sum", "ValueError"):
        globals().pop(name, None)
"""

DEFINITIONS = """
limit@@ = 3
def helper@@(x, y=2, *, z=1):
    return x + y * z + limit@@
def spare@@(x, y=5, *, z=3):
    return x - y - z
def counter@@(step=2):
    return lambda: step
closed@@ = counter@@()
class Other@@:
    scale = 11
    def __init__(self, x, item=None):
        self.item, self.x = item, x + 1
    def get(self, by=4):
        return by
class Sub@@(Box@@):
    def get(self, by=2):
        return super().get(by) * self.scale
    @property
    def twice(self):
        return self.x * 2
    def __add__(self, other):
        return self.x + other
"""

TOPIC = Topic(
    PRELUDE,
    definitions(DEFINITIONS),
    {"sub": Variable("sub", ["Sub@@(3)"], "")},
    rules(
        object="$o ;; 2* $sub ;; Sub@@($n)",
        cls="Box@@ ;; Sub@@",
        on_classes="""
            2* $object.get() ;; $object.get($k) ;; 2* $object.scale ;; $cls.scale ;; $object.x ;; $sub.twice
            ($sub + $k)
            (1 if $object else 2) ;; isinstance($object, Box@@) ;; getattr($object, "extra", 0) ;; ($sub == $o)
            $object.__new__(Sub@@).scale
        """,
        of_classes="""
            setattr($cls, "get", lambda self, by=0: by + 9) ;; setattr($cls, "scale", $n) ;; delattr($cls, "get")
            setattr($cls, "scale", 2.5)
            setattr($cls, "x", property(lambda self: 8, lambda self, value: note(0))) ;; setattr(Sub@@, "twice", 5)
            setattr($cls, "get", staticmethod(lambda by=3: by))
            setattr($cls, "get", classmethod(lambda cls, by=3: by))
            setattr($object, "get", lambda by=0: 77) ;; setattr($object, "scale", $n) ;; setattr($object, "extra", 4)
            setattr($object, "__class__", (Other@@, Sub@@, Box@@)[$n % 3]) ;; setattr(Sub@@, "__bases__", (Other@@,))
            setattr($object, "__dict__", {"x": $n, "item": None, "scale": 5}) ;; vars($object).update(x=1, scale=$n)
            setattr($cls, "__getattr__", lambda self, name: answer(object, self, name, "extra"))
            setattr($cls, "__getattribute__", lambda self, name: answer(object, self, name, "x"))
            setattr($cls, "__setattr__", lambda self, name, value: object.__setattr__(self, note(name), value))
            setattr($cls, "__init__", Other@@.__init__) ;; setattr($cls, "__bool__", lambda self: False)
            setattr($cls, "__new__", lambda cls, *given, **named: object.__new__(first(cls, note(1))))
            setattr($cls, "__len__", lambda self: 0) ;; setattr(Sub@@, "__add__", lambda self, other: -1)
            setattr($cls, "__eq__", lambda self, other: 3) ;; setattr($cls.get, "__defaults__", ($n,))
            setattr(Box@@.get, "__code__", Other@@.get.__code__)
        """,
        on_functions="2* helper@@($i) ;; helper@@($n, z=$k) ;; helper@@($n, $k) ;; limit@@ ;; closed@@()",
        of_functions="""
            setattr(helper@@, "__code__", spare@@.__code__) ;; setattr(helper@@, "__defaults__", ($n,))
            setattr(helper@@, "__defaults__", None) ;; helper@@.__kwdefaults__.update(z=$n)
            setattr(helper@@, "__kwdefaults__", {"z": 4}) ;; globals().update(helper@@=spare@@)
            globals().update(limit@@=$n) ;; globals().update(limit@@=0.5) ;; globals().pop("limit@@", 0)
            setattr(closed@@.__closure__[0], "cell_contents", $n) ;; delattr(closed@@.__closure__[0], "cell_contents")
        """,
        on_builtins="""
            abs(-$n) ;; len($l) ;; min($n, $i) ;; math.floor($n / 2) ;; sum(x for x in range($n % 4)) ;; ord("a")
            isinstance($i, int) ;; len([x for x, _ in zip($l, range(2))])
        """,
        of_builtins="""
            setattr(builtins, "abs", lambda x: 5) ;; setattr(builtins, "ord", len) ;; setattr(math, "floor", math.ceil)
            setattr(builtins, "sum", lambda items: len(list(items))) ;; globals().update(len=lambda items: 2)
            globals().update(range=lambda *given: [1, 0]) ;; globals().update(min=max, abs=int)
            globals().pop("len", 0)
            globals().update(isinstance=lambda x, kind: False) ;; globals().update(zip=lambda *given: [(1, 2)])
            globals().update(ValueError=KeyError) ;; vars(builtins).update(real_builtins)
        """,
        int="4* $on_classes ;; 2* $on_functions ;; 2* $on_builtins",
        event="3* $of_classes ;; $of_functions ;; $of_builtins",
        simple="""
            6* note(($on_classes, $on_classes)) |> if $rare: |>     $of_classes |> note(($on_classes, $on_classes))
            3* note($on_functions) |> if $rare: |>     $of_functions |> note($on_functions)
            3* note(($on_builtins, $on_builtins)) |> if $rare: |>     $of_builtins |> note($on_builtins)
            2* note(($same_on_classes, $rare and first(0, $of_classes), $same_on_classes))
            note(helper@@($n, first(2, $rare and $of_functions))) ;; note($sub.get(first(1, $rare and $of_classes)))
            3* if $rare: |>     $event
            $cls.scale = $n ;; Box@@.scale += 1
        """,
    ),
    ending="restore()",
    has_own_globals=True,
)
