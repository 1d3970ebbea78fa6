"""Why something has no record of its own. Code goes by a gap's kind, never by its words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Any

from usptotempl.page import PageRefused
from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import CutOff, OnlyAScan, OtherPage, UnknownLayout
from usptotempl.routing.reading import Reading


class GapKind(StrEnum):
    """The store keeps these names. Of several causes, the one that stands first here decides the advice."""

    WITHDRAWN = auto()
    NOT_A_US_NUMBER = auto()
    NOT_IN_SELECTION = auto()  # or it does not exist
    NO_SUCH_PATENT = auto()
    ONLY_A_SCAN = auto()
    RUN_STOPPED = auto()
    PAST_LIMIT = auto()  # of size or nesting
    EXTRACTOR_CRASHED = auto()
    DAMAGED_IN_STORE = auto()
    RULES_FIND_NOTHING = auto()
    NOT_IN_WEEKLY_FILE = auto()  # though it is on the week's list
    UNREADABLE_IN_WEEKLY_FILE = auto()
    WEEK_WITHOUT_CPC = auto()
    WEEK_NOT_ON_PORTAL = auto()
    WEEK_NOT_FETCHED = auto()
    SERVICE_FAILED = auto()
    NOT_SERVED = auto()  # though the service listed it
    CUT_OFF = auto()
    UNKNOWN_LAYOUT = auto()
    NOT_A_PATENT = auto()
    PARTIAL_RECORD = auto()
    GIVEN_BY_ANOTHER_FILE = auto()
    COPY = auto()
    UNREAD = auto()  # for any other reason


_KINDS = list(GapKind)
_IN_VAIN = (GapKind.WITHDRAWN, GapKind.NOT_A_US_NUMBER, GapKind.NOT_IN_SELECTION, GapKind.NO_SUCH_PATENT)
_OF_REFUSALS: dict[type[Exception] | None, GapKind] = {
    PageRefused: GapKind.PAST_LIMIT,
    OnlyAScan: GapKind.ONLY_A_SCAN,
    CutOff: GapKind.CUT_OFF,
    UnknownLayout: GapKind.UNKNOWN_LAYOUT,
    OtherPage: GapKind.NOT_A_PATENT,
}


@dataclass(frozen=True, slots=True)
class Gap:
    """A reason, and what it is about. With a date and no number, that is a whole week."""

    kind: GapKind
    words: str
    number: str = ""  # for a saved file that gave no number, the file's name
    date: str | None = None  # of its week, in a bulk run
    file: str | None = None  # the weekly file that should have given it
    keys: tuple[str, ...] = ()  # of the record, where only those are in question

    def __str__(self) -> str:
        return self.words

    @property
    def is_week(self) -> bool:
        return bool(self.date and not self.number)

    @property
    def name(self) -> str:
        return f"the week of {self.date}" if self.is_week else self.number

    @property
    def does_not_exist(self) -> bool:
        """It was asked for in vain, so a collection is whole without it."""
        return self.kind in _IN_VAIN

    def about(self, number: str) -> Gap:
        return replace(self, number=number)

    def shown(self) -> dict[str, str]:
        """Its entry in `summary.json`."""
        return {"number": self.name, "reason": self.words} | ({"date": self.date} if self.date else {})


NO_GAP = Gap(GapKind.UNREAD, "")


def gap_of_reading(reading: Reading[Any]) -> Gap:
    """Why the router got no record from a document."""
    otherwise = GapKind.EXTRACTOR_CRASHED if reading.failed else GapKind.UNREAD
    return Gap(_OF_REFUSALS.get(reading.refusal, otherwise), reading.reason)


def gap_of_flaw(flaw: Flaw) -> Gap:
    """Why a record that was read will not do."""
    kind = GapKind.CUT_OFF if flaw.kind is FlawKind.CUT_OFF else GapKind.PARTIAL_RECORD
    return Gap(kind, flaw.words, keys=flaw.keys)


def gap_of_status(status: int) -> Gap:
    """Of a reply that is not a 200."""
    if status in (403, 404, 410):
        return Gap(GapKind.NOT_SERVED, f"HTTP {status}")
    return Gap(GapKind.SERVICE_FAILED if status >= 500 or status == 429 else GapKind.UNREAD, f"HTTP {status}")


def gap_of_several(gaps: Sequence[Gap], words: str) -> Gap:
    return replace(min(gaps, key=lambda gap: _KINDS.index(gap.kind)), words=words)
