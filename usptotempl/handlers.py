"""The last step before the wire. Only here does a request hold its token, so Scrapy never queues one."""

from __future__ import annotations

from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Request, Response

from usptotempl.spiders.uspto import UsptoSpider


class SigningHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        assert isinstance(crawler.spider, UsptoSpider)
        self.connection = crawler.spider.connection

    async def download_request(self, request: Request) -> Response:
        signed = self.connection.source.sign(request) if "kind" in request.meta else request
        response = await super().download_request(signed)
        if location := response.headers.get("Location"):
            response.headers["Location"] = self.connection.without_secrets(location)
        return response if signed.url == request.url else response.replace(url=request.url)
