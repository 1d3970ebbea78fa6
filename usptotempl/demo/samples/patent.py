"""An invented patent, from which its page and its JSON document are both made."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from usptotempl.demo.catalogue import CatalogueEntry

NOTICE = "This is an invented sample, made by the usptotempl demo portal. It is not a real patent."
# Kind codes B1 and B2 began on this day. Earlier grants have the old page skeleton and the old JSON forms.
MODERN_ERA = date(2001, 1, 2)


class Party(NamedTuple):
    name: str
    city: str
    region: str | None  # a US state
    country: str

    @property
    def place(self) -> str:
        """As pages print it, with nothing to tell Illinois from Israel."""
        return f"{self.city}, {self.region or self.country}"


class PriorityClaim(NamedTuple):
    country: str
    number: str
    date: date


class RelatedApplication(NamedTuple):
    relation: str
    application_number: str
    filing_date: date
    patent_number: str | None


class PriorPublication(NamedTuple):
    number: str
    date: date


class Pct(NamedTuple):
    number: str
    filing_date: date
    publication_number: str
    publication_date: date


class UsCitation(NamedTuple):
    number: str
    date: date  # only the month is known
    name: str


class ForeignCitation(NamedTuple):
    number: str
    date: date  # only the month is known
    country: str


class Claim(NamedTuple):
    number: int | None  # the one claim of a design has none
    text: str  # without its number; a newline is a break inside the claim
    depends_on: list[int]


@dataclass(kw_only=True, slots=True)
class Front:
    """The fields that most searches ask about. They are cheap to invent."""

    entry: CatalogueEntry
    type: str
    title: str
    filing_date: date
    application_number: str
    inventors: list[Party]
    applicants: list[Party]
    assignees: list[Party]
    cpc: list[str]
    ipc: list[str]
    uspc: list[str]
    primary_examiner: str
    assistant_examiner: str | None

    @property
    def number(self) -> str:
        return self.entry.number

    @property
    def kind(self) -> str:
        return self.entry.kind

    @property
    def issue_date(self) -> date:
        return self.entry.day

    @property
    def family_id(self) -> str | None:
        return str(self.entry.family) if self.entry.family else None

    @property
    def is_modern(self) -> bool:
        return self.issue_date >= MODERN_ERA

    @property
    def inventors_short(self) -> str:
        return self.inventors[0].name + (" et al." if len(self.inventors) > 1 else "")


@dataclass(kw_only=True, slots=True)
class SamplePatent(Front):
    """A whole patent. All text is plain, and `summary` and `description` are lists of paragraphs."""

    abstract: str | None
    field_of_search: list[str]
    priority_claims: list[PriorityClaim]
    related_applications: list[RelatedApplication]
    prior_publications: list[PriorPublication]
    pct: Pct | None
    us_citations: list[UsCitation]
    foreign_citations: list[ForeignCitation]
    other_references: list[str]
    attorney: str | None
    summary: list[str]
    description: list[str]
    claims: list[Claim]
