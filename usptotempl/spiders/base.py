"""What both spiders share: checked arguments, and a plan that is carried out step by step."""

from __future__ import annotations

import difflib
import sys
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self

from scrapy import Request, Spider, signals
from scrapy.exceptions import DontCloseSpider
from tqdm import tqdm

from usptotempl.crawl.console import log_always
from usptotempl.crawl.ledger import Entry
from usptotempl.errors import BadArgument, UserError
from usptotempl.items import PageItem

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response
    from scrapy.settings import BaseSettings
    from twisted.python.failure import Failure

    from usptotempl.crawl.run import Run

SETTLE = object()  # in a plan: go on only when everything before this has been dealt with
BATCH = 500  # requests in the scheduler at once, which keeps memory flat
SETTINGS_MISTAKEN_FOR_ARGUMENTS = {
    "method": "TEMPLATE_METHOD",
    "k": "TEMPLATE_COUNT",
    "output": "USPTO_OUTPUT_DIR",
}


class RunSpider(Spider):
    arguments: ClassVar[dict[str, str]]  # each with its line of help
    example: ClassVar[str]
    current_run: Run
    origin: str  # where the pages come from, in words
    total: int | None = None  # pages to expect
    finished = False
    _job: str | None
    _steps: AsyncIterator[Any]

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.set("JOBDIR", None, "cmdline")  # the store resumes a crawl; a saved queue would lose pages

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args)
        spider._job = kwargs.pop("_job", None)  # added by Scrapyd
        given = cls.checked(kwargs)
        vars(spider).update(given)  # for %(name)s in a feed's URI
        spider.open_run(given)
        spider._steps = spider.plan()
        crawler.signals.connect(spider._idle, signals.spider_idle)
        for signal in (signals.spider_error, signals.item_error):
            crawler.signals.connect(spider._crashed, signal)
        return spider

    def open_run(self, arguments: dict[str, str]) -> None:
        """Set `current_run` and `origin`. Raises UserError before anything is fetched or written."""
        raise NotImplementedError

    def plan(self) -> AsyncIterator[Any]:
        """The whole crawl from first to last, as requests, finished records and SETTLE marks."""
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Request]:
        yield self._next_steps()

    def parse(self, response: Response, **kwargs: Any) -> Iterator[PageItem]:
        meta = response.meta
        meta["entry"].page_id = meta["page_id"]
        yield PageItem(meta["entry"], meta.pop("page"), meta["template_match"])

    def from_store(self, entry: Entry, page_id: int | None) -> Request:
        """Sends a stored page the way of a fetched one."""
        meta = {"entry": entry, "format": "html", "page_id": page_id}
        return Request("data:,", self.parse, meta=meta, dont_filter=True)

    def stopping(self) -> bool:
        if not self.crawler.crawling:
            self.current_run.fail(UserError("The crawl was interrupted. Run the same command to go on."))
        return self.current_run.error is not None

    def check_running(self) -> None:
        if self.stopping():
            raise UserError("the run stopped")

    def say(self, *lines: str) -> None:
        for line in lines:
            if self.settings["LOG_FILE"]:
                log_always(line)
            if not self._job:
                tqdm.write(line, file=sys.stderr)

    def _next_steps(self) -> Request:
        return Request("data:,", self._advance, dont_filter=True)

    async def _advance(self, response: Response) -> AsyncIterator[Any]:
        try:
            async for step in self._steps:
                if step is SETTLE or self.stopping():
                    return
                yield step
        except UserError as error:
            self.current_run.fail(error)
        self.finished = True

    def _idle(self) -> None:
        if not (self.finished or self.stopping()):
            self.crawler.engine.crawl(self._next_steps())
            raise DontCloseSpider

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


def in_batches(steps: Iterable[Any]) -> Iterator[Any]:
    """The steps, with a SETTLE after each batch. None stands for a step with nothing to do."""
    count = 0
    for count, step in enumerate((step for step in steps if step is not None), start=1):
        yield step
        if count % BATCH == 0:
            yield SETTLE
    if count % BATCH:
        yield SETTLE
