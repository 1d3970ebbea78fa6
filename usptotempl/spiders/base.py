"""What both spiders share: checked arguments, the end of a batch, and the closing words."""

from __future__ import annotations

import difflib
import logging
import sys
from collections.abc import AsyncIterator, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, Self

from scrapy import Request, Spider, signals
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from tqdm import tqdm
from twisted.python.failure import Failure

from usptotempl.addon import STATS, TemplateCloseHook
from usptotempl.common.errors import BadArgument, UserError
from usptotempl.items import PageItem
from usptotempl.patents.record import Patent
from usptotempl.patents.records.reading import PATENTS
from usptotempl.patents.runs.console import closing_lines, log_always, log_summary
from usptotempl.patents.runs.ledger import Status
from usptotempl.patents.setting_values import run_feeds
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.router import Router
from usptotempl.spiders.stages import Stages
from usptotempl.spiders.steps import PageSteps
from usptotempl.spiders.wiring import has_item_readers

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from usptotempl.common.output import Output
    from usptotempl.page import Page
    from usptotempl.patents.runs.run import Run

logger = logging.getLogger(__name__)

MOST_QUEUED = 500  # requests in the scheduler at once, which keeps memory flat
FINAL = SETTINGS_PRIORITIES["cmdline"] + 1  # Scrapy applies `-s` once more, after `update_settings`
COMPONENTS = (
    "DOWNLOAD_HANDLERS",
    "DOWNLOADER_MIDDLEWARES",
    "SPIDER_MIDDLEWARES",
    "ITEM_PIPELINES",
    "EXTENSIONS",
    "FEED_STORAGES",
    "FEED_EXPORTERS",
)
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
    steps: PageSteps
    _stages: Stages
    router: Router[Patent]
    origin: str  # where the pages come from, in words
    finished = False
    _job: str | None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        cls._keep_components(settings)
        settings.set("JOBDIR", None, FINAL)  # the store resumes a crawl; a saved queue would lose pages
        if settings.getbool("HTTPCACHE_ENABLED"):  # it would replay a 429 for ever, and keep tokens on disk
            logger.warning("HTTPCACHE_ENABLED is ignored: the store already keeps every good page.")
            settings.set("HTTPCACHE_ENABLED", False, FINAL)

    @classmethod
    def _keep_components(cls, settings: BaseSettings) -> None:
        """`-s ITEM_PIPELINES=...` adds to ours. Scrapy would put it in their place."""
        own = BaseSettings()
        own.setmodule("usptotempl.settings")
        own.setdict(cls.custom_settings or {})
        for name in COMPONENTS:
            if own.getdict(name).keys() - settings.getdict(name).keys():
                settings.set(name, own.getdict(name) | settings.getdict(name), FINAL)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args)
        spider._job = kwargs.pop("_job", None)  # added by Scrapyd
        given = cls.checked(kwargs)
        vars(spider).update(given)  # for %(name)s in a feed's URI
        formats = run_feeds(crawler.settings)
        spider.current_run = spider.open_run(given)
        spider.current_run.folder.formats = formats
        spider.current_run.is_interrupted = lambda: not crawler.crawling
        spider.steps, spider._stages = PageSteps(crawler, spider.current_run), Stages(crawler)
        for signal in (signals.spider_error, signals.item_error):
            crawler.signals.connect(spider._crashed, signal)
        return spider

    def open_run(self, arguments: dict[str, str]) -> Run:
        """Set `origin`, and make the run. Raises UserError before anything is fetched or written."""
        raise NotImplementedError

    def open_router(self, output: Output) -> Router[Patent]:
        self.router = Router(ModelFile.from_settings(self.settings, output.model), PATENTS)
        return self.router

    async def crawl(self) -> None:
        """The whole crawl. It awaits each stage in turn, and ends each batch by `cluster` and `emit`."""
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        self._stages.begin(self._crawl_to_the_end())
        return
        yield

    async def stage(self, requests: Iterable[Request | None]) -> None:
        """Send the requests, and return once each has gone through its callback and the pipelines."""
        wanted = filter(None, requests)
        while some := list(islice(wanted, MOST_QUEUED)):
            await self._stages.send(some)
            self.current_run.check_running()

    def parse(self, response: Response, **kwargs: Any) -> Iterator[PageItem]:
        meta = response.meta
        yield PageItem(meta["entry"], meta["page_id"], meta.pop("stored_page"))

    def cluster(self) -> None:
        """A record names its page's template, so the close hook runs at the close of each batch."""
        if hook := self.crawler.get_extension(TemplateCloseHook):
            self._note_model_fault(hook.cluster())
        self.current_run.take_templates()

    async def emit(self) -> None:
        """Give the records that are ready to the run's own feeds and to Scrapy's, in one pass."""
        run = self.current_run

        def records() -> Iterator[Any]:
            with run.stopped_by_errors():
                yield from run.release()

        if run.having(Status.READY):
            await self._stages.emit(records())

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
        self._note_model_fault(fault)
        run.publish()
        for name, value in run.summary.counts().items():
            self.crawler.stats.set_value(f"{STATS}/run/{name}", value)
        self.say(*closing_lines(run.summary, self.origin, self.router.model, run.files))
        if self.settings["LOG_FILE"]:
            log_summary(run.summary)

    async def _crawl_to_the_end(self) -> None:
        run = self.current_run
        try:
            with run.stopped_by_errors():
                run.has_other_readers = has_item_readers(self.crawler)
                run.begin()
                await self.crawl()
                run.check_running()
                self.finished = True
            if not self.finished:  # what it had read is not lost
                run.take_templates()
                with run.stopped_by_errors():
                    await self.emit()
        except Exception:
            logger.exception("The crawl crashed")
            self._crashed(Failure())  # type: ignore[no-untyped-call]

    def _note_model_fault(self, fault: UserError | None) -> None:
        run, words = self.current_run, f"The model was left as it was: {fault}"
        if not isinstance(fault, BadArgument):
            if fault:
                run.fail(fault)
        elif words not in run.summary.warnings:  # the method cannot take these pages; the records stand
            run.warn(words)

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
