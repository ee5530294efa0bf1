def choose(n, flag):
    kept = n
    for _ in (1, 2):
        kept = n if flag else kept
    return kept


for _ in range(3000):
    choose(3, True)
