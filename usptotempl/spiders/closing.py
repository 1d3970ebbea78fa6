"""Letting a crawl close while it yields records from `start`."""

from __future__ import annotations

from scrapy import Spider
from scrapy.utils.asyncio import call_later

TICK = 0.2  # seconds


def watch_closing(spider: Spider) -> None:
    """Scrapy 2.19 closes once its pipelines are empty, but looks again only when a response is done.

    Without this watch, an interrupt would wait for ever on a record that came from no response.
    """
    slot = spider.crawler.engine.scraper.slot
    assert slot
    if slot.closing is None or not (slot.closing.called or slot.is_idle()):
        call_later(TICK, watch_closing, spider)
    elif not slot.closing.called:
        slot.closing.callback(spider)
