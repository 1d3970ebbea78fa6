"""What every run has: its entries, its records, and the folder that it publishes at the close."""

from __future__ import annotations

import heapq
import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, cast

from usptotempl.common.errors import BadArgument, UserError
from usptotempl.common.output import Output
from usptotempl.page import HTML, Page, timestamp
from usptotempl.patents.gaps import NO_GAP, Gap, GapKind
from usptotempl.patents.organizations import Spelling
from usptotempl.patents.record import Patent, from_data, fullness, is_partial, number_order, to_data
from usptotempl.patents.report import REPORT_FILE, Report, note_attempt
from usptotempl.patents.runs.alias_file import read_aliases
from usptotempl.patents.runs.bulk.week_records import CachedRecord
from usptotempl.patents.runs.changes import changes_since
from usptotempl.patents.runs.folder import RunFolder, drafting
from usptotempl.patents.runs.history import Coverage, StoredRun, save_run, stored_runs
from usptotempl.patents.runs.ledger import Entry, Status
from usptotempl.patents.runs.number_table import account_for_lines, write_with_number_table
from usptotempl.patents.runs.shelf import Shelf, Shelved
from usptotempl.patents.runs.spool import Place, Spool
from usptotempl.patents.runs.verdict import judge
from usptotempl.patents.sources.given_numbers import GivenNumbers
from usptotempl.patents.store.store import DamagedPage, Origin, Store
from usptotempl.patents.summary import Summary
from usptotempl.routing.reading import Reading
from usptotempl.routing.router import Router

logger = logging.getLogger(__name__)

SETTLED = (Status.EXTRACTED, Status.DUPLICATE, Status.SKIPPED)


class Run:
    """One crawl. It is told what the router read, and decides what that means for each entry."""

    def __init__(self, summary: Summary, output: Output, router: Router[Patent]) -> None:
        self.summary, self.output, self.router = summary, output, router
        self.origin, self.coverage = Origin(summary.source), Coverage()
        self.folder = output.run(summary.run)
        self.store = Store(output.store)
        self.spool = Spool(output.folder)
        self.entries: list[Entry] = []
        self.shelf = Shelf()  # the records of entries that are no longer in `entries`
        self.given = GivenNumbers()  # the user's file of numbers, if there is one
        self.error: UserError | None = None
        self.files: list[Path] = []  # written at the close
        self.is_published = False
        self.is_interrupted: Callable[[], bool] = lambda: False
        self._is_disproved = False
        self._began = time.time()
        self._templates_before = set(router.model.templates)

    def note(self, entry: Entry, page_id: int, page: Page, reading: Reading[Patent]) -> Patent | None:
        """Enter the reading of one of the entry's stored documents. Returns its record, if that is final."""
        raise NotImplementedError

    def having(self, *statuses: Status) -> list[Entry]:
        return [entry for entry in self.entries if entry.status in statuses]

    def fail(self, error: UserError) -> None:
        """Stop the run. The first cause is the one to tell."""
        self.error = self.error or error
        self.summary.error = str(self.error)

    @contextmanager
    def stopped_by_errors(self) -> Iterator[None]:
        """An error for the user ends the block and fails the run, with no traceback."""
        try:
            yield
        except UserError as error:
            self.fail(error)

    def is_stopping(self) -> bool:
        if self.is_interrupted():
            self.fail(UserError("The crawl was interrupted. Run the same command to go on."))
        return self.error is not None

    def check_running(self) -> None:
        if self.is_stopping():
            raise UserError("the run stopped")

    def warn(self, message: str) -> None:
        logger.warning("%s", message)
        self.summary.warnings.append(message)

    def disprove(self, message: str) -> None:
        """Warn of something that keeps the run from being complete."""
        self._is_disproved = True
        self.warn(message)

    def shelve(self) -> None:
        """Count and cluster the entries so far, which are all settled, and free their memory."""
        router = self.router
        try:
            router.update(self.store.pages)
        except BadArgument as fault:
            self.warn(f"The model was left as it was: {fault}")
        self.shelf.add(
            Shelved(entry.name, cast("Place", entry.record), router.rows.get(entry))
            for entry in self.having(Status.EXTRACTED)
        )
        self._count_entries()
        self.entries, router.rows, router.read_by = [], {}, {}

    def keep(self, entry: Entry, patent: Patent, status: Status, reason: Gap = NO_GAP) -> None:
        entry.record, entry.number = self.spool.put(to_data(patent)), patent.number
        entry.settle(status, reason)

    def accept_page(self, page_id: int, patent: Patent, flaw: str | None = None) -> None:
        date = patent.issue_date or patent.publication_date
        self.store.accept(page_id, patent.number, date, fullness(patent), flaw)

    def record_of(self, entry: Entry) -> Patent:
        assert entry.record
        if isinstance(entry.record, CachedRecord):
            return entry.record.patent()
        return from_data(self.spool.get(entry.record))

    def row_of(self, entry: Entry) -> dict[str, Any]:
        return dict(self.spool.get(entry.row)) if entry.row else {}

    def witness_for(self, entry: Entry, form: str) -> dict[str, Any]:
        """What is stored beside a document of the entry that has just come."""
        return self.row_of(entry)

    def page_of(self, entry: Entry) -> Page:
        assert entry.page_id
        return self.store.page(entry.page_id)

    def publish(self) -> None:
        """Write the run's folder, and close the store."""
        with self.stopped_by_errors():
            self._count()
            with drafting(self.folder, self.summary) as folder:
                self._write(folder)
            self.files = folder.files
        judge(self.summary)
        self.spool.close()
        self.shelf.close()
        self.store.close()
        self.is_published = True

    def write_feeds(self, folder: RunFolder) -> None:
        if self.given.lines:
            write_with_number_table(folder, self._patents(), self.given, self.spool)
        else:
            folder.write_patents(self._patents())

    def _count(self) -> None:
        summary = self.summary
        summary.finished_at, summary.method = timestamp(), self.router.model.method
        summary.listed = summary.listed or len(self.entries)
        summary.proven &= not self._is_disproved
        self._count_entries()
        for warning in account_for_lines(summary, self.given):
            self.warn(warning)

    def _count_entries(self) -> None:
        summary = self.summary
        summary.fetched += sum(entry.fetched for entry in self.entries)
        summary.reused += sum(
            not entry.fetched for entry in self.having(*SETTLED) if entry.page_id or entry.record
        )
        summary.misrouted += sum(entry.misrouted for entry in self.entries)
        summary.duplicates += len(self.having(Status.DUPLICATE))
        summary.skipped += len(self.having(Status.SKIPPED))
        summary.missing += [_missing(entry) for entry in self.entries if entry.status not in SETTLED]

    def _write(self, folder: RunFolder) -> None:
        summary, extracted = self.summary, self.having(Status.EXTRACTED)
        runs = {name: run.summary for name, run in stored_runs(self.store).items() if run.summary.finished_at}
        earlier = runs.get(summary.run)
        records = len(self.shelf) + len(extracted)
        if earlier and self._would_lose(earlier, records):
            summary.extracted, summary.proven = records, summary.proven and bool(records)
            summary.partial = sum(map(is_partial, self._patents()))
            self.warn(f"The feeds and the report in {self.folder} are still those of {earlier.finished_at}.")
            folder.tally()
            note_attempt(self.folder / REPORT_FILE, folder.draft / REPORT_FILE, summary, earlier)
        else:
            report = folder.report = Report(self.router.model)
            self.write_feeds(folder)
            folder.tally()
            summary.changes = changes_since(earlier, list(runs.values()), summary, self._templates_before)
            report.write(folder.draft / REPORT_FILE, summary, self._aliases(), self._open_pages)
            numbers = chain((each.number for each in self.shelf), (e.number for e in extracted if e.number))
            save_run(self.store, StoredRun(summary, self.coverage), numbers)
        folder.write_summary()

    def _open_pages(self, names: Collection[str]) -> Iterator[tuple[str, Page]]:
        """A page that gave a patent goes by its number. That of a shelved entry is looked up in the store."""
        page_ids = {}
        for entry in self.entries:
            name = entry.number if entry.record and entry.status is Status.EXTRACTED else entry.name
            if name in names:
                page_ids[name] = entry.page_id
        for name in names:
            if page_id := page_ids.get(name) or self.store.find(self.origin, name, HTML, "accepted"):
                with suppress(DamagedPage):
                    yield name, self.store.page(page_id)

    def _aliases(self) -> dict[Spelling, str]:
        try:
            return read_aliases(self.output)
        except UserError as error:  # no reason to lose a crawl
            self.warn(f"The report uses no aliases. {error}")
            return {}

    def _patents(self) -> Iterator[Patent]:
        entries = [entry for entry in self.having(Status.EXTRACTED) if entry.record]
        entries.sort(key=lambda entry: number_order(entry.number or ""))
        at_hand = ((self.record_of(entry), self.router.rows.get(entry)) for entry in entries)
        shelved = ((from_data(self.spool.get(each.record)), each.row) for each in self.shelf)
        for patent, row in heapq.merge(shelved, at_hand, key=lambda pair: number_order(pair[0].number)):
            if patent.features and (match := self.router.match_row(row)):
                patent.template, patent.variant = match.template, match.variant
            self.summary.new += (self.store.first_read(patent.number) or self._began) >= self._began
            yield patent

    def _would_lose(self, earlier: Summary, records: int) -> bool:
        """Whether this run's feeds would replace better ones."""
        if not (self.folder / "patents.jsonl").exists():
            return False
        if self.error:
            return earlier.complete or records <= earlier.extracted
        doubtful = not (self.summary.proven and records) or bool(self.summary.missing)
        return doubtful and records < earlier.extracted and earlier.selection == self.summary.selection


def _missing(entry: Entry) -> Gap:
    if entry.status is Status.FAILED:
        return entry.reason.about(entry.name)
    return Gap(GapKind.RUN_STOPPED, "the run stopped before it was read", entry.name)
