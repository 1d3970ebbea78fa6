"""The record of each stored patent, by today's extractors and model. What is cached is not parsed again."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import msgspec

from usptotempl.common.parallel import in_parallel
from usptotempl.common.words import counted
from usptotempl.page import HTML, JSON, Page
from usptotempl.patents.extractors.version import extractors_version
from usptotempl.patents.gaps import Gap, GapKind, gap_of_reading, gap_of_several
from usptotempl.patents.record import Patent, from_data, to_data
from usptotempl.patents.runs.bulk.week_records import CachedRecord, WeekReader
from usptotempl.patents.runs.patents import combined, patent_of
from usptotempl.patents.runs.stored.page_cache import PageCache
from usptotempl.patents.sources.bulk.container import DamagedFile
from usptotempl.patents.store.store import DamagedPage, Holding, Store
from usptotempl.patents.store.weekly_files import weekly_files
from usptotempl.routing.router import Router
from usptotempl.templates import Row, TemplateModel, row_of

WEEKS_AT_HAND = 8  # numbers rise with the weeks, so few are needed at once
# Beside the extractors, this decides what record a page gives.
PAGE_CODE = ("routing", "templates", "patents/gaps.py", "patents/runs/patents.py", "patents/runs/stored")


class Layout(NamedTuple):
    """Enough of a page to classify it again, and where the model sent it when it was read."""

    row: Row | None
    route: str


class Documents(NamedTuple):
    """A holding's pages, or the reason that they cannot be had."""

    source: str
    state: str
    pages: list[Page]
    fault: Gap | None = None


class Parsed(NamedTuple):
    found: Patent | Gap  # the record, or the reason that there is none
    state: str
    layout: Layout | None  # None where a second try may go better, so that nothing is cached


class StoredRecords:
    """Every crawl changes the model a little. A page is read again only if that changes its own route."""

    def __init__(self, store: Store, router: Router[Patent], reader: WeekReader) -> None:
        self._store, self._router, self._reader = store, router, reader
        self._weekly_files = weekly_files(store)
        self._week = lru_cache(WEEKS_AT_HAND)(self._read_week)
        self._cache = PageCache(reader.output.cache / "pages.sqlite")
        learned = {name: router.model.rules[name] for name in router.learned}
        self._page_readers = digest(extractors_version(*PAGE_CODE), router.model.method, learned)
        self._week_states = {
            file_id: digest(extractors_version(), file) for file_id, file in self._weekly_files.items()
        }

    def close(self) -> None:
        self._cache.close()

    def state(self, holding: Holding) -> str:
        """A digest of all that the record is made from, but for its `route`."""
        if holding.weekly_file:
            return self._week_states[holding.weekly_file]
        pages = self._store.rows(
            "SELECT hex(digest), url, fetched_at, content_type, hex(json)"
            " FROM pages LEFT JOIN witnesses ON page = id WHERE id IN (?, ?) ORDER BY format",
            holding.page,
            holding.document,
        )
        return digest(self._page_readers, holding.source, pages)

    def route(self, holding: Holding) -> str | None:
        """Where today's model sends the holding's page. None if it has none, or that is not cached."""
        layout = self._layout(holding) if holding.page else None
        return _route(layout.row, self._router.model) if layout else None

    def patents(self, holdings: Sequence[Holding], unread: list[Gap]) -> Iterator[Patent]:
        """Their records, in order. Those that give none are added to `unread`."""
        to_parse = {each: None for each in holdings if not (each.weekly_file or self._is_cached(each))}
        work = partial(_parse, router=self._router)
        parsed = in_parallel(work, map(self._documents, to_parse), _size, self._reader.processes)
        for holding in holdings:
            if holding.weekly_file:
                found = self._from_week(holding.number, holding.weekly_file)
            elif holding in to_parse:
                found = self._kept(holding, next(parsed))
            elif record := self._cache.record(holding.number, self.state(holding)):
                found = _outcome(json.loads(record))
            else:  # another process has just replaced it
                found = self._kept(holding, work(self._documents(holding)))
            if isinstance(found, Patent):
                yield found
            else:
                unread.append(found.about(holding.number))

    def _layout(self, holding: Holding) -> Layout | None:
        packed = self._cache.layout(holding.number, self.state(holding))
        return msgspec.msgpack.decode(packed, type=Layout) if packed else None

    def _is_cached(self, holding: Holding) -> bool:
        layout = self._layout(holding)
        return layout is not None and layout.route == _route(layout.row, self._router.model)

    def _documents(self, holding: Holding) -> Documents:
        state = self.state(holding)  # first, so that it is never newer than the pages
        try:
            pages = [self._store.page(page) for page in (holding.page, holding.document) if page]
        except DamagedPage as damage:
            return Documents(holding.source, state, [], Gap(GapKind.DAMAGED_IN_STORE, str(damage)))
        return Documents(holding.source, state, pages)

    def _kept(self, holding: Holding, parsed: Parsed) -> Patent | Gap:
        if parsed.layout:  # json, unlike msgspec, can write half a surrogate pair
            found = parsed.found
            data = to_data(found) if isinstance(found, Patent) else [found.kind, found.words]
            record = json.dumps(data).encode()
            self._cache.put(holding.number, parsed.state, msgspec.msgpack.encode(parsed.layout), record)
        return parsed.found

    def _from_week(self, number: str, file_id: int) -> Patent | Gap:
        if isinstance(week := self._week(file_id), Gap):
            return week
        if record := week.get(number):
            return record.patent()
        return Gap(GapKind.UNREADABLE_IN_WEEKLY_FILE, "its weekly file no longer gives it")

    def _read_week(self, file_id: int) -> dict[str, CachedRecord] | Gap:
        file = self._weekly_files[file_id]
        try:
            week = self._reader.read(file)
        except DamagedFile as damage:
            path = self._reader.output.weekly_files / file.path
            return Gap(GapKind.DAMAGED_IN_STORE, f"{path} cannot be read ({damage}). Crawl it again")
        return {number: week.record(read) for number, read in week.fullest.items()}


def digest(*parts: object) -> str:
    """Of plain JSON data."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def front_page_note(count: int) -> str:
    return f"Front page only, with no claims or description: {counted(count, 'patent')}."


def _parse(documents: Documents, router: Router[Patent]) -> Parsed:
    source, state, pages, fault = documents
    if fault:
        return Parsed(fault, state, None)
    records, reasons, row, failed = {}, [], None, False
    while pages:
        page = pages.pop(0)  # or a whole batch of trees would stay in memory
        reading = router.read(page)
        records[page.format] = patent_of(reading, page, source)
        reasons.append(gap_of_reading(reading))
        failed |= reading.failed
        if reading.match:
            row = row_of(page, router.model.method)._replace(key=0, name="")
    patent = combined(records.get(HTML), records.get(JSON))
    found = patent or gap_of_several(reasons, "; ".join(map(str, reasons)))
    return Parsed(found, state, None if failed else Layout(row, _route(row, router.model)))


def _route(row: Row | None, model: TemplateModel) -> str:
    match = model.classify_row(row) if row else None
    if not (match and match.template):
        return ""
    return f"{match.template} {model.templates[match.template].extractor} {match.variant}"


def _outcome(cached: dict[str, Any] | list[str]) -> Patent | Gap:
    return from_data(cached) if isinstance(cached, dict) else Gap(GapKind(cached[0]), cached[1])


def _size(documents: Documents) -> int:
    return sum(len(page.body) for page in documents.pages)
