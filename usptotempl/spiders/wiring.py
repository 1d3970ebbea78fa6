"""How a Scrapy component is handed the parts that it works with, and how it ends the run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydispatch.dispatcher import getAllReceivers, liveReceivers
from scrapy import signals
from scrapy.exceptions import IgnoreRequest, NotConfigured

from usptotempl.common.errors import UserError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from usptotempl.patents.runs.run import Run

page_read = object()  # a signal, for a page that came by no response


def spider_part(crawler: Crawler, name: str) -> Any:
    """An attribute of the spider. With a spider that lacks it, the component that asks stays off."""
    if (part := getattr(crawler.spider, name, None)) is None:
        raise NotConfigured
    return part


class Wired:
    """A component whose constructor takes the spider's attributes named in `parts`."""

    parts: ClassVar[tuple[str, ...]]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(*(spider_part(crawler, name) for name in cls.parts))


@contextmanager
def ending_on_errors(run: Run) -> Iterator[None]:
    """An error for the user ends the run and this request, with no traceback."""
    try:
        yield
    except UserError as error:
        run.fail(error)
        raise IgnoreRequest("the run stopped") from None


def has_item_readers(crawler: Crawler) -> bool:
    """Whether anything but the run's own folder takes its records: a feed, a pipeline or a listener."""
    listeners = liveReceivers(getAllReceivers(crawler, signals.item_scraped))
    parts = [getattr(each, "__module__", "") for each in listeners]
    parts += map(
        str, [*crawler.settings.getdict("ITEM_PIPELINES"), *crawler.settings.getdict("SPIDER_MIDDLEWARES")]
    )
    is_wanted = crawler.settings.getdict("FEEDS") or crawler.settings.getint("CLOSESPIDER_ITEMCOUNT")
    return bool(is_wanted) or not all(part.startswith(("scrapy.", "usptotempl.")) for part in parts)
