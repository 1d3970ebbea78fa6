"""Which numbers issue on which Tuesday. Each week owns a block of each series, so a number gives its date."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta
from math import ceil
from typing import NamedTuple
from zlib import crc32

from usptotempl.demo.catalogue import CatalogueEntry, split_number
from usptotempl.demo.samples.patent import MODERN_ERA

FIRST_ISSUE = date(1976, 1, 6)
PAPER_ISSUE, PAPER_COUNT = date(1979, 7, 3), 819
_BLOCKS_HOLD = 1200  # patents a week; larger weeks get wider blocks


class NumberSeries(NamedTuple):
    type: str
    first: int
    block: int
    old_kind: str
    modern_kind: str


# The paper's week begins at 4159541, D252199, PP4435 and RE30041.
SERIES = {
    "": NumberSeries("utility", 3930221, 1260, "A", "B2"),
    "D": NumberSeries("design", 241279, 60, "S", "S"),
    "PP": NumberSeries("plant", 3889, 3, "P", "P2"),
    "RE": NumberSeries("reissue", 28767, 7, "E", "E"),
}


def series_of(number: str) -> NumberSeries:
    return SERIES[number.rstrip("0123456789")]


def tuesdays() -> list[date]:
    """Every issue date up to today."""
    return [FIRST_ISSUE + timedelta(weeks=week) for week in range(_latest_week() + 1)]


def _latest_week() -> int:
    return (date.today() - FIRST_ISSUE).days // 7


class Numbering:
    def __init__(self, per_week: int | None) -> None:
        self._per_week = per_week
        self._widening = ceil((per_week or 1) / _BLOCKS_HOLD)

    def entries(self, day: date) -> Iterator[CatalogueEntry]:
        week, weekday = divmod((day - FIRST_ISSUE).days, 7)
        if weekday == 0:
            for prefix, count in self._counts(week).items():
                for position in range(count):
                    yield self._entry(prefix, week, day, position)

    def find(self, number: str) -> CatalogueEntry | None:
        parts = split_number(number)
        if parts is None or parts[0] not in SERIES:
            return None
        prefix, serial = parts
        week, position = divmod(serial - SERIES[prefix].first, SERIES[prefix].block * self._widening)
        if position >= self._counts(week).get(prefix, 0):
            return None
        return self._entry(prefix, week, FIRST_ISSUE + timedelta(weeks=week), position)

    def _counts(self, week: int) -> dict[str, int]:
        if not 0 <= week <= _latest_week():
            return {}
        total = self._per_week
        if total is None:
            is_paper_week = FIRST_ISSUE + timedelta(weeks=week) == PAPER_ISSUE
            total = PAPER_COUNT if is_paper_week else 700 + crc32(b"%d" % week) % 201
        if total < 4:
            return {"": total}
        others = {"D": max(1, total // 20), "PP": max(1, total // 400), "RE": max(1, total // 172)}
        return {"": total - sum(others.values()), **others}

    def _entry(self, prefix: str, week: int, day: date, position: int) -> CatalogueEntry:
        series = SERIES[prefix]
        first = series.first + week * series.block * self._widening
        kind = series.modern_kind if day >= MODERN_ERA else series.old_kind
        if kind == "B2" and position % 5 == 1:
            kind = "B1"  # never published as an application
        # In every run of 23 patents, three are one family.
        eldest = position - position % 23 + 2 if position % 23 in (3, 4) else position
        # Scattered, so that the order of a listing is not the order of the numbers.
        family = 20_000_000 + ((first + eldest) * 48_271) % 59_999_999
        return CatalogueEntry(f"{prefix}{first + position}", kind, day, None if prefix == "D" else family)
