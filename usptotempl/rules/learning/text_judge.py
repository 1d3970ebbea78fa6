"""Telling the template's own words from data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from usptotempl.page import Page
from usptotempl.page.sight import text_nodes
from usptotempl.page.text import BLOCKS, first_words, pieces_of, text_of
from usptotempl.page.tree import Node, Text, children, lineage
from usptotempl.page.words import has_word, kinship, squeeze
from usptotempl.rules.division import RECORD
from usptotempl.rules.learning.label_markup import (
    SECTION_HEADINGS,
    is_marked,
    is_prominent,
    is_wordy,
    peers_of,
    tags_around,
    wrappers_of,
)
from usptotempl.rules.learning.routes import bare
from usptotempl.rules.steps import LONGEST_LABEL, Match, Step

# A date is data, even if all the pages print the same one.
DATED = re.compile(
    r"\d{4}|(?<!\S)\d\d?(?:st|nd|rd|th)?[,./-]?$|\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)"
    r"(?:r?uary|ch|il|e|y|ust|[eo]m?ber)?\b|\bMay$"
)
SURE = 0.8
USUAL_WORDS = 0.5  # the share of other pages that must have a link's or a row's words for them to be a label
FEW_PAGES = 5  # fewer other pages than these may all lack a label by chance
MOST_HOLDERS = 10
REACH = 6  # text nodes before a value in which a label is looked for


def _lines(page: Page) -> str:
    """Each piece of its text between line breaks, so that a whole piece is quickly searched for."""
    return "\n".join(["", *pieces_of(page.root), ""])


def by_opening(node: Node) -> list[Match]:
    """The node by its first words, if a colon or the markup sets them apart."""
    opening = first_words(node)
    label, colon, _ = text_of([opening] if opening else []).partition(":")
    is_set_apart = opening and (colon or is_prominent(opening)) and is_wordy(label)
    return [bare(node)._replace(label=label, inline=True)] if is_set_apart and has_word(label) else []


def _holders_on(page: Page, holder: Match) -> list[Node]:
    return Step("descendant", holder).take(page.root)[:MOST_HOLDERS]


def _labelled_blocks(page: Page, holder: Match) -> set[Match]:
    blocks = (
        node
        for element in _holders_on(page, holder)
        for node in children(element)
        if bare(node).tag in BLOCKS
    )
    return {match for block in blocks for match in by_opening(block)}


class TextJudge:
    """Judges text of one example by its looks, and by whether the other pages repeat it."""

    def __init__(self, others: Sequence[Page], values: Sequence[str], least_peers: int = 2) -> None:
        """A text that no other page has is a label if `least_peers` others in its series may be."""
        self._others, self._least_peers = others, least_peers
        self._values = [squeeze(value) for value in values]
        self._shares: dict[str, float] = {}
        self._blocks: dict[Match, list[Match]] = {}

    @cached_property
    def _texts(self) -> list[str]:
        return [page.derive(_lines) for page in self._others]

    def share(self, text: str) -> float:
        if text not in self._shares:
            self._shares[text] = sum(text in other for other in self._texts) / max(len(self._others), 1)
        return self._shares[text]

    @property
    def has_enough_pages(self) -> bool:
        return len(self._others) >= FEW_PAGES

    def is_usual(self, text: str) -> bool:
        """Whether other pages have the text too, or there are too few to tell."""
        return not self.has_enough_pages or self.share(text) > 0

    def holders(self, holder: Match) -> list[Node]:
        """Such elements on the other pages."""
        return [element for page in self._others for element in _holders_on(page, holder)]

    def blocks_in(self, holder: Match) -> list[Match]:
        """The labelled blocks that several of the other pages, but not all, have in such an element."""
        if holder not in self._blocks:
            seen = Counter(block for page in self._others for block in _labelled_blocks(page, holder))
            least = max(2, 0.15 * len(self._others))
            self._blocks[holder] = sorted(
                b for b, count in seen.items() if least <= count < len(self._others)
            )
        return self._blocks[holder]

    def _is_data(self, text: str) -> bool:
        squeezed = squeeze(text)
        return not 1 < len(text) <= LONGEST_LABEL or any(
            value == squeezed or (len(value) > 3 and value in squeezed) for value in self._values
        )

    def phrase(self, text: str) -> float:
        """How sure it is that words in the same text node as a value are the template's."""
        text = text.strip()
        if self._is_data(text):
            return 0.0
        if self.share(text) >= 0.6:
            return 0.4 if DATED.search(text) else 1.0
        if re.fullmatch(r"\W*[^\W\d][^\d:,;|·•]*(?:-\d+)?:", text) and len(text.split()) <= 4:
            return 0.0 if re.search(r"\b[a-z]{3,}\. [A-Z]", text) else 0.9  # a sentence ends before the label
        if self._others:
            return 0.5 if self.share(text) >= 0.2 else 0.0
        return 0.7 if len(text.split()) <= 3 and not re.search(r"\d", text) else 0.0

    def label(self, node: Text, name: str) -> float:
        """How sure it is that a text node is a label."""
        text = text_of([node])
        if self._is_data(text) or (re.search(r": \w", text) and not self.share(text)):
            return 0.0
        if _fills_cell_of_record(node) and not is_marked(node):
            return 0.0
        if not (is_marked(node) or kinship(name, text)) and self._is_a_value(node, text):
            return 0.0
        share = 0 if DATED.search(text) and text[-1].isdigit() else self.share(f"\n{text}\n")
        if is_marked(node) or share >= 0.6 or (kinship(name, text) and len(text.split()) <= 4):
            return 1.0 if share or not self.has_enough_pages or is_marked(node) else 0.0
        if not is_wordy(text):
            return 0.0
        has_peers = "a" not in tags_around(node) and self.template_peers(node) >= (
            1 if share else self._least_peers
        )
        if has_peers or (not self._others and _is_one_of_headings(node)):
            return SURE
        return 0.5 if share >= 0.2 or not self._others else 0.0

    def _is_a_value(self, node: Text, text: str) -> bool:
        """Whether it is one that many pages share, as "2 pages" may be. Others have another in its place."""
        if text[:1].isdigit() and self.share(f"\n{text}\n") < 1:
            return True
        row = next((each for each in reversed(lineage(node)[:-1]) if bare(each).tag in BLOCKS), node)
        pieces = [each for each in islice(text_nodes([row]), 2 * REACH) if each.text.strip()]
        if node not in pieces[1:] or not is_marked(pieces[0]):
            return False
        opening, at = f"\n{text_of(pieces[:1])}\n", pieces.index(node)
        rows = (other.partition(opening)[2][:2000].split("\n") for other in self._texts)
        theirs = [each[at - 1] for each in rows if len(each) > at]
        return text in theirs and theirs.count(text) < 0.9 * len(theirs)

    def is_row_heading(self, node: Text, rows: int) -> bool:
        """Whether the first text in one of a table's `rows` is the template's name for that row."""
        if self._others:
            return self.share(f"\n{text_of([node])}\n") >= USUAL_WORDS
        return rows > 1 and self.label(node, "") >= SURE

    def alone(self) -> TextJudge:
        """A judge that goes by looks, as if there were no other pages."""
        return TextJudge((), self._values, least_peers=1)

    def template_peers(self, node: Text) -> int:
        """How many texts in the same series as this one may be labels."""
        peers = set(peers_of(node))
        return sum(self.share(f"\n{peer}\n") >= 0.6 if self._others else is_wordy(peer) for peer in peers)


def _fills_cell_of_record(node: Text) -> bool:
    """Such a text is the record's value in that column, however many of the records share it."""
    line = lineage(node)
    return [bare(each).tag for each in line[:2]] == [RECORD, "tr"] and line[2] in wrappers_of(node)


def _is_one_of_headings(node: Text) -> bool:
    root = node.owner.getroottree()
    return any(len(root.findall(f".//{tag}")) > 1 for tag in tags_around(node) & SECTION_HEADINGS)
