"""Built-in iterators, packed lists, methods of str, missing keys, and sites that meet many classes."""

from .topic import Topic, Variable, definitions, rules

PRELUDE = """\
import collections
def holed(n):
    table = dict.fromkeys(range(4), n)
    del table[n % 4]
    return table
def kind_of_size(size):
    class Kind:
        def __init__(self):
            self.size = size
        def area(self, by):
            return self.size * by
    return Kind
"""

DEFINITIONS = """
crowd@@ = [kind_of_size(size)() for size in range(9)]
class Filling@@(dict):
    def __missing__(self, key):
        return risky(len(self) + key[0])
"""

TOPIC = Topic(
    PRELUDE,
    definitions(DEFINITIONS),
    {
        "flags": Variable("flags", ["[False] * 16384", "[True] * 16384", "[True] * 8"], "{}[:4]"),
        "walk": Variable("walk", ["iter([1, 2, 3] * 9)", "iter(dict.fromkeys(range(30)))", "reversed([4, 5] * 9)"], ""),
        "table": Variable("table", ["{1: 2, 3: 4}", "collections.Counter([1, 1, 2])", "holed(1)"]),
        "tally": Variable("tally", ["collections.defaultdict(int)", "collections.Counter()", "Filling@@()"], "len({})"),
        "word": Variable("word", ["'a,b c'", "' \\xe9,\\u4e16 '", "''"]),
    },
    rules(
        ints="""
            3* $l ;; 2* (1, $n) ;; b'abc' ;; reversed($l) ;; $walk ;; $table ;; $table.values() ;; holed($n)
            ($l if $often else (7, 8)) ;; ($l if not ($rare) else range(2))
        """,
        pairs="""
            3* zip($ints, $ints) ;; 2* enumerate($ints) ;; enumerate($ints, $n) ;; $table.items()
            zip($same_walk, $same_walk) ;; zip($l, $ints, strict=True)
        """,
        mark="4* ',' ;; ' ' ;; 'b c' ;; $word ;; ('' if $rare else ',') ;; (None if $rare else 'a')",
        int="""
            3* sum(x * y for x, y in $pairs) ;; max((x + y for x, (y, _) in enumerate($pairs)), default=0)
            2* $flags[$n % 8] ;; $flags[-$n] ;; len($flags) ;; 2* $tally[$n % 5, 'x'] ;; 2* crowd@@[$n % 9].area($i)
            crowd@@[$n % 9].size ;; len($word.split($mark)) ;; $word.find($mark) ;; $word.index($mark)
            $word.startswith(($mark, 'a')) ;; len($word.partition($mark)[2]) ;; len($word.strip($mark).upper())
        """,
        event="""
            $flags.append(True) ;; $flags.__setitem__(1, 5) ;; $table.pop(1, 0) ;; $table.setdefault($n % 6, 1)
            $tally.clear() ;; setattr(type(crowd@@[$n % 9]), 'area', lambda self, by: by)
            setattr(crowd@@[$n % 9], 'area', abs) ;; vars(crowd@@[$n % 9]).pop('size', 0)
        """,
        simple="""
            3* $flags[$n % 8] = $bool ;; 2* $tally[$n % 5, 'x'] += $i ;; 2* if $rare: |>     $event
            2* note(f'{$i:>4}{$word:.2}|{$f:7.2f}{($int)}{($bool)}{($word if $rare else $n):3}')
            $word = ','.join([$word[:3], str($n)]) ;; $word = $word.replace($mark, ' ')[:9] ;; $walk = iter($l * 2)
        """,
        compound="""
            3* for $i, $i in iter($pairs): |> $loop
            for $fresh in iter($pairs): |>     note($fresh) |> $loop
            for $i, $i in $table.items(): |> $loop
            for $i in iter($ints): |> $loop
        """,
    ),
)
