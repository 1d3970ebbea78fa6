"""One entry for everything that a run must account for."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from usptotempl.patents.gaps import NO_GAP, Gap
from usptotempl.patents.runs.bulk.week_records import CachedRecord
from usptotempl.patents.runs.spool import Place
from usptotempl.patents.sources.source import Hit

ATTEMPTS = 3  # for a 200 that is not the patent's whole page or document; Scrapy retries other faults


class Status(Enum):
    """Where an entry stands. The last four are final."""

    WANTED = auto()  # its page is still to be fetched or read
    HELD = auto()  # its page is here, but no extractor reads it in full
    WAITING = auto()  # it has a record, which a later page may call into question
    ABSENT = auto()  # the service says that it has no page
    NO_PAGE = auto()  # its page did not come, or could not be read
    EXTRACTED = auto()
    DUPLICATE = auto()
    SKIPPED = auto()
    FAILED = auto()


@dataclass(slots=True, weakref_slot=True, eq=False)
class Entry:
    """A listed patent or a saved file, and what has become of it."""

    name: str  # the patent's number, or the saved file's name
    hit: Hit | None = None
    status: Status = Status.WANTED
    reason: Gap = NO_GAP
    number: str | None = None  # of its record
    attempts: int = 0
    document_attempts: int = 0
    fetched: bool = False  # in this run, as opposed to reused
    page_id: int | None = None
    accepted_before: bool = False
    misrouted: bool = False
    row: Place | None = None  # what its row in the listing says
    record: Place | CachedRecord | None = None

    def settle(self, status: Status, reason: Gap = NO_GAP) -> None:
        self.status, self.reason = status, reason
