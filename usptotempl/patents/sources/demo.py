"""The bundled portal, crawled by the real PPUBS client."""

from __future__ import annotations

from usptotempl.common.errors import BadArgument
from usptotempl.demo import MIXED, REDESIGNS, Portal, SampleCatalogue
from usptotempl.patents.sources.date_ranges import DateRange
from usptotempl.patents.sources.ppubs import Ppubs
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.sources.source import Download

PAGES_BEFORE_REDESIGN = 400  # about half of a sample week


class Demo(Ppubs):
    """The PPUBS client, against a portal that it starts on a loopback port."""

    name = "demo"

    def __init__(self, selection: Selection, download: Download, redesign: str | None) -> None:
        if redesign and redesign not in (*REDESIGNS, MIXED):
            raise BadArgument(
                f"USPTO_DEMO_REDESIGN: {redesign!r} is not one of {', '.join(REDESIGNS)}, {MIXED}."
            )
        old_pages = (
            min(PAGES_BEFORE_REDESIGN, selection.limit // 2) if selection.limit else PAGES_BEFORE_REDESIGN
        )
        self.portal = Portal(redesign=redesign or None, redesign_after=0 if redesign == MIXED else old_pages)
        self.portal.start()
        super().__init__(self.portal.url, selection, download)

    def __str__(self) -> str:
        return "the demo portal (invented sample patents)"

    def all_dates(self) -> DateRange:
        days = SampleCatalogue().undated_days()
        return DateRange(min(days), max(days))

    def close(self) -> None:
        self.portal.stop()
