"""The three steps of a page. A response meets them in Scrapy's middleware and pipelines."""

from __future__ import annotations

from dataclasses import dataclass

from scrapy.crawler import Crawler

from usptotempl.addon import STATS
from usptotempl.addon.middleware import count_template
from usptotempl.items import PageItem
from usptotempl.patents.runs.run import Run
from usptotempl.spiders.wiring import page_read


@dataclass
class PageSteps:
    crawler: Crawler
    run: Run

    def take(self, item: PageItem) -> None:
        """All three, for a page that came by no response."""
        self.classify(item)
        self.observe(item)
        self.extract(item)
        self.crawler.signals.send_catch_log(page_read, entry=item.entry)

    def classify(self, item: PageItem) -> None:
        if match := item.reading.match if item.reading else self.run.router.classify(item.page):
            count_template(self.crawler.stats, match)

    def observe(self, item: PageItem) -> None:
        """Keep an HTML page's row of the feature matrix, for the close hook to cluster."""
        router, entry = self.run.router, item.entry
        if item.row:
            entry.row = router.rows[entry] = item.row
        elif not item.reading and router.classify(item.page):
            entry.row = router.observe(item.page, entry)
        else:
            return
        self.crawler.stats.inc_value(f"{STATS}/feature_rows")

    def extract(self, item: PageItem) -> None:
        """Have the router read the page, and enter the result in the run."""
        router, entry = self.run.router, item.entry
        reading = item.reading or router.read(item.page)
        if reading.match:
            router.read_by[entry] = reading.extractor
            entry.match, entry.misrouted = reading.match, reading.misrouted
        self.crawler.stats.inc_value(f"{STATS}/read/{reading.outcome}")
        self.run.note(entry, item.page_id, item.page, reading)
