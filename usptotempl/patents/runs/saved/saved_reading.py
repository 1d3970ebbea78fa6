"""Reading saved pages on all cores. The store and the run stay in the crawl's own process."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import tee
from typing import NamedTuple

from usptotempl.common.parallel import in_parallel
from usptotempl.page import Page
from usptotempl.patents.record import Patent
from usptotempl.patents.runs.ledger import Entry
from usptotempl.patents.sources.saved_patents import has_patent_title
from usptotempl.repair.memory import title_of
from usptotempl.routing.reading import Reading
from usptotempl.routing.router import Router
from usptotempl.templates import Row, row_of
from usptotempl.templates.features import count_features

# A page costs at least as much to read as one of this size.
LEAST_BYTES = 20_000


class Findings(NamedTuple):
    """All that needs the page's tree."""

    reading: Reading[Patent]
    row: Row | None  # None for a page past the limits
    has_patent_title: bool
    title: str


def read_pages(
    router: Router[Patent], pages: Iterable[tuple[Entry, Page]], processes: int | None
) -> Iterator[tuple[Entry, Page, Reading[Patent]]]:
    """Each page with its reading, in order. The router keeps their rows for its next update."""
    reader = copy(router)
    reader.rows, reader.read_by, reader.taken_by = {}, {}, {}
    reader.file = copy(router.file)  # a repair meanwhile must not change half of the reader
    sent, kept = tee(pages)
    findings = in_parallel(partial(_examine, reader), (page for _, page in sent), cost_of, processes)
    for found, (entry, page) in zip(findings, kept, strict=True):
        page.remember(has_patent_title, found.has_patent_title)
        if found.row:
            page.remember(title_of, found.title)
            page.remember(count_features, found.row.features)
            router.rows[entry], router.read_by[entry] = found.row, found.reading.extractor
        entry.misrouted = found.reading.misrouted
        yield entry, page, found.reading


def _examine(router: Router[Patent], original: Page) -> Findings:
    page = replace(original)  # its tree is freed at once, though the original waits for its turn
    reading = router.read(page)
    if not reading.match:
        return Findings(reading, None, has_patent_title(page), "")
    return Findings(reading, row_of(page, router.file.method), has_patent_title(page), title_of(page))


def cost_of(page: Page | None) -> int:
    """The work that a file makes, in bytes."""
    return max(len(page.body) if page else 0, LEAST_BYTES)
