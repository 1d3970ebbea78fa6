"""The spider of `enrich`. It has no name, so `crawl` does not offer it."""

from __future__ import annotations

from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response

from usptotempl.patents.runs.files.downloads import Downloads
from usptotempl.patents.runs.job import Job
from usptotempl.patents.sources.bulk.container import Container
from usptotempl.patents.sources.bulk.data_portal import DataPortal
from usptotempl.patents.sources.connection import Connection
from usptotempl.patents.sources.patentsview import PRODUCT, TABLES
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.sources.source import BadReply
from usptotempl.spiders.download import download
from usptotempl.spiders.uspto import UsptoSpider


class PatentsViewSpider(Spider):
    """Fetches the tables that changed. `outcomes` says what became of each, and `faults` which failed."""

    custom_settings = UsptoSpider.custom_settings

    def __init__(self, job: Job, base_url: str, key: str, retries: int) -> None:
        super().__init__(name="patentsview")
        self.current_run, self._portal = job, DataPortal(base_url, Selection(), self._download, key)
        self.connection = Connection(self._portal, 0, retries)
        self.outcomes: list[str] = []
        self.faults: list[str] = []
        self.is_done = False

    async def start(self) -> AsyncIterator[Any]:
        job = self.current_run
        job.is_interrupted = lambda: not self.crawler.crawling
        downloads = Downloads(self._portal, job, job.output.patentsview)
        with job.stopped_by_errors():
            for table in TABLES:
                try:
                    await self._fetch(downloads, table.zip_name)
                except BadReply as error:
                    self.faults.append(f"{table.zip_name} was not fetched: {error}.")
            self.is_done = True
        return
        yield

    async def _fetch(self, downloads: Downloads, name: str) -> None:
        if not (file := await downloads.find_named(PRODUCT, name)):
            raise BadReply(f"the portal's product {PRODUCT} lists no such file")
        await downloads.read(file, _check)
        self.outcomes.append(f"{name}: {'fetched' if name in downloads.fetched else 'already here'}.")

    async def _download(self, request: Request) -> Response:
        return await download(self.crawler, self.current_run, request)


def _check(path: Path) -> None:
    Container(path).check()
