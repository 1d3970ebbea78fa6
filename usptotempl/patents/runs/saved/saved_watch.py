"""The watch over taught pages, in a run over saved files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from usptotempl.page import Page
from usptotempl.patents.record import Patent
from usptotempl.patents.runs.ledger import Entry
from usptotempl.repair import Address, Visit, Watch
from usptotempl.routing.reading import Reading, TaughtValues
from usptotempl.rules.markup import WEB_ADDRESS

Read: TypeAlias = tuple[Entry, Page, Reading[Patent]]


def watched(watch: Watch, folder: str, reads: Iterable[Read]) -> Iterator[Read]:
    """The same reads, those in doubt after their repair. A file with no URL is known by its name."""
    waiting: dict[Visit, Read] = {}

    def released() -> Iterator[Read]:
        for visit in [visit for visit in waiting if not visit.is_held]:
            entry, _, reading = read = waiting.pop(visit)
            reading.match, watch.router.taken_by[entry] = visit.match, visit.rules
            watch.router.set_taught(reading, TaughtValues(visit.rules, visit.values, visit.is_sure))
            yield read

    for entry, page, reading in reads:
        if not (reading.match and watch.router.taught) or (reading.record and not reading.taught_by):
            yield entry, page, reading
            continue
        url = page.url or ""
        address = Address.of(url) if WEB_ADDRESS.match(url) else Address(folder, entry.name)
        waiting[watch.see(page, address, reading.match, reading.taught)] = entry, page, reading
        if watch.is_full:
            watch.settle()
        yield from released()
    if watch.held:
        watch.settle()
    yield from released()
