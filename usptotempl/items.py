"""What a spider yields for each page. Its record follows as a Patent, once it is final."""

from __future__ import annotations

from dataclasses import dataclass

from usptotempl.page import Page
from usptotempl.patents.record import Patent
from usptotempl.patents.runs.ledger import Entry
from usptotempl.routing.reading import Reading
from usptotempl.templates import Row


@dataclass(repr=False)
class PageItem:
    """A stored document, and the entry of the run that it belongs to."""

    entry: Entry
    page_id: int
    page: Page
    row: Row | None = None  # these two, if another process has worked them out
    reading: Reading[Patent] | None = None
