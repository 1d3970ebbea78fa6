"""The way of a response: kept on the source's host, paced and judged, stored, and classified."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from scrapy.exceptions import IgnoreRequest
from scrapy.http import Request, Response

from usptotempl.addon import classify
from usptotempl.components import RunComponent, ServiceComponent
from usptotempl.errors import UserError
from usptotempl.page import Page, timestamp


class RunMiddleware(RunComponent):
    @contextmanager
    def guarded(self) -> Iterator[None]:
        """An error for the user ends the run, with no traceback."""
        try:
            yield
        except UserError as error:
            self.run.fail(error)
            raise IgnoreRequest("the run stopped") from None


class HostMiddleware(RunMiddleware, ServiceComponent):
    def process_request(self, request: Request) -> None:
        if not is_local(request):
            with self.guarded():
                self.connection.check_address(request)


class StoreMiddleware(RunMiddleware):
    """Stores each page before anything reads it, and answers for the stored ones."""

    def process_request(self, request: Request) -> Response | None:
        if "page_id" not in request.meta:
            return None
        with self.guarded():
            self.spider.check_running()
            page = request.meta["page"] = self.run.store.page(request.meta["page_id"])
        return Response(request.url, body=page.body)

    def process_response(self, request: Request, response: Response) -> Response:
        meta = request.meta
        if "entry" in meta and "page_id" not in meta and response.status == 200:
            content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
            page = meta["page"] = Page(response.body, response.url, timestamp(), content_type or None)
            with self.guarded():
                meta["page_id"], _ = self.run.store.put(
                    self.run.origin, meta["entry"].name, meta["format"], page
                )
            meta["entry"].fetched = True
        return response


class ServiceMiddleware(RunMiddleware, ServiceComponent):
    """Pacing, sessions, and the replies that Scrapy's retries must not count."""

    async def process_request(self, request: Request) -> None:
        if "kind" in request.meta:
            with self.guarded():
                await self.connection.wait_turn(request, self.spider.stopping)
                self.spider.check_running()

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if is_local(request):
            return response
        with self.guarded():
            if self.connection.must_repeat(request, response):
                return request.replace(priority=request.priority + 1)
        body = self.connection.without_secrets(response.body)
        return response if body is response.body else response.replace(body=body)

    def process_exception(self, request: Request, exception: Exception) -> None:
        if not isinstance(exception, IgnoreRequest):
            with self.guarded():
                self.connection.unanswered(request, exception)


class ClassifierMiddleware(RunComponent):
    def process_spider_input(self, response: Response) -> None:
        if response.meta.get("format") == "html" and "page" in response.meta:
            classify(response, response.meta["page"], self.run.model_file)


def is_local(request: Request) -> bool:
    """The spiders' own `data:` requests, which never reach the network."""
    return request.url == "data:," and "redirect_urls" not in request.meta
