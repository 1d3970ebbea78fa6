"""The proof for one week: its documents, set against the USPTO's list of its numbers."""

from __future__ import annotations

from collections.abc import Container, Iterable
from itertools import groupby

from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.record import number_order
from usptotempl.patents.records.weeks import ReadDocument, Week
from usptotempl.patents.runs.history import stored_runs
from usptotempl.patents.sources.bulk.number_list import NumberList
from usptotempl.patents.sources.bulk.products import original_name
from usptotempl.patents.store.store import Store
from usptotempl.patents.store.weekly_files import HeldDocument, held_documents, keep_documents, weekly_files
from usptotempl.patents.summary import WeekCounts

POOREST = -(1 << 62)  # below the fullness of any record


class WeekAccount:
    """`name` is the file's. Without a list, only a document that gave no record can show as a gap."""

    def __init__(self, name: str, reads: list[ReadDocument], listed: NumberList | None) -> None:
        self.name, self._reads, self._listed = name, reads, listed
        self._found = {read.number for read in reads if read.number and not read.fault}

    def gaps(self, asked: Container[str] = ()) -> dict[str, Gap]:
        """Of the numbers `asked` for, or of all. A document with no number may be any: `file#position`."""
        gaps = {}
        for read in self._reads:
            is_wanted = not asked or not read.number or read.number in asked
            if read.fault and read.number not in self._found and is_wanted:
                name = read.number or f"{self.name}#{read.position}"
                words = f"document {read.position} of {self.name}: {read.fault}"
                gaps[name] = Gap(GapKind.UNREADABLE_IN_WEEKLY_FILE, words, name, file=self.name)
        words = f"it is on the USPTO's list for the week, but not in {self.name}"
        if self._listed and self._listed.doubt:
            words += f". It may have been withdrawn: {self._listed.doubt}"
        for number in self.absent():
            if not asked or number in asked:
                gaps.setdefault(number, Gap(GapKind.NOT_IN_WEEKLY_FILE, words, number, file=self.name))
        return gaps

    def absent(self) -> list[str]:
        """Listed, not withdrawn, and without a record."""
        listed = self._listed
        return _in_order(listed.numbers - listed.withdrawn - self._found) if listed else []

    def withdrawn(self) -> list[str]:
        return _in_order(self._listed.withdrawn - self._found) if self._listed else []

    def not_listed(self) -> list[str]:
        return _in_order(self._found - self._listed.numbers) if self._listed else []

    def as_week(self, date: str | None) -> WeekCounts:
        listed = len(self._listed.numbers) if self._listed else None
        return {"date": date, "file": self.name, "documents": len(self._reads), "listed": listed}


def reads_of_day(reads: list[ReadDocument], day: str) -> list[ReadDocument]:
    """One week of a yearly file. A document that gave no date belongs to the weeks of both its neighbours."""
    runs = [(date, list(group)) for date, group in groupby(reads, key=lambda read: read.date)]
    of_day = []
    for place, (date, group) in enumerate(runs):
        neighbours = [other for other, _ in runs[max(place - 1, 0) : place + 2]]
        if date == day or (date is None and day in neighbours):
            of_day += group
    return of_day


def hold(store: Store, week: Week, reads: Iterable[ReadDocument]) -> None:
    """Have the store export these documents. A corrected or reissued file takes over from the one before."""
    file = week.file
    outdated = [
        file_id
        for file_id, other in weekly_files(store).items()
        if original_name(other.path) == original_name(file.path)
        and other.digest != file.digest
        and other.revision <= file.revision
    ]
    before = {held.number: held for file_id in outdated for held in held_documents(store, file_id)}
    numbers = {read.number for read in reads} | before.keys()
    for first, last, is_whole in (run.coverage for run in stored_runs(store).values()) if outdated else ():
        if first and last and is_whole:  # that run's dates stay whole, whatever the correction adds to them
            numbers.update(read.number for read in week.documents if first <= (read.date or "") <= last)
    documents = [
        HeldDocument(number, read.date, read.fullness, read.is_whole)
        for number, read in week.best.items()
        if number in numbers
    ]
    # One that the new file has damaged stays held, as the poorest of copies, so that an export misses it.
    damaged = {read.number for read in week.documents if read.fault} - week.best.keys()
    documents += [
        held._replace(fullness=POOREST, whole=False) for number, held in before.items() if number in damaged
    ]
    keep_documents(store, file, documents, outdated)


def _in_order(numbers: set[str]) -> list[str]:
    return sorted(numbers, key=number_order)
