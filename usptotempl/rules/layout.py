"""What the pages of one layout have in common, to tell them from other pages."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import median
from zlib import crc32

from usptotempl.page import Element, Page
from usptotempl.rules.json_format import Saved, Weight
from usptotempl.rules.value_types import is_filled

_NUMBERED = re.compile(r"\d+")
_OPTIONAL_TAGS = ("tbody",)  # browsers add it when they save a page


def traits(page: Page) -> frozenset[str]:
    """A short hash of each kind of element within each kind of parent."""
    kinds, pairs = {None: ""}, set()
    for element in page.root.iter():
        above = kinds[element.getparent()]  # type: ignore[index]
        tag = element.tag
        kind = above if tag in _OPTIONAL_TAGS else f"{tag}.{element.get(b'class', '')}"
        kinds[element] = kind  # type: ignore[index]
        pairs.add((above, kind))
    return frozenset(map(_trait, pairs))


def _kind(element: Element | None) -> str:
    while element is not None and element.tag in _OPTIONAL_TAGS:
        element = element.getparent()
    return "" if element is None else f"{element.tag}.{element.get(b'class', '')}"


@lru_cache(maxsize=64)
def _traits_in(*texts: str) -> frozenset[str]:
    return frozenset(trait for text in texts for trait in text.split())


@lru_cache(maxsize=4096)
def _trait(pair: tuple[str, str]) -> str:
    return f"{crc32(_NUMBERED.sub('', ' '.join(pair)).encode()):08x}"


def _likeness(ours: frozenset[str], usual: frozenset[str], known: frozenset[str]) -> float:
    """The mean of how many usual traits a page has, and how many of its traits are known."""
    return (len(ours & usual) / max(len(usual), 1) + len(ours & known) / len(ours)) / 2


def of_same_layout(examples: Sequence[Page], pages: Sequence[Page]) -> list[Page]:
    """The pages that are about as like the examples as most are."""
    known = [example.derive(traits) for example in examples]
    overlaps = [
        max(len(ours & theirs) / len(ours | theirs) for ours in known)
        for theirs in (page.derive(traits) for page in pages)
    ]
    least = max(0.25, 0.5 * median(overlaps or [0]))
    return [page for page, overlap in zip(pages, overlaps, strict=True) if overlap >= least]


class Layout(Saved, frozen=True):
    usual_fields: tuple[str, ...]
    usual_traits: str  # with spaces between
    other_traits: str
    least_likeness: Weight

    @classmethod
    def of(cls, pages: Sequence[Page], usual_fields: Sequence[str]) -> Layout:
        counts = Counter(trait for page in pages for trait in page.derive(traits))
        usual = frozenset(trait for trait, count in counts.items() if count >= 0.85 * len(pages))
        # With few pages the bar is lower: they share traits by chance, and others are still unseen.
        least = 0.9 - 0.2 / len(pages) ** 0.5
        recurring = frozenset(trait for trait, count in counts.items() if count > 1 or len(pages) < 3)
        least = min(least, *(_likeness(page.derive(traits), usual, recurring) - 0.03 for page in pages))
        rare = counts.keys() - usual
        return cls(
            tuple(usual_fields), " ".join(sorted(usual)), " ".join(sorted(rare)), round(max(least, 0), 2)
        )

    def joined(self, other: Layout, usual_fields: Sequence[str]) -> Layout:
        """The layout of the pages of both."""
        usual = _traits_in(self.usual_traits) & _traits_in(other.usual_traits)
        known = _traits_in(self.usual_traits, self.other_traits, other.usual_traits, other.other_traits)
        least = min(self.least_likeness, other.least_likeness)
        return Layout(tuple(usual_fields), " ".join(sorted(usual)), " ".join(sorted(known - usual)), least)

    def knows(self, element: Element) -> bool:
        """Whether its pages had such an element, in such a parent."""
        trait = _trait((_kind(element.getparent()), _kind(element)))
        return trait in _traits_in(self.usual_traits, self.other_traits)

    def fits(self, page: Page, values: Mapping[str, object]) -> bool:
        """Whether a page, on which the rules found these values, is of this layout.

        The more of the usual fields are found, the more the markup may differ.
        """
        found = sum(is_filled(values.get(name)) for name in self.usual_fields)
        if 2 * found < len(self.usual_fields):
            return False
        usual, known = _traits_in(self.usual_traits), _traits_in(self.usual_traits, self.other_traits)
        evidence = min(2 * found - len(self.usual_fields) - 1, 3) if values else 0  # rules may have no field
        least = self.least_likeness - 0.07 * evidence
        return _likeness(page.derive(traits), usual, known) >= least


NO_LAYOUT = Layout((), "", "", 0)
