"""A run over saved files. Each ends as extracted, duplicate, skipped or failed."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from usptotempl.common.files import replacing, writing_to
from usptotempl.common.output import Output
from usptotempl.common.parallel import in_batches
from usptotempl.common.words import first_few
from usptotempl.page import Page
from usptotempl.patents.gaps import NO_GAP, Gap, GapKind, gap_of_reading
from usptotempl.patents.record import Patent, fullness, is_partial
from usptotempl.patents.report import Report
from usptotempl.patents.runs.bulk.week_account import WeekAccount, hold
from usptotempl.patents.runs.bulk.week_records import WeekRecords
from usptotempl.patents.runs.folder import RunFolder
from usptotempl.patents.runs.ledger import Entry, Status
from usptotempl.patents.runs.patents import patent_of
from usptotempl.patents.runs.run import Run
from usptotempl.patents.runs.saved.saved_reading import cost_of
from usptotempl.patents.runs.taught import TaughtPage, TaughtPages, nothing_found
from usptotempl.patents.sources.bulk.container import Container
from usptotempl.patents.sources.bulk.number_list import NumberList
from usptotempl.patents.sources.bulk.products import revision
from usptotempl.patents.sources.saved_patents import has_patent_title
from usptotempl.patents.store.store import NamedFile
from usptotempl.patents.store.weekly_files import WeeklyFile, weekly_files
from usptotempl.patents.summary import Summary
from usptotempl.routing.reading import Reading
from usptotempl.routing.router import Router
from usptotempl.saved import SavedFile

FILE_COLUMNS = ("file", "status", "number", "template", "reason")
PARTIAL_RECORD = Gap(GapKind.PARTIAL_RECORD, "a partial record")


class Rank(NamedTuple):
    """Orders the copies of one patent, as the store does for an export."""

    is_whole: bool
    revision: int
    fullness: int
    earliness: int = 0


class SavedRun(Run):
    """It is given each file by `add_pages` or `add_week`, and gives its records by `release`."""

    def __init__(self, summary: Summary, output: Output, router: Router[Patent]) -> None:
        super().__init__(summary, output, router)
        self._fullest: dict[str, tuple[Rank, Entry]] = {}
        self._first_copy: dict[int, Entry] = {}  # by stored page
        self._taught_pages = TaughtPages(self.spool)
        self._taught: dict[Entry, TaughtPage] = {}
        self._given_to_rules: list[Entry] = []  # pages that a template sent to taught rules
        self._absent: dict[str, Gap] = {}  # numbers that a weekly file's own list has, and the file lacks

    def add(self, file: SavedFile) -> Entry:
        """Give the file an entry. One with no page is settled at once."""
        entry = Entry(file.name, number=file.named_for)
        self.entries.append(entry)
        if file.is_copy:
            entry.settle(Status.DUPLICATE, Gap(GapKind.COPY, file.reason))
        elif file.page is None:
            kind = GapKind.PAST_LIMIT if file.is_past_limit else GapKind.UNREAD
            entry.settle(Status.FAILED if file.failed else Status.SKIPPED, Gap(kind, file.reason))
        return entry

    def add_pages(self, files: Iterable[SavedFile]) -> Iterator[tuple[Entry, Page]]:
        """Add the files and store their pages, many to a transaction. Gives each as the store has it."""
        for batch in in_batches(files, lambda file: cost_of(file.page)):
            added = [(self.add(file), file.page) for file in batch]
            pages = {entry: page for entry, page in added if page}
            with self.store.transaction():
                stored = {entry: self.store.put(self.origin, "", page) for entry, page in pages.items()}
            for entry, page in pages.items():
                entry.page_id, entry.fetched = stored[entry]
                yield entry, page if entry.fetched else self.page_of(entry)

    def store_weekly_file(self, container: Container) -> tuple[WeeklyFile, bool]:
        """Copy it into the output folder, as a page is stored. Also says whether it is new there."""
        stored = (file for file in weekly_files(self.store).values() if file.source == self.summary.source)
        known = next((file for file in stored if file.digest == container.digest), None)
        name = re.sub(r"[^\w.-]", "_", container.path.name, flags=re.ASCII)[-100:]
        place, url = f"saved/{container.digest}/{name}", container.path.resolve().as_uri()
        file = known or WeeklyFile(
            place,
            self.summary.source,
            container.digest,
            False,
            revision(name),
            url,
            None,
        )
        copy = self.output.weekly_files / file.path
        if not (copy.exists() and Container(copy).digest == file.digest):
            with writing_to(copy), replacing(copy) as draft:
                shutil.copyfile(container.path, draft)
        return file, not known

    def add_week(
        self, name: str, week: WeekRecords, listed: NumberList | None, is_new: bool, most: int | None
    ) -> None:
        """Give an entry to each document of a saved weekly file, or to the first `most` of them."""
        reads, correction = week.reads[:most], 0 if week.file.front else week.file.revision
        for read in reads:
            entry = Entry(f"{name}#{read.position}", number=read.number, fetched=is_new)
            self.entries.append(entry)
            is_whole = not (read.is_partial or week.file.front)
            if read.fault:
                words = f"{read.number}: {read.fault}" if read.number else read.fault
                entry.settle(Status.FAILED, Gap(GapKind.UNREAD, words, file=name))
            elif self._is_fullest(entry, Rank(is_whole, correction, read.fullness)):
                entry.record = week.record(read)
                entry.settle(Status.WAITING, PARTIAL_RECORD if read.is_partial else NO_GAP)
        hold(self.store, week, reads)
        if len(reads) < len(week.reads):
            self.summary.limited = True
            return
        account, dates = WeekAccount(name, reads, listed), {read.date for read in reads if read.date}
        faulty = {read.number for read in reads if read.fault}
        gaps = account.gaps()
        self._absent |= {number: gaps[number] for number in account.absent() if number not in faulty}
        self.summary.withdrawn += account.withdrawn()
        self.summary.weeks.append(
            account.as_week(listed.date if listed else dates.pop() if len(dates) == 1 else None)
        )

    def note(self, entry: Entry, page_id: int, page: Page, reading: Reading[Patent]) -> None:
        """No record is final until every file is read: a fuller copy may come."""
        first = self._first_copy.setdefault(page_id, entry)
        if reading.taught_values:
            self._taught[entry] = self._taught_pages.add(entry.name, page, reading)
        if patent := patent_of(reading, page, self.summary.source):
            self.accept_page(page_id, patent, flaw=PARTIAL_RECORD.words if is_partial(patent) else None)
            entry.number = patent.number
            if self._is_fullest(entry, Rank(not is_partial(patent), 0, fullness(patent), -page_id)):
                self.keep(entry, patent, Status.WAITING, PARTIAL_RECORD if is_partial(patent) else NO_GAP)
        elif reading.failed:
            entry.settle(Status.FAILED, gap_of_reading(reading))
            self.store.reject(page_id, reading.reason)
        elif reading.taught_values and first is not entry:
            entry.settle(Status.DUPLICATE, Gap(GapKind.COPY, f"{first.name} has the same bytes"))
        elif reading.taught_values:
            entry.settle(Status.WAITING)
            if reading.match and reading.match.template:
                self._given_to_rules.append(entry)
        elif reading.taught_by:
            entry.settle(Status.FAILED, nothing_found(reading))
            self._given_to_rules.append(entry)
        else:
            status = Status.FAILED if page.derive(has_patent_title) else Status.SKIPPED
            entry.settle(status, gap_of_reading(reading))

    def release(self) -> Iterator[Patent | dict[str, Any]]:
        """The records, once every file is read."""
        if self._given_to_rules and self.router.file.finds_layouts:
            self.router.update(self.store.pages)
            self._set_other_kinds_apart()
        for entry in self.having(Status.FAILED):
            if not entry.page_id and entry.number in self._fullest:
                words = f"not read, but {self._fullest[entry.number][1].name} gave its patent"
                entry.settle(Status.SKIPPED, Gap(GapKind.GIVEN_BY_ANOTHER_FILE, words))
        for number, reason in self._absent.items():
            if number not in self._fullest:
                self.entries.append(Entry(number, status=Status.FAILED, reason=reason, number=number))
        if unlisted := [week["file"] for week in self.summary.weeks if week["listed"] is None]:
            self.warn(f"No list confirmed {first_few(unlisted)}. Every document there is accounted for.")
        for entry in self.having(Status.WAITING):
            entry.settle(Status.EXTRACTED, entry.reason)
            yield self.record_of(entry) if entry.record else self._taught_pages.record(self._taught[entry])

    def _set_other_kinds_apart(self) -> None:
        """A model that knew one kind of page gave its rules the others too. It has now seen them all.

        Unless some pages did fit a taught template, the others may be its redesign, and so stay missing.
        """
        model = self.router.model
        others = {}
        for entry in self._given_to_rules:
            match = self.router.match_of(entry)
            if match and match.template and not model.templates[match.template].taught:
                others[entry] = match.template
        if self._taught.keys() <= others.keys():
            return
        for entry, template in others.items():
            entry.settle(
                Status.SKIPPED, Gap(GapKind.UNREAD, f"it has template {template}, which no example has")
            )
        if read := [entry.name for entry in others if entry in self._taught]:
            self.warn(
                f"Left out: {first_few(read)}. "
                "The rules read them, but they proved to be of another template. Add an example to keep them."
            )
        self._taught = {entry: page for entry, page in self._taught.items() if entry not in others}

    def write_feeds(self, folder: RunFolder) -> None:
        self.summary.expected = len(self.entries) - self.summary.skipped - self.summary.duplicates
        super().write_feeds(folder)
        self._taught_pages.clear()
        for entry in self.having(Status.EXTRACTED):
            if page := self._taught.get(entry):
                page.match = self.router.match_of(entry) or page.match
                self._taught_pages.append(page)
        if self._taught_pages or (self.folder / "records.jsonl").exists():
            folder.write_taught(self._taught_pages)
        folder.write_rows("files", ["csv"], FILE_COLUMNS, self._account_for_files(folder.report))
        kept = (entry for entry in self.entries if entry.status is not Status.DUPLICATE)
        self.store.name_files(
            self.summary.run,
            [NamedFile(entry.name, entry.page_id, entry in self._taught) for entry in kept if entry.page_id],
        )

    def _is_fullest(self, entry: Entry, rank: Rank) -> bool:
        """Of the copies of its patent so far. The one that is not becomes a duplicate."""
        assert entry.number
        best_rank, best = self._fullest.setdefault(entry.number, (rank, entry))
        if best is not entry and rank <= best_rank:
            entry.settle(Status.DUPLICATE, Gap(GapKind.COPY, f"{best.name} is at least as full"))
            return False
        best.settle(Status.DUPLICATE, Gap(GapKind.COPY, f"{entry.name} is a fuller copy"))
        self._fullest[entry.number] = rank, entry
        return True

    def _account_for_files(self, report: Report | None) -> Iterator[dict[str, Any]]:
        """The rows of `files.csv`. The report is told of each file that gave no record."""
        for entry in self.entries:
            match = self.router.match_of(entry)
            status, reason = entry.status.name.lower(), entry.reason
            if entry.status in (Status.WANTED, Status.WAITING):
                status, reason = "failed", Gap(GapKind.RUN_STOPPED, "the run stopped")
            if report and entry.status in (Status.SKIPPED, Status.DUPLICATE):
                report.set_aside(status, reason.about(entry.name))
            if report and match and entry.status is not Status.EXTRACTED:
                row = self.router.rows[entry]
                report.add_page(
                    entry.name, match, row.features._asdict(), row.name, None, f"{status}: {reason}"
                )
            values = (entry.name, status, entry.number, match and match.template, reason.words)
            yield dict(zip(FILE_COLUMNS, values, strict=True))
