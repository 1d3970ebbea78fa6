"""Warnings: what a record lacks, and what is doubtful in it."""

from __future__ import annotations

from itertools import pairwise

from usptotempl.patents.extractors.values.parties import is_unsettled
from usptotempl.patents.record import CONTENT_KEYS, PARTIAL, Patent

CUT_OFF = (
    PARTIAL + "the page is cut off, so its claims, description and any other late field may be incomplete"
)
NO_FULL_TEXT = "the full text is not available for this patent: the page gives only its date and classes"
FALSE_CITATION_DATES = "citation dates are left out, since this page prints false ones; details=json has them"
NOT_LEARNED = "not learned, and so left empty: "

PARTY_KEYS = ("inventors", "applicants", "assignees")


def date_key(patent: Patent) -> str:
    return "publication_date" if patent.type == "application" else "issue_date"


def has_claims(patent: Patent) -> bool:
    """Whether a whole document of this type has claims. A defensive publication is an abstract alone."""
    return patent.type != "defensive publication"


def unreadable(key: str, printed: str) -> str:
    return f"{PARTIAL}{key} could not be read from {printed[:60]!r}"


def skipped_claims(patent: Patent) -> list[str]:
    """A grant's claims have no gap in their numbers. A repeat or a step back shows a misprint instead."""
    numbers = [claim["number"] for claim in patent.claims if claim["number"]]
    if patent.type != "utility" or len(numbers) != len(set(numbers)) or numbers != sorted(numbers):
        return []
    absent = [before + 1 for before, after in pairwise([0, *numbers]) if after != before + 1]
    return [f"found no claim {absent[0]}"] if absent else []


def review(patent: Patent, *, needs_claims: bool = True) -> list[str]:
    """The warnings that follow from the record's values alone."""
    warnings = []
    required = [date_key(patent)]
    if NO_FULL_TEXT not in patent.warnings:
        required += ["title", "filing_date", "inventors"]
        if needs_claims and has_claims(patent):
            required.append("claims")
    if missing := [key for key in required if not getattr(patent, key)]:
        warnings.append(f"{PARTIAL}found no {', '.join(missing)}")
    unsettled = {
        entry["region"] or "" for key in PARTY_KEYS for entry in getattr(patent, key) if is_unsettled(entry)
    }
    if unsettled:
        warnings.append(
            f"{', '.join(sorted(unsettled))} may be a US state or a country, so the country is left out"
        )
    if patent.application_number and "/" not in patent.application_number:
        warnings.append("the application number is printed without its series")
    numbers = [claim["number"] for claim in patent.claims if claim["number"] is not None]
    if jumps := [(before, after) for before, after in pairwise([0, *numbers]) if after != before + 1]:
        before, after = jumps[0]
        warnings.append(f"claim {after} stands where claim {before + 1} should")
    if damaged := [key for key in CONTENT_KEYS if (value := getattr(patent, key)) and _is_damaged(value)]:
        warnings.append(f"characters that could not be decoded stand as U+FFFD in {', '.join(damaged)}")
    return warnings


def _is_damaged(value: object) -> bool:
    if isinstance(value, str):
        return "\ufffd" in value
    for entry in value if isinstance(value, list) else [value]:
        for text in entry.values() if isinstance(entry, dict) else [entry]:
            if isinstance(text, str) and "\ufffd" in text:
                return True
    return False
