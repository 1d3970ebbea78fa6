"""A run over saved files. Each ends as extracted, duplicate, skipped or failed."""

from __future__ import annotations

import re
import shutil
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any

from usptotempl.common.files import replacing, writing_to
from usptotempl.common.output import Output
from usptotempl.common.parallel import in_batches
from usptotempl.common.words import first_few
from usptotempl.page import Page
from usptotempl.patents.file_names import revision
from usptotempl.patents.gaps import NO_GAP, Gap, GapKind, gap_of_reading
from usptotempl.patents.record import Patent, fullness, is_partial
from usptotempl.patents.records.reading import patent_of
from usptotempl.patents.records.weeks import Week
from usptotempl.patents.runs.files.file_run import PARTIAL_RECORD, FileRun
from usptotempl.patents.runs.files.week_account import WeekAccount
from usptotempl.patents.runs.ledger import Entry, Status
from usptotempl.patents.runs.taught import TaughtPage, TaughtPages, nothing_found
from usptotempl.patents.sources.bulk.container import Container
from usptotempl.patents.sources.bulk.number_list import NumberList
from usptotempl.patents.sources.saved_patents import has_patent_title
from usptotempl.patents.store.copies import Rank
from usptotempl.patents.store.store import NamedFile
from usptotempl.patents.store.weekly_files import WeeklyFile, weekly_files
from usptotempl.patents.summary import Summary
from usptotempl.routing.reading import Reading
from usptotempl.routing.router import Router
from usptotempl.saved import SavedFile

LEAST_BYTES = 20_000  # a page costs at least as much to read as one of this size
_END_TAG = re.compile(r"</(?:html|body)\s*>", re.IGNORECASE)
CUT_OFF = Gap(GapKind.CUT_OFF, "it is cut off: the other pages of its kind end with </html>")
FILE_COLUMNS = ("file", "status", "number", "template", "reason")


class SavedRun(FileRun):
    """It is given each file by `add_pages` or `add_week`."""

    def __init__(
        self, summary: Summary, output: Output, router: Router[Patent], processes: int | None
    ) -> None:
        super().__init__(summary, output, router, processes)
        self._first_copy: dict[int, Entry] = {}  # by stored page
        self._taught_pages = TaughtPages(self.cache)
        self._taught: dict[Entry, TaughtPage] = {}
        self._of_no_kind: list[Entry] = []  # pages that no taught rules took
        # By their taught rules. HTML needs no end tag, but a site that writes one always does.
        self._unended: dict[str | None, list[Entry]] = defaultdict(list)
        self._with_end_tags: set[str | None] = set()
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
        self, name: str, week: Week, listed: NumberList | None, is_new: bool, most: int | None
    ) -> None:
        """Give an entry to each document of a saved weekly file, or to the first `most` of them."""
        reads = week.documents[:most]
        self.add_documents(week, reads, lambda read: f"{name}#{read.position}", is_new)
        if len(reads) < len(week.documents):
            self.summary.limited = True
            return
        account, dates = WeekAccount(name, reads, listed), {read.date for read in reads if read.date}
        faulty = {read.number for read in reads if read.fault}
        gaps = account.gaps()
        self._absent |= {number: gaps[number] for number in account.absent() if number not in faulty}
        if fault := account.fault(None):
            self.summary.missing.append(fault.about(name))
        self.add_account(account, listed.date if listed else dates.pop() if len(dates) == 1 else None)

    def note(self, entry: Entry, page_id: int, page: Page, reading: Reading[Patent]) -> None:
        first = self._first_copy.setdefault(page_id, entry)
        if reading.taught_values:
            self._taught[entry] = self._taught_pages.add(entry.name, page_id, page, reading)
        if patent := patent_of(reading, page, self.summary.source):
            self.accept_page(page_id, patent, flaw=PARTIAL_RECORD.words if is_partial(patent) else None)
            self.keep(entry, page, patent)
            if self.is_best(entry, Rank.of_page(not is_partial(patent), fullness(patent), page_id)):
                entry.settle(Status.WAITING, PARTIAL_RECORD if is_partial(patent) else NO_GAP)
        elif reading.failed:
            entry.settle(Status.FAILED, gap_of_reading(reading))
            self.store.reject(page_id, reading.reason)
        elif reading.taught_values and first is not entry:
            entry.settle(Status.DUPLICATE, Gap(GapKind.COPY, f"{first.name} has the same bytes"))
        elif reading.taught_values:
            entry.settle(Status.WAITING)
            if _END_TAG.search(page.text):
                self._with_end_tags.add(reading.taught_by)
            else:
                self._unended[reading.taught_by].append(entry)
        elif reading.taught_by:
            entry.settle(Status.FAILED, nothing_found(reading))
        else:
            status = Status.FAILED if page.derive(has_patent_title) else Status.SKIPPED
            entry.settle(status, gap_of_reading(reading))
            self._of_no_kind += [entry] if status is Status.SKIPPED and self.router.taught else []

    def conclude(self) -> None:
        """For when every file is read, and its page clustered."""
        for entry in (entry for rules in self._with_end_tags for entry in self._unended[rules]):
            entry.settle(Status.FAILED, CUT_OFF)
            del self._taught[entry]
        for entry in self._of_no_kind:
            template = self.router.model.templates.get((entry.match and entry.match.template) or "")
            if template and not template.taught:
                words = f"it has template {template.id}, which no example has"
                entry.settle(Status.SKIPPED, Gap(GapKind.UNREAD, words))
        for entry in self.having(Status.FAILED):
            if not entry.page_id and entry.number in self.best:
                words = f"not read, but {self.best[entry.number][1].name} gave its patent"
                entry.settle(Status.SKIPPED, Gap(GapKind.GIVEN_BY_ANOTHER_FILE, words))
        for number, reason in self._absent.items():
            if number not in self.best:
                self.entries.append(Entry(number, status=Status.FAILED, reason=reason, number=number))
        if unlisted := [week["file"] for week in self.summary.weeks if week["listed"] is None]:
            self.warn(f"No list confirmed {first_few(unlisted)}. Every document there is accounted for.")
        super().conclude()

    def release(self) -> Iterator[Patent | dict[str, Any]]:
        """The patents, and then the taught records."""
        taught = {page: entry for entry, page in self._taught.items() if entry.status is Status.READY}
        yield from super().release()
        self._taught_pages[:] = [
            self._taught[entry] for entry in self.entries if self._taught.get(entry) in taught
        ]
        for page, entry in taught.items():
            page.match = entry.match or page.match
        for page, row in self.folder.add_taught(self._taught_pages) if taught else ():
            if not page.is_patent:
                taught[page].status = Status.EXTRACTED
                yield row

    def write_other_files(self) -> None:
        self.summary.expected = len(self.entries) - self.summary.skipped - self.summary.duplicates
        folder = self.folder
        if (folder.path / "records.jsonl").exists() and not (folder.draft / "records.jsonl").exists():
            deque(folder.add_taught(TaughtPages(self.cache)), 0)  # in place of an earlier run's records
        folder.write_rows("files", ["csv"], FILE_COLUMNS, self._account_for_files())
        # An export would read a page that is cut off as far as it goes.
        kept = (e for e in self.entries if e.status is not Status.DUPLICATE and e.reason is not CUT_OFF)
        self.store.name_files(
            self.summary.run,
            [NamedFile(entry.name, entry.page_id, entry in self._taught) for entry in kept if entry.page_id],
        )

    def _account_for_files(self) -> Iterator[dict[str, Any]]:
        """The rows of `files.csv`. The report is told of each file that gave no record."""
        for entry in self.entries:
            match, row, report = entry.match, entry.row, self.report
            status, reason = entry.status.name.lower(), entry.reason
            if entry.status in (Status.WANTED, Status.WAITING, Status.READY):
                status, reason = "failed", Gap(GapKind.RUN_STOPPED, "the run stopped")
            if entry.status in (Status.SKIPPED, Status.DUPLICATE):
                report.set_aside(status, reason.about(entry.name))
            if match and row and entry.status is not Status.EXTRACTED:
                report.add_page(
                    entry.name, match, row.features._asdict(), row.name, None, f"{status}: {reason}"
                )
            values = (entry.name, status, entry.number, match and match.template, reason.words)
            yield dict(zip(FILE_COLUMNS, values, strict=True))


def cost_of(page: Page | None) -> int:
    """The work that a file makes, in bytes."""
    return max(len(page.body) if page else 0, LEAST_BYTES)
