"""The templates of the programs that work on every kind of value.

Their holes are:
  $int $float $num $bool $str $list $dict $set $obj $any   an expression of that type; a `num` changes type as it runs
  $i $f $n $s $l $d $z $o $r $g                            a variable: those types in order, then a list of floats and
                                                           a list of lists
  $b $q $w $t $u $v $c                                     a bytearray, a deque, a list of strs, a dict keyed by strs
                                                           and tuples, a pair, any value, and a function of an int
  $k $edge $real $text                                     a small int, an int near a limit, a float and a str literal
  $block $loop                                             an indented suite; a loop's may hold break and continue
  $count $call $jump                                       a loop's length, a call of an earlier function, and a
                                                           conditional break, continue, return or yield

Every template grows its value by a bounded amount, so that no loop can exhaust time or memory. NaN and strs stay out
of sets and `in` tests, where identity and hashing are free to differ. Characters stay below U+019B, whose case changed
after Unicode 14.
"""

from templates import templates

VARIABLES = {
    "i": ["$k", "$edge", "$k"],
    "f": ["$real"],
    "n": ["$k", "$real", "True"],
    "s": ["$text"],
    "l": ["[$k, $k, $k]", "list(range(9))", "[$edge, $k]", "[0] * 20"],
    "d": ["{0: $k, 1: $k, 2: $edge}", "defaultdict(int)", "Counter([1, 1, 2])", "dict.fromkeys(range(8), 1)"],
    "z": ["set(range(3))", "set([$k, $k, $edge])"],
    "o": ["Cell@@($k, $real)", "Twin@@($k, $k)"],
    "r": ["[$real, $real, $real]"],
    "g": ["[[$k, $k], [$k, 1, 2]]", "[[1, 2]] * 3"],
    "b": ["bytearray(5)", "bytearray(b'abc')"],
    "q": ["deque([$k, $k], 9)", "deque(range(4))"],
    "w": ["[$text, $text]", "[str(number) for number in range(90)]"],
    "t": ["{'a': $k, 'ab': 2, (0, 1): 3}", "defaultdict(int)", "OrderedDict(a=1, b=2)", "Counter('abca')"],
    "u": ["($k, $k)", "Pair($k, $edge)"],
    "v": ["None", "$k", "$text"],
    "c": ["abs", "accumulator($k)", "lambda x: x + 1"],
}

EDGES = "2**31-1 -2**31 2**32 2**53+1 2**61-1 2**62-1 2**62-40 2**62 -2**62 -2**62+40 2**63-1 -2**63 2**64 3037000500"
REALS = "0.0 -0.0 0.1 0.5 1.0 -1.5 2.75 3.0 1e-7 1e16 -1e22 1e38 7e38 1e-38 1e-45 1e200 1e308 5e-324 123456.789"
TEXTS = ["", "a", "b", "ab", "abc abd", "é", "x,y", " 12 ", "✓ok", "7", "{}'\"\\\n"]

LEAVES = {
    "int": templates("8* $i ;; 3* $k ;; $edge ;; $o.x ;; len($l)"),
    "float": templates("3* $f ;; $real"),
    "num": templates("4* $n ;; $o.y ;; $i ;; $f"),
    "bool": templates("3* ($i < $i) ;; ($i % 3 == 0) ;; ($f >= $f) ;; ($i != $k) ;; ($i > $k) ;; True"),
    "str": templates("3* $s ;; $text ;; $o.text"),
    "list": templates("5* $l ;; $o.items ;; [$i]"),
    "dict": templates("$d"),
    "set": templates("$z"),
    "obj": templates("$o"),
    "any": templates("$i ;; $f ;; $n ;; $s ;; $l ;; $o ;; None ;; 2* $v ;; $u"),
    "key": templates("2* $text ;; $s[:2] ;; ($i % 2, 1) ;; ($i % 3)"),
}

EXPRESSIONS = {
    "int": templates("""
        6* ($int + $int) ;; 4* ($int - $int) ;; 3* ($int * $k) ;; ($int * $edge) ;; 2* ($int * $int % $edge)
        ($int * $int & 1023) ;; 2* ($int // $k) ;; 3* ($int % $k) ;; ($int // $int) ;; ($int % $int) ;; ($int // $edge)
        ($int & $int) ;; ($int | $int) ;; ($int ^ $int) ;; ($int << $int % 67) ;; ($int >> $int % 67) ;; ($int << 1)
        ($int >> 3) ;; (-$int) ;; (~$int) ;; (($int % 1000) ** 2) ;; abs($int) ;; min($int, $int)
        max($int, $int, $int) ;; 2* ($int if $bool else $int) ;; ($int or $int) ;; ($int and $int) ;; ($bool + $int)
        divmod($int, $k)[$k % 2] ;; 3* $l[$int % len($l)] ;; $l[$k] ;; $list[-1] ;; $g[$int % 2][0] ;; len($list)
        len($str) ;; sum($list[:40]) ;; $d.get($int % 9, $int) ;; $d[$int % 4] ;; len($set) ;; ord($str[0])
        $str.find($text) ;; int($float % 1e19) ;; round($float % 1e5) ;; $obj.step() ;; $o.step($k) ;; $obj.size
        $o.scale ;; ($obj + $int) ;; ($int + $o) ;; $o[0] ;; 2* note($int) ;; risky($int) ;; ($i := $int) ;; $l.pop()
        $l.count($k) ;; max($list[:9], default=$k) ;; sum($fresh * $k + $i for $fresh in range($k))
        sum($fresh % 5 for $fresh in range(1, $k + 1) if $fresh != $i) ;; (lambda x, y=$k: x - y + $i)($int)
        Pair($int, right=$int).left ;; ($int, $int)[$bool] ;; hash(($int, $k))
        functools.reduce(lambda a, b: a * 3 - b, $l[:5], $k) ;; next(iter($d), $k) ;; $int.bit_length() ;; 4* $call
        (($int * $int + $int) % $edge) ;; (($i * 6364136223846793005 + $i) & 4611686018427387903) ;; $b[$k] ;; $q[$k]
        $b[$int % len($b)] ;; b"xyz"[$int % 3] ;; $t[$key] ;; 2* $t.get($key, $k) ;; $u[$k % 2] ;; 2* $c($int)
        math.floor($float % 1e19) ;; math.gcd($int, $k) ;; math.isqrt($int) ;; pow($int, 5, 97) ;; (($int % 99) ** 3)
        $o.twice($int) ;; Cell@@.twice($k) ;; $o.make($int).x ;; ($o * $k)
        spread($int, *$l[:3], shift=$k, **{"z": 1})
        spread($int, $k, other=$i) ;; depth($int % 12) ;; cached($int % 7) ;; $l[Odd($int)] ;; Odd($int).missing
        Row($l[:3])[0] ;; (Count($k) + $int) ;; int($bool) ;; int(str($int % 1000)) ;; sum(Countdown($k)) ;; sum($u)
        bisect.bisect($l[:9], $int) ;; len($w) ;; $w.index($str) ;; operator.sub($int, $int) ;; round($int, -1)
    """),
    "float": templates("""
        3* ($float + $float) ;; 2* ($float - $float) ;; 3* ($float * $float) ;; 2* ($float / $float) ;; ($float * $int)
        ($int + $float) ;; ($int / $int) ;; ($int / $k) ;; ($float // $real) ;; ($float % $float) ;; (-$float)
        abs($float) ;; float($int) ;; (abs($float) ** 0.5) ;; ($float ** 2) ;; min($float, $float) ;; max($float, $real)
        $r[$int % 3] ;; sum($r[:30]) ;; sum($fresh * $f for $fresh in $r[:6]) ;; ($float if $bool else $float)
        round($float, 2) ;; note($float) ;; math.sqrt($float) ;; math.sqrt($int) ;; math.fabs($float) ;; ($float / 4)
        round(math.sin($float), 6) ;; round(math.log($float), 6) ;; float($bool) ;; ($f * 1e308 * 0.0)
    """),
    "num": templates("""
        3* ($num + $num) ;; 2* ($num - $num) ;; 2* ($num * $k) ;; ($num * $real) ;; ($num // $k) ;; ($num % $k)
        ($num / $num) ;; (-$num) ;; abs($num) ;; 4* ($int if $bool else $float) ;; ($num if $int % 50 else None)
        ($num or $num) ;; $bool ;; min($num, $num) ;; max($num, $k) ;; sum([$num, $num, $num])
        sum($fresh if $fresh % 3 else $n for $fresh in range(6)) ;; $int ;; $float
    """),
    "bool": templates("""
        3* ($int < $int) ;; 2* ($int == $int) ;; ($int >= $edge) ;; ($int <= $int < $int) ;; ($float < $float)
        ($float == $float) ;; ($float != $f) ;; ($int > $float) ;; ($int == $float) ;; ($num <= $num) ;; ($num != $num)
        ($str < $str) ;; ($str == $str) ;; ($list == $list) ;; ($list < $list) ;; 2* ($int in $list)
        ($int % 9 not in $dict) ;; ($int in $set) ;; ($text in $str) ;; ($int in (1, 2, 5)) ;; ($int in range($k, 50))
        ($l is $list) ;; ($o is not $o) ;; ($n is None) ;; (not $any) ;; 2* ($bool and $bool) ;; 2* ($bool or $bool)
        bool($num) ;; isinstance($num, int) ;; isinstance($obj, Twin@@) ;; any($fresh > $i for $fresh in $l[:9])
        all([$bool, $bool]) ;; (($int, $str) < ($int, $str)) ;; ($set <= $z)
        3* ($v == $v) ;; 2* ($same_v == $same_v) ;; ($v != $any)
        ($same_n != $same_n) ;; ($v is None) ;; 2* ($str in $w) ;; 2* ($key in $t) ;; ($str[:1] in "abé ")
        ($key in ("a", (0, 1), None, 2)) ;; $str[:1].isalpha() ;; $str[-1:].isdigit() ;; $str.startswith("a")
        ($str[:1] <= "b") ;; ($u == $u) ;; ($u < $u) ;; ($bool & $bool) ;; ($bool ^ $bool) ;; ($bool == $bool)
        bool(Odd($int)) ;; ($int in Odd($int)) ;; (Odd($int) < Odd($int)) ;; isinstance($v, (str, tuple)) ;; bool($q)
    """),
    "str": templates("""
        3* ($str + $str[:3]) ;; ($text + $str) ;; ($str[:4] * ($k % 4)) ;; $str[$k:] ;; $str[::-1] ;; $str[$k:$k]
        $str[$k] ;; str($int % 1000) ;; repr($float) ;; f"{$i % 999:>4}|{$f:.3g}|{$s[:3]!r}" ;; f"{$s}{$i % 10}"
        ("%d:%s" % ($int % 99, $str)) ;; $str.upper() ;; $str.strip() ;; $str.replace("a", "b")
        "-".join($str[:9].split()) ;; chr($int % 370 + 32) ;; note($str) ;; ($str if $bool else $text)
        "".join([$fresh for $fresh in $s[:12] if $fresh != "a"]) ;; "{}/{:3}".format($str, $k) ;; $w[$k]
        $str[:1].lower() ;; $b[:4].hex() ;; json.dumps([$i % 9, $s[:3]]) ;; f"{$n}" ;; type($v).__name__
    """),
    "list": templates("""
        4* ($list + [$int]) ;; ([$int] + $list) ;; ($list + $list[:2]) ;; ($list[:3] * ($k % 4)) ;; $list[:]
        $list[$k:] ;; $list[::-1] ;; $list[$k:$k] ;; [$int, $int] ;; [*$list, $int] ;; sorted($list)
        sorted($list[:30], key=lambda x: x % 5) ;; 2* [$fresh + $i for $fresh in $l[:30]]
        [$fresh * $k for $fresh in range($k) if $fresh % 2 or $i] ;; $g[$k % 2] ;; [a - b for a, b in zip($l[:9], $l)]
        [a * b for a in range(3) for b in $l[:2]] ;; list($dict) ;; list($set) ;; list(map(abs, $list))
        list(counter($k)) ;; list(itertools.accumulate($l[:9])) ;; ($list if $bool else $l) ;; ($list or [$k])
        note($list[:9]) ;; list(deque($list, 4)) ;; heapq.nsmallest(3, $list[:20]) ;; list($d.values())
        list($b) ;; list($q) ;; list($u) ;; list($t.values()) ;; copy.deepcopy($g[:2])[0] ;; list(reversed($list))
        list(map($c, $l[:9])) ;; list(filter(None, $list)) ;; list(itertools.islice(($fresh + $i for $fresh in $l), 5))
        [f() for f in [lambda: $fresh + $i for $fresh in range(3)]]
    """),
    "dict": templates("""
        {**$dict, $int % 30: $int} ;; dict($dict) ;; {$fresh % 7: $i for $fresh in $l[:9]} ;; ($dict | $d)
    """),
    "set": templates("""
        ($set | {$int % 99}) ;; ($set & $z) ;; ($z - $set) ;; ($set ^ $z) ;; set($list[:20]) ;; {$i, $i, $i + 8}
    """),
    "obj": templates("Cell@@($int, $num) ;; Twin@@($int, $float) ;; 3* ($o if $bool else $obj)"),
    "any": templates("$int ;; $float ;; $num ;; $bool ;; $str ;; $list ;; $obj ;; ($int, $str) ;; $dict ;; $set"),
    "key": templates("$str[:2] ;; ($int % 3, $k % 2) ;; ($str[:1], $bool) ;; ($int % 3 * 1.0) ;; $bool ;; None"),
}

SIMPLE = templates("""
    8* $i = $int ;; 5* $i += $int ;; 2* $i -= $int ;; $i *= $k ;; $i //= $k ;; $i %= $edge ;; $i ^= $int
    $i, $i = $int, $int ;; $i = $i = $int ;; 3* $f = $float ;; 3* $f += $float ;; $f *= $real ;; $f /= $k
    4* $n = $num ;; 3* $n += $num ;; 2* $s = $str ;; 2* $s += $str[:3] ;; 2* $same_s = $same_s + $str[:2] ;; $s = $s
    $o.text += $text ;; 3* $l = $list ;; 4* $l = $l ;; 6* $same_l = $same_l + [$int]
    $same_l = $same_l + [$int] + [$int] ;; 2* $l += [$int] ;; $same_l = $same_l + $l[:2] ;; 3* $l.append($int)
    3* $l[$int % len($l)] = $int ;; 2* $l[$k] += $int ;; $l[$k:$k] = $list[:3]
    $same_l[0], $same_l[-1] = $same_l[-1], $same_l[0] ;; del $l[$k:] ;; $l.sort() ;; $l.reverse() ;; $l.insert($k, $int)
    heapq.heappush($l, $int) ;; $i, *$l = $list ;; $i, $i = $list[:2] ;; $i, ($f, $s) = $int, ($float, $str)
    2* $g[$k % 2] = $l ;; 2* $same_g[0] = $same_g[0] + [$int] ;; $g[$int % 2][0] += $int ;; $g.append($l) ;; $l = $g[-1]
    $r[$int % 3] = $float ;; $r.append($float) ;; $r[$k % 3] *= $real ;; $r[0] = $int % 9 ;; 2* $d[$int % 20] = $int
    2* $d[$int % 5] += $int ;; $same_d[$i % 7] = $same_d.get($i % 7, 0) + 1 ;; $d.pop($int % 9, 0) ;; del $d[$int % 5]
    $d = $dict ;; $d = $d ;; $z.add($int % 200) ;; $z.discard($int % 9) ;; $z = $set ;; $z |= $z ;; 2* $o.x = $int
    2* $o.x += $int ;; 2* $o.y = $num ;; $o.size = $int ;; $o.items = $l ;; 2* $same_o.items = $same_o.items + [$int]
    $o.items.append($int) ;; $l = $o.items ;; 2* $o = $obj ;; $o.scale = $k ;; Cell@@.scale = $k ;; $o.extra = $int
    Twin@@.step = lambda self, by=0: self.x - by ;; 3* note($any) ;; 2* $call ;; assert $bool or $bool, $k ;; $jump
    $jump ;; 2* $i, $i = divmod($int, $k) ;; $i, $i = halves($int) ;; $i, $i = ordered($int, $int) ;; $i, $i = $u
    $n, $n = ordered($num, $num) ;; $u = $int, $int ;; $u = halves($i) ;; $u = Pair($int, $k) ;; $o[$k] = $int
    $o[0] += $k ;; 2* $same_s = $same_s + $str[:2] + $text ;; $same_o.text = $same_o.text + $text + $s[:1]
    $same_i = $same_i + $int + $int ;; $b[$k] = $int % 300 ;; $b.append($int % 256) ;; $b[$int % len($b)] ^= 1
    $q.append($int) ;; $i = $q.popleft() ;; $q.rotate($k) ;; $w.append($str[:5]) ;; $w[$k] = $str[:5] ;; $w = $w[1:]
    $same_w[0] = $same_w[0] + $text ;; 2* $t[$key] = $int ;; 2* $t[$key] += $k ;; $t.pop($key, 0) ;; $t = $t
    $t.setdefault($key, $k) ;; 2* $v = $any ;; 2* $v = (None, $i, $s, $u, $i)[$int % 5] ;; $v = $v
    $v = $v if $int % 40 else (Odd($i), $f * 1e308 * 0.0, Count(2))[$i % 3] ;; $c = accumulator($int)
    $c = (abs, risky, cached, Odd(2), $o.twice, doubled(abs), lambda x: x - $i)[$int % 8]
    $c = functools.partial(spread, shift=$k) ;; $o = $o.make($int) ;; $o.step = lambda by=0: by ;; del $o.extra
    Cell@@.twice = staticmethod(abs) ;; $i <<= $k % 3 ;; $i |= $k ;; $l *= $k % 2 ;; $d |= {$k: $i}
""")

COMPOUND = templates("""
    5* if $bool: |> $block
    3* if $bool: |> $block |> else: |> $block
    if $any: |> $block |> elif $bool: |> $block |> else: |> $block
    4* try: |> $block |> except Exception as error: |>     caught(error)
    try: |> $block |> except (ArithmeticError, LookupError): |> $block |> else: |> $block
    try: |> $block |> finally: |> $block
    try: |>     risky($int) |> except ValueError as error: |>     raise KeyError($k) from error
    with Guard($bool) as $i: |> $block
    match $any: |>     case 0 | 1 | "a": |>         $i += 1 |>     case [int($i), *_] if $bool: |>         pass \
|>     case Cell@@(int($i), _): |>         note(5) |>     case float() | None: |>         $f = $float
    $fresh = counter($k % 5 + 2) |> try: |>     $i = next($fresh) + $fresh.send($int) |> finally: |>     $fresh.close()
    try: |>     if $bool: |>         raise Fault($int) |> except Fault as error: |>     $i = error.code |> $block
    try: |> $block |> except TypeError: |>     note(1) |>     raise
    $fresh = $int |> if $bool: |>     del $fresh |> note($fresh)
    match $dict: |>     case {0: 1, **$fresh}: |>         note(len($fresh)) |>     case {1: $i}: |>         pass
    match $list: |>     case [$i, *_, 0]: |>         pass |>     case [_, *$l]: |>         note(2)
    if ($v := $any) and $bool: |> $block
    if Odd($int) or $v: |> $block
""")

LOOPS = templates("""
    8* for $i in range($count): |> $loop
    4* for _ in range($count): |> $loop
    for $i in range($count, 0, -1): |> $loop |> else: |> $block
    for $i in range($same_edge - 9, $same_edge + $count - 9): |> $loop
    2* $fresh = 0 |> while $fresh < $count: |>     $fresh += 1 |> $loop
    $fresh = $count |> while ($fresh := $fresh - 1) > 0 and ($bool or $fresh % 9): |> $loop
    3* $fresh = 0 |> for $i in $l: |>     $fresh += 1 |>     if $fresh > $count: |>         break |> $loop
    for $fresh, $i in enumerate($list): |>     if $fresh > $count: |>         break |> $loop
    for $i, $f in zip(range($count), $r): |> $loop
    for $i, $i in list($d.items())[:$count]: |> $loop
    for _, $i in zip(range($count), $d): |> $loop
    for $s in $str[:$count]: |> $loop
    for $n in ([$k] * $count + [$real, $edge, True]): |> $loop
    2* for $i in counter($count): |> $loop
    for $i in Countdown($count): |> $loop
    for $i in ($fresh * 3 for $fresh in range($count)): |> $loop
    for $i in range($k, $count, $k): |> $loop
    for $i in reversed(range($count)): |> $loop
    for $v in ([None, $k, $text, ($k,)] * $count)[:$count] + [Odd($k), $f * 1e308 * 0.0]: |> $loop
    $fresh = 0 |> for $v, $i in $t.items(): |>     $fresh += 1 |>     if $fresh > $count: |>         break |> $loop
""")
