# Growth in place must not change which place is assigned, or an id.
rows = [[1], [2]]
for _ in range(2):
    rows[len(rows[0]) - 1] = rows[len(rows[0]) - 1] + [9]
print(rows)

table = [[1], [0]]
table[table[0][-1] - 1] = table[table[0][-1] - 1] + [2]
print(table)

texts = {"a": "x" * 3, "b": ""}
key = {3: "a", 4: "b"}
texts[key[len(texts["a"])]] = texts[key[len(texts["a"])]] + "y"
print(texts)

items, changed = [], 0
for number in range(50):
    before = id(items)
    items = items + [number]
    changed += id(items) != before
print(changed)

len = lambda value: calls.append(1) or calls.__len__() - 1
calls, rows = [], [[1], [2]]
rows[len(rows)] = rows[len(rows)] + [3]
print(rows)
