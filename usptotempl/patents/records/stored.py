"""The record of each stored patent's best copy, for an export, a report or a query."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from usptotempl.common.words import counted
from usptotempl.patents.gaps import Gap, GapKind, gap_of_several
from usptotempl.patents.record import Patent
from usptotempl.patents.records.corrections import Corrections
from usptotempl.patents.records.pages import PageRecords
from usptotempl.patents.records.reading import combined
from usptotempl.patents.records.weeks import WEEKS_AT_HAND, Week, WeekRecords, key_of
from usptotempl.patents.sources.bulk.container import DamagedFile
from usptotempl.patents.store.copies import BestCopy
from usptotempl.patents.store.store import Store
from usptotempl.patents.store.weekly_files import weekly_files
from usptotempl.routing.router import Router


class StoredRecords:
    """By today's extractors and model."""

    def __init__(self, store: Store, router: Router[Patent], weeks: WeekRecords) -> None:
        self.pages, self._weeks = PageRecords(weeks.cache, store, router, router.model.method), weeks
        self._files = weekly_files(store)
        self._ids = {file: file_id for file_id, file in self._files.items()}
        self._corrections = Corrections(self._files.values(), weeks)
        self._week = lru_cache(WEEKS_AT_HAND)(self._read_week)

    def state(self, copy: BestCopy) -> list[str]:
        """Changes with all that the record is made from, but for its page's `placing`."""
        if copy.weekly_file:
            file = self._files[copy.weekly_file]
            return [key_of(each).state for each in (file, self._corrections.of(file)) if each]
        return [self.pages.key(page_id).state for page_id in copy.page_ids]

    def week_of(self, copies: Sequence[BestCopy]) -> Week | None:
        """The weekly file whose tables have these patents' records, and no other."""
        file_id, *others = {copy.weekly_file for copy in copies}
        if others or not file_id or self._corrections.of(self._files[file_id]):
            return None
        if isinstance(week := self._week(file_id), Gap):
            return None
        numbers = sorted(str(each.number) for each in week.documents if not each.fault)
        return week if numbers == sorted(copy.number for copy in copies) else None

    def patents(self, copies: Sequence[BestCopy], unread: list[Gap]) -> Iterator[Patent]:
        """Their records, in order. Those that give none are added to `unread`."""
        pages = self.pages.records([each for copy in copies for each in copy.page_ids], self._weeks.processes)
        for copy in copies:
            if copy.weekly_file:
                found = self._from_week(copy.number, copy.weekly_file)
            else:
                found = _as_one(next(pages) if copy.page else None, next(pages) if copy.document else None)
            if isinstance(found, Patent):
                yield found
            else:
                unread.append(found.about(copy.number))

    def _from_week(self, number: str, file_id: int) -> Patent | Gap:
        if isinstance(week := self._week(file_id), Gap):
            return week
        if not (document := week.best.get(number)):
            return Gap(GapKind.UNREADABLE_IN_WEEKLY_FILE, "its weekly file no longer gives it")
        # After a merge with a filtered crawl, a patent may be held of the original alone.
        later = self._correction_of(week)
        if later and (mended := later.best.get(number)) and later.rank(mended) > week.rank(document):
            week, document = later, mended
        try:
            return self._corrections.record(week.file, document.position)
        except DamagedFile as damage:
            return self._gap_of(file_id, damage)

    def _correction_of(self, week: Week) -> Week | None:
        file = self._corrections.of(week.file)
        found = self._week(self._ids[file]) if file else None
        return found if isinstance(found, Week) else None

    def _read_week(self, file_id: int) -> Week | Gap:
        try:
            return self._weeks.read(self._files[file_id])
        except DamagedFile as damage:
            return self._gap_of(file_id, damage)

    def _gap_of(self, file_id: int, damage: DamagedFile) -> Gap:
        path = self._weeks.cache.output.weekly_files / self._files[file_id].path
        return Gap(GapKind.DAMAGED_IN_STORE, f"{path} cannot be read ({damage}). Crawl it again")


def front_page_note(count: int) -> str:
    return f"Front page only, with no claims or description: {counted(count, 'patent')}."


def _as_one(page: Patent | Gap | None, document: Patent | Gap | None) -> Patent | Gap:
    gaps = [found for found in (page, document) if isinstance(found, Gap)]
    if damaged := [gap for gap in gaps if gap.kind is GapKind.DAMAGED_IN_STORE]:
        return damaged[0]
    patent = combined(*(found if isinstance(found, Patent) else None for found in (page, document)))
    return patent or gap_of_several(gaps, "; ".join(map(str, gaps)))
