"""The spider middleware: each response's template, its fields and its callback."""

from __future__ import annotations

import logging
from copy import deepcopy
from dataclasses import dataclass
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, Self

from scrapy.http import HtmlResponse, Response

from usptotempl.addon.alarms import STATS
from usptotempl.addon.callbacks import Callback, Callbacks
from usptotempl.addon.hook import LoggedCrawl, TemplateCloseHook
from usptotempl.addon.inspection import is_of_a_command, is_shell
from usptotempl.addon.shared_tree import page_of
from usptotempl.addon.start_errors import errors_as_messages
from usptotempl.repair import Visit
from usptotempl.routing.router import Router
from usptotempl.templates import Match

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.statscollectors import StatsCollector

logger = logging.getLogger(__package__)

WHOLE_PAGES = {*range(200, 300)} - {204, 205, 206}  # those have no body, or only a part


def count_template(stats: StatsCollector, match: Match) -> None:
    stats.inc_value(f"{STATS}/template/{match.template or 'unknown'}")


class TemplateClassifierMiddleware:
    """The paper's steps 5 and 6: finds each response's template, and picks that template's callback.

    `crawl` is that of another project's spider. Our own spiders store their pages, and read them later.
    """

    def __init__(self, crawler: Crawler, router: Router[Any], crawl: LoggedCrawl | None = None) -> None:
        self.router, self.crawler, self.crawl = router, crawler, crawl
        self._is_shell = is_shell(crawler)
        with errors_as_messages(crawler):
            self.callbacks = Callbacks(crawler.spider, router) if crawler.spider else None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        hook = crawler.get_extension(TemplateCloseHook)
        assert hook
        return cls(crawler, hook.router, hook.crawl if isinstance(hook.crawl, LoggedCrawl) else None)

    def process_spider_input(self, response: Response) -> None:
        visit = None
        if self.crawl and response.request and is_of_a_command(response.request):
            self.crawl.only_look()
        if self.crawl and isinstance(response, HtmlResponse) and response.status in WHOLE_PAGES:
            with page_of(response) as page:
                visit = self.crawl.see(page)
        if visit and self.crawl and self.crawl.is_waiting(visit) and response.request:
            response.meta.update(template_match=visit.match, template_fields=None)
            response.request.callback = _Resumed(self, visit, response.request.callback).callback
        elif visit:
            self.hand_over(response, visit.match, visit)
        else:
            stored = response.meta.get("stored_page")
            self.hand_over(response, stored and self.router.classify(stored))

    def hand_over(self, response: Response, match: Match | None, visit: Visit | None = None) -> None:
        """Give the response its template, its fields and its callback."""
        fields = deepcopy(visit.values) if visit else None  # the spider may change them
        response.meta.update(template_match=match or Match(None, float("inf")), template_fields=fields)
        if self._is_shell:
            for key in ("template_match", "template_fields"):
                logger.info("response.meta[%r] = %r", key, response.meta[key])
        if match and response.request and self.callbacks:
            count_template(self.crawler.stats, match)
            self.callbacks.route(response.request, match, visit.kind if visit else None)


@dataclass
class _Resumed:
    """Stands in for the callback of a held response."""

    middleware: TemplateClassifierMiddleware
    visit: Visit
    own: Callback | None

    async def callback(self, response: Response, **kwargs: Any) -> Any:
        middleware, request = self.middleware, response.request
        assert request
        assert middleware.crawl
        request.callback = self.own
        await middleware.crawl.wait_for(self.visit)
        middleware.hand_over(response, self.visit.match, self.visit)
        assert middleware.crawler.spider
        # Scrapy's own default. `CrawlSpider` and the feed spiders override it, so `parse` will not do.
        output = (request.callback or middleware.crawler.spider._parse)(response, **kwargs)
        return await output if isawaitable(output) else output
