"""Sending a page to its template's extractor. A wrong route never yields a wrong record."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Protocol

from usptotempl.extractors import BUILT_IN
from usptotempl.page import Page
from usptotempl.record import NotAPatentPage, Patent, is_partial


class Extractor(Protocol):
    def __call__(self, page: Page, /) -> Patent: ...


# Fields that a renamed label would blank without a word. The number is how many utility patents
# in a row may lack the field before that stops being chance. CPC classes are not here: older pages
# print none, though their JSON documents have them.
USUAL_FIELDS = {
    "abstract": 3,
    "application_number": 3,
    "filing_date": 3,
    "primary_examiner": 3,
    "assignees": 8,
    "us_citations": 8,
}


def blank_fields(patent: Patent) -> frozenset[str]:
    return frozenset(name for name in USUAL_FIELDS if not getattr(patent, name))


def route(page: Page, bound: str | None, learned: Mapping[str, Extractor]) -> Patent:
    """Ask the `bound` extractor first, and probe the others if it refuses.

    A built-in extractor knows more fields than learned rules do. So where it still reads a page whole,
    the rules only fill what it leaves blank.
    """
    refusals: list[str] = []
    patent = _first_reading(page, BUILT_IN, bound, refusals)
    readers = {patent.extractor} if patent else set()
    if patent is None or is_partial(patent):
        patent = _first_reading(page, learned, bound, []) or patent
    elif (blanks := blank_fields(patent)) and (other := _first_reading(page, learned, bound, [])):
        readers.add(other.extractor)
        if found := {name: getattr(other, name) for name in blanks - blank_fields(other)}:
            patent = replace(patent, extractor=other.extractor, **found)
    elif bound in learned:
        readers.add(bound)  # nothing was left for its rules to do
    if patent is None:
        raise NotAPatentPage("; ".join(dict.fromkeys(refusals)))
    patent.routed_by = "model" if bound in {patent.extractor, *readers} else "probe"
    return patent


def _first_reading(
    page: Page, extractors: Mapping[str, Extractor], bound: str | None, refusals: list[str]
) -> Patent | None:
    newest_first = list(extractors)[::-1]
    for name in sorted(newest_first, key=lambda name: name != bound):
        try:
            patent = extractors[name](page)
        except NotAPatentPage as refusal:
            refusals.append(str(refusal))
        else:
            patent.extractor = name
            return patent
    return None
