"""What is learned for each key of the record.

A column is one thing that a rule finds: a value, or a list of like values. A key whose entries have
several members, such as the name and place of each inventor, has a column for each member.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from usptotempl.patents.extractors.learned import long_texts, people, spellings
from usptotempl.patents.extractors.learned.spellings import Spelling
from usptotempl.patents.extractors.values.classes import cpc_codes, ipc_codes, uspc_codes
from usptotempl.patents.record import Patent


class Column(NamedTuple):
    name: str  # a record key, or `key.member`
    hint: str  # words that its label or class may hold
    spellings: tuple[Spelling, ...]
    is_list: bool = False
    source: Callable[[Patent], list[str | None]] | None = (
        None  # where the record does not hold it by that name
    )

    @property
    def key(self) -> str:
        return self.name.partition(".")[0]

    def known(self, patent: Patent) -> list[str | None]:
        """The column's values in a record. A member that an entry lacks is None."""
        if self.source:
            return self.source(patent)
        value: Any = getattr(patent, self.key)
        entries = value if isinstance(value, list) else [value] if value else []
        member = self.name.partition(".")[2]
        return [entry[member] if member else entry for entry in entries]


def _parties(key: str, hint: str, names: tuple[Spelling, ...]) -> Iterator[Column]:
    yield Column(f"{key}.name", hint, names, True)
    yield Column(f"{key}.place", hint, people.PLACE, True, lambda p: [*map(people.place_of, getattr(p, key))])
    yield Column(f"{key}.city", hint, people.CITY, True)


def _members(key: str, hint: str, is_list: bool = True, **members: tuple[Spelling, ...]) -> Iterator[Column]:
    return (Column(f"{key}.{member}", hint, ways, is_list) for member, ways in members.items())


def _codes(key: str, hint: str, read: Callable[[str], list[str]]) -> Column:
    def listed(patent: Patent) -> list[str | None]:
        return [" ".join(codes)] if (codes := getattr(patent, key)) else []

    return Column(key, hint, spellings.codes(read), source=listed)


def _all_claims(patent: Patent) -> list[str | None]:
    return ["\n".join(claim["text"] for claim in patent.claims)] if patent.claims else []


def _related_serials(patent: Patent) -> list[str | None]:
    numbers = [entry["application_number"] or "" for entry in patent.related_applications]
    return [" ".join(number.rpartition("/")[2].lstrip("0") for number in numbers)] if any(numbers) else []


_DATE, _TEXT, _NUMBER = spellings.DATE, spellings.TEXT, spellings.ANY_NUMBER
_OWNERS = "assignee or assigned to or owner or owned by or belongs to or granted to or proprietor or holder"
# A key is learned if its first column is. The others are learned where they can be.
COLUMNS = (
    Column("number", "patent number or number or patent", spellings.NUMBER),
    Column("title", "title", _TEXT),
    Column("issue_date", "issue date or issued or grant date or granted or date of patent", _DATE),
    Column("publication_date", "publication date or published", _DATE),
    *_parties("inventors", "inventor or invented by", people.PERSON),
    *_parties("assignees", _OWNERS, people.PERSON_OR_FIRM),
    *_parties("applicants", "applicant or applied for by", people.PERSON_OR_FIRM),
    Column("kind", "kind or kind code", spellings.KIND),
    Column("abstract", "abstract", long_texts.ABSTRACT),
    Column("filing_date", "filing date or filed", _DATE),
    Column("application_number", "application number or appl no or serial", spellings.APPLICATION),
    Column("family_id", "family", spellings.DIGITS),
    Column("claims", "claim", long_texts.NUMBERED_CLAIMS, source=_all_claims),
    Column("claims.text", "claim", long_texts.CLAIM, True),
    Column("description", "description or specification", long_texts.DESCRIPTION),
    Column("primary_examiner", "primary examiner or examiner", people.PERSON),
    Column("assistant_examiner", "assistant examiner or assistant", people.PERSON),
    Column("attorney", "attorney or agent", _TEXT),
    _codes("cpc", "cpc or cooperative", cpc_codes),
    _codes("ipc", "ipc or int cl or international", ipc_codes),
    _codes("uspc", "uspc or us class or national", uspc_codes),
    _codes("field_of_search", "search", lambda text: cpc_codes(text) + uspc_codes(text)),
    Column("other_references", "other references or literature", _TEXT, True),
    Column("related_applications", "related", long_texts.CONTINUITY, source=_related_serials),
    *_members("us_citations", "cited or references", number=_NUMBER, date=_DATE, name=_TEXT),
    *_members("foreign_citations", "foreign", number=_TEXT, date=_DATE, country=spellings.COUNTRY),
    *_members("priority_claims", "priority", number=_TEXT, date=_DATE, country=spellings.COUNTRY),
    *_members("prior_publications", "prior publication", number=_NUMBER, date=_DATE),
    *_members(
        "pct", "pct", False, number=_TEXT, filing_date=_DATE, publication_number=_TEXT, publication_date=_DATE
    ),
)
BY_NAME = {column.name: column for column in COLUMNS}
BY_KEY = {key: [c for c in COLUMNS if c.key == key] for key in dict.fromkeys(c.key for c in COLUMNS)}
# The members that an entry can lack though its key was learned.
MEMBERS = [
    column
    for key in ("us_citations", "foreign_citations", "priority_claims", "prior_publications", "pct")
    for column in BY_KEY[key][1:]
]
