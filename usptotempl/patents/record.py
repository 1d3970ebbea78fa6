"""The record: one patent, with the same keys from every source. Dates are ISO, cut to what is known."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, TypedDict

from usptotempl.common.errors import NotMyPage
from usptotempl.patents.flaws import Flaw, FlawKind, as_flaw


class NotAPatentPage(NotMyPage):
    """The page is no patent document, or not one that this extractor reads."""


class OtherPage(NotAPatentPage):
    """It is plainly something else, such as an error page."""


class UnknownLayout(NotAPatentPage):
    """It has the labels of no layout that is built in."""


class CutOff(NotAPatentPage):
    """Too little of it came."""


class OnlyAScan(NotAPatentPage):
    """The service has images of the patent, and no text."""


class Party(TypedDict):
    """An inventor, an applicant or an assignee."""

    name: str
    city: str | None
    region: str | None
    country: str | None


class Assignee(Party):
    """`type` is the USPTO's code: 2 is a US company, 3 a foreign one, and so on."""

    type: int | None


class PriorityClaim(TypedDict):
    """An earlier foreign filing whose date the patent claims."""

    country: str | None
    number: str | None
    date: str | None


class RelatedApplication(TypedDict):
    """An earlier US application, and how this one continues it."""

    relation: str | None
    application_number: str | None
    filing_date: str | None
    patent_number: str | None


class PriorPublication(TypedDict):
    """The same application, as published before its grant."""

    number: str
    date: str | None


class Pct(TypedDict):
    """The international application that the patent came from."""

    number: str | None
    filing_date: str | None
    publication_number: str | None
    publication_date: str | None


class UsCitation(TypedDict):
    """A US patent or application in the references."""

    number: str
    date: str | None
    name: str | None
    cited_by: str | None


class ForeignCitation(TypedDict):
    """A foreign patent document in the references."""

    number: str
    date: str | None
    country: str | None
    cited_by: str | None


class Claim(TypedDict):
    """`depends_on` has the numbers of the claims that it refers to."""

    number: int | None
    text: str
    depends_on: list[int]


@dataclass(kw_only=True, slots=True)
class Patent:
    """Every value is plain JSON data; a missing one is None or an empty list."""

    flat_table = "usptotempl.patents.tables.FLAT_TABLE"  # no key: it gives the CSV exporter its columns

    number: str
    kind: str | None = None
    type: str | None = None
    title: str | None = None
    abstract: str | None = None
    issue_date: str | None = None
    publication_date: str | None = None
    filing_date: str | None = None
    application_number: str | None = None
    family_id: str | None = None
    inventors: list[Party] = field(default_factory=list)
    applicants: list[Party] = field(default_factory=list)
    assignees: list[Assignee] = field(default_factory=list)
    cpc: list[str] = field(default_factory=list)
    ipc: list[str] = field(default_factory=list)
    uspc: list[str] = field(default_factory=list)
    field_of_search: list[str] = field(default_factory=list)
    priority_claims: list[PriorityClaim] = field(default_factory=list)
    related_applications: list[RelatedApplication] = field(default_factory=list)
    prior_publications: list[PriorPublication] = field(default_factory=list)
    pct: Pct | None = None
    us_citations: list[UsCitation] = field(default_factory=list)
    foreign_citations: list[ForeignCitation] = field(default_factory=list)
    other_references: list[str] = field(default_factory=list)
    primary_examiner: str | None = None
    assistant_examiner: str | None = None
    attorney: str | None = None
    claims: list[Claim] = field(default_factory=list)
    description: str | None = None

    source: str | None = None
    url: str | None = None
    fetched_at: str | None = None
    template: str | None = None
    variant: str | None = None
    routed_by: str | None = None
    extractor: str | None = None
    features: dict[str, int] | None = None
    warnings: list[str] = field(default_factory=list)  # each a Flaw, until the record is handed to a user

    # More of the front page. A new key goes last, so that no column of a user's moves.
    art_unit: str | None = None
    national_stage_date: str | None = None
    term_extension_days: int | None = None
    terminal_disclaimer: bool | None = None
    government_interest: str | None = None
    stated_claim_count: int | None = None
    figure_count: int | None = None
    drawing_sheet_count: int | None = None


KEYS = tuple(Patent.__dataclass_fields__)
# What the document says, as opposed to where it came from and how it was read.
CONTENT_KEYS = KEYS[: KEYS.index("source")] + KEYS[KEYS.index("warnings") + 1 :]
_values_of = attrgetter(*KEYS)
_VOID = re.compile(
    r"\.\[\.(?!.*\.Iadd\..*\w.*\.Iaddend\.)(?:(?!\.\]\.).)*+\.\]\.(?:\W|Iadd)*|\W*(?i:cancel|delet)\w*\W*",
    re.DOTALL,
)


def is_in_force(claim: Claim) -> bool:
    """False for a claim that was canceled, or that a reissue struck out whole."""
    return not _VOID.fullmatch(claim["text"])


def claim_count(patent: Patent) -> int | None:
    """Those in force. For a record without its claims, it is what the front page states."""
    return sum(map(is_in_force, patent.claims)) if patent.claims else patent.stated_claim_count


def flaws_of(patent: Patent) -> list[Flaw]:
    return [as_flaw(warning) for warning in patent.warnings]


def has_flaw(patent: Patent, kind: FlawKind) -> bool:
    return any(flaw.kind is kind for flaw in flaws_of(patent))


def losses(patent: Patent) -> list[Flaw]:
    """What makes the record partial."""
    return [flaw for flaw in flaws_of(patent) if flaw.is_loss]


def is_partial(patent: Patent) -> bool:
    return bool(losses(patent))


def misprints(patent: Patent) -> list[Flaw]:
    return [flaw for flaw in flaws_of(patent) if flaw.kind is FlawKind.MISPRINT]


def is_front_page(patent: Patent) -> bool:
    return has_flaw(patent, FlawKind.FRONT_PAGE)


def to_data(patent: Patent) -> dict[str, Any]:
    """Plain JSON data that keeps the kinds and keys of the flaws. It shares the record's values."""
    data = dict(zip(KEYS, _values_of(patent), strict=True))
    data["warnings"] = [flaw.to_data() for flaw in flaws_of(patent)]
    return data


def from_data(data: dict[str, Any]) -> Patent:
    patent = Patent(**data)
    patent.warnings = [Flaw(*flaw) for flaw in data["warnings"]]
    return patent


def for_users(patent: Patent) -> Patent:
    """With plain strings as its warnings, since marshal, msgspec and YAML refuse a subclass of str."""
    return replace(patent, warnings=[*map(str, patent.warnings)]) if patent.warnings else patent


def fullness(patent: Patent) -> int:
    """Ranks copies of one patent: full text first, and a whole one; then by fields filled, then by amount."""
    values = [value for key in KEYS[: KEYS.index("source")] if (value := getattr(patent, key))]
    amount = sum(map(len, values)) + sum(len(claim["text"]) for claim in patent.claims)
    rank = (not is_partial(patent)) << 48 | len(values) << 40 | amount
    return rank - (1 << 49) if is_front_page(patent) else rank


def number_order(number: str) -> tuple[str, int, str]:
    """Utility patents first, then each lettered series.

    >>> sorted(["D252199", "10000000", "4159541"], key=number_order)
    ['4159541', '10000000', 'D252199']
    """
    return number.rstrip("0123456789"), len(number), number
