"""What the name of a weekly file says."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

_DIGITS = re.compile(r"[a-z]*_?(\d{8}|\d{6}|\d{4}(?!-\d))(?!\d)")
_REVISION = re.compile(r"[_-]r(\d+)(?=[_.])", re.IGNORECASE)
_FRONT_PAGES = re.compile(r"(?i)(?:pba|i?pgb|i?pab)\d{6}|(?:19|20)\d\d\.zip$")


@lru_cache(maxsize=16_384)
def period_of(name: str) -> str | None:
    """The ISO date of its week, or the year of a yearly file.

    >>> [period_of(name) for name in ("pftaps19790703_wk27.zip", "pg020101.zip", "1979.zip", "week.xml")]
    ['1979-07-03', '2002-01-01', '1979', None]
    """
    digits = match[1] if (match := _DIGITS.match(name.lower())) else ""
    with suppress(ValueError):
        spelling = "%Y%m%d" if len(digits) == 8 else "%y%m%d"
        return digits if len(digits) == 4 else str(datetime.strptime(digits, spelling).date())
    return None


def is_stray(name: str, date: str | None) -> bool:
    """Whether a document of this date is out of place in the file. Two weeks of 1987 repeat earlier ones."""
    return bool(date and not date.startswith(period_of(name) or ""))


def revision(name: str) -> int:
    """0 for an original, and N for its correction `_rN`."""
    return int(match[1]) if (match := _REVISION.search(name)) else 0


def original_name(name: str) -> str:
    return _REVISION.sub("", name)


def names_front_pages(name: str) -> bool:
    return bool(_FRONT_PAGES.match(name))
