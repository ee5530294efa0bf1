import math
G = [1, 2]
def swap():
    global G
    G = [7, 8]
    return 0
G[swap()] += 5
print(G)
def g():
    for i in range(3):
        try:
            if i == 1:
                continue
            raise KeyError("k")
        except KeyError as e:
            print(e)
            try:
                raise
            except LookupError:
                print("again")
    return i
print(g())
x = 5
print([x for x in range(x)], x, [[y * x for y in range(2)] for x in range(2)])
for x in range(x):
    pass
print(x)
x = "s"
for x in x + "t":
    print(x)
def none():
    print("side")
r = none()
print(r, none(), [none()], r is None, none() == None)
def pick(a, b):
    return a or b
print(pick("", "z"), pick([], [1]), pick(0, 0.0), pick(False, True))
t = (1, (2, "a"))
a, (b, c) = t
print(a, b, c, t[1][1], t < (1, (3, "")), 2 in (1, 2), t[-1])
m = [[1, 2], [3, 4]]
print(m[[0, 1][1]][sum(v for v in [0, 1])], m[sum(i for i in range(2))])
unused = 3.0
un2 = [1]
a = b = []
a.append(1.5)
print(b)
5
x
-a[0]
1 < 2
"doc" + x
a[0]
len(a)
abs(3)
def forever(n):
    while True:
        n += 1
        if n > 3:
            return n
print(forever(0))
def tr(n):
    try:
        return 10 // n
    except ZeroDivisionError:
        return -1
print(tr(0), tr(2))
class P:
    def __init__(self, x):
        self.x = x
        self.items = []
        self.P = 1
    def get(self):
        return self.x
    def never(self, k: int) -> int:
        return k + self.x
class Unused:
    def __init__(self, q):
        self.q = q
class E:
    pass
e1 = E()
e1.v = "a"
p = P(2)
p.items += [1]
p.x *= 3
print(p.get(), p.items, e1.v, not p, not not a, (not a) == True, True == (1 < 2), not 1 == 2)
def size(v): return len(v)
def move(v): return v
def count(a, b, c): return a
def main(): return 1
def y0(index): return index
print(size((1, 2)), move((1.0, True)), count((1,), (1,), (1,)), main(), y0(2))
s = 0
for k, v in {"a": 1}.items():
    s = s + v / 2
print(s, k, 10 - (3 - 2), 2 * (3 + 4), -(-2), (1 | 2) & 3, 7 / 2 * 2, 2 ** 3 ** 2, -2 ** 2, 1 - -1.0, 5 % -3)
words = "b a c".split()
words.sort(reverse=True)
print(words, sorted(words, key=lambda w: (len(w), w)), min(words), all([]), max(len(w) for w in words))
if a:
    z = 1
elif b:
    z = 2  # two
else:
    z = 3
print(z, {}, [], [[]], [[], [1]], [[1], ["a"]], f"", f"{z}" f"{{}}")
def fact(n): return 1 if n < 2 else n * fact(n - 1)
def perms(xs):
    if len(xs) <= 1:
        return [xs]
    return [[x] + p for i, x in enumerate(xs) for p in perms(xs[:i] + xs[i + 1:])]
print(fact(20), perms([1, 2, 3]), perms(["a", "b"]))
def even(n): return True if n == 0 else odd(n - 1)
def odd(n): return False if n == 0 else even(n - 1)
print(even(10))
memo = {}
def fib(n):
    if n not in memo:
        memo[n] = n if n < 2 else fib(n - 1) + fib(n - 2)
    return memo[n]
print(fib(50))
def boom(msg):
    raise ValueError(msg)
def loop(n):
    return loop(n)
if z == 9:
    loop(1)
try:
    boom("x")
except ValueError as err:
    print(f"{err}", str(err) == "x")
é = 3
_ = __x = _Y = é
print(_, __x, _Y)
def half(v): return (v, v / 2)
for q in half(3) if z else (1, 2.0):
    print(q)
tt = ((1, 2), (3, 4))
i = 1
print([u for u in tt[i]], list(tt[i]), tt[i][i], list(reversed("ab")), list(reversed((1, 2.5))), list(reversed(range(3))), sorted({3, 1}))
