"""An update costs only its new weeks. For that, the cache remembers what the last run of a name did."""

from __future__ import annotations

import msgspec

from usptotempl.patents.records.cache import CacheKey, compressed
from usptotempl.patents.records.version import code_version, digest
from usptotempl.patents.runs.history import stored_runs
from usptotempl.patents.runs.run import Run
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.summary import Summary


class DoneWeeks(msgspec.Struct):
    states: dict[str, str] = {}  # of each week's zips, by its date
    summary: Summary | None = None  # before the run's closing words
    without_cpc: int = 0
    stray_dates: set[str] = set()  # of records that were taken from another week's file


class Updates:
    """It holds while the code, the filters, the feeds and the store's run are as they were."""

    def __init__(self, run: Run, selection: Selection) -> None:
        self._run, self._selection = run, selection

    def load(self) -> DoneWeeks | None:
        run = self._run
        earlier = stored_runs(run.store).get(run.summary.run)
        if not earlier or not self._is_possible or run.has_other_readers:
            return None
        known = run.cache.get(self._key(earlier.summary))
        return msgspec.msgpack.decode(known, type=DoneWeeks) if known else None

    def save(self, done: DoneWeeks) -> None:
        if self._is_possible:
            self._run.cache.put([(self._key(self._run.summary), compressed(msgspec.msgpack.encode(done)))])

    @property
    def _is_possible(self) -> bool:
        selection = self._selection
        return self._run.folder.can_be_added_to and not (
            selection.limit or selection.numbers or selection.given.lines
        )

    def _key(self, finished: Summary) -> CacheKey:
        own = self._run.summary
        asked = self._selection.terms, own.documents, own.parts
        left = finished.finished_at, finished.extracted, self._run.folder.feed_stamps()
        return CacheKey(f"run {own.run}", digest(code_version("feeds", "patents"), asked, left))
