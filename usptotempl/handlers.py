"""The last step before the wire. Only here does a request hold its token, so Scrapy never queues one."""

from __future__ import annotations

import asyncio
import gzip
import io
import zlib
from typing import cast

from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, ResponseDataLossError
from scrapy.http import Request, Response

from usptotempl.page import MAX_PAGE_BYTES
from usptotempl.spiders.wiring import ending_on_errors, spider_part

GRACE_SECONDS = 2  # that a run which is stopping gives to a download


class SigningHandler(HTTP11DownloadHandler):
    """Scrapy's HTTP handler, which also signs requests, streams weekly files, and stops with the run."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.run, self.connection = spider_part(crawler, "current_run"), spider_part(crawler, "connection")
        self.verify_tls = crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")

    async def download_request(self, request: Request) -> Response:
        download = asyncio.ensure_future(self._download(request))
        while not (await asyncio.wait([download], timeout=GRACE_SECONDS))[0]:
            if self.run.is_stopping():
                download.cancel()
                raise IgnoreRequest("the run stopped")
        return download.result()

    async def _download(self, request: Request) -> Response:
        if transfer := request.meta.get("transfer"):
            with ending_on_errors(self.run):
                return cast("Response", await transfer.run(request, self.verify_tls))
        signed = self.connection.source.sign(request) if "kind" in request.meta else request
        timeout = {"download_timeout": self.connection.timeout_of(request)}
        response = await super().download_request(signed.replace(meta=signed.meta | timeout))
        if b"gzip" in (response.headers.get("Content-Encoding") or b"").lower():
            _check_gzip(response.body)
        if location := response.headers.get("Location"):
            response.headers["Location"] = self.connection.without_secrets(location)
        return response if signed.url == request.url else response.replace(url=request.url)


def _check_gzip(body: bytes) -> None:
    """Scrapy unpacks what it can of a damaged body, and says nothing."""
    try:
        gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_PAGE_BYTES)
    except (OSError, EOFError, zlib.error):
        raise ResponseDataLossError from None
