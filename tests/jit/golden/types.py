def longest(first, second):
    best = ""
    for _ in (1, 2):
        best = best + first + second
    return len(best)


for _ in range(3000):
    longest("ab", "c")
