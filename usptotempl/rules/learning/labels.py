"""Finding the label that belongs to a value."""

from __future__ import annotations

from functools import cache
from itertools import islice
from typing import NamedTuple

from usptotempl.page import Element
from usptotempl.page.text import first_words, text_of
from usptotempl.page.transcript import Spot, Transcript
from usptotempl.page.tree import Node, Text, children, column, fork, lineage, preceding
from usptotempl.page.words import has_word, kinship
from usptotempl.rules.learning.label_markup import (
    SECTION_HEADINGS,
    is_marked,
    is_prominent,
    is_wordy,
    peers_of,
    tags_around,
    with_text,
    wrappers_of,
)
from usptotempl.rules.learning.routes import plain
from usptotempl.rules.learning.text_judge import REACH, SURE, USUAL_WORDS, TextJudge
from usptotempl.rules.steps import LONGEST_LABEL, Axis
from usptotempl.rules.surroundings import is_in_menu


class Label(NamedTuple):
    node: Text
    text: str
    axis: Axis  # where the value is, seen from the label
    sure: float  # that it is the template's text
    is_own: bool  # it names this value, and does not only stand near it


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
                if is_prominent(opening):
                    labels.append(self._label(opening, "next", True))
        if is_section:
            earlier = self._transcript.nodes[max(spot.first - 3 * REACH, 0) : spot.first]
            heading = next((node for node in reversed(earlier) if tags_around(node) & SECTION_HEADINGS), None)
            if heading:
                labels.append(self._label(heading, "next", True))
        return [label for label in dict.fromkeys(labels) if label.sure and self._is_wanted(label)]

    def of_element(self, element: Element) -> list[Label]:
        """The labels of a link or an image: its own words if they are the template's, and the one before."""
        labels = []
        if own := first_words(element):
            text = text_of([own])
            is_fixed = self._wording.share(f"\n{text}\n") >= USUAL_WORDS or kinship(self._name, text)
            if is_fixed and self._sure(own) and is_wordy(text):
                labels.append(Label(own, text, "next", 1.0, True))
        for holder in lineage(element)[:-4:-1]:
            if earlier := with_text(preceding(holder), 2):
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
        if own and not kinship(self._name, own.text) and "h1" in tags_around(nodes[first]):
            own = None  # a page's heading needs no label
        before = [
            self._label(node, "next", node == own) for node in islice(filter(self._sure, earlier[:REACH]), 2)
        ]
        return before + [self._label(node, "previous", node == own) for node in later]


def _label_follows(before: Text | None, first: Text, last: Text, after: Text) -> bool:
    """Whether this is a layout that prints the label after the value."""
    if after.text.rstrip().endswith(":") or (before and before.text.rstrip().endswith(":")):
        return False
    shared, value, label = fork(last, after)
    if label[0] not in wrappers_of(after):  # it opens a block that has a value of its own
        return False
    lead = len(shared) - len(fork(before, first)[0]) if before else 1
    cells = with_text(children(shared[-1]))
    if lead > 0:
        closes = cells[-1] == label[0] and (len(cells) == 2 or plain(label[0]) != plain(value[0]))
        return closes and (any(peers_of(after)) or is_marked(after))
    ends = (plain(cells[0]), plain(cells[-1]))
    return lead == 0 and ends == (plain(value[0]), plain(label[0])) and ends[0] != ends[1]


def _introduces(label: Text, value: Text, wording: TextJudge, name: str) -> bool:
    """Whether the text before a value names it, and is not the end of a menu or the item before it."""
    if is_in_menu(label) and not is_in_menu(value):
        return False
    shared, (block, *_), (holder, *_) = fork(label, value)
    in_company = block not in wrappers_of(label) and not label.text.rstrip().endswith(":")
    if (in_company and plain(block) == plain(holder)) or len(with_text(children(block), 3)) > 2:
        return False
    if len(text_of([block])) > LONGEST_LABEL:
        return False
    if in_company and not is_prominent(label) and text_of([block])[:1].isdigit():  # "3 votes" is whole
        return False
    if is_prominent(label) or kinship(name, label.text):
        return True
    if plain(block) != plain(holder) or len(with_text(children(shared[-1]), 3)) == 2:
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
