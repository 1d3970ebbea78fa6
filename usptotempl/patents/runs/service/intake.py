"""What a service's listing proves, and which of its documents a run takes."""

from __future__ import annotations

import re

from usptotempl.common.words import counted, first_few
from usptotempl.patents.record import number_order
from usptotempl.patents.runs.run import Run
from usptotempl.patents.sources.source import Hit, Listing

CERTIFICATE = re.compile(r"-[CJK]\d$")  # a kind that has its patent's number, and yields to the grant


class Intake:
    """Keeps the counts and the proof in the run's summary, from one part of a listing to the next."""

    def __init__(self, run: Run, limit: int | None) -> None:
        self._run, self._limit, self._counted = run, limit, 0

    def take(self, listing: Listing) -> list[Hit]:
        """One hit for each patent that the run does not have yet, up to the limit."""
        summary, limit = self._run.summary, self._limit
        by_number: dict[str, Hit] = {}
        for hit in sorted(listing.hits.values(), key=lambda hit: bool(CERTIFICATE.search(hit.locator))):
            if hit.number not in self._run.numbers:
                by_number.setdefault(hit.number, hit)
        taken, documents = list(by_number.values())[:limit], len({h.identity for h in listing.hits.values()})
        self._counted += listing.expected
        summary.expected, summary.scans = self._counted + listing.later, listing.scans
        summary.listed += len(taken)
        summary.duplicates += documents - len(by_number)
        summary.limited = bool(limit and limit < listing.expected)
        summary.missing += [gap.about(number) for number, gap in listing.absent.items()]
        summary.proven = not listing.later
        self._judge(listing, documents + len(listing.absent))
        return sorted(taken, key=lambda hit: number_order(hit.number))  # as the feeds have them

    def _judge(self, listing: Listing, found: int) -> None:
        run, limit = self._run, self._limit
        if found < limit if limit and run.summary.limited else found != listing.expected:
            run.disprove(f"The service counts {listing.expected:,} documents but lists {found:,}.")
        elif listing.queries and not listing.hits:
            run.warn(
                f"No hits. A query with bad syntax has none too. The query sent was: {listing.queries[0]}"
            )
        for fault in listing.faults:
            run.disprove(fault)
        if scans := listing.scans:
            run.warn(f"The service has only a scan of {counted(len(scans), 'grant')}: {first_few(scans)}.")
