import random

for seed in (0, 2**40, "text", 1.5):
    random.seed(seed)
    cards = list(range(8))
    random.shuffle(cards)
    print(random.random(), random.randint(1, 6), random.getrandbits(70), cards, random.sample(range(100), 3))
    print(random.choices("abc", [5, 1, 1], k=4), f"{random.gauss(0, 1):.9f} {random.betavariate(2, 3):.9f}")


class Lowest(random.Random):
    def _randbelow(self, limit):
        return 0


cards = [1, 2, 3]
Lowest(1).shuffle(cards)
mocked = random.Random(1)
mocked.random = lambda: 0.5
print(cards, Lowest(1).randint(5, 900), round(mocked.gauss(), 6), mocked.randrange(1000))
