"""What every run has: its entries, its records, and the folder that it publishes at the close."""

from __future__ import annotations

import logging
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from usptotempl.common.errors import UserError
from usptotempl.common.output import Output
from usptotempl.page import HTML, Page, timestamp
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.number_set import NumberSet
from usptotempl.patents.organizations import Spelling
from usptotempl.patents.record import Patent, for_users, fullness, number_order
from usptotempl.patents.records.cache import RecordCache
from usptotempl.patents.records.pages import PageRecords
from usptotempl.patents.report import REPORT_FILE, Report, note_attempt
from usptotempl.patents.runs.alias_file import read_aliases
from usptotempl.patents.runs.folder import RunFolder
from usptotempl.patents.runs.history import (
    Coverage,
    StoredRun,
    attempts,
    changes_since,
    numbers_of,
    save_attempt,
    save_run,
    stored_runs,
)
from usptotempl.patents.runs.job import Job
from usptotempl.patents.runs.ledger import Entry, Status
from usptotempl.patents.runs.number_table import account_for_lines, write_number_table
from usptotempl.patents.sources.given_numbers import GivenNumbers
from usptotempl.patents.store.store import DamagedPage, Origin
from usptotempl.patents.summary import Summary, judge
from usptotempl.routing.reading import Reading
from usptotempl.routing.router import Router

logger = logging.getLogger(__name__)

SETTLED = (Status.EXTRACTED, Status.DUPLICATE, Status.SKIPPED)


class Run(Job):
    """One crawl. It is told what the router read, and decides what that means for each entry."""

    def __init__(self, summary: Summary, output: Output, router: Router[Patent]) -> None:
        self.summary, self.router = summary, router
        self.origin, self.coverage = Origin(summary.source), Coverage()
        self.report = Report()
        self.folder = RunFolder(output.run(summary.run), summary, self.report)
        super().__init__(output)  # only now, so that a run with a bad name makes no store
        self.cache = RecordCache(output)
        self.pages = PageRecords(self.cache, self.store, router, router.file.method)
        self.entries: list[Entry] = []
        self.numbers = NumberSet()  # of the records that the feeds have
        self.given = GivenNumbers()  # the user's file of numbers, if there is one
        self.files: list[Path] = []  # written at the close
        self.is_published = self.has_replaced = False  # the second: the feeds of its name's last run
        self.has_other_readers = True  # of its records: Scrapy's feeds, or a user's pipelines
        self._is_disproved = False
        self._earlier_attempt = attempts(self.store).get(summary.run)
        self._began = time.time()
        self._templates_before = set(router.model.templates)

    def begin(self) -> None:
        """Before the first request, so that a kill at any moment shows."""
        save_attempt(self.store, self.summary.run, StoredRun(self.summary, self.coverage))

    def note(self, entry: Entry, page_id: int, page: Page, reading: Reading[Patent]) -> None:
        """Enter the reading of one of the entry's stored documents."""
        raise NotImplementedError

    def having(self, *statuses: Status) -> list[Entry]:
        return [entry for entry in self.entries if entry.status in statuses]

    def fail(self, error: UserError) -> None:
        super().fail(error)
        self.summary.error = str(self.error)

    def warn(self, message: str) -> None:
        logger.warning("%s", message)
        self.summary.warnings.append(message)

    def disprove(self, message: str) -> None:
        """Warn of something that keeps the run from being complete."""
        self._is_disproved = True
        self.warn(message)

    def keep(self, entry: Entry, page: Page, patent: Patent) -> None:
        """The record of the entry's page waits in the cache."""
        assert entry.page_id
        key = self.pages.keep(entry.page_id, page, patent, entry.row)
        entry.record, entry.number = partial(self.pages.as_kept, entry.page_id, key), patent.number
        entry.doubt = None

    def accept_page(self, page_id: int, patent: Patent, flaw: str | None = None) -> None:
        date = patent.issue_date or patent.publication_date
        self.store.accept(page_id, patent.number, date, fullness(patent), flaw)

    def witness_for(self, entry: Entry, form: str) -> dict[str, Any]:
        """What is stored beside a document of the entry that has just come."""
        return {}

    def page_of(self, entry: Entry) -> Page:
        assert entry.page_id
        return self.store.page(entry.page_id)

    def take_templates(self) -> None:
        """Give each page its template by the model as it is now, and let go of the rows that are done."""
        router = self.router
        for entry in self.entries:
            if entry.row:
                entry.match = router.match_row(entry.row) or entry.match
            if entry.status is not Status.WAITING:
                for observed in (router.rows, router.read_by, router.taken_by):
                    observed.pop(entry, None)
        self.report.follow(router.model)

    def release(self) -> Iterator[Patent | dict[str, Any]]:
        """The records that are ready, in order of number. The run's own feeds get each as it is given."""
        ready = [entry for entry in self.having(Status.READY) if entry.number]
        for entry in sorted(ready, key=lambda entry: number_order(entry.number or "")):
            patent = self.final_record(entry)
            self.write(patent)
            entry.status, entry.row = Status.EXTRACTED, None
            yield for_users(patent)

    def final_record(self, entry: Entry) -> Patent:
        patent = self.assembled(entry)
        if patent.features and entry.match:
            patent.template, patent.variant = entry.match.template, entry.match.variant
        return patent

    def assembled(self, entry: Entry) -> Patent:
        assert entry.record
        return entry.record()

    def write(self, patent: Patent) -> None:
        self.folder.add(patent)
        self.count_number(patent.number)

    def count_number(self, number: str) -> None:
        self.numbers.add(number)
        self.summary.new += (self.store.first_read(number) or self._began) >= self._began

    def forget_entries(self) -> None:
        """Count the entries so far, which are all final, and free their memory."""
        if not self.given.lines:  # numbers.csv needs them
            self._count_entries()
            self.entries = []

    def publish(self) -> None:
        """Put the run's folder in place, and close the store."""
        with self.stopped_by_errors(), self.folder.drafted():
            self._count()
            self._finish_folder()
        self.files = self.folder.files
        judge(self.summary)
        self.store.close()
        self.is_published = True

    def write_other_files(self) -> None:
        """What the folder holds besides the feeds, the report and the summary."""
        if self.given.lines:
            found = {entry.number: entry for entry in self.having(Status.EXTRACTED)}
            write_number_table(
                self.folder, self.given, lambda n: self.final_record(found[n]) if n in found else None
            )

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
        summary.reused += sum(not entry.fetched for entry in self.having(*SETTLED) if _is_stored(entry))
        summary.misrouted += sum(entry.misrouted for entry in self.entries)
        summary.duplicates += len(self.having(Status.DUPLICATE))
        summary.skipped += len(self.having(Status.SKIPPED))
        summary.missing += [_missing(entry) for entry in self.entries if entry.status not in SETTLED]

    def _finish_folder(self) -> None:
        summary, folder = self.summary, self.folder
        runs = {name: run for name, run in stored_runs(self.store).items() if run.summary.finished_at}
        if not (earlier := runs.get(summary.run)) and (left := folder.last_summary()):
            earlier = StoredRun(left, Coverage())  # the feeds have outlived their store
        if earlier and self._would_lose(earlier):
            summary.proven &= bool(summary.extracted)
            self.warn(
                f"The feeds and the report in {folder.path} are still those of {earlier.summary.finished_at}."
            )
            folder.drop_feeds()
            folder.tally()
            note_attempt(folder.path / REPORT_FILE, folder.draft / REPORT_FILE, summary, earlier.summary)
        else:
            folder.close_feeds()
            for feed in folder.other_feeds():
                self.warn(f"{feed} is from an earlier run, since USPTO_RUN_FEEDS no longer names it.")
            self.report.follow(self.router.model)
            self.write_other_files()
            folder.tally()
            summaries = [run.summary for run in runs.values()]
            summary.changes = changes_since(
                earlier and earlier.summary, summaries, summary, self._templates_before
            )
            if earlier and self._has_nothing_new(earlier.summary):
                shutil.copy(folder.path / REPORT_FILE, folder.draft)
            else:
                self.report.write(folder.draft / REPORT_FILE, summary, self._aliases(), self._open_pages)
            self.has_replaced = True
        self._remember()
        folder.write_summary()

    def _remember(self) -> None:
        """A crawl that failed before it began, as with no network, leaves the store as it was."""
        name, own = self.summary.run, StoredRun(self.summary, self.coverage)
        with self.store.transaction():
            if self.error and not self.summary.listed:
                if not self.was_interrupted:
                    save_attempt(self.store, name, self._earlier_attempt)
            elif self.has_replaced:
                save_run(self.store, own, self.numbers)
                save_attempt(self.store, name, None)
            else:
                save_attempt(self.store, name, own)

    def _has_nothing_new(self, earlier: Summary) -> bool:
        """Whether this is an update for which the last report still holds."""
        summary, is_kept = self.summary, self.folder.is_added_to and (self.folder.path / REPORT_FILE).exists()
        told = ("selection", "weeks", "missing", "warnings")
        return is_kept and all(getattr(summary, key) == getattr(earlier, key) for key in told)

    def _open_pages(self, names: Collection[str]) -> Iterator[tuple[str, Page]]:
        """A page that gave a patent goes by its number. That of a forgotten entry is found in the store."""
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

    def _would_lose(self, earlier: StoredRun) -> bool:
        """Whether this run's feeds would replace ones that hold more of the same patents."""
        summary, before = self.summary, earlier.summary
        if not self.folder.has_results():
            return False
        if self.error:
            return before.complete or summary.extracted <= before.extracted
        is_unproven = not (summary.proven and summary.extracted)
        has_fewer = before.selection == summary.selection and summary.extracted < before.extracted
        if has_fewer and (is_unproven or summary.missing):
            return True
        if self.numbers.has_all(numbers := numbers_of(self.store, summary.run)):
            return False
        if not summary.proven and earlier.coverage.overlaps(self.coverage.first, self.coverage.last):
            return True
        had = {week["date"] for week in before.weeks}
        lost = (gap for gap in summary.missing if not gap.does_not_exist)
        return any(gap.date in had if gap.is_week else gap.number in numbers for gap in lost)


def _is_stored(entry: Entry) -> bool:
    """As a page, or in a weekly file. A skipped file may have a number by its name alone."""
    return bool(entry.page_id or (entry.number and entry.status is not Status.SKIPPED))


def _missing(entry: Entry) -> Gap:
    if entry.status is Status.FAILED:
        return entry.reason.about(entry.name)
    return Gap(GapKind.RUN_STOPPED, "the run stopped before it was read", entry.name)
