"""A field that is the page's main text. That can be found without rules, if less exactly."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from usptotempl.page import Element, Page
from usptotempl.page.sight import is_unseen, text_nodes
from usptotempl.page.text import BLOCKS
from usptotempl.page.transcript import seen_transcript
from usptotempl.page.tree import Node, Text, children, fork, lineage
from usptotempl.page.words import squeeze
from usptotempl.rules.inserts import TESTS, is_control, is_thread
from usptotempl.rules.learning.routes import bare, names
from usptotempl.rules.learning.weighing import SPARE_WEIGHT
from usptotempl.rules.rule import Field, Rule
from usptotempl.rules.steps import Finder, Match, Step

SHORTEST, SHORTEST_PIECE = (
    300,
    25,
)  # of a main text, in bytes: a character of Chinese says as much as three letters
NEARLY = 0.9  # the overlap from which two long texts are one
MOST_SPARES = 3

_READING = Rule((), without=(Match("h1"),), no_asides=True, omits=tuple(TESTS))


def overlap(one: str, other: str) -> float:
    """The F1 score over runs of five characters."""
    ours, theirs = (Counter(t[at : at + 5] for at in range(len(t) - 4)) for t in map(squeeze, (one, other)))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total() or 1)


def main_block(root: Element) -> Element | None:
    """The element with the most running text in its own paragraphs."""
    sizes: Counter[Element] = Counter()
    for node in text_nodes([root], lambda e: e.tag == "a" or is_unseen(e) or is_control(e) or is_thread(e)):
        if (size := len(node.text.strip().encode(errors="replace"))) >= SHORTEST_PIECE:
            blocks = (e for e in lineage(node)[::-1] if not isinstance(e, Text) and e.tag in BLOCKS | {"td"})
            sizes[next((each for each in blocks if not _is_paragraph(each)), root)] += size
    return next((block for block, size in sizes.most_common(1) if size >= SHORTEST), None)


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
            spares += list(_rules_for(page, own))[:1]
    return field._replace(rules=(*field.rules, *spares[:MOST_SPARES]))


def _is_main_text(value: object, page: Finder) -> bool:
    block = main_block(page.root)
    return (
        isinstance(value, str) and block is not None and overlap(value, _READING.text([block])) >= NEARLY**2
    )


def _rules_for(page: Finder, own: Sequence[Finder]) -> Iterator[Rule]:
    """By a name that none of the field's own pages has, so that they never fill a blank there."""
    block = main_block(page.root)
    for match in names(block) if block is not None else ():
        steps = (Step("descendant", match),)
        if page.find(steps) == [block] and not any(each.find(steps) for each in own):
            yield _READING._replace(steps=steps, weight=SPARE_WEIGHT / 1000)


def nearest_passage(value: str, page: Page) -> str:
    """The blocks that a long text runs over, if they are nearly that text. Else ""."""
    transcript = page.derive(seen_transcript)
    for spot in transcript.best_spots(value)[:1] if len(value) >= SHORTEST else ():
        shared, first, last = fork(transcript.nodes[spot.first], transcript.nodes[spot.last])
        blocks: list[Node] = list(children(shared[-1])) if first and bare(shared[-1]).tag != "html" else []
        text = _READING.text(blocks[blocks.index(first[0]) : blocks.index(last[0]) + 1]) if blocks else ""
        if overlap(text, value) >= NEARLY:
            return text
    return ""
