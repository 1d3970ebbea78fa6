"""The best copies in batches, so that the patents of a weekly file need not be looked at one by one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from usptotempl.patents.store.copies import CONTESTED, BestCopy, best_copies
from usptotempl.patents.store.store import Store

ONLY_COPIES = f"""
SELECT file, date, group_concat(number, ' ') FROM documents
WHERE number NOT IN ({CONTESTED}) GROUP BY file, date"""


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
    numbers: defaultdict[BestCopy, bytearray] = defaultdict(bytearray)
    for file, date, packed in store.each_row(ONLY_COPIES):
        numbers[BestCopy("", weekly_file=file, date=date)] += f"{packed} ".encode()
    for copy in best_copies(store, contested=True):
        numbers[BestCopy("", *copy[1:])] += f"{copy.number} ".encode()
    return (Batch(place, packed.decode()) for place, packed in numbers.items())
