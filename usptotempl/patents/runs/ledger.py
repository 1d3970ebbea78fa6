"""One entry for everything that a run must account for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from usptotempl.patents.flaws import Flaw
from usptotempl.patents.gaps import NO_GAP, Gap
from usptotempl.patents.record import Patent
from usptotempl.patents.records.weeks import ReadDocument
from usptotempl.patents.sources.source import Hit
from usptotempl.templates import Match, Row

ATTEMPTS = 3  # for a 200 that is not the patent's whole page or document; Scrapy retries other faults


class Status(Enum):
    """Where an entry stands. The last four are final."""

    WANTED = auto()  # its page is still to be fetched or read
    HELD = auto()  # its page is here, but no extractor reads it in full
    WAITING = auto()  # it has a record, which a later page may call into question
    ABSENT = auto()  # the service says that it has no page
    NO_PAGE = auto()  # its page did not come, or could not be read
    READY = auto()  # its record goes to the feeds with its batch
    EXTRACTED = auto()  # the feeds have its record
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
    row: Row | None = None  # of the feature matrix
    match: Match | None = None  # its page's template, once its batch is clustered
    record: Callable[[], Patent] | None = None  # takes it from the cache
    document: ReadDocument | None = None  # of a weekly file
    doubt: Flaw | None = None  # what the run has found against that record
    document_id: int | None = None  # the JSON document that completes it, or stands in for it
    note: Flaw | None = None  # on the two together

    def settle(self, status: Status, reason: Gap = NO_GAP) -> None:
        self.status, self.reason = status, reason
