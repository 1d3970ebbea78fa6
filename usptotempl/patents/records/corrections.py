"""A correction takes the place of its week's file. What it does not give stays, and says so."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import Patent
from usptotempl.patents.records.weeks import WeekRecords
from usptotempl.patents.sources.bulk.container import DamagedFile
from usptotempl.patents.store.weekly_files import WeeklyFile


class Corrections:
    """Those among some weekly files."""

    def __init__(self, files: Iterable[WeeklyFile], weeks: WeekRecords) -> None:
        self._weeks, self._numbers = weeks, lru_cache(4)(self._read_numbers)
        self._latest = {file.original_name: file for file in sorted(files, key=lambda file: file.revision)}

    def of(self, file: WeeklyFile) -> WeeklyFile | None:
        latest = self._latest.get(file.original_name)
        return latest if latest and latest.revision > file.revision else None

    def record(self, file: WeeklyFile, position: int) -> Patent:
        patent = self._weeks.record(file, position)
        if (correction := self.of(file)) and patent.number not in self._numbers(correction):
            patent.warnings.append(not_corrected(file.name, correction.name))
        return patent

    def _read_numbers(self, file: WeeklyFile) -> set[str]:
        with suppress(DamagedFile):
            return set(self._weeks.read(file, with_tables=False).best)
        return set()


def not_corrected(original: str, correction: str) -> Flaw:
    return Flaw(
        FlawKind.AS_PRINTED, f"it is from {original}, since the correction {correction} does not give it"
    )
