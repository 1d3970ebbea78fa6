"""The records of stored pages. Every crawl changes the model, but few changes call for a new reading."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from msgspec.msgpack import decode, encode

from usptotempl.common.errors import UserError
from usptotempl.common.parallel import in_parallel
from usptotempl.page import Page
from usptotempl.patents.extractors.witness import UNAUDITED
from usptotempl.patents.gaps import Gap, GapKind, gap_of_reading
from usptotempl.patents.record import Patent, from_data, to_data
from usptotempl.patents.records.cache import CacheKey, RecordCache, compressed, packed
from usptotempl.patents.records.reading import patent_of
from usptotempl.patents.records.version import PAGE_CODE, code_version, digest
from usptotempl.patents.store.store import DamagedPage, Store
from usptotempl.routing.router import Router
from usptotempl.templates import Match, Row, row_of


class Route(NamedTuple):
    """Enough of a page to classify it again, and how it was read."""

    row: Row | None
    bound: str | None  # the extractor that its template had
    extractor: str | None


class Unread(NamedTuple):
    """A page on its way to another process."""

    key: CacheKey
    source: str
    page: Page | Gap


class Parsed(NamedTuple):
    key: CacheKey
    found: Patent | Gap
    row: Row | None


class PageRecords:
    """A crawl `keep`s what it reads. Any page whose record is not in the cache is read from the store.

    `method` is the clustering method that the pages' rows are made for.
    """

    def __init__(self, cache: RecordCache, store: Store, router: Router[Patent], method: str) -> None:
        self._cache, self._store, self._router, self._method = cache, store, router, method
        self._learned: object = None
        self._readers = ""

    def key(self, page_id: int, page: Page | None = None) -> CacheKey:
        """Of the stored page, or of that `page` of the same bytes, which came at another time."""
        source, body, stored = self._store.about(page_id)
        page = page or stored
        witness = {name: value for name, value in page.witness.items() if name != UNAUDITED}
        origin = (source, body, page.url, page.fetched_at, page.content_type)
        return CacheKey(f"page {page_id}", digest(self._readers_version(), origin, witness))

    def keep(self, page_id: int, page: Page, patent: Patent, row: Row | None) -> CacheKey:
        self._kept(Parsed(key := self.key(page_id, page), patent, row))
        return key

    def as_kept(self, page_id: int, key: CacheKey) -> Patent:
        """Whatever has happened to the model or to the page's witness since."""
        if data := self._cache.data(key):
            return from_data(data)
        # Another process has replaced it, or it is damaged.
        if isinstance(found := self.record(page_id), Gap):
            raise self._cache.lost()
        return found

    def record(self, page_id: int) -> Patent | Gap:
        """By today's extractors and model."""
        return self._cached(page_id) or self._kept(_parse(self._unread(page_id), self._router, self._method))

    def records(self, page_ids: Sequence[int], processes: int | None) -> Iterator[Patent | Gap]:
        """`record` of each, in order. What the cache lacks is read on all cores."""
        lacking = dict.fromkeys(each for each in page_ids if not self._route_today(self.key(each)))
        parse = partial(_parse, router=self._router, method=self._method)
        parsed = in_parallel(parse, map(self._unread, lacking), _size, processes)
        for page_id in page_ids:
            yield self._kept(next(parsed)) if page_id in lacking else self.record(page_id)

    def placing(self, page_id: int) -> str | None:
        """In words, all that today's model adds to the page's record. None if the page must be read again."""
        if not (today := self._route_today(self.key(page_id))):
            return None
        _, match = today
        return f"{match.template} {self._bound(match.template)} {match.variant}" if match else ""

    def _cached(self, page_id: int) -> Patent | None:
        key = self.key(page_id)
        # The record would be right, but the user should hear of a damaged page while it can be fetched again.
        if not ((today := self._route_today(key)) and self._store.is_intact(page_id)):
            return None
        route, match = today
        patent = from_data(data) if (data := self._cache.data(key)) else None
        if not (patent and match):
            return patent
        if (bound := self._bound(match.template)) != route.bound:
            patent.routed_by = "model" if bound == route.extractor else "probe"
        return replace(patent, template=match.template, variant=match.variant)

    def _route_today(self, key: CacheKey) -> tuple[Route, Match | None] | None:
        """None if the page has no record in the cache, or if today's model may read it another way.

        Each built-in extractor refuses the others' pages, so only among learned rules does the route matter.
        """
        if not (value := self._cache.get(_of_route(key))):
            return None
        route = decode(value, type=Route)
        model = self._router.model
        match = model.classify_row(route.row) if route.row and model.method == self._method else None
        bound = self._bound(match.template if match else None)
        if bound != route.bound and self._router.learned.keys() & {bound, route.bound, route.extractor}:
            return None
        return route, match

    def _bound(self, template: str | None) -> str | None:
        templates = self._router.model.templates
        return templates[template].extractor if template in templates else None

    def _readers_version(self) -> str:
        router = self._router
        if self._learned is not router.learned:  # the router makes it anew with each change of the model
            self._learned = router.learned
            rules = [(name, router.model.rules[name]) for name in router.learned]
            self._readers = digest(code_version(*PAGE_CODE), self._method, rules)
        return self._readers

    def _unread(self, page_id: int) -> Unread:
        source, *_ = self._store.about(page_id)
        try:
            page = self._store.page(page_id)
        except DamagedPage as damage:
            return Unread(self.key(page_id), source, Gap(GapKind.DAMAGED_IN_STORE, str(damage)))
        return Unread(self.key(page_id, page), source, page)

    def _kept(self, parsed: Parsed) -> Patent | Gap:
        key, found, row = parsed
        if isinstance(found, Patent):
            route = Route(row and row._replace(key=0, name=""), self._bound(found.template), found.extractor)
            with suppress(UserError):  # the page can be read again
                self._cache.put([(key, packed(to_data(found))), (_of_route(key), compressed(encode(route)))])
        return found


def _of_route(key: CacheKey) -> CacheKey:
    return key._replace(name=f"{key.name} route")


def _parse(unread: Unread, router: Router[Patent], method: str) -> Parsed:
    if isinstance(unread.page, Gap):
        return Parsed(unread.key, unread.page, None)
    page = replace(unread.page)  # or a whole batch of trees would stay in memory
    reading = router.read(page)
    row = row_of(page, method) if reading.match else None
    return Parsed(unread.key, patent_of(reading, page, unread.source) or gap_of_reading(reading), row)


def _size(unread: Unread) -> int:
    return len(unread.page.body) if isinstance(unread.page, Page) else 0
