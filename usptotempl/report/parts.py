"""The parts of a page that a reader can see and name: its words, and such things as a table."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum, auto
from functools import lru_cache
from itertools import islice
from math import fsum
from typing import NamedTuple

from usptotempl.page import Element, Page
from usptotempl.page.sight import is_drawn
from usptotempl.page.text import pieces_of
from usptotempl.templates.blocks import texts
from usptotempl.templates.outline import outline

MOST_ELEMENTS = 5_000  # of a page
MOST_TEXTS, LONGEST_WORDS = 3_000, 40
MOST_TOLD = 200  # parts of a template
USUAL = 0.8  # the share of a template's pages that makes a part its own
# Elements that say nothing of the layout.
_PLAIN = frozenset(
    {"html", "body", "br", "wbr", "tbody", "b", "i", "em", "strong", "u", "font", "sub", "sup"}
)
_CLASS_STEM = re.compile(r"(?<!\S)[^\s\d:]+")
_THINGS = {
    "table": "a table",
    "form": "a form",
    "select": "a list of choices",
    "pre": "preformatted text",
    "img": "a picture",
    "video": "a video",
    "iframe": "a frame",
    "ol": "a numbered list",
    "ul": "a list",
    "dl": "a list of terms",
    "blockquote": "a quotation",
    "h1": "a main heading",
    "h2": "subheadings",
    "time": "a date",
}


class Sort(StrEnum):
    """Those that tell a reader most come first."""

    LABEL = auto()  # "Assignee:"
    THING = auto()  # "a table"
    WORDS = auto()  # any other short text
    ELEMENT = auto()  # "table.prices": it counts towards likeness, and is never shown


class PagePart(NamedTuple):
    sort: Sort
    name: str


class Shares(dict[PagePart, float]):
    """The share of some pages that have each part, in the order of the first page."""

    @classmethod
    def of(cls, pages: list[list[PagePart]]) -> Shares:
        counts = Counter(part for parts in pages for part in parts)
        # One or two pages cannot tell a template's words from their own.
        known = [part for part in counts if len(pages) > 2 or part.sort is not Sort.WORDS]
        shares = cls(dict.fromkeys(counts, 0.0))
        shares.update((part, counts[part] / len(pages)) for part in known)
        return shares

    def usual(self) -> list[PagePart]:
        """Those that a reader is told of."""
        told = (part for part in self if self[part] >= USUAL and part.sort is not Sort.ELEMENT)
        return sorted(told, key=lambda part: list(Sort).index(part.sort))[:MOST_TOLD]

    def likeness(self, other: Shares) -> float:
        """Jaccard's, weighted by the shares: 1 for the same parts, and 0 for none in common."""
        parts = [part for part in self.keys() | other.keys() if part.sort in (Sort.LABEL, Sort.ELEMENT)]
        pairs = [(self.get(part, 0), other.get(part, 0)) for part in parts]
        return fsum(map(min, pairs)) / (fsum(map(max, pairs)) or 1)


def parts_of(page: Page) -> list[PagePart]:
    """Each once, in the page's order."""
    labels = [text for label in outline(page).labels for text in texts([label])]
    elements = list(islice(_seen([page.root]), MOST_ELEMENTS))
    things = [_THINGS.get(element.tag, "") for element in elements]
    words = (" ".join(text.split()) for text in texts_of(page.root) if len(text) <= LONGEST_WORDS)
    found = {
        Sort.LABEL: labels,
        Sort.THING: ["a redirect"] if redirect_of(page.root) else things,
        Sort.WORDS: [text for text in words if text not in labels and any(map(str.isalpha, text))],
        Sort.ELEMENT: list(map(name_of, elements)),
    }
    return list(dict.fromkeys(PagePart(sort, name) for sort in found for name in found[sort] if name))


def texts_of(root: Element) -> list[str]:
    return [text for text in islice(pieces_of(root), MOST_TEXTS) if len(text) > 1]


def redirect_of(root: Element) -> str:
    """Where the page sends the browser, if anywhere."""
    refreshes = (each for each in root.iter("meta") if each.get("http-equiv", "").lower() == "refresh")
    return next((each.get("content", "").partition("=")[2].strip("'\" ") for each in refreshes), "")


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
