"""The best copies in batches, so that the patents of a weekly file need not be looked at one by one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from usptotempl.patents.store.copies import BestCopy, best_copies
from usptotempl.patents.store.store import Store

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
SELECT file, date, group_concat(number, ' ') AS numbers FROM documents
WHERE ?1 IS NULL OR coalesce(date, '') NOT BETWEEN ?1 AND ?2 GROUP BY file, date"""


class Batch(NamedTuple):
    """Best copies that differ only in their numbers."""

    place: BestCopy  # with no number
    packed: str  # the numbers with spaces between, since there may be millions

    @property
    def numbers(self) -> list[str]:
        return sorted(self.packed.split())

    def copies(self) -> list[BestCopy]:
        return [self.place._replace(number=number) for number in self.numbers]


def batches(store: Store) -> Iterator[Batch]:
    """Between them, they have all of `best_copies`."""
    [(first, last)] = store.rows(DATES_TO_RANK)
    for file, date, numbers in store.rows(ONLY_COPIES, first, last):
        yield Batch(BestCopy("", weekly_file=file, date=date), numbers)
    if first is not None:
        ranked: defaultdict[BestCopy, bytearray] = defaultdict(bytearray)
        for copy in best_copies(store, first, last):
            ranked[BestCopy("", *copy[1:])] += f"{copy.number} ".encode()
        yield from (Batch(place, numbers.decode()) for place, numbers in ranked.items())
