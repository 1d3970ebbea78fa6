"""A run over the USPTO's weekly files. Every week, document and listed number is accounted for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from usptotempl.common.output import Output
from usptotempl.common.words import counted, first_few
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.record import Patent, number_order
from usptotempl.patents.records.weeks import FILTERED_KEYS, ReadDocument, Week
from usptotempl.patents.runs.files.file_run import FileRun
from usptotempl.patents.runs.files.week_account import WeekAccount, reads_of_day
from usptotempl.patents.runs.history import Coverage, StoredRun, save_run
from usptotempl.patents.sources.bulk.matching import matches
from usptotempl.patents.sources.bulk.number_list import NumberList
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.summary import Summary
from usptotempl.routing.router import Router

WITHDRAWN = Gap(GapKind.WITHDRAWN, "does not exist: it was withdrawn")
UNMATCHED = Gap(
    GapKind.NOT_IN_SELECTION, "does not exist in these weeks, or does not match the rest of the selection"
)


class BulkRun(FileRun):
    """It is told of each week in turn, by `enter` or `miss_week`, and then by `finish` that all are done."""

    def __init__(
        self,
        summary: Summary,
        output: Output,
        router: Router[Patent],
        processes: int | None,
        selection: Selection,
    ) -> None:
        super().__init__(summary, output, router, processes)
        self.selection, self.coverage = selection, Coverage.of(selection)
        self._asked = set(selection.numbers)
        self._filtered = [key for term, key in FILTERED_KEYS.items() if getattr(selection, term)]
        self._without_cpc = 0
        summary.expected = 0

    @property
    def is_full(self) -> bool:
        return self.summary.listed == self.selection.limit

    def miss_week(self, day: date, kind: GapKind, words: str) -> None:
        self.summary.missing.append(Gap(kind, words, date=str(day)))

    def enter(self, day: date, week: Week, yearly: bool, listed: NumberList | None, fetched: bool) -> None:
        """Take the selected documents of the week, and note its gaps."""
        reads = reads_of_day(week.documents, str(day)) if yearly else week.documents
        account = WeekAccount(week.name, reads, listed)
        if not any(read.date == str(day) for read in reads):
            self.miss_week(day, GapKind.WEEK_NOT_ON_PORTAL, f"{week.name} has no document of this date")
        elif self.selection.cpc and not any(read.facts.cpc for read in reads):
            words = f"{week.name} has no CPC classes, so the filter cannot be applied"
            self.miss_week(day, GapKind.WEEK_WITHOUT_CPC, words)
        chosen = []
        for read in self._selected(day, week, reads):
            if self.is_full:
                self.summary.limited = True
                break
            chosen.append(read)
            self.summary.listed += 1
        self.add_documents(week, chosen, lambda read: str(read.number), fetched)
        self.conclude()
        if not self.summary.limited:
            # A gap counts whatever the filters are, since no one can tell whether it would have matched.
            self.summary.missing += [
                replace(gap, date=str(day)) for gap in account.gaps(self._asked).values()
            ]
        self._note_week(day, account, [read for read in chosen if read.date != str(day)])

    def finish(self) -> None:
        summary = self.summary
        summary.proven = True
        accounted_for = self.numbers | {gap.number for gap in summary.missing}
        for number in [] if summary.limited else self.selection.numbers:
            if number not in accounted_for:
                summary.missing.append(
                    (WITHDRAWN if number in summary.withdrawn else UNMATCHED).about(number)
                )
                summary.expected = (summary.expected or 0) + 1
        if unlisted := [str(week["date"]) for week in summary.weeks if week["listed"] is None]:
            self.warn(
                f"No list confirmed {counted(len(unlisted), 'week')} ({first_few(unlisted)}). "
                "Each zip was whole, and every document in it is accounted for."
            )
        if self._without_cpc:
            documents = counted(self._without_cpc, "document")
            self.warn(f"The filters passed over {documents} to which the file gives no CPC class.")

    def _selected(self, day: date, week: Week, reads: list[ReadDocument]) -> Iterator[ReadDocument]:
        selection = self.selection
        for read in sorted(reads, key=lambda read: number_order(read.number or "")):
            if read.fault or not read.number or (self._asked and read.number not in self._asked):
                continue
            if matches(selection, read.facts):
                if read is week.best[read.number] and read.number not in self.numbers:
                    yield read
                else:
                    self.summary.duplicates += 1
            elif keys := tuple(key for key in self._filtered if key in read.doubts):
                doubt = read.doubts[keys[0]]
                words = f"document {read.position} of {week.name} might match the filters, but {doubt}"
                self.summary.missing.append(
                    Gap(GapKind.UNREADABLE_IN_WEEKLY_FILE, words, read.number, str(day), week.name, keys)
                )
            elif selection.cpc and not read.facts.cpc and read.number.isdigit():
                self._without_cpc += 1

    def _note_week(self, day: date, account: WeekAccount, strays: list[ReadDocument]) -> None:
        summary = self.summary
        self.add_account(account, str(day))
        summary.expected = summary.listed + sum(not gap.is_week for gap in summary.missing)
        if strays:
            numbers = first_few([str(read.number) for read in strays])
            self.warn(f"{account.name} holds {counted(len(strays), 'document')} of another date: {numbers}.")
        if unlisted := account.not_listed():
            documents = counted(len(unlisted), "document")
            self.warn(f"{account.name} holds {documents} that its week's list lacks: {first_few(unlisted)}.")
        save_run(self.store, StoredRun(summary, self.coverage), [])  # so that an export knows of a kill
