# Zones from TZif data made here, so that the system's database plays no part.
import io
import struct
import zlib
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo


def zone(rule, periods=(), transitions=()):
    names = b"".join(name.encode().ljust(4, b"\0") for _, _, name in periods)
    header = b"TZif2" + bytes(15)
    body = b"".join(struct.pack(">q", int(datetime(*start, tzinfo=UTC).timestamp())) for start, _ in transitions)
    body += bytes(index for _, index in transitions)
    body += b"".join(
        struct.pack(">lbb", offset, summer, 4 * place) for place, (offset, summer, _) in enumerate(periods)
    )
    counts = struct.pack(">6l", 0, 0, 0, len(transitions), len(periods), len(names))
    return ZoneInfo.from_file(
        io.BytesIO(header + bytes(24) + header + counts + body + names + f"\n{rule}\n".encode()), rule
    )


PERIODS = [(3208, 0, "LMT"), (3600, 0, "CET"), (10800, 1, "MID")]
TRANSITIONS = [((2023, 3, 1, 1), 1), ((2023, 3, 26, 1), 2), ((2023, 10, 29, 1), 1)]
ZONES = [zone(rule, PERIODS, TRANSITIONS) for rule in ("CET-1CEST,M3.5.0,M10.5.0/3", "")]
ZONES += map(
    zone, ["IST-1GMT0,M10.5.0,M3.5.0/1", "<+1030>-10:30<+11>-11,M10.5.0,M3.5.0", "AAA3BBB,J60/-1,J302/26", "UTC0"]
)
DAYS = [(2023, 2, 28), (2023, 3, 25), (2023, 10, 28), (2024, 2, 29), (2024, 3, 30), (2024, 10, 26), (2024, 10, 29)]

for place in ZONES:
    lines = []
    for day in DAYS:
        for step in range(96):
            moment = datetime(*day, tzinfo=place) + timedelta(minutes=30 * step)
            later = moment.replace(fold=1)
            lines.append(
                f"{moment} {later} {moment.dst()} {later.tzname()} {moment.replace(tzinfo=UTC).astimezone(place)!r}"
            )
    print(repr(place), zlib.crc32("".join(lines).encode()), time(tzinfo=place).utcoffset())

for rule in ("AAA", "AAA25", "AAA1BBB", "AAA1BBB,M13.1.0,M1.1.0", "AAA1BBB,J0,J1", "<A1"):
    try:
        zone(rule)
    except ValueError:
        print("refused", rule)
