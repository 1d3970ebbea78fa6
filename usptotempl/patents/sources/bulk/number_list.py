"""The USPTO's own list of a week's numbers, and the report that says which of them were withdrawn."""

from __future__ import annotations

import html
import re
from typing import NamedTuple

from usptotempl.patents.extractors.values.dates import iso_date
from usptotempl.patents.extractors.values.numbers import patent_number

_DATE = re.compile(r"(?:19|20)\d{6}")
_NUMBER = re.compile(r"(?:US)?[A-Z]{0,2}\d{5,11}(?:[A-Z]\d?)?")
_TAG = re.compile(r"<[^<>]*>")
_ISSUE_DATE = re.compile(r"(?:Issue|Publication) Date:? (\d{8})", re.IGNORECASE)
_TOTAL = re.compile(r"\bTotals?:? (\d[\d,]*) (\d[\d,]*)", re.IGNORECASE)
_WITHDRAWN = re.compile(r"following \w+ ha(?:ve|s) been withdrawn", re.IGNORECASE)


class NumberList(NamedTuple):
    """Every number of a week, those among them that were withdrawn, and the week's ISO date if given.

    `doubt` says what in the list or its report was not understood.
    """

    numbers: set[str]
    withdrawn: set[str]
    date: str | None
    doubt: str | None = None

    def lets_go(self, numbers: set[str]) -> set[str]:
        """Those of them that are no part of the week. That a list in doubt lacks one proves nothing."""
        return numbers & self.withdrawn if self.doubt else numbers - (self.numbers - self.withdrawn)


def read_list(lst: bytes, report: bytes | None) -> NumberList:
    """Reads the `lst.txt` and the `rpt.html` or `rpt.txt` of a front-page zip.

    A list that is in doubt is still used, since to drop it would hide a lost patent. A number is withdrawn
    only if the report says so. ValueError is for what is no list, or has the report of another week.
    """
    words = lst.decode("utf-8-sig", "replace").replace("\x1a", " ").split()
    date = next((iso_date(word) for word in reversed(words) if _DATE.fullmatch(word)), None)
    numbers = set(filter(None, map(_number, words)))
    strange = [word for word in words if not (_number(word) or _DATE.fullmatch(word))]
    doubt = f"the list holds {strange[0][:40]!r}, which is no patent number" if strange else None
    if len(numbers) <= len(strange):
        raise ValueError(doubt or "the list holds no numbers")
    if report is None:
        return NumberList(numbers, set(), date, doubt or "no report says which numbers were withdrawn")
    text = " ".join(html.unescape(_TAG.sub(" ", report.decode("utf-8-sig", "replace"))).split())
    reported_date = iso_date(match[1]) if (match := _ISSUE_DATE.search(text)) else None
    if date and reported_date and date != reported_date:
        raise ValueError(f"the list is of {date}, and its report of {reported_date}")
    withdrawn, fault = _withdrawn(text, numbers)
    return NumberList(numbers | withdrawn, withdrawn, date or reported_date, doubt or fault)


def _withdrawn(report: str, numbers: set[str]) -> tuple[set[str], str | None]:
    """The numbers that the report withdraws, and how its totals disagree with them or with the list."""
    heading = _WITHDRAWN.search(report)
    named = set(filter(None, map(_number, report[heading.end() :].split()))) if heading else set()
    if not (total := _TOTAL.search(report)):
        return named, "the report has no total of documents and of withdrawn numbers"
    issued, stated = (int(count.replace(",", "")) for count in total.groups())
    if len(named) != stated:
        fault = f"the report counts {stated} withdrawn numbers, and names {len(named)}"
        return named if len(named) < stated else set(), fault
    if issued != (listed := len(numbers - named)):
        return (
            named,
            f"the report counts {issued} documents, and the list has {listed} that are not withdrawn",
        )
    return named, None


def _number(word: str) -> str | None:
    return patent_number(word) if _NUMBER.fullmatch(word) and not _DATE.fullmatch(word) else None
