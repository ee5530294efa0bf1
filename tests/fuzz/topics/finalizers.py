"""`__del__`, weak references and the collector, which run the program's code in the midst of anything."""

from .topic import Topic, Variable, rules

PRELUDE = """\
import weakref
rescued = []
weak_table = weakref.WeakValueDictionary()
class Noted:
    def __init__(self, name):
        self.name = name
    def __del__(self):
        events.append(("del", self.name))
    def get(self):
        return self.name
class Phoenix(Noted):
    def __del__(self):
        super().__del__()
        rescued[:] = [self]
class Noisy(Noted):
    def __del__(self):
        super().__del__()
        raise KeyError(self.name)
class Acting:
    __slots__ = ("action",)
    def __init__(self, action):
        self.action = action
    def __del__(self):
        self.action()
class Bare:
    pass
def ring(name):
    made = Noted(name)
    made.next = made
def gone(reference):
    events.append(("callback", reference() is None))
def watched(value):
    weakref.finalize(value, note, "finalize").atexit = False
    return value
"""

TOPIC = Topic(
    PRELUDE,
    variables={"ref": Variable("ref", ["weakref.ref(Bare)"], "{}() is None")},
    rules=rules(
        mortal="5* Noted($n) ;; 2* Noted(-$n) ;; Phoenix($n) ;; Noisy($n) ;; Bare() ;; Box@@($n, Noted($k))",
        thing="10* $mortal ;; watched($mortal) ;; Noted($n).get ;; (lambda held=$mortal: 0) ;; {0: $mortal}",
        int="""
            Noted($n).name ;; Noted($n).get() ;; ($ref() is None) ;; len(weak_table) ;; len(rescued)
            len([$mortal, note($n)]) ;; first($int, $mortal) ;; ($mortal is None)
        """,
        event="2* $collect ;; ring($n) ;; rescued.clear()",
        simple="""
            5* $p = $thing ;; 2* $p = None ;; $fresh = $mortal ;; $mortal ;; 2* $o.item = $thing ;; $p = $ref()
            2* $same_p = $mortal |> $ref = weakref.ref($same_p, gone) ;; $ref = weakref.ref($o, gone)
            $o = Box@@($n, $thing) ;; $p = weak_table[$n % 3] = $mortal ;; $p = weak_table.get($n % 3)
            $same_p = Noted($n) |> $fresh = weakref.proxy($same_p) |> $p = None |> note($fresh.name)
            $p = $o.item |> $o.item = None ;; $p, $p = $p, $thing ;; 2* if $rare: |>     $event
            $fresh = Acting(lambda $n=$n, total=total@@: $rare and total.insert(0, $n)) |> note(total@@[0]) \
            |> $fresh = None |> note(total@@[0])
            if $rare: |>     Acting(lambda: $event)
            $fresh = Acting(lambda box=$o: setattr(box, "x", box.x + 1)) |> $i = $o.x |> del $fresh |> note($o.x)
        """,
        compound="""
            for $p in [$mortal, $mortal]: |> $loop
            try: |>     $p = [$mortal, $int, risky($n)] |> except ValueError: |> $block
        """,
    ),
    ending="rescued.clear()\nweak_table.clear()",
)
