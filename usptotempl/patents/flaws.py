"""What is wrong with a record, or worth knowing about it. Code goes by a flaw's kind, never by its words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import StrEnum, auto
from typing import Any, Self

PARTIAL = "partial: "  # how a user tells a loss from the other warnings


class FlawKind(StrEnum):
    """Where one warning tells of several flaws, it has the kind that stands first here."""

    # Losses: the record lacks something that its document holds, and so is partial.
    RULES_MISS = auto()  # learned rules are known to miss these keys
    LEFT_OVER = auto()  # some text went into no field
    CUT_OFF = auto()
    LOST_LINES = auto()  # damage that can have taken any value with it
    ABSENT = auto()
    UNREADABLE = auto()
    INCONSISTENT = auto()  # the document fails a check against itself
    CONFLICT = auto()  # the service gives another value
    IN_DOUBT = auto()
    # Notes: the record is whole.
    FRONT_PAGE = auto()
    NO_FULL_TEXT = auto()  # the service has none
    NOT_LEARNED = auto()
    MISPRINT = auto()  # of the Office's: no copy of the document has a better value
    FALSE_DATES = auto()
    LEFT_OUT = auto()  # on purpose, such as an image or a guess
    AS_PRINTED = auto()  # an odd value is kept
    GARBLED = auto()
    FROM_DOCUMENT = auto()
    NO_DETAILS = auto()
    OTHER_DATE = auto()
    SAMPLE = auto()
    OTHER = auto()


_KINDS = list(FlawKind)
_LOSSES = frozenset(_KINDS[: _KINDS.index(FlawKind.FRONT_PAGE)])


class Flaw(str):
    """One of a record's `warnings`. It is the text that users see, and it knows its kind.

    `keys` are the record's keys that it touches. One part of a key's entries is written `inventors.place`.

    >>> flaw = Flaw(FlawKind.ABSENT, "found no title", ["title"])
    >>> flaw, flaw.is_loss, flaw.keys
    ('partial: found no title', True, ('title',))
    """

    __slots__ = ("_parts",)
    _parts: tuple[FlawKind, str, tuple[str, ...]]

    def __new__(cls, kind: str, words: str, keys: Iterable[str] = ()) -> Self:
        flaw = super().__new__(cls, PARTIAL + words if kind in _LOSSES else words)
        flaw._parts = FlawKind(kind), words, tuple(keys)
        return flaw

    def __reduce__(self) -> tuple[Any, ...]:
        return Flaw, self._parts

    @property
    def kind(self) -> FlawKind:
        return self._parts[0]

    @property
    def words(self) -> str:
        return self._parts[1]

    @property
    def keys(self) -> tuple[str, ...]:
        return self._parts[2]

    @property
    def is_loss(self) -> bool:
        return self.kind in _LOSSES

    def to_data(self) -> list[Any]:
        """Plain JSON data, which `Flaw(*data)` reads."""
        return [self.kind.value, self.words, list(self.keys)]


FRONT_PAGE = Flaw(
    FlawKind.FRONT_PAGE, "front page only: its file has no claims or description", ["claims", "description"]
)


def as_flaw(warning: str) -> Flaw:
    """A warning that comes back from a feed as plain text has only the marks that users are told of."""
    if isinstance(warning, Flaw):
        return warning
    if warning.startswith(PARTIAL):
        return Flaw(FlawKind.IN_DOUBT, warning.removeprefix(PARTIAL))
    return FRONT_PAGE if warning == FRONT_PAGE else Flaw(FlawKind.OTHER, warning)


def joined(flaws: Sequence[Flaw]) -> Flaw:
    """Several flaws as one warning."""
    kind = min((flaw.kind for flaw in flaws), key=_KINDS.index)
    keys = dict.fromkeys(key for flaw in flaws for key in flaw.keys)
    return Flaw(kind, "; ".join(flaw.words for flaw in flaws), keys)
