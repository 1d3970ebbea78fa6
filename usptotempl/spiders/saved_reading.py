"""Reading saved pages on all cores, and watching the taught ones. The store stays in this process."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import tee
from typing import NamedTuple

from usptotempl.common.parallel import in_parallel
from usptotempl.items import PageItem
from usptotempl.page import Page
from usptotempl.patents.record import Patent
from usptotempl.patents.runs.files.saved_run import cost_of
from usptotempl.patents.runs.ledger import Entry
from usptotempl.patents.sources.saved_patents import has_patent_title
from usptotempl.repair import Address, Visit, Watch
from usptotempl.repair.remembered import title_of
from usptotempl.routing.reading import Reading
from usptotempl.routing.router import Router
from usptotempl.rules.markup import WEB_ADDRESS
from usptotempl.templates import Row, row_of
from usptotempl.templates.features import count_features


class Findings(NamedTuple):
    """All that needs the page's tree."""

    reading: Reading[Patent]
    row: Row | None  # None for a page past the limits
    has_patent_title: bool
    title: str


def read_pages(
    router: Router[Patent], pages: Iterable[tuple[Entry, Page]], processes: int | None
) -> Iterator[PageItem]:
    """Each page with its row and its reading, in order."""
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
        assert entry.page_id
        yield PageItem(entry, entry.page_id, page, found.row, found.reading)


def _examine(router: Router[Patent], original: Page) -> Findings:
    page = replace(original)  # its tree is freed at once, though the original waits for its turn
    reading = router.read(page)
    if not reading.match:
        return Findings(reading, None, has_patent_title(page), "")
    return Findings(reading, row_of(page, router.file.method), has_patent_title(page), title_of(page))


def watched(watch: Watch, folder: str, items: Iterable[PageItem]) -> Iterator[PageItem]:
    """The same pages, those in doubt after their repair. A file with no URL is known by its name."""
    waiting: dict[Visit, PageItem] = {}

    def released() -> Iterator[PageItem]:
        for visit in [visit for visit in waiting if not visit.is_held]:
            item = waiting.pop(visit)
            assert item.reading
            item.reading.match = visit.match
            watch.router.taken_by[item.entry] = None if visit.taught.is_surveyed else visit.rules
            watch.router.set_taught(item.reading, visit.taught._replace(values=visit.values))
            yield item

    for item in items:
        page, reading = item.page, item.reading
        assert reading
        if not (reading.match and reading.taught and watch.router.taught) or (
            reading.record and not reading.taught_by
        ):
            yield item
            continue
        url = page.url or ""
        address = Address.of(url) if WEB_ADDRESS.match(url) else Address(folder, item.entry.name)
        waiting[watch.see(page, address, reading.match, reading.taught)] = item
        if watch.is_full:
            watch.settle()
        yield from released()
    if watch.held:
        watch.settle(is_last=True)
    yield from released()
