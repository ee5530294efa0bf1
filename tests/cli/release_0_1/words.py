total = 0
for i in range(1, 4):
    total += i**2
print(total)
