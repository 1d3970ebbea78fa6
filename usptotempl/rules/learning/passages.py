"""A long text as all that its element holds, less the kinds of block that the example shows not to be in it.

A run of siblings ends at the first strange block. This goes on past pictures and boxes, wherever they stand.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, takewhile

from usptotempl.page import Element
from usptotempl.page.text import text_of
from usptotempl.page.transcript import Spot, Transcript
from usptotempl.page.tree import Node, Text, children, fork, lineage
from usptotempl.page.words import is_prose
from usptotempl.rules.learning.families import classes
from usptotempl.rules.learning.routes import bare, names, plain
from usptotempl.rules.learning.targets import IN_PROSE, Target
from usptotempl.rules.learning.text_judge import TextJudge, by_opening
from usptotempl.rules.steps import Match, Step
from usptotempl.rules.surroundings import HEADINGS

LEAST_SHARE = 0.6  # of the prose in an element, which a text must be for the element to be its own
TRUST, PER_LEVEL = 1.3, 0.9  # beside 1 for a run of siblings
MOST_LEVELS = 3
OF_ANY_TEXT = IN_PROSE | HEADINGS | {"p", "pre"}  # without a name, these tell nothing of what they hold


class Passage:
    """One occurrence of a long text."""

    def __init__(self, spot: Spot, transcript: Transcript, wording: TextJudge) -> None:
        self._transcript, self._wording = transcript, wording
        numbers = set(range(spot.first, spot.last + 1)).difference(spot.skipped)
        self._own = [transcript.nodes[number] for number in sorted(numbers) if transcript.texts[number]]
        self._kept = {node for text in self._own for node in lineage(text)}

    def targets(self) -> Iterator[tuple[Target, tuple[Match, ...]]]:
        """Each with the kinds of element to leave out."""
        line = [node for node in fork(self._own[0], self._own[-1])[0][1:] if not isinstance(node, Text)]
        holders = list(dropwhile(lambda each: each.tag in OF_ANY_TEXT - {"table"}, reversed(line)))
        for level, holder in enumerate(holders[:MOST_LEVELS]):
            if (level and not self._transcript.is_alone(holders[level - 1])) or not self._fills(holder):
                return
            yield from self._within(holder, TRUST * PER_LEVEL**level)

    def _fills(self, holder: Element) -> bool:
        """Whether the text is most of what the holder has in paragraphs like its own."""
        kinds = {_exactly(lineage(text)[-2]) for text in self._own}
        texts = (self._transcript.nodes[number] for number in self._transcript.numbers([holder]))
        alike = (
            text for text in texts if is_prose(text.text.strip()) and _exactly(lineage(text)[-2]) in kinds
        )
        own = sum(len(text.text) for text in self._own)
        return own >= LEAST_SHARE * (own + sum(len(text.text) for text in alike if text not in self._kept))

    def _within(self, holder: Element, trust: float) -> Iterator[tuple[Target, tuple[Match, ...]]]:
        blocks = [node for node in children(holder) if node in self._kept or self._transcript.shows(node)]
        before = list(takewhile(lambda node: node not in self._kept, blocks))
        after = list(takewhile(lambda node: node not in self._kept, reversed(blocks)))[::-1]
        inner = [node for node in self._kept if holder in lineage(node)[:-1]]
        own = blocks[len(before) : len(blocks) - len(after)]
        kinds = {node: self._kind(node, inner) for node in chain(before, self._strangers(own), after)}
        ends = [kind for node in after if (kind := kinds[node]) and self._ends_the_text(kind, holder)]
        if before or after:  # other fields stand beside it, and some pages may have more of them
            optional = self._wording.blocks_in(plain(holder))
            ends += [kind for kind in optional if self._ends_the_text(kind, holder)]
        until = tuple(dict.fromkeys(end for end in ends if not any(map(end.fits, before + own))))
        # In case what follows cannot be told from the text, but by the block that opens it.
        first = [kind for node in after[:1] if (kind := kinds[node]) and kind not in until]
        without = tuple(sorted({kind for kind in kinds.values() if kind and kind not in until}))
        for rank, stops in enumerate(dict.fromkeys([until, (*until, *first)])):
            if all(kinds[node] for node in before) and not any(
                _is_label(kinds[node]) for node in before[-1:]
            ):
                yield Target(holder, trust * PER_LEVEL**rank, (Step("child", until=stops),), True), without
            elif not isinstance(before[-1], Text):
                rest = (Step("next", until=stops + self._next_section(before[-1], own)),)
                yield Target(before[-1], trust * PER_LEVEL**rank, rest, True), without

    def _next_section(self, heading: Node, own: Sequence[Node]) -> tuple[Match, ...]:
        is_section = bare(heading).tag in HEADINGS and not any(map(bare(heading).fits, own))
        return (bare(heading),) if is_section else ()

    def _strangers(self, nodes: Sequence[Node]) -> Iterator[Node]:
        """The largest elements among and within these that hold text, but none of the value's."""
        waiting = list(nodes)
        while waiting:
            if (node := waiting.pop()) in self._kept:
                waiting += children(node)
            elif self._transcript.shows(node):
                yield node

    def _kind(self, node: Node, own: Sequence[Node]) -> Match | None:
        """The broadest way to know such a block again, which fits no part of the text."""
        if isinstance(node, Text):
            return None
        by_class = [Match(node.tag, (("class", name),)) for name in classes(node)]
        by_words = [each for each in by_opening(node) if self._wording.is_usual(each.label)]
        opening = text_of([node]).partition("\n")[0]
        by_words += (
            [bare(node)._replace(label=opening)] if self._wording.share(f"\n{opening}\n") > 0.5 else []
        )
        kinds = [*by_class, *names(node), *by_words, _exactly(node)]
        return next((kind for kind in kinds if not any(map(kind.fits, own))), None)

    def _ends_the_text(self, kind: Match, holder: Element) -> bool:
        """A labelled heading does, and so does any block that the text goes on after on no other page."""
        if kind.tag in HEADINGS and kind.label:
            return True
        paragraphs = {_exactly(node) for node in children(holder) if node in self._kept}
        for other in self._wording.holders(plain(holder)):
            later = list(dropwhile(lambda node: not kind.fits(node), children(other)))[1:]
            if any(_exactly(node) in paragraphs and is_prose(text_of([node])) for node in later):
                return False
        return True


def _is_label(kind: Match | None) -> bool:
    return kind is not None and bool(kind.label) and kind.tag in HEADINGS


def _exactly(node: Node) -> Match:
    """Its tag and classes, where having none counts too."""
    match = plain(node)
    return match if match.attributes or isinstance(node, Text) else Match(match.tag, (("class", ""),))
