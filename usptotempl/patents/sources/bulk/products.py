"""The portal's products, and which of their files holds a week."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from usptotempl.patents.file_names import period_of, revision
from usptotempl.patents.sources.date_ranges import APPLICATIONS, Series

FIRST_YEAR_WITH_LISTS = 1997


@dataclass(frozen=True)
class ListedFile:
    """A zip as the portal lists it, under the date `day`. One that is only on disk has no `url`."""

    name: str
    url: str
    size: int | None
    day: str

    @property
    def period(self) -> str:
        """The ISO date of its week, or the year of a yearly file. The name is surer than the listing."""
        return period_of(self.name) or self.day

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
