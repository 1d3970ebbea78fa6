"""From a page to its row of the feature matrix, and then to its record. Other items pass untouched."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from scrapy.exceptions import DropItem

from usptotempl.items import PageItem
from usptotempl.spiders.steps import PageSteps
from usptotempl.spiders.wiring import Wired


class PageRead(DropItem):
    """The end of every page's way. A page is no record, so no later pipeline and no feed gets one."""


@dataclass
class FeaturePipeline(Wired):
    """The paper's steps 1 to 3: works out an HTML page's DOM features, for the close hook to cluster."""

    parts = ("steps",)
    steps: PageSteps

    def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            self.steps.observe(item)
        return item


@dataclass
class ExtractionPipeline(Wired):
    """Has the router read a page. Its record waits in the cache until its batch is settled."""

    parts = ("steps",)
    steps: PageSteps

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, PageItem):
            return item
        with self.steps.run.stopped_by_errors():
            self.steps.extract(item)
        raise PageRead(item.entry.name, log_level="DEBUG")
