"""Running a crawl as one coroutine, whose stages end when Scrapy is idle."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine, Iterable, Iterator
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.utils.defer import deferred_from_coro

from usptotempl.common.errors import UserError

CARRIER = "carries_items"  # in the meta of a request that fetches nothing


class Stages:
    """Keeps the spider open while the coroutine runs, and ends the coroutine if the spider is closed."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._task: asyncio.Task[None] | None = None
        crawler.signals.connect(self._stay_open, signals.spider_idle)
        crawler.signals.connect(self._cancel, signals.spider_closed)

    def begin(self, crawl: Coroutine[Any, Any, None]) -> None:
        self._task = asyncio.create_task(crawl)
        self._task.add_done_callback(self._close)

    async def send(self, requests: Iterable[Request]) -> None:
        """Return once each has gone through its callback and the pipelines."""
        for request in requests:
            self._crawler.engine.crawl(request)
        await self._crawler.signals.wait_for(signals.spider_idle)

    async def emit(self, items: Iterator[Any]) -> None:
        """Return once the feeds have them. Scrapy takes late items only from a response, so one is made."""
        is_done = has_come = False

        def until_full(_: object) -> Iterator[Any]:
            nonlocal is_done, has_come
            has_come = True
            for item in items:
                yield item
                if self._crawler.engine.needs_backout():  # if it is closing, it is never idle again
                    return
            is_done = True

        while not is_done:
            has_come = False
            await self.send([Request("data:,", until_full, meta={CARRIER: True}, dont_filter=True)])
            if not has_come:
                raise UserError(
                    "The records could not be given to Scrapy's feeds and pipelines: "
                    "a middleware or a setting stopped the `data:` request that carries them."
                )

    def _stay_open(self) -> None:
        if self._task:
            raise DontCloseSpider

    def _close(self, _: object) -> None:
        if self._task:  # Scrapy would notice only at its next heartbeat
            deferred_from_coro(self._crawler.engine.close_spider_async(reason="finished"))

    def _cancel(self) -> None:
        if task := self._task:
            self._task = None
            task.cancel()
