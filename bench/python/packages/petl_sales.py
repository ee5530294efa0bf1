"""Cleans, joins and aggregates CSV tables with petl."""
import random
import zlib

import petl as etl

rng = random.Random(2)
lines = ["id,shop,product,units,price"]
for i in range(11000):
    lines.append(f"{i},{rng.randrange(60)}, product-{rng.randrange(150)} ,{rng.randint(0, 20)},{rng.randint(100, 5000) / 100}")
shops = [("shop", "city")] + [(i, f"city{i % 12}") for i in range(60)]

sales = (
    etl.fromcsv(etl.MemorySource("\n".join(lines).encode()), encoding="utf-8")
    .convert({"id": int, "shop": int, "units": int, "price": float, "product": "strip"})
    .select(lambda row: row.units > 0)
    .addfield("revenue", lambda row: round(row.units * row.price, 2))
    .join(shops, key="shop")
    .cache()
)
summary = sales.aggregate(("city", "product"), {"orders": len, "units": ("units", sum), "best": ("revenue", max)})
checksum = 0
for table in (summary.sort("best", reverse=True), sales.pivot("product", "city", "units", sum), sales.valuecounts("city")):
    sink = etl.MemorySource()
    table.tocsv(sink, encoding="utf-8")
    checksum = zlib.crc32(sink.getvalue(), checksum)
print(checksum)
