# Arithmetic that compiled code keeps in machine words gives what ints of any size give.
EDGES = [0, 1, -1, 2, 255, 2**31, 2**53 + 1, 2**61, 2**62 - 1, -(2**62), 2**62, 2**63, 2**64 - 1, -(2**64) - 5, 3**50]
SMALL = [n for n in EDGES if -(2**62) <= n < 2**62]
MASK = 2**64 - 1

FORMS = [
    "(a * b + 7) & MASK",
    "(a * b - b) & 0xFFFFFFFF",
    "((a << 13) ^ b) & MASK",
    "((a & MASK) >> 7) ^ (b & MASK)",
    "(a * b) % 2**64",
    "(a * b + a) % 1000000007",
    "(b + a * b) % (2**61 - 1)",
    "((a * b) & MASK) % 1000003",
    "((a * 3) & MASK) | 1",
    "a // 7 + a % 7 + b // 8 + b % 8",
    "divmod(a, abs(b) % 1000 + 1)",
    "abs(a) + -b + ~a",
    "min(a, b) - max(a, b, 5)",
    "a < b * 1.0",
    "a / (b or 1)",
    "int(a * 0.5) + round(b * 0.25)",
]

for form in FORMS:
    totals = []
    for numbers in SMALL, EDGES:
        function = eval(f"lambda a, b: {form}")
        answers = {tuple(function(a, b) for a in numbers for b in numbers) for _ in range(30)}
        totals.append((len(answers), hash(answers.pop()) % 10007))
    print(form, totals)


def scramble(state, rounds):
    for _ in range(rounds):
        state ^= (state << 13) & MASK
        state ^= state >> 7
        state = (state * 0x2545F4914F6CDD1D + 1) & MASK
    return state


print([scramble(seed, 3000) for seed in EDGES])
