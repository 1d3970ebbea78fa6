"""From a page to its row of the feature matrix, and then to its record. Other items pass untouched."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from scrapy.exceptions import DropItem
from scrapy.statscollectors import StatsCollector

from usptotempl.addon import STATS
from usptotempl.items import PageItem
from usptotempl.patents.record import Patent, for_users
from usptotempl.patents.runs.run import Run
from usptotempl.routing.router import Router
from usptotempl.spiders.wiring import Wired


@dataclass
class FeaturePipeline(Wired):
    """The paper's steps 1 to 3: works out an HTML page's DOM features, for the close hook to cluster."""

    parts = ("router", "stats")
    router: Router[Patent]
    stats: StatsCollector

    def process_item(self, item: Any) -> Any:
        """Gives every item back as it came."""
        if isinstance(item, PageItem) and self.router.classify(item.page):
            self.router.observe(item.page, item.entry)
            self.stats.inc_value(f"{STATS}/feature_rows")
        return item


@dataclass
class ExtractionPipeline(Wired):
    """Has the router read a page, and enters the result in the run. Only a final record is passed on."""

    parts = ("router", "current_run", "stats")
    router: Router[Patent]
    run: Run
    stats: StatsCollector

    def process_item(self, item: Any) -> Any:
        """A PageItem becomes its Patent, or is dropped if its record must wait or there is none."""
        if not isinstance(item, PageItem):
            return item
        reading = self.router.read(item.page)
        if reading.match:
            self.router.read_by[item.entry] = reading.extractor
            item.entry.misrouted = reading.misrouted
        self.stats.inc_value(f"{STATS}/read/{reading.outcome}")
        with self.run.stopped_by_errors():
            if patent := self.run.note(item.entry, item.page_id, item.page, reading):
                return for_users(patent)
        raise DropItem(f"{item.entry.name}: {item.entry.status.name.lower()}", log_level="DEBUG")
