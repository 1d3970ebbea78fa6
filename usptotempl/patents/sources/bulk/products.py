"""The portal's products, and which of their files holds a week."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from usptotempl.patents.sources.date_ranges import APPLICATIONS, Series

FIRST_YEAR_WITH_LISTS = 1997
_NAME = re.compile(r"[a-z]*_?(\d{8}|\d{6}|\d{4})(?!\d)")
_REVISION = re.compile(r"[_-]r(\d+)(?=[_.])", re.IGNORECASE)
_FRONT_PAGES = re.compile(r"(?i)(?:pba|i?pgb|i?pab)\d{6}|(?:19|20)\d\d\.zip$")


@dataclass(frozen=True)
class ListedFile:
    """A zip as the portal lists it. `day` is the date that the listing gives it."""

    name: str
    url: str
    size: int | None
    day: str

    @cached_property
    def period(self) -> str:
        """The ISO date of its week, or the year of a yearly file. The name is surer than the listing.

        >>> [ListedFile(name, "", 0, "").period for name in ("pftaps19790703_wk27.zip", "pg020101.zip")]
        ['1979-07-03', '2002-01-01']
        """
        digits = match[1] if (match := _NAME.match(self.name.lower())) else ""
        with suppress(ValueError):
            spelling = "%Y%m%d" if len(digits) == 8 else "%y%m%d"
            return digits if len(digits) == 4 else str(datetime.strptime(digits, spelling).date())
        return self.day

    @property
    def is_yearly(self) -> bool:
        return len(self.period) == 4


def products(day: date, series: Series, front: bool) -> tuple[str, ...]:
    """Those that may hold the week, the best first."""
    if series is APPLICATIONS:
        return ("APPBLXML",) if front else ("APPXML",)
    if day.year > 2001:
        return ("PTBLXML",) if front else ("PTGRXML",)
    if day.year == 2001:
        return ("PTBLSGM", "PTBLAPS") if front else ("PTGRAPS", "PTGRSGM")
    return ("PTBLAPS",) if front else ("PTGRAPS",)


def file_for(day: date, files: Iterable[ListedFile]) -> ListedFile | None:
    """The week's latest correction. A yearly file serves where there is no weekly one."""
    periods = str(day), str(day.year)
    holding = [file for file in files if file.period in periods]
    return max(holding, key=lambda file: (not file.is_yearly, revision(file.name)), default=None)


def revision(name: str) -> int:
    """0 for an original, and N for its correction `_rN`."""
    return int(match[1]) if (match := _REVISION.search(name)) else 0


def original_name(name: str) -> str:
    return _REVISION.sub("", name)


def names_front_pages(name: str) -> bool:
    return bool(_FRONT_PAGES.match(name))
