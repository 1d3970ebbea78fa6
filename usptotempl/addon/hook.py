"""The close hook, and the crawl that it closes in another project."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol, Self

from scrapy import signals
from scrapy.exceptions import CloseSpider
from scrapy.utils.defer import deferred_from_coro

from usptotempl.addon.alarms import CLOSE_REASON, AlarmReporter, watch_over
from usptotempl.addon.held_responses import HeldResponses
from usptotempl.addon.inspection import is_shell, model_of
from usptotempl.addon.row_sample import RowSample
from usptotempl.addon.start_errors import errors_as_messages
from usptotempl.common.errors import UserError
from usptotempl.page import Page, PageRefused
from usptotempl.repair import Address, Visit, Watch
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.router import Router

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__package__)

CHECK_EVERY = 10  # pages
PATIENCE = 60.0  # seconds that an alarm waits for the end of the crawl, which makes its counts whole


class Crawl(Protocol):
    """What the close hook asks of a crawl."""

    def ended_properly(self, reason: str) -> bool:
        """Whether the model may learn from a crawl that closed for this reason."""

    def earlier_pages(self) -> Iterable[Page]:
        """The pages of earlier crawls, for a change of method or of count."""

    def publish(self, fault: UserError | None) -> None:
        """Give the results. `fault` is what kept the model from being saved."""


class LoggedCrawl:
    """The crawl of another project's spider. It keeps no pages, and its results go to the log."""

    def __init__(self, crawler: Crawler, router: Router[Any]) -> None:
        self.router, self._crawler = router, crawler
        self._watch, self._reporter = watch_over(router, crawler.settings), AlarmReporter(crawler)
        self._held, self._rows = HeldResponses(crawler, self._watch), RowSample(router)
        self._pages = 0
        self._alarmed_at: float | None = None
        self._is_proper = self._is_closing = self._only_looks = False
        if is_shell(crawler):
            self.only_look()
        crawler.signals.connect(self._idle, signals.spider_idle)
        crawler.signals.connect(self._report_alarms, signals.spider_closed)

    def only_look(self) -> None:
        """From now on nothing is held, repaired or saved."""
        if not self._only_looks:
            self._only_looks, self._watch = True, Watch(self.router, repairs=False)

    def see(self, page: Page) -> Visit | None:
        """Read a response's page. None if it is past the limits."""
        try:
            match = page.derive(self.router.model.classify)
            visit = self._watch.see(page, Address.of(page.url or ""), match)
        except PageRefused as refusal:
            logger.warning("%s gets no template and no fields: %s", page.url, refusal)
            return None
        if self._watch.is_full or self._held.are_too_many():
            self._watch.settle()
        if not self._held.admit(visit):
            self._rows.offer(visit)
        self._pages += 1
        if self._pages % CHECK_EVERY == 0:
            self._check()
        return visit

    def is_waiting(self, visit: Visit) -> bool:
        return self._held.is_waiting(visit)

    async def wait_for(self, visit: Visit) -> None:
        """Return once a held page has been judged, and repaired if it can be."""
        await self._held.wait_for(visit)
        self._rows.offer(visit)
        if self._reporter.closes_spider:
            self._check()

    def ended_properly(self, reason: str) -> bool:
        # A limit such as CLOSESPIDER_PAGECOUNT is a proper end.
        self._is_proper = reason != "shutdown" and not self._only_looks
        return self._is_proper

    def earlier_pages(self) -> Iterable[Page]:
        return ()

    def publish(self, fault: UserError | None) -> None:
        try:
            if self._is_proper and not fault:
                self._watch.finish()
        except UserError as error:
            logger.error("The remembered values were not saved: %s", error)
        if fault:
            logger.error("The template model was not saved: %s", fault)
        model = self.router.model
        for each in model.templates.values():
            name = f" ({name})" if (name := model.name_of(each.taught)) else ""
            logger.info("Template %s%s: %d pages, such as %s", each.id, name, each.size, each.typical)

    def _check(self) -> None:
        if self._is_closing:
            return
        if not (alarms := self._watch.alarms()):
            self._alarmed_at = None
        elif self._reporter.closes_spider:
            self._is_closing = True
            deferred_from_coro(self._crawler.engine.close_spider_async(reason=CLOSE_REASON))
        elif self._alarmed_at is None:
            self._alarmed_at = time.monotonic()
        elif time.monotonic() - self._alarmed_at > PATIENCE:
            deferred_from_coro(self._reporter.report(alarms))

    def _idle(self) -> None:
        if self._reporter.closes_spider and self._watch.alarms():
            raise CloseSpider(CLOSE_REASON)

    async def _report_alarms(self) -> None:
        self._watch.review()
        for warning in self._watch.warnings():
            logger.warning(warning)
        await self._reporter.report(self._watch.alarms())


class TemplateCloseHook:
    """The paper's step 4: when the spider closes, clusters its pages and saves the model."""

    def __init__(self, router: Router[Any], crawl: Crawl) -> None:
        self.router, self.crawl = router, crawl

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        with errors_as_messages(crawler):
            hook = cls(*cls.parts(crawler))
        crawler.signals.connect(hook.spider_closed, signals.spider_closed)
        return hook

    @staticmethod
    def parts(crawler: Crawler) -> tuple[Router[Any], Crawl]:
        router: Router[Any] = Router(ModelFile.at(model_of(crawler), crawler.settings))
        return router, LoggedCrawl(crawler, router)

    def spider_closed(self, reason: str) -> None:
        self.crawl.publish(self.cluster() if self.crawl.ended_properly(reason) else None)

    def cluster(self) -> UserError | None:
        """Add the pages observed to the model, and save it. Gives what kept it from being saved."""
        try:
            if self.router.rows:
                self.router.update(self.crawl.earlier_pages)
        except UserError as error:
            return error
        return None
