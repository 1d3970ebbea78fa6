"""How often a field is filled and what its values look like, and whether a crawl departs from that."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct

from usptotempl.page.shapes import Shape
from usptotempl.rules.value_types import is_filled

Count = Annotated[float, Meta(ge=0, le=2**53)]

WEIGHT = 200  # earlier crawls count as this many pages at most
UNLIKELY = 0.01  # that a field is never filled, or that most values have new shapes
VERY_UNLIKELY = 0.0001  # that it is filled less often
FEWEST_PAGES = 3
FAIR_SAMPLE = 10  # fewer pages may be a user's examples, which are chosen for having every field
MOST_SHAPES = 30


def shape_of(value: Any) -> str:
    """The look of a value, or of a list's first item: figures are `9` and words `a`. A blank has none.

    >>> [shape_of(v) for v in ("£26.41", "3 May 2020", "In stock", "c8f7f0cb", ["/a.jpg"], 0, None)]
    ['£9', '9 a 9', 'text', 'code', 'link', '9', '']
    """
    first = next(filter(is_filled, value), None) if isinstance(value, list) else value
    if not is_filled(first):
        return ""
    return Shape.of(first).name if isinstance(first, str) else "records" if isinstance(first, dict) else "9"


class FieldStats(Struct):
    """Counts of one field's values, and what the specimens show of where they stand."""

    pages: Count = 0
    filled: Count = 0
    shapes: dict[str, Count] = {}
    setting: int = 0  # a `Setting`
    has_rival: bool = False  # it is an amount, and another stands beside it

    def note(self, shape: str) -> None:
        """Count one more page. Without a shape, it lacks the field."""
        self.pages += 1
        if shape:
            self.filled += 1
            if shape in self.shapes or len(self.shapes) < MOST_SHAPES:
                self.shapes[shape] = self.shapes.get(shape, 0) + 1

    def joined(self, later: FieldStats) -> FieldStats:
        scale = min(1.0, WEIGHT / max(self.pages, 1))
        shapes = Counter({shape: count * scale for shape, count in self.shapes.items()})
        shapes.update(later.shapes)
        return FieldStats(
            round(self.pages * scale + later.pages, 3),
            round(self.filled * scale + later.filled, 3),
            {shape: round(count, 3) for shape, count in shapes.most_common(MOST_SHAPES)},
            self.setting,
            self.has_rival,
        )

    @property
    def rate(self) -> float:
        return self.filled / self.pages if self.pages else 0.0

    def is_odd(self, shape: str) -> bool:
        """Whether the field has kept to a few shapes, and this is none of them."""
        return (
            bool(self.shapes) and shape not in self.shapes and self._stray_values() <= 0.1 * self.filled + 1
        )

    def fits(self, values: Sequence[Any]) -> bool:
        """Whether values are about as common as the field's, and have its shapes."""
        shapes = list(filter(None, map(shape_of, values)))
        return len(shapes) > 0.5 * self.rate * len(values) and sum(map(self.is_odd, shapes)) <= 0.25 * len(
            shapes
        )

    def accept(self, shape: str) -> None:
        """Take a new shape as usual, since a remembered value has come back in it."""
        if self.is_odd(shape):
            self.shapes[shape] = FEWEST_PAGES

    def has_fallen(self, now: FieldStats) -> bool:
        """Whether the field is filled much less often than it was, and not by chance."""
        if now.pages < FEWEST_PAGES or now.rate >= 0.8 * self.rate:
            return False
        return self._is_too_few(now.filled, now.pages, self.filled, self.pages)

    def odd_values(self, now: FieldStats) -> int:
        """How many values have new shapes, or 0 if chance explains them."""
        odd = sum(count for shape, count in now.shapes.items() if self.is_odd(shape))
        if odd < max(FEWEST_PAGES, 0.25 * now.filled):
            return 0
        usual, earlier = now.filled - odd, self.filled - self._stray_values()
        return int(odd) if self._is_too_few(usual, now.filled, earlier, self.filled) else 0

    def _is_too_few(self, hits: float, tries: float, earlier_hits: float, earlier_tries: float) -> bool:
        if hits and self.pages < FAIR_SAMPLE:
            return False
        chance = _chance_of_at_most(hits, tries, earlier_hits, earlier_tries)
        return chance < (VERY_UNLIKELY if hits else UNLIKELY)

    def _stray_values(self) -> float:
        """Shapes that were met only once tell how often a new one is to be expected."""
        return sum(count for count in self.shapes.values() if count <= 1) if self.filled > 1 else 0


def _chance_of_at_most(hits: float, tries: float, earlier_hits: float, earlier_tries: float) -> float:
    """The beta-binomial tail, so that a rate known from few pages is held loosely."""
    scale, earlier = min(1.0, 2 * WEIGHT / tries), min(1.0, WEIGHT / max(earlier_tries, 1))
    n, a, b = (
        round(tries * scale),
        earlier_hits * earlier + 1,
        max(earlier_tries - earlier_hits, 0) * earlier + 1,
    )

    def log_beta(x: float, y: float) -> float:
        return math.lgamma(x) + math.lgamma(y) - math.lgamma(x + y)

    return sum(
        math.comb(n, k) * math.exp(log_beta(a + k, b + n - k) - log_beta(a, b))
        for k in range(round(hits * scale) + 1)
    )
