"""Bringing the Parquet cache up to date with the store, date by date."""

from __future__ import annotations

import hashlib
import re
import time
import uuid
from collections import defaultdict
from contextlib import ExitStack, closing, suppress
from functools import lru_cache
from pathlib import Path

from tqdm import tqdm

from usptotempl.common.output import WEEKLY_FILES
from usptotempl.feeds.parquet import open_parquet
from usptotempl.patents.gaps import Gap
from usptotempl.patents.query.batches import Batch, batches
from usptotempl.patents.query.cache import TableCache
from usptotempl.patents.query.completeness import find_gaps
from usptotempl.patents.query.manifest import DateTables
from usptotempl.patents.query.patentsview import SET
from usptotempl.patents.record import is_front_page, is_partial, number_order
from usptotempl.patents.records.reading import PATENTS
from usptotempl.patents.records.rows import TABLES, table_rows
from usptotempl.patents.records.stored import StoredRecords
from usptotempl.patents.records.table_sets import File
from usptotempl.patents.records.version import PAGE_CODE, code_version, digest
from usptotempl.patents.records.weeks import WeekRecords, set_name_of
from usptotempl.patents.store.copies import BestCopy
from usptotempl.patents.store.store import Store
from usptotempl.patents.store.weekly_files import weekly_files
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.router import Router

TABLE_CODE = ("feeds", "patents/tables.py", "patents/query")
ALL_CODE = (*PAGE_CODE, "feeds", "patents")
SAVE_SECONDS = 2
UNDATED = "undated"
SETTLED_SECONDS = 2  # a file's time may be this coarse, so a younger file can change without showing it


def refresh(cache: TableCache, weeks: WeekRecords, model: Path) -> None:
    """Afterwards the cache's manifest lists every stored patent, as today's extractors read it."""
    manifest, stamp = cache.manifest, _stamp(weeks.cache.output.store, model)
    if (
        stamp
        and stamp == manifest.stamp
        and all(_is_usable(tables, cache) for tables in manifest.dates.values())
    ):
        return
    manifest.stamp = None
    model_digest = hashlib.sha256(model.read_bytes()).hexdigest() if model.exists() else ""
    router = Router(ModelFile(model), PATENTS)
    with closing(Store(weeks.cache.output.store, create=False)) as store:
        store.execute("BEGIN", ())  # one moment of the store, whatever a crawl adds to it
        dates = _Dates(store, StoredRecords(store, router, weeks), cache, model_digest)
        saved_at = time.monotonic()
        for day in tqdm(dates.stale(), desc="building tables", unit="date", leave=False, disable=None):
            manifest.dates[day] = dates.build(day)
            if time.monotonic() - saved_at > SAVE_SECONDS:  # so that a kill loses little
                cache.save()
                saved_at = time.monotonic()
        manifest.dates = {day: manifest.dates[day] for day in dates.days}
        manifest.gaps = find_gaps(store, weeks, manifest.dates)
        in_use = {
            *map(set_name_of, weekly_files(store).values()),
            *(file.set_name for *_, file in cache.files()),
        }
    # A crawl may have just read a week, and not yet told the store.
    cache.sets.sweep(
        lambda each: (
            each.name not in in_use
            and each.stem != SET
            and not (each.name.startswith("week") and _is_new(each))
        )
    )
    manifest.stamp = stamp


class _Dates:
    """The store's patents by date, set against the cache's dates."""

    def __init__(self, store: Store, records: StoredRecords, cache: TableCache, model: str) -> None:
        self._records, self._cache, self._model = records, cache, model
        self._batches: defaultdict[str, list[Batch]] = defaultdict(list)
        for batch in batches(store):
            self._batches[_date_name(batch.place.date)].append(batch)
        self._states = {day: self._state(day) for day in self._batches}
        self.days = sorted(self._states)

    def stale(self) -> list[str]:
        return [day for day in self.days if not self._is_fresh(day)]

    def build(self, day: str) -> DateTables:
        copies = self._copies(day)
        unread: list[Gap] = []
        if week := self._records.week_of(copies):  # its tables serve as they are
            files = {table: week.tables[table] for table in TABLES}
            partial = sum(each.is_partial for each in week.documents)
            front_pages = sum(each.is_front for each in week.documents)
        else:
            files, partial, front_pages = self._written(day, copies, unread)
        return DateTables(
            state=None if unread else self._states[day],  # a damaged file or page may be restored
            routes=self._routes(copies),
            model=self._model if any(copy.page for copy in copies) else "any",
            files=files,
            patents=len(copies) - len(unread),
            partial=partial,
            front_pages=front_pages,
            unread=unread,
        )

    def _written(
        self, day: str, copies: list[BestCopy], unread: list[Gap]
    ) -> tuple[dict[str, File], int, int]:
        """The date's files, and how many of its records are partial, and front pages."""
        files: dict[str, File] = {}
        partial = front_pages = 0
        with (
            self._cache.sets.writing(f"{day}.{uuid.uuid4().hex[:12]}", TABLES, files) as drafts,
            ExitStack() as stack,
        ):
            write = {
                table: stack.enter_context(open_parquet(drafts[table], TABLES[table])) for table in TABLES
            }
            for patent in self._records.patents(copies, unread):
                partial += is_partial(patent)
                front_pages += is_front_page(patent)
                for table, row in table_rows(patent):
                    write[table](row)
        return files, partial, front_pages

    def _is_fresh(self, day: str) -> bool:
        tables = self._cache.manifest.dates.get(day)
        if not (tables and tables.state == self._states[day] and _is_usable(tables, self._cache)):
            return False
        if tables.model not in (self._model, "any"):
            if tables.routes != self._routes(self._copies(day)):
                return False
            tables.model = self._model
        return True

    def _copies(self, day: str) -> list[BestCopy]:
        copies = (copy for batch in self._batches[day] for copy in batch.copies())
        return sorted(copies, key=lambda copy: number_order(copy.number))

    def _state(self, day: str) -> str:
        states = sorted((batch.packed, self._records.state(batch.place)) for batch in self._batches[day])
        return digest(code_version(*TABLE_CODE), states)

    def _routes(self, copies: list[BestCopy]) -> str:
        routes = [self._records.pages.placing(copy.page) for copy in copies if copy.page]
        # A route that the cache of records has lost is known for this model alone.
        return digest(routes, self._model if None in routes else "")


@lru_cache(maxsize=4096)
def _date_name(date: str | None) -> str:
    """It names files, so nothing but a date may stand in it."""
    return date if date and re.fullmatch(r"[0-9-]{4,10}", date) else UNDATED


def _is_new(folder: Path) -> bool:
    return time.time() - folder.stat().st_mtime < 3600


def _is_usable(tables: DateTables, cache: TableCache) -> bool:
    return bool(tables.state) and all(map(cache.find, tables.files.values()))


def _stamp(store: Path, model: Path) -> str | None:
    """Changes with the store, the model, the zips or the code. None if a change might not show in it."""
    log = store.with_name(f"{store.name}-wal")
    with suppress(FileNotFoundError):
        if log.stat().st_size:
            return None
    files = [path.stat() for path in (store, model) if path.exists()]
    if any(time.time() - file.st_mtime < SETTLED_SECONDS for file in files):
        return None
    lists = sorted(path.name for path in store.parent.glob(f"{WEEKLY_FILES}/*/*.zip"))  # they prove the weeks
    marks = [(file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns) for file in files]
    return digest(code_version(*ALL_CODE), marks, lists)
