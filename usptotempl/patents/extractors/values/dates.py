"""Dates as the USPTO prints them, in ISO form and cut to what is known."""

from __future__ import annotations

import re
from datetime import date
from functools import lru_cache

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: month for month, name in enumerate(_NAMES.split(), 1) for size in (3, 4, None)}
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        r"(?P<month>[a-z]+)\.?,? ?(?:(?P<day>\d\d?)(?:st|nd|rd|th)?(?:, ?| ))?(?P<year>\d{4})",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<year>\d{4})(?:[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?)(?:t[\d:.+z-]+)?)?)?",
        r"(?P<month>\d\d?)/(?:(?P<day>\d\d?)/)?(?P<year>\d{4})",
        r"(?P<day>\d\d?)(?:st|nd|rd|th)?[ -](?P<month>[a-z]+)\.?,?[ -](?P<year>\d{4})",
    )
]
_YEARS = range(1600, 2200)
DAY_AND_MONTH = re.compile(r"(?<![\d./-])(0?[1-9]|1[0-2])[./-](0?[1-9]|1[0-2])[./-]\d{4}")


@lru_cache(maxsize=4096)  # a page can cite a thousand patents from a few hundred months
def iso_date(text: str) -> str | None:
    """None if the text is not a date. A day or month of 00 is unknown, and `7/3/1979` is in US order.

    >>> [iso_date(text) for text in ("June 5, 1979", "Jun., 1997", "19600900", "7/3/1979", "Feb 30, 1979")]
    ['1979-06-05', '1997-06', '1960-09', '1979-07-03', None]
    """
    text = " ".join(text.lower().split())
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if not match:
        return None
    year, day, name = int(match["year"]), int(match["day"] or 0), match["month"] or "0"
    month = int(name) if name.isdigit() else _MONTHS.get(name)
    if month is None or year not in _YEARS or (day and not month):
        return None
    try:
        whole = date(year, month or 1, day or 1).isoformat()
    except ValueError:
        return None
    return whole if day else whole[:7] if month else whole[:4]


def unambiguous_date(text: str) -> str | None:
    """The layouts spell out their months, so nothing says which of two small figures is the day.

    >>> unambiguous_date("03/07/1979"), unambiguous_date("March 7, 1979")
    (None, '1979-03-07')
    """
    figures = DAY_AND_MONTH.search(text)
    return None if figures and int(figures[1]) != int(figures[2]) else iso_date(text)
