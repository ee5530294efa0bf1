print(0.1 + 0.2, 1e16, 1e15, 0.0001, 0.00001, 19.99, 123456789.000001, 5e-324, -0.0, 1 / 3)
print(round(2.675, 2), round(0.5), round(1.5), round(25.0, -1), round(25.5, -1), round(-0.001, 2))
print(-7.5 % 2, 7.5 // -2, divmod(1, 0.1), 2.0**0.5, 1.1**2, (-8) ** (1 / 3), float(" 1_0.5e1\n"), (0.1).hex())

# Containers find a NaN by identity.
first, second = float("nan"), float("nan")
print(first == first, first in [first], first in [second], len({first, second, first}))
print(hash(2.0) == hash(2) == hash(2 + 0j), {0.5: "half"}[1 / 2], (1 + 2j) * (3 - 4j) / 2, complex("(1-j)"))
