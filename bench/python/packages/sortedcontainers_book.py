"""Keeps an order book and a table of scores in sortedcontainers."""
import random

from sortedcontainers import SortedDict, SortedKeyList, SortedSet

rng = random.Random(21)
offers = SortedDict()
scores = SortedKeyList(key=lambda entry: -entry[0])
traders = SortedSet()
traded = ranks = 0
for turn in range(120000):
    price, size, trader = rng.randrange(9000, 11000), rng.randrange(1, 50), rng.randrange(5000)
    offers[price] = offers.get(price, 0) + size
    traders.add(trader)
    if turn % 3 == 0:
        traded += offers.popitem(0)[1]
        scores.add((size * price, trader))
        traders.discard(rng.randrange(5000))
    if turn % 10 == 0:
        traded += sum(offers[near] for near in offers.irange(price - 5, price + 5))
        ranks += scores.bisect_key_left(-price * size) + traders.index(traders[len(traders) // 2])
print(traded, ranks, scores[:3], len(offers))
