"""Classes whose metaclass answers for them, and classes that are made while a loop runs."""

from .topic import Topic, definitions, rules

PRELUDE = """\
import abc
import enum
class Recording(dict):
    def __setitem__(self, name, value):
        events.append(name)
        super().__setitem__(name, value)
class Prepared(type):
    @classmethod
    def __prepare__(cls, name, bases, **named):
        return Recording(preset=3)
    def __new__(cls, name, bases, namespace, **named):
        return super().__new__(cls, name, bases, dict(namespace), **named)
class Field:
    def __set_name__(self, owner, name):
        self.size = len(name)
    def __get__(self, instance, owner):
        return self.size + (instance is None)
class Colour(enum.IntFlag):
    RED = 1
    BLUE = 2
"""

DEFINITIONS = """
class Meta@@(type):
    weight = 4
    @property
    def level(cls):
        return len(cls.__name__)
    def size(cls):
        return -1
    def __getitem__(cls, index):
        return index + cls.level
class Rival@@(type):
    level = weight = 20
    def __call__(cls, *given):
        return type.__call__(cls, 50)
class Table@@(metaclass=Meta@@):
    level = 1
    field = Field()
    def __init__(self, x=0):
        self.x = x
    def __init_subclass__(cls, step=1):
        cls.step = step
    @classmethod
    def make(cls, x):
        return cls(x + cls.level)
class Child@@(Table@@, step=2):
    @staticmethod
    def size():
        return 3
class Shape@@(abc.ABC):
    pass
"""

TOPIC = Topic(
    PRELUDE,
    definitions(DEFINITIONS),
    rules=rules(
        table="Table@@ ;; Child@@ ;; (Table@@, Child@@)[$n % 2]",
        asked="""
            2* $table.level ;; $table.weight ;; $table.size() ;; $table[$n] ;; 2* $table($n).x ;; $table().level
            $table.make($k).x ;; $table.field ;; $table().field ;; isinstance($o, $table) ;; issubclass(Box@@, $table)
            isinstance(Child@@(), Table@@) ;; isinstance($o, Shape@@) ;; getattr($table, "absent", 0)
            (2 if $table else 3)
            (Table@@ == Child@@) ;; Colour($n % 4).value ;; (Colour.RED | $n % 4).value
        """,
        change="""
            setattr(Meta@@, "level", $n) ;; delattr(Meta@@, "level")
            setattr(Meta@@, "weight", property(lambda cls: 9))
            setattr(Meta@@, "size", property(lambda cls: lambda: 99)) ;; setattr($table, "weight", $n)
            setattr(Meta@@, "__call__", Rival@@.__call__) ;; setattr($table, "__class__", Rival@@)
            setattr(Meta@@, "__instancecheck__", lambda cls, value: note(1)) ;; Shape@@.register(Box@@)
            setattr(Meta@@, "__subclasscheck__", lambda cls, other: True)
            setattr(Meta@@, "__bool__", lambda cls: False)
            setattr(Meta@@, "__getattr__", lambda cls, name: answer(type, cls, name, "absent"))
            setattr(Meta@@, "__getattribute__", lambda cls, name: answer(type, cls, name, "level"))
            setattr(Meta@@, "__setattr__", lambda cls, name, value: note(name))
            setattr(Meta@@, "field", property(len))
            setattr(Meta@@, "__eq__", lambda cls, other: True) ;; setattr($table, "__name__", "Renamed")
            setattr($table, "__abstractmethods__", frozenset(["make"])) ;; setattr(Meta@@, "__bases__", (Rival@@,))
        """,
        int="8* $asked",
        event="4* $change",
        simple="""
            10* note(($asked, $asked)) |> if $rare: |>     $change |> note(($asked, $asked))
            2* note(($same_asked, $rare and first(0, $change), $same_asked))
            $table.weight = $n
            if $rare: |>     class $fresh($table, step=$n): |>         level = $k \
            |>     note($fresh.make($fresh.step).x)
            if $rare: |>     class $fresh(metaclass=Prepared): |>         size = preset + $n |>     note($fresh.size)
            if $rare: |>     $o = type("Made", (Box@@,), {"get": lambda self, by=$n: by})($n)
        """,
        compound="""
            match $table($n): |>     case Child@@(x=$i): |>     $block |>     case Table@@(level=1): |>     $block
        """,
    ),
)
