"""Lists and strs that may grow in place, while an index, an alias or a failure could show it."""

from .topic import Topic, Variable, definitions, rules

PRELUDE = """\
class Shelf:
    def __init__(self):
        self.items, self.text, self.rows = [0], "a", [[0], [1], [2]]
        self.left = self.right = None
    @property
    def size(self):
        return len(self.rows[0]) + len(self.items)
    @property
    def side(self):
        return self.left if len(self.left.items) % 2 else self.right
    def __getitem__(self, index):
        return self.rows[index]
    def __setitem__(self, index, row):
        note(len(self.rows[index]))
        self.rows[index] = row
class Place:
    def __init__(self, rows):
        self.rows = rows
    def __index__(self):
        return len(self.rows[0]) % 3
    def __repr__(self):
        return "Place"
def shelves():
    shelf = Shelf()
    shelf.left, shelf.right = Shelf(), Shelf()
    return shelf
def width(rows):
    return len(rows[0])
"""

DEFINITIONS = """
grown@@ = [0]
def grow@@(item):
    global grown@@
    grown@@ = grown@@ + [item, len(grown@@)] if len(grown@@) < 50 else [item]
    return len(grown@@)
"""

TOPIC = Topic(
    PRELUDE,
    definitions(DEFINITIONS),
    {
        "rows": Variable("rows", ["[[0], [1], [2]]", "[[0, 1], [2, 3], [4]]", "{0: [0], 1: [1], 2: [2]}", "[[0]] * 3"]),
        "words": Variable("words", ["['a', 'b', 'c']", "{0: 'ab', 1: 'é', 2: 'c'}"]),
        "s": Variable("text label", ["'a'", "str(12)"]),
        "ys": Variable("row other", ["[0]", "[1, 2]"]),
        "shelf": Variable("shelf", ["shelves()"], "{0}.items, {0}.text, {0}.rows, {0}.left.items, {0}.right.items"),
    },
    rules(
        place="0 ;; 0 ;; 1 ;; -1 % 3",
        size="""
            4* len($rows[$place]) ;; $rows[$place][-1] ;; 2* len($words[$place]) ;; len($ys) ;; len($s) ;; width($rows)
            $shelf.size ;; len($shelf.rows[$place]) ;; len($shelf.items)
        """,
        index="""
            4* $size % 3 ;; 2* len($rows[0]) % 3 ;; $size // 2 % 3 ;; $size & 1 ;; $n % 3 ;; $place ;; $size % 4
            ($size + $i) % 3 ;; $size > 2 ;; Place($rows)
        """,
        list="""
            5* $rows[$index] ;; 2* $ys ;; $shelf.items ;; $shelf.rows[$index] ;; $shelf[$index] ;; $shelf.side.items
            $shelf.left.items
        """,
        str="3* $words[$index] ;; 2* $s ;; $shelf.text ;; $shelf.side.text",
        more="3* [$n] ;; [$int % 9] ;; [$size] ;; [1] + [$size] ;; $list[:1] ;; [risky($n)] ;; ([1] if $often else ())",
        letters="'x' ;; '✓' ;; 'x' + str($size % 9) ;; $str[-1] ;; 'y' + $str[-1] ;; 'z' + str(risky($n) % 9)",
        int="2* $size ;; grow@@($n) ;; len(grown@@)",
        thing="$list ;; $str",
        simple="""
            14* $same_list = $same_list + $more ;; 6* $same_str = $same_str + $letters ;; 2* $list += $more
            2* $str += $letters ;; 2* $list = $list + $more ;; 2* $list = $list ;; $str = $str ;; note($size)
            $same_list = $ys = $same_list + $more ;; $same_list, $i = $same_list + $more, $size
            $fresh = id($same_ys) |> $same_ys = $same_ys + [$n] |> note(id($same_ys) == $fresh)
            $fresh = iter($same_list) |> $same_list = $same_list + $more |> note(len(list($fresh)))
            $fresh = ($list[:2],) |> try: |>     $fresh[0] = $fresh[0] + [$n] |> except TypeError: \
            |>     note(str($fresh))
            3* if len($same_list) > 20: |>     $same_list = $same_list[-2:]
        """,
    ),
    makes_cycles=False,
)
