"""Whether a date is whole, by its zip, its list and the records held. No run's word counts here."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from usptotempl.patents.file_names import names_front_pages, period_of, revision
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.records.lists import list_in
from usptotempl.patents.records.weeks import Week, WeekRecords
from usptotempl.patents.runs.files.week_account import WeekAccount, reads_of_day
from usptotempl.patents.sources.bulk.container import DamagedFile
from usptotempl.patents.sources.bulk.number_list import NumberList
from usptotempl.patents.store.store import Store
from usptotempl.patents.store.weekly_files import held_numbers, usual_date, weekly_files


class HeldWeeks:
    """A file speaks for the week or the year that its name gives. One that is no zip needs a list."""

    def __init__(self, store: Store, weeks: WeekRecords) -> None:
        self._store, self._weeks, self._files = store, weeks, weekly_files(store)
        self._week, self.list_of = lru_cache(4)(self._read), lru_cache(4)(self._find_list)
        self._by_period, self._lists = defaultdict(list), defaultdict(list)
        for file_id, file in self._files.items():
            period = period_of(file.name) or (usual_date(store, file_id) if file.source == "bulk" else None)
            self._by_period[period].append(file_id)
        self.days = sorted(day for day in self._by_period if day and len(day) == len("1979-07-03"))
        folder = weeks.cache.output.weekly_files
        for path in (*folder.glob("*/*.zip"), *folder.glob("saved/*/*.zip")):
            if names_front_pages(path.name):
                self._lists[period_of(path.name)].append(path)

    def gaps(self, day: str, front_will_do: bool) -> Iterator[Gap] | None:
        """What the date lacks, as it is asked for. None if no file speaks for it."""
        found = self._account(day, front_will_do)
        if isinstance(found, Gap):
            return iter([found])
        return self._lacking(day, *found, front_will_do) if found else None

    def is_all_taken(self, day: str) -> bool:
        """Whether the store holds all that the date's file from the portal gives."""
        if not (found := self._account(day, True)) or isinstance(found, Gap):
            return False
        account, file_id = found
        return self._files[file_id].source == "bulk" and account.found <= held_numbers(self._store, file_id)

    def has_revision(self, day: str, name: str) -> bool:
        """Whether a file of the date is as late a correction as the one of this name."""
        return any(self._files[each].revision >= revision(name) for each in self._file_ids(day))

    def _account(self, day: str, front_will_do: bool) -> tuple[WeekAccount, int] | Gap | None:
        """That of the file which speaks for the date, and the file's id."""
        damage = None
        for file_id in sorted(self._file_ids(day), key=self._precedence, reverse=True):
            if isinstance(week := self._week(file_id), Gap):
                damage = damage or replace(week, date=day)
                continue
            if not front_will_do and any(read.is_front for read in week.documents):
                continue
            is_yearly = file_id in self._by_period[day[:4]]
            reads = reads_of_day(week.documents, day) if is_yearly else week.documents
            account = WeekAccount(week.file.name, reads, self.list_of(day))
            is_checked = account.listed or week.file.name.lower().endswith(".zip")
            if is_checked and any(read.date == day for read in reads):
                return account, file_id
        return damage

    def _file_ids(self, day: str) -> list[int]:
        return [*self._by_period[day], *self._by_period[day[:4]]]

    def _lacking(self, day: str, account: WeekAccount, file_id: int, front_will_do: bool) -> Iterator[Gap]:
        if fault := account.fault(day):
            yield fault
        not_taken = Gap(GapKind.RUN_STOPPED, f"it is in {account.name}, but no crawl has taken it")
        others = map(not_taken.about, sorted(account.found - held_numbers(self._store, file_id)))
        for gaps in (account.gaps().values(), others):
            lacking = (gap for gap in gaps if not self._store.has_record(gap.number, front_will_do))
            yield from (replace(gap, date=day) for gap in lacking)

    def _precedence(self, file_id: int) -> tuple[bool, int, int]:
        file = self._files[file_id]
        return not (file.front or names_front_pages(file.name)), file.revision, file_id

    def _read(self, file_id: int) -> Week | Gap:
        file = self._files[file_id]
        try:
            return self._weeks.read(file, with_tables=False)
        except DamagedFile as damage:
            return Gap(GapKind.DAMAGED_IN_STORE, f"{file.name} cannot be read ({damage}). Crawl it again")

    def _find_list(self, day: str) -> NumberList | None:
        for path in sorted(self._lists[day], key=lambda path: revision(path.name), reverse=True):
            with suppress(DamagedFile, ValueError):
                if listed := list_in(path, day, self._weeks.cache):
                    return listed
        return None
