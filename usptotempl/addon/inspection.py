"""Scrapy's commands that look at a page: `shell`, `parse`, `fetch` and `view`. They are no crawls."""

from __future__ import annotations

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.commands import ScrapyCommand
from scrapy.utils.spider import DefaultSpider

from usptotempl.addon.model_path import model_path
from usptotempl.addon.project import spiders_with_addon
from usptotempl.routing.taught_file import has_model

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler

logger = logging.getLogger(__package__)

# `scrapy parse` gives every request a callback of its own, and keeps the spider's under this key of `meta`.
# It has no public way to learn or change that one.
PARSE_CALLBACK = "_callback"


def is_shell(crawler: Crawler) -> bool:
    """While the components are built. Only the shell makes its spider after them."""
    return crawler.spider is None


def is_of_parse(request: Request) -> bool:
    return PARSE_CALLBACK in request.meta


def is_of_a_command(request: Request) -> bool:
    return is_of_parse(request) or isinstance(getattr(request.callback, "__self__", None), ScrapyCommand)


def callback_under_parse(request: Request) -> Callable[..., Any] | None:
    """The request's own, else that of `--callback` or `parse`. None leaves it to `--rules`."""
    return request.meta[PARSE_CALLBACK] or getattr(request.callback, "__wrapped__", None)


def model_of(crawler: Crawler) -> Path:
    """The model of the crawler's spider. A command that was given no spider gets the project's only one."""
    spider = crawler.spidercls
    if spider is DefaultSpider:
        names = {
            each.model: each.name for each in spiders_with_addon(crawler.settings) if has_model(each.model)
        }
        if len(names) == 1:
            return next(iter(names))
        if names:
            logger.warning("Say whose templates to use, with --spider: %s.", ", ".join(names.values()))
    return model_path(crawler.settings, spider, (crawler.spider or spider).name)
