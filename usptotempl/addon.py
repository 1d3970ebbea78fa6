"""Template detection for any Scrapy project: `ADDONS = {"usptotempl.addon.TemplateAddon": 0}`."""

from __future__ import annotations

import logging
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from scrapy import Spider, signals
from scrapy.http import HtmlResponse, Response
from scrapy.utils.conf import closest_scrapy_cfg

from usptotempl.errors import BadArgument, UserError
from usptotempl.page import Page, PageRefused
from usptotempl.store.model_file import ModelFile
from usptotempl.templates import Match, Row

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

logger = logging.getLogger(__name__)


class TemplateAddon:
    def update_settings(self, settings: BaseSettings) -> None:
        settings.setdefault_in_component_priority_dict("EXTENSIONS", ClusteringHook, 0)
        settings.setdefault_in_component_priority_dict("SPIDER_MIDDLEWARES", RoutingMiddleware, 950)


def open_model(settings: BaseSettings, default: Path) -> ModelFile:
    count = str(settings.get("TEMPLATE_COUNT") or "") or None
    if count and not (count.isdecimal() and int(count)):
        raise BadArgument(f"TEMPLATE_COUNT: {count!r} is not a whole number of 1 or more.")
    path = Path(settings.get("TEMPLATE_MODEL") or default).expanduser()
    return ModelFile(path, settings.get("TEMPLATE_METHOD"), int(count) if count else None)


def classify(response: Response, page: Page, model_file: ModelFile) -> Match | None:
    """The paper's steps 5 and 6: the nearest template of the saved model. None for a page past the limits."""
    match = None
    with suppress(PageRefused):
        match = model_file.model.classify(page)
    response.meta["template_match"] = match
    return match


class ClusteringHook:
    """Clusters the crawl's pages when the spider closes, and saves the model for the next crawl."""

    def __init__(self, crawler: Crawler) -> None:
        name = crawler.spider.name if crawler.spider else crawler.spidercls.name
        project = Path(closest_scrapy_cfg()).parent  # the working folder, if there is no scrapy.cfg
        self.model_file = open_model(crawler.settings, project / ".scrapy" / "templates" / f"{name}.json")
        self.rows: dict[int, Row] = {}
        crawler.signals.connect(self.spider_closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def record(self, page: Page) -> None:
        row = self.model_file.row(page)
        self.rows[row.key] = row

    def spider_closed(self, reason: str) -> None:
        # A limit that the user set, such as CLOSESPIDER_PAGECOUNT, is a proper end; an interruption is not.
        if not self.rows or reason == "shutdown":
            return
        try:
            with self.model_file.editing():
                self.model_file.absorb(list(self.rows.values()))
        except UserError as error:
            logger.error("The template model was not saved: %s", error)
            return
        for template in self.model_file.model.templates.values():
            logger.info("Template %s: %d pages, such as %s", template.id, template.size, template.typical)


class RoutingMiddleware:
    """Classifies each HTML response, applies learned rules, and picks the template's callback."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        hook = crawler.get_extension(ClusteringHook)
        assert hook
        self.hook = hook

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_spider_input(self, response: Response) -> None:
        match, taught = Match(None, float("inf"), set()), None
        if isinstance(response, HtmlResponse) and response.status == 200:
            page = Page(response.body, response.url, content_type=f"text/html; charset={response.encoding}")
            if found := classify(response, page, self.hook.model_file):
                self.hook.record(page)
                match, taught = found, self.hook.model_file.taught_fields(page, found)
        response.meta.update(template_match=match, template_fields=taught[1] if taught else None)
        assert self.crawler.spider
        self._choose_callback(response, match, self.crawler.spider)

    def _choose_callback(self, response: Response, match: Match, spider: Spider) -> None:
        """A request that names a callback of its own keeps it."""
        callback = getattr(spider, "template_callbacks", {}).get(match.template)
        if callback and response.request and response.request.callback in (None, spider.parse):
            response.request.callback = getattr(spider, callback)
