"""zoneinfo.ZoneInfo: finding, reading and caching zones. The native base answers questions about times."""

from __future__ import annotations

from _weakref import ref
from zoneinfo import _common, _tzpath

from _zone_rules import ZoneRules  # type: ignore[import-not-found]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import IO, ClassVar, Self

    Period = tuple[int, int, str]  # the offset, the part of it that is daylight saving, and the name
    Change = tuple[int, int, int, int]

_HOUR = 3600
_RECENT_ZONES = 8


class _RuleReader:
    """Reads a POSIX TZ string, such as CET-1CEST,M3.5.0,M10.5.0/3."""

    def __init__(self, text: str) -> None:
        self.whole = self.rest = text

    def read(self) -> tuple[Period, tuple[Period, Change, Change] | None]:
        name = self.name()
        offset = -self.time(24)
        if not self.rest:
            return (offset, 0, name), None
        summer_name = self.name()
        summer = offset + _HOUR if self.rest.startswith(",") else -self.time(24)
        rule = (summer, summer - offset, summer_name), self.change(), self.change()
        self.require(not self.rest)
        return (offset, 0, name), rule

    def require(self, condition: bool) -> None:
        if not condition:
            raise ValueError(f"Invalid TZ string: {self.whole!r}")

    def take(self, mark: str) -> bool:
        found = self.rest.startswith(mark)
        self.rest = self.rest.removeprefix(mark)
        return found

    def run_of(self, extras: str, letters: bool) -> str:
        length = 0
        for character in self.rest:
            if character not in extras and not (letters and character.isascii() and character.isalpha()):
                break
            length += 1
        self.require(length > 0)
        run, self.rest = self.rest[:length], self.rest[length:]
        return run

    def name(self) -> str:
        quoted = self.take("<")
        name = self.run_of("0123456789+-" if quoted else "", True)
        self.require(not quoted or self.take(">"))
        return name

    def number(self, least: int, most: int, fewest_digits: int = 1) -> int:
        digits = self.run_of("0123456789", False)
        self.require(fewest_digits <= len(digits) <= max(len(str(most)), 1) and least <= int(digits) <= most)
        return int(digits)

    def time(self, most_hours: int) -> int:
        negative = not self.take("+") and self.take("-")
        seconds = self.number(0, most_hours) * _HOUR
        for unit in (60, 1):
            if self.take(":"):
                seconds += self.number(0, 59, 2) * unit
        return -seconds if negative else seconds

    def change(self) -> Change:
        self.require(self.take(","))
        if self.take("M"):
            month = self.number(1, 12)
            self.require(self.take("."))
            week = self.number(1, 5)
            self.require(self.take("."))
            day = self.number(0, 6)
        else:
            month, week = -1 if self.take("J") else 0, 0
            day = self.number(-month, 365)
        return month, week, day, self.time(167) if self.take("/") else 2 * _HOUR


def _savings(indexes: Sequence[int], offsets: Sequence[int], is_summer: Sequence[int]) -> list[int]:
    """A file says only which periods are summer time. By how much is judged from a standard period beside each."""
    savings = [0] * len(offsets)
    for place in range(1, len(indexes)):
        period = indexes[place]
        if not is_summer[period]:
            continue
        for neighbour in indexes[place - 1 : place + (2 if period < len(offsets) - 1 else 0) : 2]:
            if not savings[period] and not is_summer[neighbour]:
                savings[period] = offsets[period] - offsets[neighbour]
    return [saving or (_HOUR if summer else 0) for saving, summer in zip(savings, is_summer, strict=True)]


class ZoneInfo(ZoneRules):  # type: ignore[misc]
    """A time zone of the IANA database. While one is in use, its key gives the same object."""

    __module__ = "zoneinfo"
    __slots__ = ("__weakref__", "_file_text", "_is_cached", "_key")
    _alive: ClassVar[dict[str, ref[ZoneInfo]]] = {}
    _recent: ClassVar[dict[str, ZoneInfo]] = {}
    _file_text: str | None
    _is_cached: bool
    _key: str | None

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        cls._alive = {}
        cls._recent = {}

    def __new__(cls, key: str) -> ZoneInfo:  # noqa: PYI034
        recent = cls._recent
        zone = recent.pop(key, None)
        if zone is None and key in cls._alive:
            zone = cls._alive[key]()
        if zone is None:
            zone = cls.no_cache(key)
            zone._is_cached = True
            # Another thread may have loaded it meanwhile.
            zone = cls._alive.setdefault(key, ref(zone))() or zone
            cls._alive[key] = ref(zone)
        recent[key] = zone
        if len(recent) > _RECENT_ZONES:
            recent.pop(list(recent)[0], None)  # noqa: RUF015
        return zone

    @classmethod
    def no_cache(cls, key: str) -> Self:
        """Loads the zone afresh."""
        path = _tzpath.find_tzfile(key)
        with open(path, "rb") if path is not None else _common.load_tzdata(key) as file:
            return cls._read(file, key, None)

    @classmethod
    def from_file(cls, file_obj: IO[bytes], /, key: str | None = None) -> Self:
        """Reads a zone from a TZif file."""
        return cls._read(file_obj, key, repr(file_obj))

    @classmethod
    def _read(cls, file: IO[bytes], key: str | None, file_text: str | None) -> Self:
        indexes, times, offsets, is_summer, names, rule = _common.load_data(file)
        if any(index >= len(offsets) for index in indexes):
            raise ValueError(f"Invalid transition index found while reading: {max(indexes)}")
        periods = tuple(zip(offsets, _savings(indexes, offsets, is_summer), names, strict=True))
        if rule:
            last, summer = _RuleReader(rule.decode()).read()
        elif periods:
            last, summer = periods[indexes[-1] if indexes else -1], None
        else:
            raise ValueError("No time zone information found.")
        first = next((period for period in periods if not period[1]), periods[0] if periods else last)
        zone: Self = ZoneRules.__new__(cls)
        zone._set_rules(periods, tuple(times), tuple(indexes), first, last, summer)
        zone._key, zone._file_text, zone._is_cached = key, file_text, False
        return zone

    @classmethod
    def clear_cache(cls, *, only_keys: Iterable[str] | None = None) -> None:
        """Makes these keys, or all, load afresh."""
        for key in list(cls._alive) if only_keys is None else only_keys:
            cls._alive.pop(key, None)
            cls._recent.pop(key, None)

    @property
    def key(self) -> str | None:
        return self._key

    def __str__(self) -> str:
        return repr(self) if self._key is None else self._key

    def __repr__(self) -> str:
        name = "zoneinfo.ZoneInfo" if type(self) is ZoneInfo else type(self).__name__
        return f"{name}.from_file({self._file_text})" if self._key is None else f"{name}(key={self._key!r})"

    def __reduce__(self) -> tuple[object, ...]:
        if self._file_text is not None:
            from pickle import PicklingError

            raise PicklingError("Cannot pickle a ZoneInfo file from a file stream.")
        return self._unpickle, (self._key, int(self._is_cached))
