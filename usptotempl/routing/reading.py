"""What the router is handed, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from usptotempl.page import Page
from usptotempl.templates import Match

R = TypeVar("R")  # a record: any dataclass
R_co = TypeVar("R_co", covariant=True)


class Learned(Protocol[R_co]):
    """An extractor that self-repair has learned."""

    @property
    def fields(self) -> tuple[str, ...]:
        """The fields that it reads."""

    @property
    def lacking(self) -> tuple[str, ...]:
        """The fields that its pages hold and that it misses."""

    def __call__(self, page: Page, /) -> R_co: ...

    def to_json(self) -> dict[str, Any]: ...


def _trust(record: object, page: Page) -> None:
    """The check for records that have no witness."""


@dataclass(frozen=True)
class Extractors(Generic[R]):
    """All that the router knows of one kind of record. An extractor raises NotMyPage for another's page."""

    built_in: Mapping[str, Callable[[Page], R]] = field(default_factory=dict)  # for HTML, by name
    by_format: Mapping[str, Callable[[Page], R]] = field(default_factory=dict)  # for other documents
    is_whole: Callable[[R], bool] = bool
    # Marks a record as not whole where its page's witness contradicts it.
    check: Callable[[R, Page], None] = _trust
    # Fields that a renamed label would leave blank, each with the streak of blanks that raises doubt.
    usual_fields: Mapping[str, int] = field(default_factory=dict)
    # Self-repair: learn from (page, true record) pairs and more pages; and load saved rules, by their kind.
    teach: Callable[[Sequence[tuple[Page, R]], Sequence[Page]], Learned[R] | None] | None = None
    loaders: Mapping[str, Callable[[Any], Learned[R]]] = field(default_factory=dict)

    def blank_fields(self, record: R) -> frozenset[str]:
        return frozenset(name for name in self.usual_fields if not getattr(record, name))


class TaughtValues(NamedTuple):
    """Which of the user's rules take a page, and what they find on it."""

    rules: str | None = None
    values: dict[str, Any] | None = None  # None if they find nothing, or only name the page
    is_sure: bool = False  # they are its template's own; otherwise the page only looks like theirs
    passed_over: tuple[str, ...] = ()  # listings that have a card which gave no record
    is_empty: bool = False  # it is a listing that rightly has no records
    looks_like: str | None = None  # rules that do not take it, though its fields or its URL are theirs
    at_their_addresses: tuple[TaughtValues, ...] = ()  # rules that would take it where their pages stand
    needs_address: bool = False  # it is odd, and so not theirs if it stands where none of their pages do
    is_surveyed: bool = False  # it is theirs only by a clustering of the crawl so far
    unreadable: tuple[str, ...] = ()  # fields that are null, though their place holds figures
    is_undecided: bool = False  # all this is a guess, until the page has been clustered with others


@dataclass
class Reading(Generic[R]):
    """What the router made of one document."""

    match: Match | None = None  # None if it is not HTML, or is past the limits
    record: R | None = None
    reason: str = ""  # why there is no record
    refusal: type[Exception] | None = None  # the kind of that reason, unless it is a crash
    failed: bool = False  # it is past the limits, or an extractor crashed on it
    extractor: str | None = None
    routed_by: str | None = None  # "model", "probe" or "format"
    misrouted: bool = False  # its template's extractor refused it, and another one read it
    taught_by: str | None = None  # the name of the user's rules for its layout
    taught_values: dict[str, Any] | None = None  # None if those rules find nothing
    taught_types: Mapping[str, str] = field(default_factory=dict)  # of the values that are not text
    taught: TaughtValues | None = None  # what those come from

    @property
    def outcome(self) -> str:
        """In a word, for the stats."""
        return self.routed_by or ("taught" if self.taught_values else "failed" if self.failed else "refused")
