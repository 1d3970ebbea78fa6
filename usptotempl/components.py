"""How a middleware, pipeline or extension reaches the run. With any other spider it stays off."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from scrapy.exceptions import NotConfigured

from usptotempl.spiders.base import RunSpider
from usptotempl.spiders.uspto import UsptoSpider

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class RunComponent:
    def __init__(self, crawler: Crawler) -> None:
        if not isinstance(crawler.spider, RunSpider):
            raise NotConfigured
        self.spider = crawler.spider
        self.run = crawler.spider.current_run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class ServiceComponent(RunComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not isinstance(crawler.spider, UsptoSpider):
            raise NotConfigured
        self.connection = crawler.spider.connection
