"""Names share lists, dicts and objects, and operands are evaluated from left to right."""

log = []
counter = 0


def note(value):
    global counter
    counter += 1
    log.append(value)
    return value


def grow(items):
    items.append(len(items))
    return len(items)


def pair(first, second=10, *, third=100):
    return first * 2 + second + third


a = [1]
b = a
a = a + [2]
b += [3]
c = b
c.append(4)
print(a, b, c, b is c, a is b, a == [1, 2], a < b)
rows = [[0] * 2] * 2
rows[0][0] = 5
fresh = [[0] * 2 for _ in range(2)]
fresh[0][0] = 5
print(rows, fresh)

print(note(1) - note(2) * note(3), counter + note(4) + counter, (note(5), counter), [counter, note(6), counter])
print(pair(third=note(7), first=note(8)), note(1) < note(0) < note(9), note(0) and note(10), log)
print(a, grow(a), a, "%s %d" % (a, grow(a)), f"{a} {grow(a)} {a}", str(a) + str(grow(a)))
a[note(0)] = note(11)
a[note(1)] += grow(a)
a[0], a[1] = a[1], a[0]
print(a, log[-3:], a[::-2], a[-100:2], a[4:1:-1], a.pop() + a.pop(0) * len(a))

# A loop sees what is added while it runs, but not a new list under the old name.
queue = [3]
for item in queue:
    if item:
        queue.append(item - 1)
for item in queue:
    queue = queue + [item]
print(queue, item)

ages = {"b": 1, "a": 2, "c": 3}
del ages["b"]
ages["b"] = 4
ages["a"] += 10
print(ages, list(ages.values()), ages.get("z", 0), ages.pop("c"), "a" in ages.keys(), ages == {"b": 4, "a": 12})
try:
    for name in ages:
        ages[name + "!"] = 0
except RuntimeError as error:
    print(error)
groups = {}
for index, (word, size) in enumerate(zip(["x", "yy", "z"], (1, 2, 1)), start=1):
    groups.setdefault(size, []).append((index, word))
print(groups, {1: "int", 1.0: "float", 2.5: "other"}, {(k, k % 2): k * k for k in range(3)})
churn = {}
for i in range(200):
    churn[i] = i
    churn.pop(i - 3, 0)
print(churn, sorted({n % 5 for n in churn}), len(set("hello")))

record = ["bolt", 4, 0.25]
alias = record
alias[1] += 1
label, count, price = record
print(record, label, count * price, sorted([("b", 1), ("a", 1), ("c", 0)], key=lambda p: p[1], reverse=True))
print(max(["aa", "b", "cc"], key=len), min((2, "b"), (2, "a")), any(note(n) > 20 for n in [20, 21, 22]), log[-1])
points = [(0, 0)]
points.append((0.5, 1))
print(points, (1,), (), list(reversed(points)))
