"""What a spider yields. The extraction pipeline turns it into a Patent."""

from __future__ import annotations

from dataclasses import dataclass

from usptotempl.crawl.ledger import Entry
from usptotempl.page import Page
from usptotempl.templates import Match


@dataclass(repr=False)
class PageItem:
    entry: Entry
    page: Page
    match: Match | None  # None for a page past the limits
