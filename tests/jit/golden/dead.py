def unused(n):
    n * 3.0
    n + 1
    return n


for _ in range(3000):
    unused(2)
