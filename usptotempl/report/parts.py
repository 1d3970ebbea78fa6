"""The parts of a page that a reader can see and name: its labels, and its kinds of element."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from usptotempl.page import Element, Page
from usptotempl.page.sight import is_drawn
from usptotempl.templates.blocks import texts
from usptotempl.templates.outline import outline

MOST_ELEMENTS = 5_000  # of a page
USUAL = 0.8  # the share of a template's pages that makes a part its own
# Elements that say nothing of the layout.
_PLAIN = frozenset(
    {"html", "body", "br", "wbr", "tbody", "b", "i", "em", "strong", "u", "font", "sub", "sup"}
)
_CLASS_STEM = re.compile(r"(?<!\S)[^\s\d:]+")


class PagePart(NamedTuple):
    is_element: bool  # or else a label
    name: str  # "table.prices", or "Assignee:"


class Shares(dict[PagePart, float]):
    """The share of some pages that have each part, in the order of the first page."""

    @classmethod
    def of(cls, pages: list[list[PagePart]]) -> Shares:
        counts = Counter(part for parts in pages for part in parts)
        return cls({part: count / len(pages) for part, count in counts.items()})

    def usual(self) -> list[PagePart]:
        """Labels come first, since they tell a reader most."""
        return sorted((part for part in self if self[part] >= USUAL), key=lambda part: part.is_element)

    def likeness(self, other: Shares) -> float:
        """Jaccard's, weighted by the shares: 1 for the same parts, and 0 for none in common."""
        common = sum(min(self[part], other[part]) for part in self.keys() & other.keys())
        return common / ((sum(self.values()) + sum(other.values()) - common) or 1)


def parts_of(page: Page) -> list[PagePart]:
    """Each once, in the page's order."""
    labels = [text for label in outline(page).labels for text in texts([label])]
    names = (name_of(element) for element in islice(_seen([page.root]), MOST_ELEMENTS))
    parts = [*(PagePart(False, text) for text in labels), *(PagePart(True, name) for name in names if name)]
    return list(dict.fromkeys(parts))


def name_of(element: Element) -> str:
    """Its tag and its first classes, less their numbers. Empty if it is only formatting."""
    return _name(element.tag, element.get("class"))


@lru_cache(maxsize=4096)
def _name(tag: str, classes: str | None) -> str:
    stems = [stem.rstrip("-_") for stem in _CLASS_STEM.findall(classes or "")[:2]]
    shown = stems if len("".join(stems)) < 20 else stems[:1]
    return "" if tag in _PLAIN else ".".join(dict.fromkeys([tag, *filter(None, shown)]))[:60]


def _seen(roots: Iterable[Element]) -> Iterator[Element]:
    pending = list(roots)
    while pending:
        if is_drawn(element := pending.pop()):
            yield element
            pending += [] if element.tag == "svg" else reversed(element)
