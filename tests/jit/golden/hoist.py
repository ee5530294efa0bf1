def pick(items, scale):
    total = 0
    for i in range(2):
        total += items[i] * (scale + 1)
    return total


for _ in range(3000):
    pick([1, 2], 1)
