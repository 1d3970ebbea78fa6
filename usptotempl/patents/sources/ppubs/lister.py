"""Listing a selection on PPUBS, so that the distinct documents equal the service's own count."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Protocol, TypeVar

from scrapy.http import Response

from usptotempl.patents.extractors.values.numbers import patent_type
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.sources.date_ranges import DateRange
from usptotempl.patents.sources.ppubs import protocol
from usptotempl.patents.sources.ppubs.protocol import (
    APPLICATIONS,
    GRANTS,
    PAGE_SIZE,
    SCANS,
    Json,
    SearchResults,
)
from usptotempl.patents.sources.ppubs.query_syntax import build_query, number_query
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.sources.source import BadReply, Hit, Listing

logger = logging.getLogger(__name__)
T = TypeVar("T")

DATABASES = {"grants": GRANTS, "applications": APPLICATIONS}
PART = 5000  # documents that are listed and crawled before the next, which keeps memory flat
NUMBERS_PER_QUERY = 80  # the service takes about 200 terms, and a number may have two spellings


class Post(Protocol):
    async def __call__(self, endpoint: str, body: Json, read: Callable[[Response], T]) -> T: ...


class Lister:
    """Lists a selection through `post`, which sends one search and reads its reply."""

    def __init__(self, selection: Selection, post: Post, all_dates: DateRange) -> None:
        self.selection = selection
        self.post = post
        self.all_dates = all_dates
        self.listing = Listing()
        self._scans: set[str] | None = None  # of these dates, less those listed with their text

    async def listings(self) -> AsyncIterator[Listing]:
        selection, databases = self.selection, [DATABASES[self.selection.series.name]]
        if selection.numbers:
            await self._list_numbers()
            yield self.listing
            return
        self.listing.queries.append(query := build_query(selection, selection.dates))
        left = await self._count(query, databases)
        limit = selection.limit if selection.limit and selection.limit < left else None
        has_scans = selection.by_date_alone and databases == [GRANTS] and not limit
        async for dates, count in self._slices(selection.dates, left, databases, limit):
            if len(self.listing.hits) >= PART and left > 0 and not limit:
                self.listing.later = left
                yield await self._with_scans() if has_scans else self.listing
                self.listing = Listing()
            wanted = min(count, limit - len(self.listing.hits)) if limit else count
            found, total = await self._find(build_query(selection, dates), databases, wanted, count, dates)
            self.listing.hits |= found
            self.listing.expected += total
            left -= count
            if limit and len(self.listing.hits) >= limit:
                break
        self.listing.expected += left  # none, if the slices' counts add up to the whole's
        yield await self._with_scans() if has_scans else self.listing

    async def _slices(
        self, dates: DateRange | None, count: int, databases: list[str], limit: int | None = None
    ) -> AsyncIterator[tuple[DateRange | None, int]]:
        """Halve the range until a slice fits one page of results or is a single issue. Each has its count."""
        span = dates or self.all_dates
        if min(count, limit or count) > PAGE_SIZE and len(span.issues()) > 1:
            for half in span.halves():
                in_half = await self._count(build_query(self.selection, half), databases)
                async for each in self._slices(half, in_half, databases, limit):
                    yield each
        elif count:
            yield dates, count

    async def _with_scans(self) -> Listing:
        """The last part names the grants that are only in the database of scans."""
        if self._scans is None:
            self._scans = set()
            try:
                await self._list_scans(self._scans)
            except BadReply as error:
                self.listing.faults.append(
                    f"The grants that exist only as scans could not be listed: {error}"
                )
        self._scans -= {hit.number for hit in self.listing.hits.values()}
        self.listing.scans = [] if self.listing.later else sorted(self._scans)
        return self.listing

    async def _list_scans(self, numbers: set[str]) -> None:
        selection = self.selection
        counted = await self._count(build_query(selection, selection.dates), [SCANS])
        listed = 0
        async for dates, count in self._slices(selection.dates, counted, [SCANS]):
            found, total = await self._find(build_query(selection, dates), [SCANS], count, count, dates)
            numbers.update(hit.number for hit in found.values())
            counted, listed = counted + total - count, listed + len(found)
        if listed < counted:
            raise BadReply(f"the service counts {counted:,} and lists {listed:,}")

    async def _list_numbers(self) -> None:
        self.listing.expected = len(self.selection.numbers)
        numbers = self.selection.numbers[: self.selection.limit]
        for start in range(0, len(numbers), NUMBERS_PER_QUERY):
            batch = numbers[start : start + NUMBERS_PER_QUERY]
            databases = sorted({database_of(number) for number in batch})
            query = build_query(self.selection, self.selection.dates, batch)
            self.listing.queries.append(query)
            count = await self._count(query, databases)
            found, count = await self._find(query, databases, count, count, self.selection.dates)
            by_number = {hit.number: hit for hit in found.values()}
            self.listing.hits |= {hit.locator: hit for number in batch if (hit := by_number.get(number))}
            if lacking := [number for number in batch if number not in by_number]:
                self.listing.absent |= await self._why_absent(lacking, proven=len(found) >= count)

    async def _why_absent(self, numbers: list[str], proven: bool) -> dict[str, Gap]:
        if not proven:
            unlisted = Gap(GapKind.UNREAD, "the service listed fewer documents than it counted")
            return dict.fromkeys(numbers, unlisted)
        query = number_query(numbers)
        count = await self._count(query, [SCANS])
        found, _ = await self._find(query, [SCANS], count, count)
        scans = {hit.number for hit in found.values()}
        unknown = Gap(GapKind.NO_SUCH_PATENT, "does not exist: the service has no document with this number")
        if self.selection.dates or self.selection.terms:
            unknown = Gap(
                GapKind.NOT_IN_SELECTION, "does not exist, or does not match the rest of the selection"
            )
        scan = Gap(GapKind.ONLY_A_SCAN, "exists only as a scan, with no full text")
        return {number: scan if number in scans else unknown for number in numbers}

    async def _count(self, query: str, databases: Sequence[str]) -> int:
        try:
            return await self.post("counts", protocol.counts_body(query, databases), protocol.read_count)
        except BadReply as error:
            raise BadReply(f"The search failed ({error}). The query sent was: {query}") from None

    async def _find(
        self, query: str, databases: Sequence[str], wanted: int, count: int, dates: DateRange | None = None
    ) -> tuple[dict[str, Hit], int]:
        """Try one way of listing after another, until together they give `wanted` of `count` documents.

        Also returns the count, raised to the highest total that any reply gave.
        """
        found: dict[str, Hit] = {}
        faults, wants_all = [], wanted == count
        ways = (
            self._by_offset(query, databases, protocol.BY_FAMILY),
            self._by_offset(query, databases, protocol.BY_DOCUMENT),
            self._by_cursor(query, databases),
        )
        for way in ways if count else ():
            try:
                async for rows in _while_new(way):
                    count = max(count, rows.fewest_documents)
                    for hit in rows.hits:
                        if _is_within(hit, dates):
                            found.setdefault(hit.identity, hit)
                    if not wants_all and len(found) >= wanted:
                        break
            except BadReply as error:
                faults.append(error)
            if len(found) >= (count if wants_all else wanted):
                break
            logger.info("Listed %d of %d documents for %s", len(found), count, query)
        if len(faults) == len(ways) and not found:
            raise BadReply(f"The search failed ({faults[0]}). The query sent was: {query}")
        return found, count

    async def _by_offset(
        self, query: str, databases: Sequence[str], filtering: str
    ) -> AsyncIterator[SearchResults]:
        start, total = 0, 1
        while start < total:
            body = protocol.search_body(query, databases, start, filtering)
            rows = await self.post("searchWithBeFamily", body, protocol.read_search)
            yield rows
            # Offsets may count families, so never advance by the number of rows.
            start, total = start + PAGE_SIZE, rows.offsets

    async def _by_cursor(self, query: str, databases: Sequence[str]) -> AsyncIterator[SearchResults]:
        cursor: str | None = "*"
        used = set()
        while cursor and cursor not in used:
            used.add(cursor)
            body = protocol.cursor_body(query, databases, cursor)
            rows = await self.post("generic", body, protocol.read_cursor_search)
            yield rows
            cursor = rows.cursor


async def _while_new(pages: AsyncIterator[SearchResults]) -> AsyncIterator[SearchResults]:
    """A service that ignores the offset or the cursor would otherwise be asked without end."""
    seen: set[str] = set()
    async for rows in pages:
        if not (new := {hit.identity for hit in rows.hits} - seen):
            return
        seen |= new
        yield rows


def _is_within(hit: Hit, dates: DateRange | None) -> bool:
    """A row of another date is left out, so that the one whose place it took shows as a shortfall."""
    return not (dates and hit.date) or str(dates.first) <= hit.date <= str(dates.last)


def database_of(number: str) -> str:
    return APPLICATIONS if patent_type(number) == "application" else GRANTS
