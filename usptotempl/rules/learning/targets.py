"""Proposing which nodes to read for a value: one node, a run of siblings, or a node for each item."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

from usptotempl.page.sight import is_struck
from usptotempl.page.text import first_words, has_text, text_of
from usptotempl.page.transcript import Spot, Transcript
from usptotempl.page.tree import Node, Text, children, following, fork, lineage, onward, preceding
from usptotempl.rules.learning.routes import bare, down, names, plain, stops
from usptotempl.rules.learning.text_judge import TextJudge, by_opening
from usptotempl.rules.steps import TEXT, Match, Route, Step

ASIDES = tuple(map(Match, ("a", "button", "div", "p", "table", "ul")))  # these end a short text
IN_PROSE = frozenset({TEXT, "a", "b", "blockquote", "em", "i", "ol", "strong", "table", "ul"})
PARAGRAPH = Match("p", (("class", ""),))
BREAK = Match("br")
MOST_ENDS = 6
MOST_WRAPPERS = 5
USUAL_SHARE = 0.6  # of the other pages, which must have a block's opening words for them to be a label
SOME_PAGES = 0.2  # or for them to set it apart from the text before it

# How far a target is trusted, beside 1 for the value's own element.
PER_WRAPPER = 0.96
TEXT_NODE, TOO_NARROW = 0.9, 0.8  # a text node or a paragraph is too narrow for a value that may grow
PARAGRAPHS = 0.95
FIRST_PARAGRAPH = 1.3  # its position is all that sets it apart, which must not count against it
RUN_AFTER_NEIGHBOUR, RUN_FROM_FIRST, RUN_OF_CHILDREN = 1.01, 0.9, 0.97
PER_ENDING, NO_SPARE_ENDING = 0.97, 0.7
ITEM_AS_TEXT_NODE, PER_ITEM_WRAPPER = 0.85, 0.85
PER_STEP, WITHOUT_CLASSES = 0.97, 0.97
STEPS_PER_POSITION = 3  # a position costs as much as this many steps


class Target(NamedTuple):
    """Nodes to read: where a route must lead, and the steps that go on from there."""

    node: Node
    trust: float = 1.0
    rest: Route = ()
    join: bool = False

    def nodes(self) -> list[Node]:
        found = [self.node]
        for step in self.rest:
            found = [node for start in found for node in step.take(start)]
        return found


@dataclass
class Targets:
    transcript: Transcript
    wording: TextJudge

    def holding(self, spot: Spot, *, wide: bool) -> Iterator[Target]:
        """The nodes and runs of siblings that hold a spot. `wide` favours those with room for more."""
        first, last = self.transcript.nodes[spot.first], self.transcript.nodes[spot.last]
        shared, ours, theirs = fork(first, last)
        if len(shared) == 1 and ours:  # no value runs from the head into the body
            return
        wrappers = [shared[-1]]
        for outer in shared[-2:0:-1][:MOST_WRAPPERS]:
            if bare(outer).tag == "head" or not self.transcript.is_alone(wrappers[-1]):
                break
            wrappers.append(outer)
        elements = [node for node in wrappers if not isinstance(node, Text)]
        # What stands beside an old price is wrapped otherwise where there is none.
        on_sale = next((at for at, each in enumerate(elements) if any(map(is_struck, each))), 0)
        if wide and elements and self._opens_more_text(wrappers[-1]):
            yield Target(wrappers[-1], FIRST_PARAGRAPH)
            return
        for rank, element in enumerate(elements[::-1] if wide else elements[on_sale:] + elements[:on_sale]):
            yield Target(element, PER_WRAPPER**rank * (TOO_NARROW if wide and PARAGRAPH.fits(element) else 1))
        closing = theirs[0] if theirs else wrappers[-1]
        if wide and PARAGRAPH.fits(closing):  # unlike a run, this needs no neighbour to start from
            for until, trust in self._endings(closing, [*preceding(closing), closing], (), is_text=True):
                step = Step("child", PARAGRAPH, until=until)
                yield Target(lineage(closing)[-2], PARAGRAPHS * trust, (step,), join=True)
        if ours:
            yield from self._runs(ours[0], theirs[0])
        else:
            yield Target(first, TOO_NARROW if wide else TEXT_NODE)
        if wide and (elements or not ours):
            yield from self._runs(wrappers[-1], wrappers[-1])
        elif not elements:  # on other pages, emphasis may break the text into several nodes
            yield from self._runs(first, first, short=True)

    def _opens_more_text(self, block: Node) -> bool:
        """Whether like paragraphs follow this one, with nothing of the template's to set it apart."""
        if not PARAGRAPH.fits(block) or not self.wording.has_enough_pages:
            return False
        for node in filter(has_text, following(block)):
            opening = text_of([first_words(node) or node]).partition(":")[0]
            if self.wording.share(f"\n{opening}") >= SOME_PAGES:
                return False
            if PARAGRAPH.fits(node):
                return True
        return False

    def of_items(self, row: Sequence[Spot]) -> Iterator[Target]:
        """Steps that reach one node for each item, from a node that holds them all."""
        nodes = self.transcript.nodes
        first, last = (fork(nodes[spot.first], nodes[spot.last])[0] for spot in (row[0], row[-1]))
        depth = len(fork(first[-1], last[-1])[0])
        # One item does not show at which level the list repeats.
        for level in [depth] if len(row) > 1 else range(depth - 1, max(depth - 5, 1), -1):
            if 0 < level < min(len(first), len(last)):
                for end in range(len(first), max(level, len(first) - 3), -1):
                    # The item's own element is the likeliest to hold one item and no more.
                    trust = PER_ITEM_WRAPPER ** sum(not isinstance(node, Text) for node in first[end:])
                    for target in self._repeated(first[level - 1 : end], last[level]):
                        yield target._replace(trust=target.trust * trust)

    def _repeated(self, line: Sequence[Node], last: Node) -> Iterator[Target]:
        """`line` leads from the list to its first item, and `last` is the sibling that holds its last."""
        trust = ITEM_AS_TEXT_NODE if isinstance(line[-1], Text) else 1.0
        variants = (
            (*down(line[:2], pin=False, classes=classes), *down(line[1:], pin=True, classes=classes))
            for classes in (True, False)
        )
        for each, *within in dict.fromkeys(variants):
            trust *= PER_STEP ** (
                len(within) + STEPS_PER_POSITION * sum(bool(step.position) for step in within)
            )
            yield Target(line[0], trust, (each, *within))
            for run in self._runs(line[1], last, each.match):
                step = run.rest[0]._replace(outside_brackets=each.outside_brackets)
                yield Target(run.node, trust * run.trust, (step, *within))
            trust *= WITHOUT_CLASSES

    def _runs(
        self, first: Node, last: Node, each: Match | None = None, *, short: bool = False
    ) -> Iterator[Target]:
        """The siblings from `first` to `last`, bounded by whatever stands before and after them."""
        run = [*takewhile(lambda node: node != last, onward(first)), last]
        leads = list(_up_to_text(preceding(first)))
        head = leads[-1] if leads and has_text(leads[-1]) else first
        anchors = [node for node in leads if not isinstance(node, Text) or node == head]
        for anchor in (anchors or [first])[:1] if short else [*anchors[-2:], first]:
            passed = run if anchor == first else leads[: leads.index(anchor)] + run
            until = stops(head, passed) + (ASIDES if short else ())
            if not short and not any(map(BREAK.fits, _up_to_text(following(last)))):
                until = tuple(stop for stop in until if stop != BREAK)  # it does not end the example's
            for ending, trust in self._endings(last, passed, until, is_text=not each):
                step = Step("onward" if anchor == first else "next", each or Match(), until=ending)
                start = RUN_FROM_FIRST if anchor == first else RUN_AFTER_NEIGHBOUR
                yield Target(anchor, trust * start, (step,), join=not each)
                if head == anchor == first and not short:  # the run opens its parent
                    step = step._replace(axis="child")
                    yield Target(lineage(first)[-2], trust * RUN_OF_CHILDREN, (step,), join=not each)

    def _endings(
        self, last: Node, passed: list[Node], until: tuple[Match, ...], *, is_text: bool
    ) -> Iterator[tuple[tuple[Match, ...], float]]:
        """Any block after a run may be absent from another page, so each of them ends it."""

        def unmet(matches: Iterable[Match]) -> list[Match]:
            return [match for match in matches if not any(map(match.fits, passed))]

        later = list(islice(filter(has_text, following(last)), MOST_ENDS))
        spare = [match for node in later[1:] for match in unmet(self._signs(node))[:1]]
        optional = self.wording.blocks_in(plain(lineage(last)[-2])) if is_text else []
        if unmet(optional) == optional:  # otherwise such blocks may be parts of the value
            spare += optional
        after = list(_up_to_text(following(last)))
        if not later or any(stop.fits(node) for stop in until for node in after):
            ends = [until]
        else:
            by_markup = unmet([bare(later[0]), plain(later[0]), *names(later[0])])[:1]
            opening = self.transcript.nodes[self.transcript.numbers(later[:1])[0]]
            by_label = [bare(later[0])._replace(label=text_of([opening]))]
            if not self.wording.label(opening, ""):
                by_label = unmet(self._signs(later[0]))[:1]
            ends = [(*until, match) for match in dict.fromkeys(by_markup + by_label)]
        for rank, end in enumerate(ends):
            yield tuple(dict.fromkeys((*end, *spare))), PER_ENDING**rank
        if spare:  # in case another example holds such a block
            yield from ((end, NO_SPARE_ENDING) for end in ends)

    def _signs(self, node: Node) -> list[Match]:
        """Ways to know a block again, the most exact first. A bare list or table may be part of any text."""
        by_tag = [] if bare(node).tag in IN_PROSE else [bare(node)]
        opening = [
            m
            for m in by_opening(node)
            if self.wording.share(m.label) >= USUAL_SHARE
            or (f"{m.label}:" in text_of([node]) and self.wording.is_usual(m.label))
        ]
        return names(node) + opening + by_tag

    def unwanted(self, nodes: Sequence[Node], spots: Sequence[Spot]) -> tuple[Match, ...]:
        """Describes the largest elements among these nodes that hold text, but none of the spots' text."""
        kept = {n for spot in spots for n in set(range(spot.first, spot.last + 1)).difference(spot.skipped)}
        found, waiting = set(), list(nodes)
        while waiting:
            node = waiting.pop()
            if not isinstance(node, Text) and (numbers := self.transcript.numbers([node])):
                if kept.isdisjoint(numbers):
                    found.add(plain(node))
                elif not kept.issuperset(numbers):
                    waiting += children(node)
        return tuple(sorted(found))[:8]


def _up_to_text(siblings: Iterator[Node]) -> Iterator[Node]:
    """The siblings as far as the first that holds a word."""
    for node in siblings:
        yield node
        if has_text(node):
            return
