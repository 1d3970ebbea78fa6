"""The crawl of a service with pages: list, fetch, try again, repair, fall back."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterator
from typing import TYPE_CHECKING

from scrapy import Request

from usptotempl.common.errors import BadArgument, UserError
from usptotempl.common.words import counted
from usptotempl.items import PageItem
from usptotempl.page import HTML, JSON
from usptotempl.patents.gaps import gap_of_status
from usptotempl.patents.record import Patent
from usptotempl.patents.runs.console import forecast
from usptotempl.patents.runs.ledger import ATTEMPTS, Entry, Status
from usptotempl.patents.runs.service.service_run import ServiceRun
from usptotempl.patents.sources.connection import Connection, gap_of_failure
from usptotempl.patents.sources.date_ranges import nearest_issues
from usptotempl.patents.sources.source import Listing, Source
from usptotempl.spiders.base import RunSpider

if TYPE_CHECKING:
    from scrapy.http import Response
    from twisted.python.failure import Failure


LONG_CRAWL = 3600  # seconds


class PageCrawl:
    """`records` is the whole crawl. It yields the records that could not go straight to the feeds."""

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

    async def records(self) -> AsyncIterator[Patent]:
        async for listing in self.source.listings():
            self._enter(listing)
            async for patent in self._crawl_entries():
                yield patent
            if listing.later:
                self.run.shelve()

    async def _crawl_entries(self) -> AsyncIterator[Patent]:
        run, has_documents = self.run, self.source.has_documents
        if has_documents:
            await self._get_documents([entry for entry in run.entries if entry in run.audit.reopened])
        await self.stage(request for entry in run.entries for request in self._first_requests(entry))
        for _ in range(ATTEMPTS - 1):
            await self.stage(map(self._page_request, run.having(Status.WANTED)))
        if run.details:
            await self._get_documents(run.entries)
            run.audit.doubt_the_unchecked()
        elif has_documents:
            for entries in run.audit.rounds(run.document_faults):
                await self._get_documents(entries)
        for repair in run.repairs() if has_documents else []:
            await self._get_documents(repair.teachers())
            await self.stage(map(self.spider.from_store, run.finish(repair)))
        for patent in filter(None, run.release()):
            yield patent
        left = run.having(Status.WANTED, Status.HELD, Status.ABSENT, Status.NO_PAGE)
        await self._get_documents(left if has_documents else [])
        for patent in filter(None, map(run.fall_back, left)):
            yield patent
        if run.audit.recalled and self.spider.settings.getdict("FEEDS"):
            run.disprove(
                f"The feed named by -o or -O got {counted(len(run.audit.recalled), 'record')} that an audit "
                "then called into question. Use the files in the run's folder, or run the same command again."
            )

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
        if run.entries and not run.shelf:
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

    def _first_requests(self, entry: Entry) -> Iterator[Request | None]:
        """Pages and documents have separate rate limits, so with details they go side by side."""
        if self.run.details:
            yield self._document_request(entry)
        if entry.status is Status.WANTED:
            yield self.spider.from_store(entry) if entry.page_id else self._page_request(entry)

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
            return self.spider.from_store(entry, unused)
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
