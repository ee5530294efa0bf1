"""What compiled code inlines or never makes: special methods, named attributes, spread calls and quiet handlers."""

from .topic import Topic, Variable, definitions, rules

DEFINITIONS = """
class Held@@:
    def __init__(self, item):
        self.item = item
    def __repr__(self):
        return "held"
class Quantity@@:
    def __init__(self, n, odd=None):
        self.n, self.odd = n, odd
    def __repr__(self):
        return "quantity"
    def __lt__(self, other):
        return self.n < getattr(other, "n", other) if self.odd is None else self.odd
    def __eq__(self, other):
        return risky(self.n + 1) % 3 == 0 if self.odd is None else self.odd
    def __contains__(self, item):
        return item % 2 == self.n % 2 if self.odd is None else self.odd
    def __len__(self):
        return self.n % 3 if self.odd is None else self.odd
    def __neg__(self):
        return Quantity@@(-self.n, self.odd)
    def __rmul__(self, other):
        return other * self.n if self.odd is None else self.odd
    def __call__(self, *parts, by=1, **rest):
        return self.n * by + len(parts) + len(rest)
    def __getattr__(self, name):
        if self.n % 5 == 0:
            raise AttributeError(name)
        return len(name)
class Rounds@@:
    def __init__(self, left, item=None):
        self.left, self.item = left, item
    def __iter__(self):
        return self
    def __next__(self):
        held, self.item = self.item, None
        if self.left <= 0:
            raise StopIteration(Held@@(held))
        self.left -= 1
        return risky(self.left + 1)
class Field@@:
    def __get__(self, owner, kind):
        return getattr(owner, "_size", 4)
    def __set__(self, owner, value):
        object.__setattr__(owner, "_size", value)
class Frozen@@:
    size = Field@@()
    def __init__(self, size, item=None):
        super().__init__()
        object.__setattr__(self, "item", item)
        if size % 5:
            object.__setattr__(self, "size", size)
    def __enter__(self):
        return self.item
    def __exit__(self, kind, error, trace):
        return kind is KeyError
class Pair@@(tuple):
    def __new__(cls, left, right=None):
        return tuple.__new__(cls, (left, right)) if left % 97 != 13 else [left, right]
def forward@@(target, *parts, **names):
    return target(0, *parts, extra=1, **names)
def refuse@@(n, item):
    half = n / 2
    if n % 3 == 0:
        raise (ValueError if n % 301 else Minor)(half, Held@@(item))
    if n % 4 == 0:
        raise KeyError(Held@@(item))
    return n
def tolerate@@(table, key, item):
    try:
        return table[key]
    except KeyError:
        return -1
"""

TOPIC = Topic(
    definitions=definitions(DEFINITIONS),
    variables={"u": Variable("amount", ["Quantity@@(2)"], "{}.n")},
    rules=rules(
        odd="NotImplemented ;; 0 ;; [1] ;; (-1) ;; True ;; 2**70",
        quantity="2* $u ;; 3* Quantity@@($n) ;; 2* Quantity@@($i, $odd if $rare else None) ;; (-Quantity@@($n))",
        thing="Pair@@($n, $thing) ;; Frozen@@($n, $thing)",
        bool="""
            2* ($quantity < $quantity) ;; ($quantity == $k) ;; ($n in $quantity) ;; (not $quantity)
            hasattr(Frozen@@($n), "_size") ;; hasattr($o, "missing")
        """,
        int="""
            len($quantity) ;; (2 * $quantity) ;; $quantity.other ;; $quantity($thing, by=$k) ;; Frozen@@($n).size
            forward@@($quantity, $thing, by=2) ;; forward@@($u, **{"extra" if $rare else "by": 3})
            Pair@@($n, $thing)[0] ;; getattr($o, "x" if $often else "scale") ;; next(Rounds@@($n % 5, $thing))
            2* tolerate@@({0: 1, 2: 3}, $n % 4, $thing)
        """,
        failing="""
            3* $i = refuse@@($n, $thing) ;; 2* $i = {0: 1, 1: 2}[$n % 3] ;; $i = $l[$n % 7] ;; $i = ($o, $n)[$n % 2].x
            $i = int("1x"[: $n % 3]) ;; if $often: |>     raise KeyError(Held@@($thing))
            if $often: |>     raise Fault($n, $thing)
            $i = first($thing, refuse@@($n + 1, $p)) is None
        """,
        quiet="""
            3* pass ;; 3* $i += 1 ;; $p = None ;; $p = $thing ;; $o.item = None ;; $f = $f * 1e7 + 1 ;; $l[0] = $n
            2* if $rare: |>     note(story(sys.exception()))
            $i = $i // ($n - $late) % 9 ;; if $rare: |>     raise
        """,
        taken="3* Exception ;; (KeyError, ValueError) ;; LookupError ;; Exception as $fresh",
        simple="setattr($o, 'x', $int % 99) ;; $u = Quantity@@($n) ;; if $rare: |>     $u.odd = $odd",
        compound="""
            10* try: |>     $failing |> except $taken: |>     $quiet |>     $quiet
            2* try: |>     $failing |> except KeyError: |>     $quiet |> except $taken: |>     $quiet |> else: |> $block
            2* for $fresh in range(3): |>     try: |>         $failing |>         break |>     except $taken: \
            |>         $quiet
            2* for $i in Rounds@@($n % 4, $thing): |> $loop
            with Frozen@@($n, $thing) as $p: |> $block
        """,
    ),
    needs=("exceptions",),
)
