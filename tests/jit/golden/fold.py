def twice(a, b):
    if a < b:
        return a * b + a * b if a < b else 0
    return 0


for _ in range(3000):
    twice(3, 4)
