"""What the runs over files share: the way of a weekly file's documents, and the choice among copies."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from usptotempl.common.output import Output
from usptotempl.patents.gaps import NO_GAP, Gap, GapKind
from usptotempl.patents.record import Patent
from usptotempl.patents.records.corrections import Corrections
from usptotempl.patents.records.weeks import ReadDocument, Week, WeekRecords
from usptotempl.patents.runs.files.holding import hold
from usptotempl.patents.runs.files.week_account import WeekAccount
from usptotempl.patents.runs.ledger import Entry, Status
from usptotempl.patents.runs.run import Run
from usptotempl.patents.store.copies import Rank
from usptotempl.patents.store.weekly_files import WeeklyFile, weekly_files
from usptotempl.patents.summary import Summary
from usptotempl.routing.router import Router

PARTIAL_RECORD = Gap(GapKind.PARTIAL_RECORD, "a partial record")


class FileRun(Run):
    """A record waits until `conclude`, since another file may hold a better copy."""

    def __init__(
        self, summary: Summary, output: Output, router: Router[Patent], processes: int | None
    ) -> None:
        super().__init__(summary, output, router)
        self.weeks = WeekRecords(self.cache, processes, self.check_running)
        self.best: dict[str, tuple[Rank, Entry]] = {}  # by number
        self._corrections = Corrections([], self.weeks)

    def add_documents(
        self, week: Week, documents: list[ReadDocument], name_of: Callable[[ReadDocument], str], is_new: bool
    ) -> None:
        """Give each an entry, and have the store hold it."""
        for document in documents:
            entry = Entry(name_of(document), number=document.number, fetched=is_new)
            self.entries.append(entry)
            if fault := document.fault:
                words = f"{document.number}: {fault}" if document.number else fault
                entry.settle(Status.FAILED, Gap(GapKind.UNREAD, words, file=week.file.name))
            elif self.is_best(entry, week.rank(document)):
                entry.record, entry.document = partial(self._record, week.file, document.position), document
                entry.settle(Status.WAITING, PARTIAL_RECORD if document.is_partial else NO_GAP)
        hold(self.store, week, documents)

    def add_account(self, account: WeekAccount, date: str | None) -> None:
        self.summary.weeks.append(account.as_week(date))
        self.summary.withdrawn += account.withdrawn()

    def is_best(self, entry: Entry, rank: Rank) -> bool:
        """Of the copies of its patent so far. The one that is not becomes a duplicate."""
        assert entry.number
        best_rank, best = self.best.setdefault(entry.number, (rank, entry))
        if best is entry:
            return True
        if rank <= best_rank:
            entry.settle(Status.DUPLICATE, Gap(GapKind.COPY, f"{best.name} is at least as full"))
            return False
        best.settle(Status.DUPLICATE, Gap(GapKind.COPY, f"{entry.name} is a fuller copy"))
        self.best[entry.number] = rank, entry
        return True

    def conclude(self) -> None:
        """No better copy can come."""
        for entry in self.having(Status.WAITING):
            entry.status = Status.READY
        self.best, self._corrections = {}, Corrections(weekly_files(self.store).values(), self.weeks)

    def release(self) -> Iterator[Patent | dict[str, Any]]:
        """With no feed and no other reader, a weekly file's records are only counted."""
        for entry in () if self.folder.formats or self.has_other_readers else self.having(Status.READY):
            if document := entry.document:
                self.folder.count(document.is_partial, len(document.misprints))
                self.count_number(str(document.number))
                entry.status = Status.EXTRACTED
        yield from super().release()
        self.weeks.close()

    def _record(self, file: WeeklyFile, position: int) -> Patent:
        return self._corrections.record(file, position)
