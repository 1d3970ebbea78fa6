"""From a page to its row of the feature matrix, and then to its record."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from scrapy.exceptions import DropItem

from usptotempl.components import RunComponent
from usptotempl.errors import UserError
from usptotempl.items import PageItem
from usptotempl.page import PageRefused


class FeaturePipeline(RunComponent):
    """The paper's steps 1 to 3. The close-spider hook clusters the rows recorded here."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            with suppress(PageRefused):  # the next pipeline names the limit
                item.entry.row = self.run.model_file.row(item.page)
        return item


class ExtractionPipeline(RunComponent):
    def process_item(self, item: Any) -> Any:
        if not isinstance(item, PageItem):
            return item  # a record that had to wait
        try:
            if patent := self.run.read(item.entry, item.page, item.match):
                return patent
        except UserError as error:
            self.run.fail(error)
        raise DropItem(f"{item.entry.name}: {item.entry.status.name.lower()}", log_level="DEBUG")
