def swap(pair, new):
    old = pair[0]
    size = len(pair[1])
    pair[0] = new
    return old if size else None


pair = ["a", [1]]


for _ in range(3000):
    swap(pair, "x")
