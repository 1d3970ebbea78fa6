"""A run over the USPTO's weekly files. Every week, document and listed number is accounted for."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from usptotempl.common.output import Output
from usptotempl.common.words import counted, first_few
from usptotempl.patents.record import Patent, number_order
from usptotempl.patents.runs.bulk.week_account import WeekAccount, hold, reads_of_day
from usptotempl.patents.runs.bulk.week_records import FILTERED_KEYS, Read, WeekRecords
from usptotempl.patents.runs.history import Coverage, StoredRun, save_run
from usptotempl.patents.runs.ledger import Entry, Status
from usptotempl.patents.runs.run import Run
from usptotempl.patents.sources.bulk.matching import matches
from usptotempl.patents.sources.bulk.number_list import NumberList
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.summary import NO_SUCH_NUMBER, Summary
from usptotempl.routing.router import Router


class BulkRun(Run):
    """It is told of each week in turn, by `enter` or `miss_week`, and then by `finish` that all are done."""

    def __init__(
        self, summary: Summary, output: Output, router: Router[Patent], selection: Selection
    ) -> None:
        super().__init__(summary, output, router)
        self.selection, self.coverage = selection, Coverage.of(selection)
        self._asked, self._taken = set(selection.numbers), set[str]()
        self._filtered = [key for term, key in FILTERED_KEYS.items() if getattr(selection, term)]
        self._without_cpc = 0
        summary.expected = 0

    @property
    def is_full(self) -> bool:
        return len(self.entries) == self.selection.limit

    def miss_week(self, day: date, reason: str) -> None:
        self.summary.missing.append({"number": f"the week of {day}", "reason": reason, "date": str(day)})

    def enter(
        self, day: date, week: WeekRecords, yearly: bool, listed: NumberList | None, fetched: bool
    ) -> list[Entry]:
        """Take the selected documents of the week, and note its gaps. Returns the new entries."""
        reads = reads_of_day(week.reads, str(day)) if yearly else week.reads
        account, before = WeekAccount(week.name, reads, listed), len(self.entries)
        if not any(read.date == str(day) for read in reads):
            self.miss_week(day, f"{week.name} has no document of this date")
        elif self.selection.cpc and not any(read.facts.cpc for read in reads):
            self.miss_week(day, f"{week.name} has no CPC classes, so the filter cannot be applied")
        chosen = []
        for read in self._selected(day, week, reads):
            if self.is_full:
                self.summary.limited = True
                break
            chosen.append(read)
            self._add(week, read, fetched)
        hold(self.store, week, chosen)
        if not self.summary.limited:
            self._note_gaps(day, account)
        self._note_week(day, account, [read for read in chosen if read.date != str(day)])
        return self.entries[before:]

    def finish(self) -> None:
        summary = self.summary
        summary.proven = True
        accounted_for = self._taken | {missing["number"] for missing in summary.missing}
        for number in [] if summary.limited else self.selection.numbers:
            if number not in accounted_for:
                why = (
                    ": it was withdrawn"
                    if number in summary.withdrawn
                    else " in these weeks, or does not match the rest of the selection"
                )
                summary.missing.append({"number": number, "reason": NO_SUCH_NUMBER + why})
                summary.expected = (summary.expected or 0) + 1
        if unlisted := [str(week["date"]) for week in summary.weeks if week["listed"] is None]:
            self.warn(
                f"No list confirmed {counted(len(unlisted), 'week')} ({first_few(unlisted)}). "
                "Each zip was whole, and every document in it is accounted for."
            )
        if self._without_cpc:
            documents = counted(self._without_cpc, "document")
            self.warn(f"The filters passed over {documents} to which the file gives no CPC class.")

    def _selected(self, day: date, week: WeekRecords, reads: list[Read]) -> Iterator[Read]:
        selection = self.selection
        for read in sorted(reads, key=lambda read: number_order(read.number or "")):
            if read.fault or not read.number or (self._asked and read.number not in self._asked):
                continue
            if matches(selection, read.facts):
                if read is week.fullest[read.number] and read.number not in self._taken:
                    yield read
                else:
                    self.summary.duplicates += 1
            elif doubts := [read.doubts[key] for key in self._filtered if key in read.doubts]:
                reason = f"document {read.position} of {week.name} might match the filters, but {doubts[0]}"
                self.summary.missing.append({"number": read.number, "reason": reason, "date": str(day)})
            elif selection.cpc and not read.facts.cpc and read.number.isdigit():
                self._without_cpc += 1

    def _add(self, week: WeekRecords, read: Read, fetched: bool) -> None:
        assert read.number
        self._taken.add(read.number)
        self.entries.append(
            Entry(
                read.number,
                status=Status.EXTRACTED,
                number=read.number,
                fetched=fetched,
                record=week.record(read),
            )
        )

    def _note_gaps(self, day: date, account: WeekAccount) -> None:
        """A gap counts whatever the filters are, since no one can tell whether it would have matched."""
        for name, reason in account.gaps().items():
            if not self._asked or name in self._asked or "#" in name:
                self.summary.missing.append({"number": name, "reason": reason, "date": str(day)})

    def _note_week(self, day: date, account: WeekAccount, strays: list[Read]) -> None:
        summary = self.summary
        summary.weeks.append(account.as_week(str(day)))
        summary.withdrawn += account.withdrawn()
        summary.listed = len(self.entries)
        summary.expected = summary.listed + sum(
            not gap["number"].startswith("the week") for gap in summary.missing
        )
        if strays:
            numbers = first_few([str(read.number) for read in strays])
            self.warn(f"{account.name} holds {counted(len(strays), 'document')} of another date: {numbers}.")
        if unlisted := account.not_listed():
            documents = counted(len(unlisted), "document")
            self.warn(f"{account.name} holds {documents} that its week's list lacks: {first_few(unlisted)}.")
        save_run(self.store, StoredRun(summary, self.coverage), [])  # so that an export knows of a kill
