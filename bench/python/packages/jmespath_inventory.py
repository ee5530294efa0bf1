"""Queries an inventory of servers with JMESPath."""
import random
import zlib

import jmespath

rng = random.Random(13)
QUERIES = [
    "racks[].servers[?state == 'up' && load > `50`][].name",
    "racks[*].{zone: zone, disks: sum(servers[].disks[].size), busiest: max_by(servers, &load).name}",
    "sort_by(racks[].servers[], &load)[-3:].[name, tags.role]",
    "length(racks[].servers[?contains(name, '7') || tags.role == 'cache'][])",
]


def server(number):
    return {
        "name": f"host{number}",
        "state": rng.choice(["up", "up", "down"]),
        "load": rng.randrange(100),
        "tags": {"role": rng.choice(["web", "cache", "store"])},
        "disks": [{"size": rng.randrange(1, 9)} for _ in range(3)],
    }


checksum = 0
for round in range(150):
    racks = [{"zone": f"z{rack}", "servers": [server(rack * 12 + i) for i in range(12)]} for rack in range(10)]
    for query in [*QUERIES, f"racks[{round % 10}].servers[?load < `{round}`].name | join(', ', @)"]:
        checksum = zlib.crc32(repr(jmespath.search(query, {"racks": racks})).encode(), checksum)
print(checksum)
