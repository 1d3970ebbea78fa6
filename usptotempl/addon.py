"""Template detection for any Scrapy project: `ADDONS = {"usptotempl.addon.TemplateAddon": 0}`."""

from __future__ import annotations

import logging
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from scrapy import signals
from scrapy.http import HtmlResponse, Response
from scrapy.spiders import CrawlSpider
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
        settings.setdefault_in_component_priority_dict("EXTENSIONS", TemplateCloseHook, 0)
        settings.setdefault_in_component_priority_dict(
            "SPIDER_MIDDLEWARES", TemplateClassifierMiddleware, 950
        )


def classify(response: Response, page: Page, model_file: ModelFile) -> Match | None:
    """The paper's steps 5 and 6: the nearest template of the saved model. None for a page past the limits."""
    match = None
    with suppress(PageRefused):
        match = model_file.model.classify(page)
    response.meta["template_match"] = match
    return match


class TemplateCloseHook:
    """Clusters the crawl's pages when the spider closes, and saves the model for the next crawl."""

    def __init__(self, crawler: Crawler) -> None:
        name = crawler.spider.name if crawler.spider else crawler.spidercls.name
        project = Path(closest_scrapy_cfg()).parent  # the working folder, if there is no scrapy.cfg
        self.model_file = ModelFile.from_settings(
            crawler.settings, project / ".scrapy" / "templates" / f"{name}.json"
        )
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


class TemplateClassifierMiddleware:
    """Classifies each HTML response, applies learned rules, and picks the template's callback."""

    def __init__(self, crawler: Crawler) -> None:
        hook = crawler.get_extension(TemplateCloseHook)
        assert hook
        assert crawler.spider
        self.hook, self.spider = hook, crawler.spider
        names: dict[str, str] = getattr(self.spider, "template_callbacks", {})
        if unknown := [name for name in names.values() if not hasattr(self.spider, name)]:
            raise BadArgument(f"template_callbacks: the spider has no method {unknown[0]!r}.")
        if names and isinstance(self.spider, CrawlSpider):
            logger.warning(
                "template_callbacks does not apply to requests made by rules. Use template_match there."
            )
        self.callbacks = {template: getattr(self.spider, name) for template, name in names.items()}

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
        # A request that names a callback of its own keeps it.
        if (
            match.template in self.callbacks
            and response.request
            and response.request.callback in (None, self.spider.parse)
        ):
            response.request.callback = self.callbacks[match.template]
