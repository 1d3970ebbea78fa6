"""A random sample of bounded size, from pages or other items that come one by one."""

from __future__ import annotations

import random
from array import array
from typing import Generic, TypeVar

T = TypeVar("T")


class RandomSample(Generic[T]):
    """All the items while they are at most `size`, and then a seeded choice of that many.

    >>> sample = RandomSample(3)
    >>> for item in range(1000):
    ...     sample.add(item)
    >>> len(sample.in_order()), sample.seen
    (3, 1000)
    """

    def __init__(self, size: int | None) -> None:
        self.seen = 0
        self._size = size
        self._items: list[T] = []
        self._arrivals = array("Q")
        self._random = random.Random(0)

    def add(self, item: T) -> None:
        self.seen += 1
        if self._size is None or self.seen <= self._size:
            self._items.append(item)
            self._arrivals.append(self.seen)
        elif (place := self._random.randrange(self.seen)) < self._size:
            self._items[place], self._arrivals[place] = item, self.seen

    def in_order(self) -> list[T]:
        """In the order in which they came."""
        places = sorted(range(len(self._items)), key=self._arrivals.__getitem__)
        return [self._items[place] for place in places]
