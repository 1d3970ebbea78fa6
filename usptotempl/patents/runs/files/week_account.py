"""The proof for one week: its documents, set against the USPTO's list of its numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable
from itertools import groupby

from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.record import number_order
from usptotempl.patents.records.weeks import ReadDocument
from usptotempl.patents.sources.bulk.number_list import NumberList
from usptotempl.patents.summary import WeekCounts

# With more misprints than this in one key, it is the format that has changed.
MOST_MISPRINTS, MOST_MISPRINTED_SHARE = 50, 0.25


class WeekAccount:
    """`name` is the file's. Without a list, only a document that gave no record can show as a gap.

    `left` are the numbers that the file of which this is a correction still gives.
    """

    def __init__(
        self, name: str, reads: list[ReadDocument], listed: NumberList | None, left: Iterable[str] = ()
    ) -> None:
        self.name, self.reads, self.listed = name, reads, listed
        self.found = {read.number for read in reads if read.number and not read.fault}.union(left)

    def gaps(self, asked: Container[str] = ()) -> dict[str, Gap]:
        """Of the numbers `asked` for, or of all. A document with no number may be any: `file#position`."""
        gaps = {}
        for read in (read for read in self.reads if read.fault):
            is_wanted = not asked or not read.number or read.number in asked
            if read.number not in self.found and is_wanted:
                name = read.number or f"{self.name}#{read.position}"
                words = f"document {read.position} of {self.name}: {read.fault}"
                gaps[name] = Gap(GapKind.UNREADABLE_IN_WEEKLY_FILE, words, name, file=self.name)
        words = f"it is on the USPTO's list for the week, but not in {self.name}"
        if self.listed and self.listed.doubt:
            words += f". It may have been withdrawn: {self.listed.doubt}"
        for number in self.absent():
            if not asked or number in asked:
                gaps.setdefault(number, Gap(GapKind.NOT_IN_WEEKLY_FILE, words, number, file=self.name))
        return gaps

    def fault(self, day: str | None) -> Gap | None:
        """What is wrong with the file as a whole."""
        if day and not any(read.date == day for read in self.reads):
            return Gap(GapKind.WEEK_NOT_ON_PORTAL, f"{self.name} has no document of this date", date=day)
        misprinted = Counter(
            key for read in self.reads if read.misprints for key in set(read.misprints) if key
        )
        for key, count in misprinted.most_common(1):
            if count > max(MOST_MISPRINTS, MOST_MISPRINTED_SHARE * len(self.reads)):
                words = f"{key} is faulty in {count:,} documents of {self.name}: too many for misprints"
                return Gap(GapKind.UNREADABLE_IN_WEEKLY_FILE, words, date=day, file=self.name, keys=(key,))
        return None

    def absent(self) -> list[str]:
        """Listed, not withdrawn, and without a record."""
        listed = self.listed
        return _in_order(listed.numbers - listed.withdrawn - self.found) if listed else []

    def withdrawn(self) -> list[str]:
        return _in_order(self.listed.withdrawn - self.found) if self.listed else []

    def not_listed(self) -> list[str]:
        return _in_order(self.found - self.listed.numbers) if self.listed else []

    def as_week(self, date: str | None) -> WeekCounts:
        listed = len(self.listed.numbers) if self.listed else None
        return {"date": date, "file": self.name, "documents": len(self.reads), "listed": listed}


def reads_of_day(reads: list[ReadDocument], day: str) -> list[ReadDocument]:
    """One week of a yearly file. A document that gave no date belongs to the weeks of both its neighbours."""
    runs = [(date, list(group)) for date, group in groupby(reads, key=lambda read: read.date)]
    of_day = []
    for place, (date, group) in enumerate(runs):
        neighbours = [other for other, _ in runs[max(place - 1, 0) : place + 2]]
        if date == day or (date is None and day in neighbours):
            of_day += group
    return of_day


def _in_order(numbers: set[str]) -> list[str]:
    return sorted(numbers, key=number_order)
