"""Parses dates in several spellings, shifts them and expands recurrence rules with dateutil."""
import random
import zlib
from datetime import datetime, timedelta

from dateutil import parser, rrule
from dateutil.relativedelta import FR, relativedelta

rng = random.Random(2)
SPELLINGS = ["%Y-%m-%dT%H:%M:%S", "%d %B %Y, %I:%M %p", "%a, %d %b %Y %H:%M", "%m/%d/%Y %H:%M:%S"]
START = datetime(2020, 1, 1)

lines = []
for number in range(7000):
    moment = parser.parse((START + timedelta(minutes=rng.randrange(3000000))).strftime(rng.choice(SPELLINGS)))
    lines.append(f"{moment + relativedelta(months=1, weekday=FR(-1))} {relativedelta(moment, START).months}")
    if number % 20 == 0:
        meetings = rrule.rrulestr("FREQ=MONTHLY;BYDAY=TU,TH;BYSETPOS=1,-1;COUNT=24", dtstart=moment)
        lines.append(str(meetings[-1]))
print(zlib.crc32("".join(lines).encode()))
