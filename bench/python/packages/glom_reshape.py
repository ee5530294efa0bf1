"""Validates and reshapes nested API responses with glom."""
import json
import random
import zlib

from glom import Coalesce, Flatten, Iter, Match, Optional, Or, Sum, T, assign, glom

rng = random.Random(3)


def user(i):
    record = {
        "id": i,
        "profile": {"name": f"user {i}", "address": {"city": f"city{rng.randrange(30)}"}},
        "posts": [{"likes": rng.randrange(100), "tags": rng.sample("abcdefgh", 2)} for _ in range(rng.randrange(6))],
    }
    if i % 3:
        record["email"] = f"u{i}@example.org"
    return record


schema = Match({"id": int, "profile": dict, Optional("email"): str, "posts": [{"likes": Or(int, float), "tags": [str]}]})
spec = {
    "name": T["profile"]["name"].title(),
    "city": "profile.address.city",
    "contact": Coalesce("email", "profile.phone", default=None),
    "likes": ("posts", ["likes"], Sum()),
    "tags": ("posts", ["tags"], Flatten(), set, sorted),
    "popular": ("posts", Iter().filter(lambda post: post["likes"] > 50).map("likes").all()),
}
rows = []
for record in map(user, range(1200)):
    glom(record, schema)
    rows.append(assign(glom(record, spec), "meta.source.id", record["id"], missing=dict))
print(zlib.crc32(json.dumps(rows).encode()))
