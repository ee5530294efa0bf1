# Seeded operations on dates and times. Each line is a digest of one operation's results.
import os
import pickle
import random
import sys
import time as clock
import zlib
from datetime import date, datetime, time, timedelta, timezone, tzinfo

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 150
os.environ["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
clock.tzset()
chance = random.Random(13)


class Seasonal(tzinfo):
    def utcoffset(self, moment):
        return timedelta(hours=1) + self.dst(moment)

    def dst(self, moment):
        return timedelta(hours=moment is not None and 4 <= moment.month + moment.fold <= 9)

    def tzname(self, moment):
        return "50%"

    def __repr__(self):
        return "Seasonal()"


class Stamp(datetime):
    pass


ZONES = [None, None, timezone.utc, timezone(timedelta(hours=-3.5), "N"), timezone(timedelta(0, 3601, 7)), Seasonal()]


def day():
    return date.fromordinal(chance.choice([1, 3652059, chance.randint(1, 3652059), chance.randint(737000, 740000)]))


def hour():
    fields = [chance.choice([0, chance.randrange(limit)]) for limit in (24, 60, 60, 10**6)]
    return time(*fields, chance.choice(ZONES), fold=chance.randrange(2))


def moment():
    return chance.choice([datetime, datetime, Stamp]).combine(day(), hour())


def near_change():
    start = chance.choice([datetime(2024, 3, 10), datetime(2024, 11, 3)])
    return (start + timedelta(minutes=chance.randrange(240))).replace(fold=chance.randrange(2))


def amount():
    return chance.choice([0, 1, -2, 7, 0.5, -2.5, 1e-7, chance.uniform(-1e3, 1e3), chance.randint(-(10**9), 10**9)])


def span():
    return timedelta(microseconds=chance.randint(-9, 9) * chance.randrange(10 ** chance.randrange(19)))


def garbled(text):
    for _ in range(chance.randrange(3)):
        place = chance.randrange(len(text) + 1)
        text = text[:place] + chance.choice(["", "", *"0249-:.+WTZ "]) + text[place + chance.randrange(2) :]
    return chance.choice([text, text, text.replace(":", ""), text.replace("-", "", 2)])


def iso_text():
    value = moment()
    return garbled(chance.choice([value.isoformat(), value.strftime("%G-W%V-%uT%H:%M"), str(value.date())]))


def layout():
    return chance.choice(["", "-", " "]).join(
        "%" + letter for letter in chance.sample("YmdHMSfz", chance.randint(3, 8))
    )


def directives():
    return " ".join("%" + chance.choice([*"aAbBcCdeFfGHIjmMpSTuUVwxyYzZ%", ":z", "-d"]) for _ in range(3))


def read_back(value, form):
    form = form if "%Y" in form else "%Y " + form
    try:
        return datetime.strptime(garbled(value.strftime(form)), form)
    except ValueError:
        return None


def report(name, function, *makers):
    lines = []
    for _ in range(ROUNDS):
        operands = [make() for make in makers]
        try:
            result = repr(function(*operands))
        except (ArithmeticError, TypeError, ValueError) as error:
            result = f"{type(error).__name__}: {error}"
        lines.append(f"{name} {operands}: {result}")
    print("\n".join(lines) if len(sys.argv) > 1 else f"{name} {zlib.crc32(''.join(lines).encode()):08x}")


report("timedelta", timedelta, *[amount] * 6)
report("span forms", lambda a: (str(a), -a, abs(a), hash(a), a.total_seconds()), span)
report("span and span", lambda a, b: (a + b, a - b, a < b, a / b, divmod(a, b)), span, span)
report("span and number", lambda a, b: (a * b, a / b, a // int(b)), span, amount)
report("calendar", lambda a: (a.isocalendar(), a.weekday(), a.timetuple(), a.ctime(), a.toordinal()), day)
report("week", lambda a: date.fromisocalendar(*a.isocalendar()), day)
report("day and span", lambda a, b: (a + b, a - b), day, span)
report("moment and span", lambda a, b: (a + b, a - b), moment, span)
report("two moments", lambda a, b: (a == b, a < b, a - b), moment, moment)
report("two hours", lambda a, b: (a == b, a >= b), hour, hour)
report("zones", lambda a, b: (a.astimezone(b), a.astimezone(b) == a), moment, lambda: chance.choice(ZONES))
report("aware", lambda a: (a.tzinfo and hash(a), a.utcoffset(), a.dst(), a.tzname(), a.utctimetuple()), moment)
report("timestamp", lambda a: (a.timestamp(), datetime.fromtimestamp(a.timestamp(), a.tzinfo)), moment)
report("local", lambda a: (a.timestamp(), datetime.fromtimestamp(a.timestamp()), a.astimezone()), near_change)
report("iso", lambda a: (str(a), a.isoformat("_", "milliseconds"), a.timetz().isoformat("minutes")), moment)
report("read iso", datetime.fromisoformat, iso_text)
report("read iso time", time.fromisoformat, lambda: garbled(hour().isoformat()))
report("strftime", lambda a, b: (a.strftime(b), format(a.date(), b), format(a.timetz(), b)), moment, directives)
report("strptime", read_back, moment, layout)
report(
    "pickle",
    lambda a, b: (pickle.loads(pickle.dumps((a, a.timetz()), b)), a.__reduce_ex__(b)),
    moment,
    lambda: chance.randrange(6),
)
