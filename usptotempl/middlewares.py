"""The way of a response: kept on the source's host, paced and judged, stored, and classified."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Request, Response

from usptotempl.addon import TemplateClassifierMiddleware
from usptotempl.common.errors import UserError
from usptotempl.page import Page, timestamp
from usptotempl.patents.runs.run import Run
from usptotempl.patents.sources.connection import Connection
from usptotempl.spiders.stages import CARRIER
from usptotempl.spiders.wiring import Wired, ending_on_errors, spider_part


@dataclass
class StoreMiddleware(Wired):
    """Stores each page before anything reads it."""

    parts = ("current_run",)
    run: Run

    def process_response(self, request: Request, response: Response) -> Response:
        meta = request.meta
        if "entry" in meta and response.status == 200:
            content_type = (response.headers.get("Content-Type") or b"").decode("latin-1") or None
            page = Page(response.body, response.url, timestamp(), content_type, meta["format"])
            page.witness = self.run.witness_for(meta["entry"], page.format)
            with ending_on_errors(self.run):
                meta["page_id"], _ = self.run.store.put(self.run.origin, meta["entry"].name, page)
            meta["stored_page"], meta["entry"].fetched = page, True
        return response


@dataclass
class HostMiddleware(Wired):
    """Lets no request leave the source's host."""

    parts = ("current_run", "connection")
    run: Run
    connection: Connection

    def process_request(self, request: Request) -> None:
        if CARRIER not in request.meta:
            with ending_on_errors(self.run):
                self.connection.check_address(request)


@dataclass
class ServiceMiddleware(Wired):
    """Pacing, sessions, and the replies that Scrapy's retries must not count."""

    parts = ("current_run", "connection")
    run: Run
    connection: Connection

    async def process_request(self, request: Request) -> None:
        if "kind" in request.meta:
            with _unless_stopped(self.run), self._sparing_the_run(request):
                await self.connection.wait_turn(request, self.run.is_stopping)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if CARRIER in request.meta:
            return response
        with ending_on_errors(self.run), self._sparing_the_run(request):
            if self.connection.must_repeat(request, response):
                return request.replace(priority=request.priority + 1)
        body = self.connection.without_secrets(response.body)
        return response if body is response.body else response.replace(body=body)

    def process_exception(self, request: Request, exception: Exception) -> None:
        if not isinstance(exception, IgnoreRequest):
            with ending_on_errors(self.run):
                self.connection.unanswered(request, exception)

    @contextmanager
    def _sparing_the_run(self, request: Request) -> Iterator[None]:
        """A refusal of an optional request ends the requests of its kind, and not the run."""
        try:
            yield
        except UserError as error:
            if not request.meta.get("optional"):
                raise
            self.connection.leave_alone(request.meta["kind"])
            raise IgnoreRequest(str(error)) from None


class ClassifierMiddleware(TemplateClassifierMiddleware):
    """The add-on's middleware, with the spider's own router."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, spider_part(crawler, "router"))


@contextmanager
def _unless_stopped(run: Run) -> Iterator[None]:
    """The request goes no further if the block fails, or if the run has stopped meanwhile."""
    with ending_on_errors(run):
        yield
        run.check_running()
