"""The close-spider hook, a watch on the feeds, the progress bar, and keeping tokens out of the log."""

from __future__ import annotations

import logging
import re
import sys
from typing import Any, NoReturn, Self, cast
from weakref import WeakSet

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter
from scrapy.http import Request
from tqdm import tqdm
from twisted.logger import globalLogBeginner

from usptotempl.addon import Crawl, TemplateCloseHook
from usptotempl.feeds.local_files import FAULT_STAT
from usptotempl.patents.runs.ledger import Entry
from usptotempl.routing.router import Router
from usptotempl.spiders.wiring import page_read, spider_part


class CloseHook(TemplateCloseHook):
    """The add-on's hook, with the spider's own router. The spider publishes the run's folder."""

    @staticmethod
    def parts(crawler: Crawler) -> tuple[Router[Any], Crawl]:
        return spider_part(crawler, "router"), cast("Crawl", crawler.spider)


class WatchedFeeds(FeedExporter):
    """Scrapy would log an item that an exporter refuses, leave it out, and exit 0. `crawl` tells of it."""

    def item_scraped(self, item: Any, spider: Spider) -> None:
        try:
            super().item_scraped(item, spider)
        except Exception as error:
            words = f"{type(error).__name__}: {error}"
            self.crawler.stats.set_value(
                FAULT_STAT, f"A feed named by -o, -O or FEEDS lacks records ({words})."
            )


class ProgressBar:
    """Pages read, and the time left. Shown on a terminal only."""

    def __init__(self, crawler: Crawler) -> None:
        self.run = spider_part(crawler, "current_run")
        if not sys.stderr.isatty():
            raise NotConfigured
        self.bar: tqdm[NoReturn] | None = None
        self.seen: WeakSet[Entry] = WeakSet()
        crawler.signals.connect(self.response_received, signals.response_received)
        crawler.signals.connect(self.count, page_read)
        crawler.signals.connect(self.close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def response_received(self, request: Request) -> None:
        if entry := request.meta.get("entry"):
            self.count(entry)

    def count(self, entry: Entry) -> None:
        if self.bar is None:
            summary = self.run.summary
            total = summary.listed if summary.limited else summary.expected
            self.bar = tqdm(total=total or None, unit=" pages", leave=False, dynamic_ncols=True)
        self.bar.update(entry not in self.seen)
        self.seen.add(entry)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


class LogFilter:
    """Scrapy's download errors quote the URL as it was sent, token and all.

    Twisted logs a bad certificate with a traceback, which the crawl's own message replaces.
    """

    def __init__(self, crawler: Crawler) -> None:
        crawler.signals.connect(self.install, signals.spider_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def install(self) -> None:
        globalLogBeginner.beginLoggingTo([], redirectStandardIO=False)  # or Twisted prints past the filter
        for handler in logging.root.handlers:
            handler.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info:
            record.exc_text = _redacted(logging.Formatter().formatException(record.exc_info))
        record.msg, record.args = _redacted(record.getMessage()), ()
        return "while verifying certificate" not in record.msg


def _redacted(text: str) -> str:
    return re.sub(r"(?<=requestToken=)[^\s&>'\"]+", "TOKEN", text)
