"""The other documents that a front page names: citations, priority claims and prior publications."""

from __future__ import annotations

import re
from collections.abc import Iterable

from usptotempl.patents.extractors.cells import known
from usptotempl.patents.extractors.values.dates import iso_date
from usptotempl.patents.extractors.values.notices import cited_by
from usptotempl.patents.extractors.values.numbers import application_number, patent_number
from usptotempl.patents.extractors.values.parties import country_code
from usptotempl.patents.record import ForeignCitation, Pct, PriorityClaim, PriorPublication, UsCitation

_DATE_AND_COUNTRY = re.compile(r"(.*?) ?\[(\w{0,3})\]")
_COUNTRY = re.compile(r"[A-Z]{2}[\dX]?")


def us_citation(number: str, date: str = "", name: str = "", mark: str = "") -> UsCitation:
    return {
        "number": patent_number(number) or number,
        "date": iso_date(date),
        "name": known(name),
        "cited_by": cited_by(mark),
    }


def foreign_citation(number: str, date: str = "", country: str = "", mark: str = "") -> ForeignCitation:
    return {
        "number": number,
        "date": iso_date(date),
        "country": country_code(country),
        "cited_by": cited_by(mark),
    }


def priority_claim(country: str, number: str, date: str) -> PriorityClaim:
    return {"country": country_code(country), "number": known(number), "date": iso_date(date)}


def priority_claim_in(row: Iterable[str]) -> PriorityClaim:
    """Each layout has its own order of columns, so the values are told apart by their form."""
    country = number = date = ""
    for text in filter(None, row):
        if match := _DATE_AND_COUNTRY.fullmatch(text):
            date, country = match.groups()
        elif not country and _COUNTRY.fullmatch(text):
            country = text
        elif not date and text[0].isalpha() and iso_date(text):
            date = text
        else:
            number = number or text
    return priority_claim(country, number, date)


def prior_publications(texts: Iterable[str]) -> list[PriorPublication]:
    """From cells in which each number is followed by its date. Column headings are neither."""
    found: list[PriorPublication] = []
    for text in texts:
        if number := patent_number(text):
            found.append({"number": number, "date": None})
        elif found:
            found[-1]["date"] = found[-1]["date"] or iso_date(text)
    return found


def pct(number: str, filed: str, publication: str, published: str) -> Pct | None:
    if not (number or filed or publication or published):
        return None
    return {
        "number": application_number(number) or number or None,
        "filing_date": iso_date(filed),
        "publication_number": publication or None,
        "publication_date": iso_date(published),
    }
