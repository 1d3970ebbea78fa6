"""Records read again from the store, offline: all of them, one run's, or those of a range of dates."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date

from usptotempl.common.errors import BadArgument
from usptotempl.page import Page, timestamp
from usptotempl.patents.gaps import Gap, GapKind, gap_of_reading
from usptotempl.patents.record import Patent, is_front_page, number_order
from usptotempl.patents.records.stored import StoredRecords, front_page_note
from usptotempl.patents.records.weeks import WeekRecords
from usptotempl.patents.report import Report
from usptotempl.patents.runs.folder import RunFolder
from usptotempl.patents.runs.history import asked_runs, attempts, numbers_of, stored_runs
from usptotempl.patents.runs.stored.gaps import StoreGaps
from usptotempl.patents.runs.taught import TaughtPages, nothing_found
from usptotempl.patents.store.copies import best_copies
from usptotempl.patents.store.store import DamagedPage, Store
from usptotempl.patents.summary import Summary
from usptotempl.routing.router import Router
from usptotempl.templates import dom_features

NO_RULES = Gap(GapKind.RULES_FIND_NOTHING, "the model has no rules that read it")


class Snapshot:
    """It is only as complete as the runs that it draws on. With `every_page`, it need hold no record."""

    def __init__(
        self,
        store: Store,
        router: Router[Patent],
        weeks: WeekRecords,
        run: str | None,
        dates: tuple[date, date] | None,
        every_page: bool = False,
    ) -> None:
        self._store, self._router = store, router
        self._weeks, self.output = weeks, weeks.cache.output
        runs = stored_runs(store)
        if run and run not in runs:
            raise BadArgument(f"The store has no run {run!r}. It has: {', '.join(runs) or 'none'}.")
        first, last = map(str, dates) if dates else ("", str(date.max))
        copies = best_copies(store, first, last, runs[run].summary.source if run else None)
        self._copies = sorted(copies, key=lambda copy: number_order(copy.number))
        # Taught records have no date.
        named = {} if dates else {file.page_id: file for file in store.named_files(run)}
        self._files = [file for file in named.values() if file.taught or router.taught]
        self._all_files = list(named.values()) if every_page else []
        self._records_before = runs[run].summary.extracted if run and not dates else 0
        if run:
            numbers = numbers_of(store, run)
            self._copies = [copy for copy in self._copies if copy.number in numbers]
            counted_anew = {
                "fetched": 0,
                "reused": 0,
                "extracted": 0,
                "partial": 0,
                "misprints": 0,
                "unknown": 0,
            }
            self.summary = replace(runs[run].summary, error=None, **counted_anew)  # type: ignore[arg-type]
        else:
            self.summary = Summary(
                run="store", source=", ".join(sorted(store.sources())), selection="stored patents"
            )
            gaps = StoreGaps(store, weeks)
            self.summary.missing, self.summary.warnings = gaps.within(dates)
            self.summary.proven, self.summary.limited = not self.summary.warnings, gaps.has_a_limit(dates)
        if sum(each.summary.run == run for each in asked_runs(store)) > 1:
            self.summary.proven = False
            self.summary.warnings.append(f"A later crawl into {run} has not finished.")
        if dates:
            self.summary.selection += f", dated {first}" + ("" if first == last else f" to {last}")
            self.summary.expected = None
        self.summary.method, self.summary.finished_at = router.model.method, timestamp()
        self._may_be_empty = bool(self._all_files or (not run and self._is_unfinished(store)))
        if not (self._copies or self._files or self._may_be_empty):
            raise self._no_record()

    def write(self, folder: RunFolder) -> None:
        """Write the patents and the taught records. What cannot be read today is missing."""
        for patent in self._patents():
            folder.add(patent)
        if pages := self._taught():
            deque(folder.add_taught(pages), 0)
        folder.close_feeds()
        if not (self.summary.extracted or self.summary.missing or self._may_be_empty):
            raise self._no_record()
        if (lost := self._records_before - self.summary.extracted) > 0 and not self.summary.missing:
            self.summary.proven = False
            self.summary.warnings.append(
                f"The store cannot tell which pages gave {lost:,} of this run's records."
            )

    def add_other_pages(self, report: Report) -> None:
        """Tell the report of the saved pages that give no record, since they have templates too."""
        used = {copy.page for copy in self._copies}
        failed = {gap.number for gap in self.summary.missing}
        for name, page in self._pages(
            {file.page_id: file.name for file in self._all_files if file.page_id not in used}
        ):
            reading = self._router.read(page)
            if reading.match and not (reading.record or reading.taught_values):
                report.add_page(
                    name, reading.match, dom_features(page)._asdict(), page.url, None, reading.reason
                )
                if name not in failed:
                    report.set_aside("skipped", gap_of_reading(reading).about(name))

    def open_pages(self, names: Collection[str]) -> Iterator[tuple[str, Page]]:
        """The pages of these patent numbers and file names."""
        yield from self._pages(
            {each.page: each.number for each in self._copies if each.page and each.number in names}
        )
        yield from self._pages({file.page_id: file.name for file in self._all_files if file.name in names})

    def _pages(self, names: dict[int, str]) -> Iterator[tuple[str, Page]]:
        for page_id, name in names.items():
            with suppress(DamagedPage):
                yield name, self._store.page(page_id)

    def _patents(self) -> Iterator[Patent]:
        front_pages = 0
        records = StoredRecords(self._store, self._router, self._weeks)
        for patent in records.patents(self._copies, self.summary.missing):
            front_pages += is_front_page(patent)
            yield patent
        if front_pages:
            self.summary.warnings.append(front_page_note(front_pages))

    def _taught(self) -> TaughtPages:
        pages = TaughtPages(self._weeks.cache)
        for name, page_id, was_taught in self._files:
            reading = self._router.read(page := self._store.page(page_id))
            if was_taught and reading.taught and reading.taught.at_their_addresses:  # as its crawl took it
                self._router.set_taught(reading, reading.taught.at_their_addresses[0])
            if reading.taught_values:
                pages.add(name, page_id, page, reading)
            elif was_taught and not reading.record:
                gap = nothing_found(reading) if reading.taught_by else NO_RULES
                self.summary.missing.append(gap.about(name))
        return pages

    def _is_unfinished(self, store: Store) -> bool:
        """Then to have no record is to be incomplete, and no mistake of the user's."""
        return bool(attempts(store)) and bool(self.summary.missing or not self.summary.proven)

    def _no_record(self) -> BadArgument:
        return BadArgument(f"The store has no record for this: {self.summary.selection}.")
