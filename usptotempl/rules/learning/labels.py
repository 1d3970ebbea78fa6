"""Telling the template's own words from data, and finding the label that belongs to a value."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from usptotempl.page import Element, Page
from usptotempl.page.sight import text_nodes
from usptotempl.page.text import BLOCKS, first_words, has_text, is_alone, pieces_of, text_of
from usptotempl.page.transcript import Spot, Transcript
from usptotempl.page.tree import Node, Text, children, column, following, fork, lineage, preceding
from usptotempl.page.words import has_word, kinship, label_words, squeeze
from usptotempl.rules.division import RECORD
from usptotempl.rules.learning.routes import bare, plain
from usptotempl.rules.steps import LONGEST_LABEL, Axis, Match, Step
from usptotempl.rules.surroundings import is_in_menu

LABEL_TAGS = frozenset({"th", "dt", "label", "legend", "caption", "summary"})
SECTION_HEADINGS = frozenset({"h2", "h3", "h4", "h5", "h6", "caption", "legend", "summary"})
HEADINGS = SECTION_HEADINGS | {"b", "strong"}
LABEL_CLASS = re.compile(r"label|lbl|\bkey\b|\bterm\b|caption", re.IGNORECASE)
# A date is data, even if all the pages print the same one.
DATED = re.compile(
    r"\d{4}|(?<!\S)\d\d?(?:st|nd|rd|th)?[,./-]?$|\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)"
    r"(?:r?uary|ch|il|e|y|ust|[eo]m?ber)?\b|\bMay$"
)
SURE = 0.8
USUAL_WORDS = (
    0.5  # the share of other pages that must have the words of a link or a row for them to be a label
)
FEW_PAGES = 5  # fewer other pages than these may all lack a label by chance
MOST_HOLDERS = 10
REACH = 6  # text nodes before a value in which a label is looked for


class Label(NamedTuple):
    node: Text
    text: str
    axis: Axis  # where the value is, seen from the label
    sure: float  # that it is the template's text
    is_own: bool  # it names this value, and does not only stand near it


def _lines(page: Page) -> str:
    """Each piece of its text between line breaks, so that a whole piece is quickly searched for."""
    return "\n".join(["", *pieces_of(page.root), ""])


def by_opening(node: Node) -> list[Match]:
    """The node by its first words, if a colon or the markup sets them apart."""
    opening = first_words(node)
    label, colon, _ = text_of([opening] if opening else []).partition(":")
    is_set_apart = opening and (colon or _is_prominent(opening)) and _is_wordy(label)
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
        if not _is_wordy(text):
            return 0.0
        has_peers = "a" not in _holders(node) and self.template_peers(node) >= (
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
        peers = set(_peers(node))
        return sum(self.share(f"\n{peer}\n") >= 0.6 if self._others else _is_wordy(peer) for peer in peers)


def _is_wordy(text: str) -> bool:
    """Whether the text is a few words without figures, as a label is."""
    return len(words := label_words(text)) <= 4 and not re.search(r"\d", "".join(words))


def _fills_cell_of_record(node: Text) -> bool:
    """Such a text is the record's value in that column, however many of the records share it."""
    line = lineage(node)
    return [bare(each).tag for each in line[:2]] == [RECORD, "tr"] and line[2] in _wrappers(node)


def _is_one_of_headings(node: Text) -> bool:
    root = node.owner.getroottree()
    return any(len(root.findall(f".//{tag}")) > 1 for tag in _holders(node) & SECTION_HEADINGS)


def _wrappers(node: Text) -> list[Node]:
    """The text node and the elements that hold nothing else, the innermost first."""
    found: list[Node] = [node]
    for element in lineage(node)[-2:0:-1]:
        if not is_alone(found[-1]):
            break
        found.append(element)
    return found


def _holders(node: Text) -> set[str]:
    return {plain(wrapper).tag for wrapper in _wrappers(node)}


def is_marked(node: Text) -> bool:
    """Whether punctuation or markup says that the text is a label."""
    if node.text.rstrip().endswith((":", "：")) or _holders(node) & LABEL_TAGS:
        return True
    classes = [value for wrapper in _wrappers(node) for _, value in plain(wrapper).attributes]
    colon_follows = not node.is_tail and (node.owner.tail or "").lstrip().startswith(":")
    return colon_follows or any(map(LABEL_CLASS.search, classes))


def _peers(node: Text) -> Iterator[str]:
    """The texts that hold the same place as this one in the pairs before and after its own."""
    cell = _wrappers(node)[-1]
    row = lineage(cell)[-2]
    cells = _filled(children(row))
    at = cells.index(cell) if cell in cells else len(cells) - 1
    for other in cells[at % 2 :: 2] if len(cells) > 3 and len(cells) % 2 == 0 else ():
        if other != cell and plain(other) == plain(cell):
            yield text_of([other])
    if len(cells) > 1 and at in (0, len(cells) - 1):
        for other in _filled(preceding(row), 2) + _filled(following(row), 2):
            theirs = _filled(children(other))
            if len(theirs) > 1 and plain(peer := theirs[-1 if at else 0]) == plain(cell):
                yield text_of([peer])


def _filled(nodes: Iterator[Node], most: int = 200) -> list[Node]:
    return list(islice(filter(has_text, nodes), most))


class LabelFinder:
    """Finds the labels that might lead to one field's value on one page."""

    def __init__(self, name: str, transcript: Transcript, wording: TextJudge) -> None:
        self._name, self._transcript, self._wording = name, transcript, wording
        self._sure = cache(lambda node: wording.label(node, name))
        self._beside = cache(self._labels_beside)

    def around(self, spot: Spot, goal: Node, *, is_section: bool) -> list[Label]:
        """`goal` is the node to be reached. A section is a list or a long text, which a heading may name."""
        labels = list(self._beside(spot.first, spot.last))
        if (opening := first_words(goal)) and goal in lineage(self._transcript.nodes[spot.first]):
            (number,) = self._transcript.numbers([opening])
            if number < spot.first:  # the goal holds more than the value, so it may have a label of its own
                own = [label for label in self._beside(number, spot.last) if label.is_own]
                labels += own
                if _is_prominent(opening):
                    labels.append(self._label(opening, "next", True))
        if is_section:
            earlier = self._transcript.nodes[max(spot.first - 3 * REACH, 0) : spot.first]
            heading = next((node for node in reversed(earlier) if _holders(node) & SECTION_HEADINGS), None)
            if heading:
                labels.append(self._label(heading, "next", True))
        return [label for label in dict.fromkeys(labels) if label.sure and self._is_wanted(label)]

    def of_element(self, element: Element) -> list[Label]:
        """The labels of a link or an image: its own words if they are the template's, and the one before."""
        labels = []
        if own := first_words(element):
            text = text_of([own])
            is_fixed = self._wording.share(f"\n{text}\n") >= USUAL_WORDS or kinship(self._name, text)
            if is_fixed and self._sure(own) and _is_wordy(text):
                labels.append(Label(own, text, "next", 1.0, True))
        for holder in lineage(element)[:-4:-1]:
            if earlier := _filled(preceding(holder), 2):
                words = filter(None, map(first_words, earlier))
                marked = (node for node in words if is_marked(node) or kinship(self._name, node.text))
                labels += [self._label(node, "next", True) for node in islice(marked, 1)]
                break
        return [label for label in labels if label.sure]

    def _is_wanted(self, label: Label) -> bool:
        """Text that only stands near the value may be data, unless it is marked as a label or recurs."""
        return label.is_own or is_marked(label.node) or self._wording.share(f"\n{label.text}\n") > 0

    def _label(self, node: Text, axis: Axis, is_own: bool) -> Label:
        return Label(node, text_of([node]), axis, self._sure(node), is_own)

    def _counts(self, node: Text) -> bool:
        """Unseen text, such as an old price, counts for nothing unless it is the label."""
        return self._transcript.shows(node) or (has_word(node.text) and is_marked(node))

    def _labels_beside(self, first: int, last: int) -> list[Label]:
        nodes = self._transcript.nodes
        if (head := _column_head(nodes[first], self._transcript)) and self._sure(head):
            return [self._label(head, "below", True)]
        earlier = list(filter(self._counts, nodes[max(first - 2 * REACH, 0) : first][::-1]))
        later = list(filter(self._counts, nodes[last + 1 : last + 4]))[:1]
        own = earlier[0] if earlier else None
        if (
            later
            and self._sure(later[0]) >= SURE
            and _label_follows(own, nodes[first], nodes[last], later[0])
        ):
            own = later[0]
        elif own and not _introduces(own, nodes[first], self._wording, self._name):
            own = None
        if own and not kinship(self._name, own.text) and "h1" in _holders(nodes[first]):
            own = None  # a page's heading needs no label
        before = [
            self._label(node, "next", node == own) for node in islice(filter(self._sure, earlier[:REACH]), 2)
        ]
        return before + [self._label(node, "previous", node == own) for node in later]


def _is_prominent(node: Text) -> bool:
    return is_marked(node) or bool(_holders(node) & HEADINGS)


def _label_follows(before: Text | None, first: Text, last: Text, after: Text) -> bool:
    """Whether this is a layout that prints the label after the value."""
    if after.text.rstrip().endswith(":") or (before and before.text.rstrip().endswith(":")):
        return False
    shared, value, label = fork(last, after)
    if label[0] not in _wrappers(after):  # it opens a block that has a value of its own
        return False
    lead = len(shared) - len(fork(before, first)[0]) if before else 1
    cells = _filled(children(shared[-1]))
    if lead > 0:
        closes = cells[-1] == label[0] and (len(cells) == 2 or plain(label[0]) != plain(value[0]))
        return closes and (any(_peers(after)) or is_marked(after))
    ends = (plain(cells[0]), plain(cells[-1]))
    return lead == 0 and ends == (plain(value[0]), plain(label[0])) and ends[0] != ends[1]


def _introduces(label: Text, value: Text, wording: TextJudge, name: str) -> bool:
    """Whether the text before a value names it, and is not the end of a menu or the item before it."""
    if is_in_menu(label) and not is_in_menu(value):
        return False
    shared, (block, *_), (holder, *_) = fork(label, value)
    in_company = block not in _wrappers(label) and not label.text.rstrip().endswith(":")
    if (in_company and plain(block) == plain(holder)) or len(_filled(children(block), 3)) > 2:
        return False
    if len(text_of([block])) > LONGEST_LABEL:
        return False
    if in_company and not _is_prominent(label) and text_of([block])[:1].isdigit():  # "3 votes" is whole
        return False
    if _is_prominent(label) or kinship(name, label.text):
        return True
    if plain(block) != plain(holder) or len(_filled(children(shared[-1]), 3)) == 2:
        return True
    return plain(block).tag != "li" and wording.template_peers(label) > 0


def _column_head(value: Text, transcript: Transcript) -> Text | None:
    """The heading above a value, in a table whose first row is all headings."""
    cell = next((node for node in reversed(lineage(value)) if plain(node).tag == "td"), value)
    for head in column(cell)[:1]:
        beside = [*head.itersiblings(), *head.itersiblings(preceding=True)]
        if beside and all(other.tag == "th" for other in (head, *beside)):
            return next((transcript.nodes[number] for number in transcript.numbers([head])), None)
    return None
