def scramble(state, rounds):
    for _ in range(rounds):
        state = (state * 6364136223846793005 + 1442695040888963407) & 0x7FFFFFFFFFFFFFFF
    return state


def power_mod(base, exponent, modulus):
    result = 1
    while exponent:
        if exponent & 1:
            result = result * base % modulus
        base = base * base % modulus
        exponent >>= 1
    return result


def noisy(n):
    print(n, end=" ")
    return n


PRIME = 2305843009213693951
print(scramble(1, 50), power_mod(3, PRIME - 1, PRIME), power_mod(5, 10**18, PRIME))
edges = [-9223372036854775807 - 1, -4294967297, -3, -1, 1, 7, 4294967297, 9223372036854775807]
for a in edges:
    print([(a * b - a) % m for b in edges[::3] for m in edges[::2]], [65535 & 1 - b * a for b in edges])
    print(a * a % -1, (a * True) % 10, (a * 0.5 + 1) % 4, (3 * 5 + 0.5) % 2, 3 * 5 % 2.5, 3 * 5 & -2)
print((noisy(PRIME) * noisy(PRIME - 1) + noisy(3)) % noisy(1000), (2 * 3) * (4 * 5) & 7 * 9)
try:
    print(PRIME * PRIME % (PRIME - PRIME))
except ZeroDivisionError as error:
    print(error)
