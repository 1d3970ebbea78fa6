"""The store's holdings in batches, so that the patents of a weekly file need not be looked at one by one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from usptotempl.patents.store.store import Holding, Store

# The dates of all pages, and of the documents that have another copy. Only there must the best be chosen.
DATES_TO_RANK = """
SELECT min(day), max(day) FROM (
    SELECT coalesce(date, '') AS day FROM pages WHERE number NOT NULL
    UNION ALL
    SELECT coalesce(date, '') FROM documents WHERE number IN (
        SELECT number FROM documents GROUP BY number HAVING count(*) > 1 UNION SELECT number FROM pages
    )
)"""
ONLY_COPIES = """
SELECT source, file, date, numbers FROM weekly_files JOIN (
    SELECT file, date, group_concat(number, ' ') AS numbers FROM documents
    WHERE ?1 IS NULL OR coalesce(date, '') NOT BETWEEN ?1 AND ?2 GROUP BY file, date
) ON file = id"""


class Batch(NamedTuple):
    """Holdings that differ only in their numbers."""

    place: Holding  # with no number
    packed: str  # the numbers with spaces between, since there may be millions

    @property
    def numbers(self) -> list[str]:
        return sorted(self.packed.split())

    def holdings(self) -> list[Holding]:
        return [self.place._replace(number=number) for number in self.numbers]


def batches(store: Store) -> Iterator[Batch]:
    """Between them, they have all of `store.holdings()`."""
    [(first, last)] = store.rows(DATES_TO_RANK)
    for source, file, date, numbers in store.rows(ONLY_COPIES, first, last):
        yield Batch(Holding("", source, weekly_file=file, date=date), numbers)
    if first is not None:
        ranked: defaultdict[Holding, bytearray] = defaultdict(bytearray)
        for holding in store.each_holding(first, last):
            ranked[Holding("", *holding[1:])] += f"{holding.number} ".encode()
        yield from (Batch(place, numbers.decode()) for place, numbers in ranked.items())
