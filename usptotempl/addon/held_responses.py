"""Holding responses in the scraper while the watch doubts them.

A held response has not left Scrapy's hands, so it keeps its request, its middlewares and its place in the
stats, and a spider that closes early waits for it. Scrapy has no signal for "all that is left is held", so
this reads its scraper's and its downloader's undocumented counts.
"""

from __future__ import annotations

import math
import time
from typing import TYPE_CHECKING

from scrapy.utils.asyncio import call_later
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

from usptotempl.repair import Visit, Watch

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

TICK = 0.01  # seconds
LONGEST_WAIT = 120.0
ENOUGH_TEACHERS = 16  # worth waiting for, however few items the spider still wants


class HeldResponses:
    def __init__(self, crawler: Crawler, watch: Watch) -> None:
        self._crawler, self._watch = crawler, watch
        self._waiting: dict[Visit, Deferred[None]] = {}  # in the order in which they came
        self._since: float | None = None  # while the clock is ticking
        self._was_stalled = False
        settings = crawler.settings
        self._item_limit = settings.getint("CLOSESPIDER_ITEMCOUNT") or math.inf
        # A wait gives no items, which must not pass for a crawl that has run dry.
        self._most_pages = settings.getint("CLOSESPIDER_PAGECOUNT_NO_ITEM") / 2 or math.inf
        self._longest_wait = min(settings.getint("CLOSESPIDER_TIMEOUT_NO_ITEM") / 2 or math.inf, LONGEST_WAIT)

    def are_too_many(self) -> bool:
        """Whether to hold more would defeat a limit on the crawl."""
        if not self._watch.held:
            return False
        wanted = self._item_limit - self._crawler.stats.get_value("item_scraped_count", 0)
        most = min(max(wanted, ENOUGH_TEACHERS), self._most_pages)
        return len(self._waiting) + 1 >= most or self._watch.are_too_many(self._waiting)

    def admit(self, visit: Visit) -> bool:
        """Whether it must wait: it is in doubt, or its item would overtake another's."""
        if not (visit.is_held or (visit.rules and any(map(_keeps_its_place, self._waiting)))):
            return False
        self._waiting[visit], self._was_stalled = Deferred(), False
        if self._since is None:
            self._since = time.monotonic()
            call_later(TICK, self._tick)
        return True

    def is_waiting(self, visit: Visit) -> bool:
        return visit in self._waiting

    async def wait_for(self, visit: Visit) -> None:
        """Return once it is the visit's turn."""
        slot = self._crawler.engine.scraper.slot
        assert slot
        if (released := self._waiting.get(visit)) is None:
            return
        slot.max_active_size += len(visit.page.body)  # or Scrapy would stop downloading the teachers
        try:
            await maybe_deferred_to_future(released)
        finally:
            slot.max_active_size -= len(visit.page.body)

    def _tick(self) -> None:
        assert self._since is not None
        engine = self._crawler.engine
        assert engine.scraper.slot
        is_stalled = not engine.downloader.active and len(engine.scraper.slot.active) <= len(self._waiting)
        is_due = (is_stalled and self._was_stalled) or time.monotonic() - self._since > self._longest_wait
        self._was_stalled = is_stalled
        try:
            if is_due and self._watch.held:
                self._watch.settle()
        finally:
            for visit in list(self._waiting):
                if is_due or not visit.is_held:
                    self._waiting.pop(visit).callback(None)
                elif _keeps_its_place(visit):
                    break
            if self._waiting:
                call_later(TICK, self._tick)
            else:
                self._since = None


def _keeps_its_place(visit: Visit) -> bool:
    """Order is kept unless a remembered page is in doubt: the site has then changed."""
    return not (visit.is_held and visit.past and (visit.doubts or not visit.rules))
