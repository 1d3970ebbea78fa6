"""What a spider yields. The extraction pipeline turns it into a Patent."""

from __future__ import annotations

from dataclasses import dataclass

from usptotempl.page import Page
from usptotempl.patents.runs.ledger import Entry


@dataclass(repr=False)
class PageItem:
    """A stored document, and the entry of the run that it belongs to."""

    entry: Entry
    page_id: int
    page: Page
