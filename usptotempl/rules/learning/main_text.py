"""A field that is the page's main text. That can be found without rules, if less exactly."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product

from usptotempl.page import Element, Page
from usptotempl.page.sight import is_unseen, text_nodes
from usptotempl.page.text import BLOCKS
from usptotempl.page.transcript import Spot, around, seen_transcript
from usptotempl.page.tree import Node, Text, children, fork, lineage
from usptotempl.page.words import has_word, squeeze
from usptotempl.rules.inserts import TESTS, is_control, is_thread
from usptotempl.rules.learning.routes import bare, names
from usptotempl.rules.learning.weighing import SPARE_WEIGHT
from usptotempl.rules.rule import Field, Rule
from usptotempl.rules.steps import TEXT, Finder, Match, Step

SHORTEST, SHORTEST_PIECE = (
    300,
    25,
)  # of a main text, in bytes: a character of Chinese says as much as three letters
NEARLY = 0.9  # the overlap from which two long texts are one
MOST_SPARES, MOST_ENDS = 3, 20

_DOTS = re.compile(r"\[?(?:…|\.\.\.(?!\.))\]?")
READING = Rule((), without=(Match("h1"),), no_asides=True, omits=tuple(TESTS))


def overlap(one: str, other: str) -> float:
    """The F1 score over runs of five characters."""
    ours, theirs = (Counter(t[at : at + 5] for at in range(len(t) - 4)) for t in map(squeeze, (one, other)))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total() or 1)


def main_block(root: Element) -> Element | None:
    """The element with the most running text in its own paragraphs."""
    sizes: Counter[Element] = Counter()
    for node in text_nodes([root], _is_beside_the_text):
        if (size := len(node.text.strip().encode(errors="replace"))) >= SHORTEST_PIECE:
            blocks = (e for e in lineage(node)[::-1] if not isinstance(e, Text) and e.tag in BLOCKS | {"td"})
            sizes[next((each for each in blocks if not _is_paragraph(each)), root)] += size
    return next((block for block, size in sizes.most_common(1) if size >= SHORTEST), None)


def _is_beside_the_text(element: Element) -> bool:
    """What holds the heading is not, whatever it is called."""
    is_named = (is_control(element) or is_thread(element)) and next(element.iter("h1"), None) is None
    return element.tag == "a" or is_unseen(element) or is_named


def _is_paragraph(block: Element) -> bool:
    return block.tag == "p" or (block.tag == "div" and not (block.get("class") or block.get("id")))


def with_other_layouts(field: Field, own: Sequence[Finder], others: Sequence[Page]) -> Field:
    """With spare rules for the main text of the `others`, if that is what the field is on its `own` pages."""
    lacking = [finder for page in others if not field.read(finder := Finder(page.root))]
    if not lacking or 2 * sum(_is_main_text(field.read(page), page) for page in own) <= len(own):
        return field
    spares: list[Rule] = []
    for page in lacking:
        if not any(spare.read(page, 1) for spare in spares):
            spares += [rule for rule in _rules_for(page) if _suits(rule, field, own)][:1]
    return field._replace(rules=(*field.rules, *spares[:MOST_SPARES]))


def _is_main_text(value: object, page: Finder) -> bool:
    block = main_block(page.root)
    return isinstance(value, str) and block is not None and overlap(value, READING.text([block])) >= NEARLY**2


def _rules_for(page: Finder) -> Iterator[Rule]:
    block = main_block(page.root)
    for match in names(block) if block is not None else ():
        if page.find(steps := (Step("descendant", match),)) == [block]:
            yield READING._replace(steps=steps, weight=SPARE_WEIGHT / 1000)


def _suits(spare: Rule, field: Field, own: Sequence[Finder]) -> bool:
    """Whether on the field's own pages it finds that text or nothing, and so fills no blank there."""
    found = ((text, field.read(page)) for page in own for text in spare.read(page, 1))
    return all(overlap(text, str(value or "")) >= NEARLY**2 for text, value in found)


def nearest_passage(value: str, page: Page) -> str:
    """The blocks that a long text runs over, if they are nearly that text. Else ""."""
    transcript = page.derive(seen_transcript)
    spots = transcript.best_spots(value)[:1] if len(value) >= SHORTEST else []
    texts = (_between(transcript.nodes[spot.first], transcript.nodes[spot.last], READING) for spot in spots)
    return next((text for text in texts if overlap(text, value) >= NEARLY), "")


def ends_of(value: str) -> Iterator[tuple[str, str]]:
    """Each way to take the value as "The first few words … the last few."."""
    pairs = ((value[: dots.start()].strip(), value[dots.end() :].strip()) for dots in _DOTS.finditer(value))
    return (pair for pair in islice(pairs, MOST_SPARES) if all(map(has_word, pair)))


def by_its_ends(value: str, page: Page) -> str:
    """The text that the value gives the ends of, without its captions and the like. Else ""."""
    transcript = page.derive(seen_transcript)
    nodes, starts = transcript.nodes, transcript.starts

    def fitness(ends: tuple[Spot, Spot]) -> tuple[int, int, int]:
        """It takes whole text nodes, in as small an element as may be, and all that is there."""
        first, last = ends
        whole = (first.start == starts[first.first]) + (last.end == starts[last.last + 1])
        holders = [
            each
            for each in fork(nodes[first.first], nodes[last.last])[0]
            if bare(each).tag not in ("p", TEXT)
        ]
        return whole, len(holders), last.end - first.start

    for head, tail in ends_of(value):
        pairs = product(transcript.spots(head)[:MOST_ENDS], transcript.spots(tail)[-MOST_ENDS:])
        for first, last in sorted((p for p in pairs if p[0].end <= p[1].start), key=fitness, reverse=True)[
            :1
        ]:
            for reading in (READING, Rule(())):  # an end may itself be a caption
                text = _between(nodes[first.first], nodes[last.last], reading)
                opening, closing = next(around(text, head), None), [*around(text, tail)][-1:]
                if opening and closing:
                    return text[len(opening[0]) : len(text) - len(closing[0][1])]
    return ""


def _between(first: Text, last: Text, reading: Rule) -> str:
    """The text of the siblings that run from one node to the other."""
    shared, ours, theirs = fork(first, last)
    if not ours:
        return reading.text([first])
    blocks: list[Node] = list(children(shared[-1]))
    return (
        "" if len(shared) == 1 else reading.text(blocks[blocks.index(ours[0]) : blocks.index(theirs[0]) + 1])
    )
