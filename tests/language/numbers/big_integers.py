# Results cross the boundaries of one word, two words and more, in both directions.
for bits in (62, 63, 64, 128, 200):
    edge = 1 << bits
    print(edge - 1, -edge, (edge + 5) - edge, divmod(-edge, 7), divmod(edge, -edge + 1), -edge >> 3, ~edge & (edge + 9))

state = 14695981039346656037
for byte in b"a 64-bit hash":
    state = (state ^ byte) * 1099511628211 % 2**64
print(state, hex(state), hash(state), float(state), state / 3)

print(pow(7, 10**30, 2**89 - 1), pow(3, -1, 10**20 + 1), round(10**25 // 2 * 5, -25), int("9" * 30) + 1)
print(2**53 + 1 == float(2**53 + 1), 10**400 > 1e308, (-(2**70)).to_bytes(9, "big", signed=True))
for attempt in (lambda: str(10**4300), lambda: 1 << 2**62, lambda: float(10**400), lambda: 10**400 / 1):
    try:
        attempt()
    except (ValueError, MemoryError, OverflowError) as error:
        print(type(error).__name__, error)
