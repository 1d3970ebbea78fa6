"""The crawl of a service with pages: list, fetch, try again, audit, repair, fall back."""

from __future__ import annotations

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from scrapy import Request

from usptotempl.common.errors import BadArgument, UserError
from usptotempl.items import PageItem
from usptotempl.page import HTML, JSON
from usptotempl.patents.gaps import gap_of_status
from usptotempl.patents.runs.console import forecast
from usptotempl.patents.runs.ledger import ATTEMPTS, Entry, Status
from usptotempl.patents.runs.service.service_run import ServiceRun
from usptotempl.patents.sources.connection import Connection, gap_of_failure
from usptotempl.patents.sources.date_ranges import nearest_issues
from usptotempl.patents.sources.source import Listing, Source
from usptotempl.spiders.base import RunSpider

if TYPE_CHECKING:
    from scrapy.http import Response
    from scrapy.settings import BaseSettings
    from twisted.python.failure import Failure


LONG_CRAWL = 3600  # seconds
# Where something waits for the records, a batch ends with the first step that takes it past BATCH_SECONDS.
BATCH_SECONDS, STEP_SECONDS, STEP_PAGES = 120, 180, 50


class PageCrawl:
    """`crawl` is the whole of it. No record is given until its batch has been audited and repaired."""

    def __init__(
        self,
        run: ServiceRun,
        source: Source,
        spider: RunSpider,
        connection: Connection,
        on_long_crawl: Callable[[], None],
    ) -> None:
        self.run, self.source, self.spider, self.stage = run, source, spider, spider.stage
        self.connection, self.on_long_crawl = connection, on_long_crawl

    async def crawl(self) -> None:
        run = self.run
        async for listing in self.source.listings():
            self._enter(listing)
            waiting = deque(run.entries)
            while waiting:
                batch = await self._fetch_batch(waiting)
                await self._settle(batch, more_to_come=bool(waiting))
                self.spider.cluster()
                await self.spider.emit()
                run.check_running()
            if listing.later:
                run.forget_entries()

    async def _fetch_batch(self, waiting: deque[Entry]) -> list[Entry]:
        """The more pages a batch has, the more its audit can see. So only a feed that must grow cuts it."""
        interval, end = self.connection.interval, time.monotonic() + BATCH_SECONDS
        paced = min(STEP_PAGES, math.ceil(STEP_SECONDS / interval)) if interval else STEP_PAGES
        step = paced if _awaits_records(self.spider.settings) else len(waiting)
        batch: list[Entry] = []
        while waiting and not (batch and time.monotonic() >= end):
            batch += (entries := [waiting.popleft() for _ in range(min(step, len(waiting)))])
            await self._fetch(entries)
        for _ in range(ATTEMPTS - 1):
            await self.stage(self._page_request(entry) for entry in batch if entry.status is Status.WANTED)
        return batch

    async def _fetch(self, entries: list[Entry]) -> None:
        if self.source.has_documents:
            await self._get_documents([entry for entry in entries if entry in self.run.audit.reopened])
        lacking = {entry for entry in entries if not entry.page_id}
        await self._read_stored(entry for entry in entries if entry not in lacking)
        await self.stage(r for entry in entries for r in self._first_requests(entry, entry in lacking))

    async def _settle(self, batch: list[Entry], more_to_come: bool) -> None:
        """Afterwards each entry is ready or has failed, but for a few that the next batch must decide."""
        run, has_documents = self.run, self.source.has_documents
        if run.details:
            await self._get_documents(batch)
        await self._audit()
        reread: list[Entry] = []
        for repair in run.repairs() if has_documents else []:
            await self._get_documents(repair.teachers())
            reread += (entries := run.finish(repair))
            await self._read_stored(entries)
        # Where new rules give a teacher less than its document has, they give the other pages less too.
        if any(run.audit.agrees.get(entry) is False for entry in reread):
            await self._audit()
        run.end_waiting(more_to_come)
        await self._get_documents(short := run.short_of_keys())
        for entry in short:
            run.complete(entry)
        left = run.having(Status.HELD, Status.ABSENT, Status.NO_PAGE)
        left += [entry for entry in batch if entry.status is Status.WANTED]
        await self._get_documents(left if has_documents else [])
        for entry in left:
            run.fall_back(entry)

    async def _audit(self) -> None:
        if self.run.details:
            self.run.audit.doubt_the_unchecked()
        elif self.source.has_documents:
            for entries in self.run.audit.rounds(self.run.document_faults):
                await self._get_documents(entries)

    async def _read_stored(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            assert entry.page_id
            self._take(entry, entry.page_id)
            await asyncio.sleep(0)  # so that an interrupt is heard
            self.run.check_running()

    def _take(self, entry: Entry, page_id: int) -> None:
        self.spider.steps.take(PageItem(entry, page_id, self.run.store.page(page_id)))

    def _enter(self, listing: Listing) -> None:
        run, selection = self.run, self.source.selection
        run.check_running()
        dates = selection.dates
        if listing.queries and not listing.expected and dates and selection.by_date_alone:
            nothing = (
                f"The service lists no {dates.series.name} {dates}. The query sent was: {listing.queries[0]}."
            )
            if dates.first < dates.last:
                raise UserError(f"{nothing} So many issues cannot be empty: the service may have changed.")
            raise BadArgument(
                f"{nothing} It may not be loaded yet. "
                f"Of the other {dates.series.weekday}s, {nearest_issues(dates)}."
            )
        run.enter(listing)
        if run.entries and not run.numbers:
            # Of the later parts it is not yet known what the store has.
            requests, interval = run.to_fetch() + listing.later, self.connection.interval
            self.spider.say(
                forecast(len(run.entries) + listing.later, requests, interval, bool(listing.later))
            )
            if requests * interval > LONG_CRAWL:
                self.on_long_crawl()

    async def _get_documents(self, entries: list[Entry]) -> None:
        for _ in range(ATTEMPTS):
            await self.stage(map(self._document_request, entries))

    def _first_requests(self, entry: Entry, lacks_page: bool) -> Iterator[Request | None]:
        """Pages and documents have separate rate limits, so with details they go side by side."""
        if self.run.details:
            yield self._document_request(entry)
        if lacks_page:
            yield self._page_request(entry)

    def _page_request(self, entry: Entry) -> Request:
        assert entry.hit
        entry.attempts += 1
        return self._for_entry(self.source.page_request(entry.hit, entry.attempts), entry, HTML)

    def _document_request(self, entry: Entry) -> Request | None:
        """None if it is here, or if asking again cannot help."""
        assert entry.hit
        run = self.run
        is_audited = run.audit.is_going_on and entry in run.audit.agrees
        is_here = entry not in run.audit.reopened and run.stored_document(entry)
        if entry.document_attempts >= ATTEMPTS or is_audited or is_here:
            return None
        if unused := run.store.find(run.origin, entry.name, JSON, "fetched"):
            self._take(entry, unused)
            return None
        entry.document_attempts += 1
        request = self._for_entry(self.source.document_request(entry.hit), entry, JSON)
        request.meta["optional"] = run.audit.is_going_on
        return request

    def _for_entry(self, request: Request, entry: Entry, form: str) -> Request:
        meta = request.meta | {"entry": entry, "format": form}
        return request.replace(callback=self._parse_reply, errback=self._failed, meta=meta, dont_filter=True)

    def _parse_reply(self, response: Response) -> Iterator[PageItem]:
        meta = response.meta
        if meta["format"] == HTML and (absence := self.source.absence(response)):
            meta["entry"].page_id = meta.get("page_id")
            meta["entry"].settle(Status.ABSENT, absence)
        elif response.status == 200:
            yield from self.spider.parse(response)
        else:
            self.run.note_fault(meta["entry"], meta["format"], gap_of_status(response.status))

    def _failed(self, failure: Failure) -> None:
        meta = failure.request.meta  # type: ignore[attr-defined]
        self.run.note_fault(meta["entry"], meta["format"], gap_of_failure(failure.value))


def _awaits_records(settings: BaseSettings) -> bool:
    """Whether the user has a feed, a pipeline or a limit on items."""
    pipelines = settings.getdict("ITEM_PIPELINES")
    has_own = any(not str(name).startswith("usptotempl.") for name in pipelines)
    return has_own or bool(settings.getdict("FEEDS") or settings.getint("CLOSESPIDER_ITEMCOUNT"))
