"""The ways in which a page may spell a short value: how to find it there, and how to read it back."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import accumulate, chain
from typing import Any, NamedTuple

from usptotempl.page import Page
from usptotempl.page.text import text_of
from usptotempl.page.transcript import Transcript
from usptotempl.page.words import has_word, squeeze
from usptotempl.patents.extractors import leftovers
from usptotempl.patents.extractors.values.countries import printed_forms
from usptotempl.patents.extractors.values.dates import iso_date
from usptotempl.patents.extractors.values.numbers import application_number, patent_number

_LONGEST_NUMBER = 30  # characters, with its prefix and padding


class Spelling(NamedTuple):
    name: str  # saved with the rules
    find: Callable[[Page, str], str | None]  # a known value, as the page prints it
    read: Callable[[str], Any]  # None for text that is no such value


def visible_text(page: Page) -> str:
    return text_of([page.root])


def search(page: Page, pattern: str, flags: int = 0) -> str | None:
    found = re.search(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", page.derive(visible_text), flags)
    return found and found[0]


def one_line(text: str) -> str:
    return " ".join(text.split())


def find_text(page: Page, value: str) -> str | None:
    """The text as it is, or else in other capitals."""
    if squeeze(value) in page.derive(Transcript).whole:
        return value
    return search(page, r"\s+".join(map(re.escape, value.split())), re.IGNORECASE)


def _matching(pattern: str) -> Callable[[str], str | None]:
    return lambda text: text if re.fullmatch(pattern, text) else None


def _find_country(page: Page, code: str) -> str | None:
    return next(filter(None, (search(page, re.escape(form)) for form in printed_forms(code))), None)


TEXT = (
    Spelling("text", find_text, lambda text: one_line(text) if has_word(text) and len(text) < 2000 else None),
)
DIGITS = (Spelling("digits", lambda page, value: search(page, re.escape(value)), _matching(r"\d+")),)
COUNTRY = (Spelling("code", _find_country, _matching("[A-Z]{2}")),)


def _find_kind(page: Page, kind: str) -> str | None:
    """A capital letter is a kind code only if it stands alone or follows a number."""
    stands_alone = kind in page.derive(Transcript).texts
    return kind if stands_alone or search(page, rf"(?:\w*\d{{3}}[ -]?|(?i:kind|code):? ){kind}") else None


KIND = (Spelling("code", _find_kind, _matching(r"[A-Z]\d?")),)


def _find_number(grouped: bool, page: Page, number: str) -> str | None:
    prefix, digits = number.rstrip("0123456789"), number.lstrip("ADEHIPRTX")
    pattern = "0*" + "[,./ ']?".join(digits)
    if prefix:
        pattern = r"(?:[A-Z][A-Za-z.]{0,7}[ -]?)" + pattern
    for nearby in page.derive(_figures).get(digits[-3:], ()):
        for found in re.finditer(rf"(?<![\d,]){pattern}(?!,?\d)", nearby.replace("’", "'")):
            printed = nearby[found.start() : found.end()].removeprefix("US")
            if patent_number(printed) == number and grouped != printed[-len(digits) :].isdigit():
                return printed
    return None


def _figures(page: Page) -> dict[str, list[str]]:
    """The text around each run of figures, by its last three. A page may cite a thousand numbers."""
    text, found = page.derive(visible_text), defaultdict(list)
    for run in re.finditer(r"\d+", text):
        found[run[0][-3:]].append(text[max(run.end() - _LONGEST_NUMBER, 0) : run.end() + 2])
    return found


def _find_number_with_kind(page: Page, number: str) -> str | None:
    """As in US4159541A. The kind code varies, so it must not be taken for the mark that ends the number."""
    return search(page, rf"(?:US)?{',?'.join(number)} ?[ABEPS]\d?")


NUMBER = (
    Spelling("with kind", _find_number_with_kind, patent_number),
    Spelling("grouped", partial(_find_number, True), patent_number),
    Spelling("plain", partial(_find_number, False), patent_number),
)
ANY_NUMBER = (
    Spelling(
        "any", lambda page, n: _find_number(True, page, n) or _find_number(False, page, n), patent_number
    ),
)


def _find_application(page: Page, number: str) -> str | None:
    series, _, serial = number.rpartition("/")
    lead = f"(?:0?{re.escape(series.lstrip('0'))}|D) ?/? ?" if series else ""
    return search(page, lead + "0*" + ",?".join(serial.lstrip("0")))


APPLICATION = (Spelling("series", _find_application, application_number),)


def codes(read_all: Callable[[str], list[str]]) -> tuple[Spelling, ...]:
    """A list of classification codes, read as one text, since pages mark up some codes and not others."""

    def read(text: str) -> list[str] | None:
        text = re.sub("[|·•]", ";", text)
        return None if leftovers.in_codes([text]) else read_all(text) or None

    def find(page: Page, listed: str) -> str | None:
        """From one of the codes to the end of the first line that completes them."""
        wanted, text = set(listed.split()), page.derive(visible_text)
        # Pages pad codes with spaces and zeros.
        patterns = (
            r"\s?0*".join(map(re.escape, re.findall(r"[A-Z]\d\d[A-Z]|\d+|.", code))) for code in wanted
        )
        for first in re.finditer(rf"(?m)(?<![^\W_])(?:{'|'.join(patterns)}).*(?=((?:\n+.+){{0,60}}))", text):
            for printed in accumulate([first[0], *re.findall(r"\n+.+", first[1])]):
                if (found := set(read(printed) or ())) == wanted:
                    return printed
                if not found < wanted:
                    break
        return None

    return (Spelling("codes", find, read),)


_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WEEKDAY = r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day,?|(?:mon|tue|wed|thu|fri|sat|sun),) "
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = re.compile(
    rf"""(?<!\d)(?:{_WEEKDAY.replace(" ", "[ ]")})?
    (?: \b{_MONTH},?[ -]{_DAY},?[ -]\d{{4}} | {_DAY}[ /-]?(?:of[ ])?{_MONTH},?[ /-]?\d{{4}}
      | \d{{4}},?[ /-]{_MONTH}[ /-]{_DAY} | \b{_MONTH},?[ ]\d{{4}}
      | \d\d?[./-]\d\d?[./-]\d{{4}} | \d{{4}}[./-]\d\d?(?:[./-]\d\d?)? | \d\d?/\d{{4}} | \d{{8}} )(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_DATE = 40
# Years that are near enough to share a date's text, and what follows the last.
_YEARS = re.compile(rf"\d\d\d\d(?:.{{0,{2 * _LONGEST_DATE}}}\d{{4}})*+.{{0,{_LONGEST_DATE}}}", re.DOTALL)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[./-](\d\d?)[./-](\d{4})")


def _plain_date(text: str) -> str | None:
    """A date that cannot be misread: its month is a word, or its year comes first."""
    if not _DATE.fullmatch(text) or _DAY_AND_MONTH.search(text):
        return None
    text = re.sub(_WEEKDAY, "", text, flags=re.IGNORECASE)
    if month := re.search(_MONTH, text, re.IGNORECASE):
        return iso_date(" ".join([month[0], *sorted(re.findall(r"\d+", text), key=len)]))
    return iso_date(text.replace(".", "-"))


def _numeric_date(orders: tuple[str, ...], text: str) -> str | None:
    """The date, if these orders of day and month leave only one."""
    found = _DAY_AND_MONTH.fullmatch(text)
    dates = {iso_date(found.expand(order)) for order in orders} - {None} if found else set()
    return dates.pop() if len(dates) == 1 else None


def _printed_dates(page: Page) -> list[str]:
    """The fullest spellings first. Only the text around a year is searched."""
    text = page.derive(visible_text)
    around = (
        _DATE.findall(text, max(run.start() - _LONGEST_DATE, 0), run.end()) for run in _YEARS.finditer(text)
    )
    return sorted(dict.fromkeys(chain(*around)), key=len, reverse=True)


def _dates(name: str, read: Callable[[str], str | None], *, must_show_order: bool = False) -> Spelling:
    def find(page: Page, date: str) -> str | None:
        if must_show_order and date[5:7] == date[8:]:
            return None
        return next((text for text in page.derive(_printed_dates) if read(text) == date), None)

    return Spelling(name, find, read)


_DAY_FIRST, _MONTH_FIRST = r"\3-\2-\1", r"\3-\1-\2"
DATE = (
    _dates("plain", _plain_date),
    _dates("day first", partial(_numeric_date, (_DAY_FIRST,)), must_show_order=True),
    _dates("month first", partial(_numeric_date, (_MONTH_FIRST,)), must_show_order=True),
    _dates("order unknown", partial(_numeric_date, (_DAY_FIRST, _MONTH_FIRST))),
)
