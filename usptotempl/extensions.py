"""The close-spider hook, the progress bar, and keeping tokens out of the log."""

from __future__ import annotations

import logging
import re
import sys
from typing import NoReturn, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Request
from tqdm import tqdm
from twisted.logger import globalLogBeginner

from usptotempl.components import RunComponent
from usptotempl.crawl.console import closing_lines, log_summary
from usptotempl.errors import UserError


class CloseHook(RunComponent):
    """The paper's step 4: clusters the run's rows, saves the model, and writes the run's folder."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self.spider_closed, signals.spider_closed)

    def spider_closed(self, reason: str) -> None:
        run, spider = self.run, self.spider
        if not spider.finished and not spider.stopping():
            run.fail(UserError(f"The crawl was closed early ({reason}). Run the same command to go on."))
        run.close()
        spider.say(*closing_lines(run.summary, spider.origin, run.model_file.model, run.files))
        if spider.settings["LOG_FILE"]:
            log_summary(run.summary)


class ProgressBar(RunComponent):
    """Pages read, and the time left. Shown on a terminal only."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not sys.stderr.isatty():
            raise NotConfigured
        self.bar: tqdm[NoReturn] | None = None
        self.seen: set[int] = set()
        crawler.signals.connect(self.response_received, signals.response_received)
        crawler.signals.connect(self.close, signals.spider_closed)

    def response_received(self, request: Request) -> None:
        if entry := request.meta.get("entry"):
            if self.bar is None:
                self.bar = tqdm(total=self.spider.total, unit=" pages", leave=False, dynamic_ncols=True)
            self.seen.add(id(entry))
            self.bar.update(len(self.seen) - self.bar.n)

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
