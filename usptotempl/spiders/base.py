"""What both spiders share: checked arguments, stages that are awaited in turn, and the closing words."""

from __future__ import annotations

import difflib
import logging
import sys
from collections.abc import AsyncIterator, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, Self

from scrapy import Request, Spider, signals
from tqdm import tqdm

from usptotempl.addon import STATS
from usptotempl.common.errors import BadArgument, UserError
from usptotempl.items import PageItem
from usptotempl.patents.record import Patent, for_users
from usptotempl.patents.runs.console import closing_lines, log_always, log_summary
from usptotempl.patents.runs.patents import PATENTS
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.router import Router
from usptotempl.spiders.closing import watch_closing

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response
    from scrapy.settings import BaseSettings
    from scrapy.statscollectors import StatsCollector
    from twisted.python.failure import Failure

    from usptotempl.common.output import Output
    from usptotempl.page import Page
    from usptotempl.patents.runs.ledger import Entry
    from usptotempl.patents.runs.run import Run

logger = logging.getLogger(__name__)

BATCH = 500  # requests in the scheduler at once, which keeps memory flat
SETTINGS_MISTAKEN_FOR_ARGUMENTS = {
    "method": "TEMPLATE_METHOD",
    "k": "TEMPLATE_COUNT",
    "output": "USPTO_OUTPUT_DIR",
}


class RunSpider(Spider):
    """A spider whose crawl is one run. A subclass gives `open_run` and `crawl`."""

    arguments: ClassVar[dict[str, str]]  # each with its line of help
    example: ClassVar[str]
    current_run: Run
    router: Router[Patent]
    origin: str  # where the pages come from, in words
    finished = False
    _job: str | None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.set("JOBDIR", None, "cmdline")  # the store resumes a crawl; a saved queue would lose pages
        if settings.getbool("HTTPCACHE_ENABLED"):  # it would replay a 429 for ever, and keep tokens on disk
            logger.warning("HTTPCACHE_ENABLED is ignored: the store already keeps every good page.")
            settings.set("HTTPCACHE_ENABLED", False, "cmdline")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args)
        spider._job = kwargs.pop("_job", None)  # added by Scrapyd
        given = cls.checked(kwargs)
        vars(spider).update(given)  # for %(name)s in a feed's URI
        spider.current_run = spider.open_run(given)
        spider.current_run.is_interrupted = lambda: not crawler.crawling
        for signal in (signals.spider_error, signals.item_error):
            crawler.signals.connect(spider._crashed, signal)
        return spider

    @property
    def stats(self) -> StatsCollector:
        return self.crawler.stats

    def open_run(self, arguments: dict[str, str]) -> Run:
        """Set `origin`, and make the run. Raises UserError before anything is fetched or written."""
        raise NotImplementedError

    def open_router(self, output: Output) -> Router[Patent]:
        self.router = Router(ModelFile.from_settings(self.settings, output.model), PATENTS)
        return self.router

    def crawl(self) -> AsyncIterator[Any]:
        """The whole crawl: awaits each stage in turn, and yields the records that had to wait."""
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        watch_closing(self)
        with self.current_run.stopped_by_errors():
            async for record in self.crawl():
                yield for_users(record) if isinstance(record, Patent) else record
                self.current_run.check_running()
            self.finished = True

    async def stage(self, requests: Iterable[Request | None]) -> None:
        """Send the requests, and return once each has gone through its callback and the pipelines."""
        engine, wanted = self.crawler.engine, filter(None, requests)
        while batch := list(islice(wanted, BATCH)):
            for request in batch:
                engine.crawl(request)
            while self._is_busy():
                await self.crawler.signals.wait_for(signals.scheduler_empty)
            self.current_run.check_running()

    def parse(self, response: Response, **kwargs: Any) -> Iterator[PageItem]:
        meta = response.meta
        yield PageItem(meta["entry"], meta["page_id"], meta.pop("stored_page"))

    def from_store(self, entry: Entry, page_id: int | None = None) -> Request:
        """A request that the store answers, so that a stored page goes the way of a fetched one."""
        meta = {"entry": entry, "page_id": page_id or entry.page_id}
        return Request(f"store://pages/{meta['page_id']}", self.parse, meta=meta, dont_filter=True)

    def say(self, *lines: str) -> None:
        for line in lines:
            if self.settings["LOG_FILE"]:
                log_always(line)
            if not self._job:
                tqdm.write(line, file=sys.stderr)

    def ended_properly(self, reason: str) -> bool:
        run = self.current_run
        if not (self.finished and reason == "finished") and not run.is_stopping():
            run.fail(UserError(f"The crawl was closed early ({reason}). Run the same command to go on."))
        return not run.error

    def earlier_pages(self) -> Iterable[Page]:
        return self.current_run.store.pages()

    def publish(self, fault: UserError | None) -> None:
        run = self.current_run
        if isinstance(fault, BadArgument):  # the method cannot take these pages; the records stand
            run.warn(f"The model was left as it was: {fault}")
        elif fault:
            run.fail(fault)
        run.publish()
        for name, value in run.summary.counts().items():
            self.stats.set_value(f"{STATS}/run/{name}", value)
        self.say(*closing_lines(run.summary, self.origin, self.router.model, run.files))
        if self.settings["LOG_FILE"]:
            log_summary(run.summary)

    def _is_busy(self) -> bool:
        """Scrapy's own test for idleness, less its wait for the end of `start`."""
        engine = self.crawler.engine
        assert engine.scheduler is not None
        assert engine.scraper.slot
        return (
            engine.scheduler.has_pending_requests()
            or bool(engine.downloader.active)
            or not engine.scraper.slot.is_idle()
        )

    def _crashed(self, failure: Failure) -> None:
        """Scrapy would log it and still exit 0."""
        self.current_run.fail(UserError(f"A fault in usptotempl stopped the crawl: {failure.value!r}"))

    @classmethod
    def checked(cls, given: dict[str, Any]) -> dict[str, str]:
        for name, value in given.items():
            if name in SETTINGS_MISTAKEN_FOR_ARGUMENTS:
                raise BadArgument(
                    f"{name} is a setting: write -s {SETTINGS_MISTAKEN_FOR_ARGUMENTS[name]}={value}"
                )
            if name not in cls.arguments:
                close = difflib.get_close_matches(name.lower(), cls.arguments, n=1)
                hint = f"Did you mean {close[0]}? " if close else ""
                raise BadArgument(
                    f"There is no argument {name!r}. {hint}{cls.name} takes {', '.join(cls.arguments)}."
                )
            if not str(value).strip():
                raise BadArgument(f"{name}: the value is empty.")
        return {name: str(value).strip() for name, value in given.items()}
