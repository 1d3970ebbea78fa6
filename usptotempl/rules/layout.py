"""What the pages of one layout have in common, to tell them from other pages."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple
from zlib import crc32

from usptotempl.page import Page

_NUMBERED = re.compile(r"\d+")
_OPTIONAL_TAGS = ("tbody",)  # browsers add it when they save a page


def traits(page: Page) -> frozenset[str]:
    """A short hash of each kind of element within each kind of parent."""
    kinds, pairs = {None: ""}, set()
    for element in page.root.iter():
        above = kinds[element.getparent()]  # type: ignore[index]
        kind = above if element.tag in _OPTIONAL_TAGS else f"{element.tag}.{element.get('class', '')}"
        kinds[element] = kind  # type: ignore[index]
        pairs.add((above, kind))
    return frozenset(f"{crc32(_NUMBERED.sub('', ' '.join(pair)).encode()):08x}" for pair in pairs)


def _share(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return len(ours & theirs) / len(ours) if ours else 0.0


def of_same_layout(examples: Sequence[Page], pages: Sequence[Page]) -> list[Page]:
    """The pages that are about as like the examples as most are."""
    known = [example.derive(traits) for example in examples]
    overlaps = [
        max(len(ours & theirs) / len(ours | theirs) for ours in known)
        for theirs in (page.derive(traits) for page in pages)
    ]
    least = max(0.3, 0.7 * median(overlaps or [0]))
    return [page for page, overlap in zip(pages, overlaps, strict=True) if overlap >= least]


class Layout(NamedTuple):
    traits: str  # those that nearly every page had, with spaces between
    least_share: float
    usual_fields: tuple[str, ...]

    @classmethod
    def of(cls, pages: Sequence[Page], usual_fields: Sequence[str]) -> Layout:
        counts = Counter(trait for page in pages for trait in page.derive(traits))
        core = frozenset(trait for trait, count in counts.items() if count >= 0.85 * len(pages))
        # The fewer the pages, the more of their common traits are there by chance.
        return cls(" ".join(sorted(core)), round(0.8 - 0.3 / len(pages) ** 0.5, 2), tuple(usual_fields))

    def fits(self, page: Page, values: Mapping[str, object]) -> bool:
        """Whether a page, on which the rules found these values, has most of the traits and usual fields."""
        if 2 * sum(bool(values.get(name)) for name in self.usual_fields) < len(self.usual_fields):
            return False
        return _share(frozenset(self.traits.split()), page.derive(traits)) >= self.least_share
