"""A run over the USPTO's weekly files. Every week, document and listed number is accounted for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from datetime import date

from usptotempl.common.errors import UserError
from usptotempl.common.output import Output
from usptotempl.common.words import counted, first_few
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.record import Patent, number_order
from usptotempl.patents.records.weeks import ReadDocument, Week
from usptotempl.patents.runs.files.file_run import FileRun
from usptotempl.patents.runs.files.updates import DoneWeeks, Updates
from usptotempl.patents.runs.files.week_account import WeekAccount, reads_of_day
from usptotempl.patents.runs.history import Coverage, numbers_of
from usptotempl.patents.sources.bulk.container import DamagedFile
from usptotempl.patents.sources.bulk.matching import doubt_of, matches
from usptotempl.patents.sources.bulk.number_list import NumberList
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.store.weekly_files import forget_documents, held_documents, weekly_files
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
        self.selection, self._asked = selection, set(selection.numbers)
        self.coverage = Coverage.of(selection)._replace(whole=selection.by_date_alone and not selection.limit)
        self.done = DoneWeeks()
        self._updates = Updates(self, selection)
        summary.expected = 0

    @property
    def is_full(self) -> bool:
        return self.summary.listed == self.selection.limit

    def weeks_to_keep(self, states: Mapping[str, str]) -> DoneWeeks | None:
        """What the last run of this name did, if its weeks are still in these states.

        Not if it took a patent from another file, and that patent's own week is still to come.
        """
        done = self._updates.load()
        if done and done.states.items() <= states.items():
            return None if done.stray_dates & (states.keys() - done.states.keys()) else done
        return None

    def keep_weeks(self, done: DoneWeeks) -> None:
        """Go on from there. Their records stay in the feeds, and are not read again."""
        summary, earlier, self.done = self.summary, done.summary, done
        assert earlier
        for count in ("expected", "listed", "extracted", "partial", "misprints", "duplicates"):
            setattr(summary, count, getattr(earlier, count))
        summary.reused, summary.weeks, summary.withdrawn = earlier.extracted, earlier.weeks, earlier.withdrawn
        summary.missing = [gap for gap in earlier.missing if gap.date in done.states]
        for warning in earlier.warnings:
            self.warn(warning)
        self.numbers = numbers_of(self.store, summary.run)
        self.folder.add_to_feeds()

    def miss_week(self, day: date, kind: GapKind, words: str, file: str | None = None) -> None:
        self.summary.missing.append(Gap(kind, words, date=str(day), file=file))

    def enter(self, day: date, week: Week, yearly: bool, listed: NumberList | None, fetched: bool) -> None:
        """Take the selected documents of the week, and note its gaps."""
        reads = reads_of_day(week.documents, str(day)) if yearly else week.documents
        left = list(self._left_by_correction(week, listed, str(day) if yearly else None))
        account = WeekAccount(week.file.name, reads, listed, (str(r.number) for _, own in left for r in own))
        if fault := account.fault(str(day)):
            self.summary.missing.append(fault)
        elif self.selection.cpc and not any(self._front(week, read).cpc for read in reads if not read.fault):
            words = f"{week.file.name} has no CPC classes, so the filter cannot be applied"
            self.miss_week(day, GapKind.WEEK_WITHOUT_CPC, words)
        strays = []
        for source, own in [(week, reads), *left]:
            chosen = list(self._within_limit(self._selected(day, source, own)))
            self.add_documents(source, chosen, lambda read: str(read.number), fetched and source is week)
            strays += [read for read in chosen if read.date not in (None, str(day))]
        self.conclude()
        lost = self._lost_by_reissue(day, week, listed)
        if not self.summary.limited:
            # A gap counts whatever the filters are, since no one can tell whether it would have matched.
            gaps = (lost | account.gaps(self._asked)).values()
            self.summary.missing += [
                replace(gap, date=str(day)) for gap in gaps if gap.number not in self.numbers
            ]
        self._note_week(day, account, strays)

    def finish(self) -> None:
        summary = self.summary
        # A later week may have given what an earlier one lacks.
        summary.missing = [gap for gap in summary.missing if gap.number not in self.numbers]
        self._count_expected()
        self.done.summary, summary.proven = deepcopy(summary), True
        missing = {gap.number for gap in summary.missing}
        for number in [] if summary.limited else self.selection.numbers:
            if number not in self.numbers and number not in missing:
                summary.missing.append(
                    (WITHDRAWN if number in summary.withdrawn else UNMATCHED).about(number)
                )
                summary.expected = (summary.expected or 0) + 1
        summary.weeks.sort(key=lambda week: week["date"] or "")
        if unlisted := [str(week["date"]) for week in summary.weeks if week["listed"] is None]:
            self.warn(
                f"No list confirmed {counted(len(unlisted), 'week')} ({first_few(unlisted)}). "
                "Each zip was whole, and every document in it is accounted for."
            )
        if self.done.without_cpc:
            documents = counted(self.done.without_cpc, "document")
            self.warn(f"The filters passed over {documents} to which the file gives no CPC class.")

    def publish(self) -> None:
        super().publish()
        if self.summary.proven and self.has_replaced and not self.error:
            with suppress(UserError):  # the next run would only take longer
                self._updates.save(self.done)

    def _left_by_correction(
        self, week: Week, listed: NumberList | None, day: str | None
    ) -> Iterator[tuple[Week, list[ReadDocument]]]:
        """What the held files that this one corrects give, and it does not. A list may have let those go.

        Of yearly files, only the week of `day` counts.
        """
        given = set(week.best)
        for file_id, file in sorted(weekly_files(self.store).items(), key=lambda each: -each[1].revision):
            if week.file.corrects(file):
                with suppress(DamagedFile):
                    original = self.weeks.read(file)
                    reads = reads_of_day(original.documents, day) if day else original.documents
                    left = {str(read.number) for read in reads if not read.fault} - given
                    gone = listed.lets_go(left) if listed else set()
                    forget_documents(self.store, file_id, gone)
                    given |= left
                    yield original, [original.best[number] for number in left - gone]

    def _lost_by_reissue(self, day: date, week: Week, listed: NumberList | None) -> dict[str, Gap]:
        """What is held of an earlier zip of this name, and this one lacks. A list may have let those go."""
        file_id = next(key for key, file in weekly_files(self.store).items() if file.path == week.file.path)
        held = held_documents(self.store, file_id)
        lost = {each.number for each in held if each.date == str(day)} - week.best.keys()
        gone = listed.lets_go(lost) if listed else set()
        forget_documents(self.store, file_id, gone)
        words = f"{week.file.name} was issued again, and no longer gives it"
        gap = Gap(GapKind.NOT_IN_WEEKLY_FILE, words, file=week.file.name)
        wanted = (number for number in lost - gone if not self._asked or number in self._asked)
        return {number: gap.about(number) for number in sorted(wanted, key=number_order)}

    def _within_limit(self, reads: Iterator[ReadDocument]) -> Iterator[ReadDocument]:
        for read in reads:
            if self.is_full:
                self.summary.limited = True
                return
            self.summary.listed += 1
            yield read

    def _selected(self, day: date, week: Week, reads: list[ReadDocument]) -> Iterator[ReadDocument]:
        for read in sorted(reads, key=lambda read: number_order(read.number or "")):
            if read.fault or not read.number or (self._asked and read.number not in self._asked):
                continue
            if self.selection.terms and not self._matches(day, week, read):
                continue
            if read is week.best[read.number] and read.number not in self.numbers:
                yield read
            else:
                self.summary.duplicates += 1

    def _matches(self, day: date, week: Week, read: ReadDocument) -> bool:
        """One that only a loss keeps from matching is missing."""
        patent, name = self._front(week, read), week.file.name
        if matches(self.selection, patent):
            return True
        if doubt := doubt_of(self.selection, patent):
            words = f"document {read.position} of {name} might match the filters, but {doubt.words}"
            gap = Gap(GapKind.UNREADABLE_IN_WEEKLY_FILE, words, patent.number, str(day), name, doubt.keys)
            self.summary.missing.append(gap)
        elif self.selection.cpc and not patent.cpc and patent.number.isdigit():
            self.done.without_cpc += 1
        return False

    def _front(self, week: Week, read: ReadDocument) -> Patent:
        return self.weeks.record(week.file, read.position, with_texts=False)

    def _count_expected(self) -> None:
        summary = self.summary
        summary.expected = summary.listed + sum(not gap.is_week for gap in summary.missing)

    def _note_week(self, day: date, account: WeekAccount, strays: list[ReadDocument]) -> None:
        self.add_account(account, str(day))
        self._count_expected()
        self.done.stray_dates.update(str(read.date) for read in strays)
        if strays:
            numbers = first_few([str(read.number) for read in strays])
            self.warn(f"{account.name} holds {counted(len(strays), 'document')} of another date: {numbers}.")
        if unlisted := account.not_listed():
            documents = counted(len(unlisted), "document")
            self.warn(f"{account.name} holds {documents} that its week's list lacks: {first_few(unlisted)}.")
