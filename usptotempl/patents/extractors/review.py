"""The flaws that every layout can have: what a record lacks, and what is doubtful in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from usptotempl.patents.extractors.values.parties import has_ambiguous_region
from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import CONTENT_KEYS, Patent, has_flaw, misprints

CUT_OFF = Flaw(
    FlawKind.CUT_OFF,
    "the page is cut off, so its claims, description and any other late field may be incomplete",
    ["claims", "description"],
)

PARTY_KEYS = ("inventors", "applicants", "assignees")
LONGEST_PENDENCY = 80  # years; a secret patent has waited 67
# The dates of things that came before the document.
_EARLIER = {"priority_claims": "date", "related_applications": "filing_date", "prior_publications": "date"}


def date_key(patent: Patent) -> str:
    return "publication_date" if patent.type == "application" else "issue_date"


def has_claims(patent: Patent) -> bool:
    """Whether a whole document of this type has claims. A defensive publication is an abstract alone."""
    return patent.type != "defensive publication"


def unreadable(key: str, printed: str) -> Flaw:
    return could_not_read(key, printed, [key])


def could_not_read(what: str, printed: str, keys: Iterable[str]) -> Flaw:
    return Flaw(FlawKind.UNREADABLE, f"{what} could not be read from {printed[:60]!r}", keys)


def found_no(*keys: str) -> Flaw:
    return Flaw(FlawKind.ABSENT, f"found no {', '.join(keys)}", keys)


def not_learned(keys: Sequence[str]) -> Flaw:
    return Flaw(
        FlawKind.NOT_LEARNED, f"not learned, and so left empty: {', '.join(map(in_words, keys))}", keys
    )


def in_words(key: str) -> str:
    """
    >>> in_words("title"), in_words("inventors.place")
    ('title', 'the places of inventors')
    """
    whole, _, part = key.partition(".")
    plural = "countries" if part == "country" else f"{part.replace('_', ' ')}s"
    return f"the {plural} of {whole}" if part else key


def skipped_claims(patent: Patent) -> list[Flaw]:
    """A grant's claims have no gap in their numbers. A repeat or a step back shows a misprint instead."""
    numbers = [claim["number"] for claim in patent.claims if claim["number"]]
    if patent.type != "utility" or len(numbers) != len(set(numbers)) or numbers != sorted(numbers):
        return []
    absent = [before + 1 for before, after in pairwise([0, *numbers]) if after != before + 1]
    return [Flaw(FlawKind.ABSENT, f"found no claim {absent[0]}", ["claims"])] if absent else []


def review(patent: Patent, *, needs_claims: bool = True) -> list[Flaw]:
    """The flaws that follow from the record's values alone."""
    flaws = []
    required = [date_key(patent)]
    if not has_flaw(patent, FlawKind.NO_FULL_TEXT):
        required += ["title", "filing_date", "inventors"]
        if needs_claims and has_claims(patent):
            required.append("claims")
    misprinted = {key for flaw in misprints(patent) for key in flaw.keys} - {"claims"}
    if missing := [key for key in required if not getattr(patent, key) and key not in misprinted]:
        flaws.append(found_no(*missing))
    flaws += _impossible_dates(patent)
    ambiguous = [
        (f"{key}.country", entry["region"] or "")
        for key in PARTY_KEYS
        for entry in getattr(patent, key)
        if has_ambiguous_region(entry)
    ]
    if ambiguous:
        regions = ", ".join(sorted({region for _, region in ambiguous}))
        words = f"{regions} may be a US state or a country, so the country is left out"
        flaws.append(Flaw(FlawKind.LEFT_OUT, words, dict(ambiguous)))
    if patent.application_number and "/" not in patent.application_number:
        words = "the application number is printed without its series"
        flaws.append(Flaw(FlawKind.AS_PRINTED, words, ["application_number"]))
    numbers = [claim["number"] for claim in patent.claims if claim["number"] is not None]
    if jumps := [(before, after) for before, after in pairwise([0, *numbers]) if after != before + 1]:
        before, after = jumps[0]
        words = f"claim {after} stands where claim {before + 1} should"
        flaws.append(Flaw(FlawKind.AS_PRINTED, words, ["claims"]))
    if damaged := [key for key in CONTENT_KEYS if (value := getattr(patent, key)) and _is_damaged(value)]:
        words = f"characters that could not be decoded stand as U+FFFD in {', '.join(damaged)}"
        flaws.append(Flaw(FlawKind.GARBLED, words, damaged))
    return flaws


def _impossible_dates(patent: Patent) -> Iterator[Flaw]:
    """They are kept, since nothing says which of the two dates is wrong."""
    if not (day := getattr(patent, own := date_key(patent))):
        return
    dates = [("filing_date", patent.filing_date), ("pct", patent.pct and patent.pct["filing_date"])]
    dates += [("national_stage_date", patent.national_stage_date)]
    dates += [(key, entry[part]) for key, part in _EARLIER.items() for entry in getattr(patent, key)]
    for key, date in dates:
        if date and (date[: len(day)] > day or int(day[:4]) - int(date[:4]) > LONGEST_PENDENCY):
            yield Flaw(FlawKind.MISPRINT, f"{key} has {date}, which cannot be so if {own} is {day}", [key])


def _is_damaged(value: object) -> bool:
    if isinstance(value, str):
        return "\ufffd" in value
    for entry in value if isinstance(value, list) else [value]:
        for text in entry.values() if isinstance(entry, dict) else [entry]:
            if isinstance(text, str) and "\ufffd" in text:
                return True
    return False
