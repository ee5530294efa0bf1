"""Summarises a list of orders with toolz."""
import random
import zlib

from toolz import curried as c
from toolz import assoc, frequencies, join, merge_with, pipe, reduceby, sliding_window, topk, unique, update_in

rng = random.Random(1)
customers = [{"id": i, "region": rng.choice(["north", "south", "east", "west"])} for i in range(500)]
orders = [
    {"customer": rng.randrange(500), "item": f"item{rng.randrange(200)}", "count": rng.randint(1, 9), "price": rng.randint(50, 9000)}
    for _ in range(30000)
]
results = []
for minimum in range(1, 9):
    priced = pipe(orders, c.filter(lambda o: o["count"] >= minimum), c.map(lambda o: assoc(o, "total", o["count"] * o["price"])), list)
    joined = [c.merge(who, order) for who, order in join("id", customers, "customer", priced)]
    by_region = pipe(joined, c.groupby("region"), c.valmap(c.compose(sum, c.pluck("total"))))
    by_item = reduceby("item", lambda total, o: total + o["total"], joined, 0)
    months = merge_with(sum, [frequencies(c.pluck("item", part)) for part in c.partition_all(500, joined)])
    peak = max(map(sum, sliding_window(5, c.pluck("total", joined))))
    tree = {}
    for order in c.take(3000, joined):
        tree = update_in(tree, [order["region"], order["count"]], lambda n: n + 1, 0)
    buyers = c.count(unique(joined, key=c.get("customer")))
    results.append((by_region, topk(5, by_item.items(), key=1), sorted(months.items()), peak, tree, buyers))
print(zlib.crc32(repr(results).encode()))
