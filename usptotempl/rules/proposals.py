"""Every rule that might have given an example's value. Which of them to keep is decided elsewhere."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product, takewhile
from typing import NamedTuple

from usptotempl.rules import marks, routes
from usptotempl.rules.labels import SURE, Label, Wording, labels_near
from usptotempl.rules.nodes import (
    Node,
    Text,
    children,
    following,
    has_text,
    is_alone,
    lineage,
    onward,
    preceding,
    text_of,
)
from usptotempl.rules.routes import Basis, Way, above, bare, plain
from usptotempl.rules.rule import Rule
from usptotempl.rules.spots import LONGEST_SLACK, Spot, Transcript, fork
from usptotempl.rules.steps import Finder, Match, Route, Step
from usptotempl.rules.text import kind_of, kinship, label_words

LONG_TEXT = 120  # a value this long is prose, which on other pages may run to more paragraphs
MOST_WAYS = 3
ASIDES = tuple(map(Match, ("a", "button", "div", "p", "table", "ul")))


class Proposal(NamedTuple):
    rule: Rule  # its weight says how far it is trusted before any other page is seen
    basis: Basis
    place: Node  # the first text node of the occurrence that it reads
    says: str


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
class Proposer:
    """Proposes rules for one field from one example."""

    name: str
    transcript: Transcript
    finder: Finder
    wording: Wording
    guess: bool  # at separators that the example does not show
    _near: dict[tuple[int, int], list[Label]] = field(default_factory=dict)

    def for_text(self, value: str) -> Iterator[Proposal]:
        for spot in self.transcript.best_spots(value):
            for target in self._regions(spot, wide=len(value) > LONG_TEXT):
                blank = Rule((), without=self._left_out(spot, target))
                text = text_of(target.nodes(), blank.leaves_out)
                cuts = marks.cuts(text, value, self.wording.phrase)
                readings = [(blank._replace(cut=cut), trust) for cut, trust in cuts]
                yield from self._offer(spot, target, readings, [value])

    def for_list(self, items: Sequence[str]) -> Iterator[Proposal]:
        for row in self.transcript.rows(items):
            whole = Spot(row[0].first, row[-1].last, row[0].start, row[-1].end, row[0].slack)
            for target in self._item_nodes(row):
                nodes = target.nodes()
                for without in dict.fromkeys([(), self._extras(nodes, row)]):
                    blank = Rule((), without=without, strip=marks.clinging(items))
                    texts = list(blank.refine(text_of([node], blank.leaves_out) for node in nodes[:3]))
                    cuts = marks.cuts(texts[0], items[0], self.wording.phrase) if texts else []
                    readings = [(blank._replace(cut=cut), trust) for cut, trust in cuts]
                    yield from self._offer(whole, target, readings, items)
            if whole.end - whole.start <= sum(map(len, items)) + LONGEST_SLACK * len(items) >= whole.slack:
                for target in self._regions(whole, wide=True):
                    readings = marks.splits(
                        text_of(target.nodes()), items, self.wording.phrase, guess=self.guess
                    )
                    yield from self._offer(whole, target._replace(trust=0.9 * target.trust), readings, items)

    def _offer(
        self, spot: Spot, target: Target, readings: list[tuple[Rule, float]], values: Sequence[str]
    ) -> Iterator[Proposal]:
        """Each way of reading the target, by each route to it."""
        if not readings:
            return
        place, kind = self.transcript.nodes[spot.first], kind_of(values)
        prior = target.trust * _prominence(place)
        ways = [way for way in self._ways(spot, target.node) if not _spells(way.route, values)]
        for way, (reading, trust) in product(_best_of_each_basis(ways), readings):
            rule = reading._replace(steps=way.route + target.rest, join=target.join)
            if (words := reading.cut.words) and not any(step.position for step in way.route):
                way = Way(way.route, "label", 0.99 ** len(way.route), " ".join(words))
            weight = prior * trust * way.trust * (1 + 0.3 * kinship(self.name, way.says))
            if way.basis == "position" and kind:
                yield Proposal(rule._replace(kind=kind, weight=weight), way.basis, place, way.says)
                weight *= 0.8
            yield Proposal(rule._replace(weight=weight), way.basis, place, way.says)

    def _ways(self, spot: Spot, goal: Node) -> Iterator[Way]:
        yield from routes.unlabelled(goal, self.finder)
        for label in self._labels(spot):
            is_own = label.is_own and label.sure >= SURE
            for to_label, start in routes.to_label(label.node, label.text, self.finder):
                for variant, onward_route in enumerate(routes.between(start, goal, label.axis)):
                    route = to_label + onward_route
                    trust = label.sure**0.5 * 0.99 ** len(route) * 0.97**variant
                    if is_own and all(step.position <= 1 for step in onward_route):
                        yield Way(route, "label", 1.05 * trust, label.text)
                    else:
                        yield Way(route, "position", (0.9 if is_own else 0.65) * trust, label.text)

    def _labels(self, spot: Spot) -> list[Label]:
        ends = spot.first, spot.last
        if ends not in self._near:
            self._near[ends] = labels_near(*ends, self.transcript, self.wording, self.name)
        return self._near[ends]

    def _regions(self, spot: Spot, *, wide: bool) -> Iterator[Target]:
        """The nodes and runs of siblings that hold a spot. `wide` favours those with room for more."""
        first, last = self.transcript.nodes[spot.first], self.transcript.nodes[spot.last]
        shared, ours, theirs = fork(first, last)
        inner = shared[-1]
        wrappers = [inner]
        for outer in above(inner, 4)[1:]:
            if bare(outer).tag == "head" or not is_alone(wrappers[-1]):
                break
            wrappers.append(outer)
        for level, node in enumerate(wrappers):
            rank = len(wrappers) - 1 - level if wide else level - isinstance(inner, Text)
            yield Target(node, (0.8 if wide else 0.9) if isinstance(node, Text) else 0.96**rank)
        if ours:
            yield from self._runs(ours[0], theirs[0])
        elif wide:
            yield from self._runs(wrappers[-1], wrappers[-1])
        elif isinstance(wrappers[-1], Text):  # on other pages, emphasis may break the text into several nodes
            for run in self._runs(first, first, tight=True):
                (step,) = run.rest
                yield run._replace(rest=(step._replace(until=(*step.until, *ASIDES)),))

    def _runs(
        self, first: Node, last: Node, match: Match | None = None, *, tight: bool = False
    ) -> Iterator[Target]:
        """The siblings from `first` to `last`, bounded by whatever stands before and after them."""
        run = [*takewhile(lambda node: node != last, onward(first)), last]
        leads = list(_up_to_text(preceding(first)))
        head = leads[-1] if leads and has_text(leads[-1]) else None
        anchors = [node for node in leads if not isinstance(node, Text) or node == head]
        for anchor in list(dict.fromkeys(anchors[:1] if tight else anchors[-2:])) + [first] * (
            not tight or not anchors
        ):
            passed = leads[: leads.index(anchor)] + run if leads and anchor != first else run
            until = routes.stops(first if head is None else head, passed)
            for ending, trust in self._endings(last, passed, until):
                step = Step("onward" if anchor == first else "next", match or Match(), until=ending)
                yield Target(anchor, trust * (0.9 if anchor == first else 1.01), (step,), join=not match)

    def _endings(
        self, last: Node, passed: list[Node], until: tuple[Match, ...]
    ) -> Iterator[tuple[tuple[Match, ...], float]]:
        after = list(_up_to_text(following(last)))
        if not after or not has_text(after[-1]) or any(m.fits(node) for m in until for node in after):
            yield until, 1.0
            return
        for match in (bare(after[-1]), plain(after[-1]), *routes.names(after[-1])):
            if not any(map(match.fits, passed)):
                yield (*until, match), 0.98
                break
        opening = self.transcript.nodes[self.transcript.numbers(after[-1:])[0]]
        if self.wording.label(opening, ""):
            yield (*until, bare(after[-1])._replace(label=text_of([opening]))), 0.95
        yield until, 0.9  # what follows may be cut off as text

    def _item_nodes(self, row: Sequence[Spot]) -> Iterator[Target]:
        """Steps that reach one node for each item, from a node that holds them all."""
        nodes = self.transcript.nodes
        lines = [fork(nodes[spot.first], nodes[spot.last])[0] for spot in (row[0], row[-1])]
        depth = len(fork(lines[0][-1], lines[1][-1])[0])
        # One item does not show at which level the list repeats.
        levels = [depth] if len(row) > 1 else range(depth - 1, max(depth - 5, 1), -1)
        for level in levels:
            if level >= min(map(len, lines)):
                continue
            first, last = lines[0][level], lines[1][level]
            for end in range(len(lines[0]), max(level, len(lines[0]) - 3), -1):
                line = lines[0][level - 1 : end]
                trust = 0.85 if isinstance(line[-1], Text) else 1.0
                for classes in (True, False):
                    steps = routes.down(line, pin=False, classes=classes)
                    steps = (steps[0], *routes.down(line[1:], pin=True, classes=classes))
                    fenced = steps[0]._replace(outside_brackets=True)
                    if "(" in "".join(n.text for n in children(line[0]) if isinstance(n, Text)):
                        yield Target(line[0], trust * 1.02, (fenced, *steps[1:]))
                    yield Target(line[0], trust, steps)
                    for run in self._runs(first, last, steps[0].match):
                        yield run._replace(trust=run.trust * trust, rest=run.rest + steps[1:])
                    trust *= 0.97

    def _left_out(self, spot: Spot, target: Target) -> tuple[Match, ...]:
        if not spot.skipped:
            return ()
        return self._unwanted(target.nodes(), set(range(spot.first, spot.last + 1)) - set(spot.skipped))

    def _extras(self, nodes: Sequence[Node], row: Sequence[Spot]) -> tuple[Match, ...]:
        kept = {n for spot in row for n in range(spot.first, spot.last + 1) if n not in spot.skipped}
        return self._unwanted([child for node in nodes for child in children(node)], kept)

    def _unwanted(self, nodes: Sequence[Node], kept: set[int]) -> tuple[Match, ...]:
        """Describes the largest elements among these nodes that hold text, but none of the kept text."""
        found, waiting = [], list(nodes)
        while waiting:
            node = waiting.pop()
            if not isinstance(node, Text) and (numbers := self.transcript.numbers([node])):
                if kept.isdisjoint(numbers):
                    found.append(plain(node))
                elif not kept.issuperset(numbers):
                    waiting += children(node)
        return tuple(sorted(set(found)))[:8]


def _spells(route: Route, values: Sequence[str]) -> bool:
    """Whether a route relies on an attribute that is made from the value, such as `id="Ray_Allen"`."""
    used = "".join(label_words(" ".join(text for step in route for _, text in step.match.attributes)))
    return any(len(word := "".join(label_words(value[:80]))) > 4 and word in used for value in values)


def _best_of_each_basis(ways: list[Way]) -> list[Way]:
    taken: Counter[object] = Counter()
    best = []
    for way in sorted(dict.fromkeys(ways), key=lambda way: -way.trust):
        sort = (way.basis, way.route[-1].position, *{min(step.position, 1) for step in way.route})
        taken[sort] += 1
        best += [way] * (taken[sort] <= MOST_WAYS)
    return best


def _prominence(place: Node) -> float:
    tags = {bare(node).tag for node in lineage(place)}
    return 0.8 if tags & {"aside", "nav", "footer", "select"} else 1.2 if "h1" in tags else 1.0


def _up_to_text(siblings: Iterator[Node]) -> Iterator[Node]:
    """The siblings as far as the first that holds a word."""
    for node in siblings:
        yield node
        if has_text(node):
            return
