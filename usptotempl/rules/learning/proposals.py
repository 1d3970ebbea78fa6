"""Every rule that might have given an example's value. Which of them to keep is decided elsewhere."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from math import sqrt
from typing import NamedTuple

from usptotempl.page import Element
from usptotempl.page.shapes import kind_of
from usptotempl.page.text import BLOCKS, has_text
from usptotempl.page.transcript import LONGEST_SLACK, Spot, Transcript
from usptotempl.page.tree import Node, Text, children, fork, lineage, parent
from usptotempl.page.words import is_prose, kinship, label_words, squeeze, squeeze_all
from usptotempl.rules.grid import Grid
from usptotempl.rules.learning import marks, routes
from usptotempl.rules.learning.families import ancestry
from usptotempl.rules.learning.labels import Label, LabelFinder
from usptotempl.rules.learning.passages import Passage
from usptotempl.rules.learning.routes import Basis, Way, bare, plain
from usptotempl.rules.learning.targets import Target, Targets
from usptotempl.rules.learning.text_judge import SURE, TextJudge
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import Finder, Match, Route, Step

MOST_STARTS = 5  # a route that leads to more nodes than this leads to no list or section
MOST_PASSAGES = 3  # occurrences of one long text
MOST_WAYS = 3  # of one sort, to one node
SPARE_NODES = 10  # a list's route may reach twice its items, and this many nodes more
STYLES = frozenset({"b", "big", "em", "font", "i", "mark", "small", "span", "strong", "u"})
HOLDERS = BLOCKS | {"td", "th"}
ITEM_TAGS = frozenset({"a", "li", "option"})  # such an element holds one item, whatever is in it

# A proposal's weight is a product of these factors. By where the value stands:
MENTION = 0.7  # in other text, though elsewhere it has a node to itself
IN_MAIN_HEADING, IN_FRAME = 1.2, 0.8
FRAME_TAGS = frozenset({"aside", "nav", "footer", "select"})
# By how it is read:
SPLIT_TEXT = 0.85  # a list from one text, and not from a node for each item
LABEL_ON_EACH_ITEM = 0.8  # a label beside the only item more likely opens the list
OF_ANY_KIND = 0.8  # a position that does not check what it finds
# By the route:
PER_STEP, PER_VARIANT = 0.99, 0.97
OWN_LABEL, OWN_HEADING, COUNTED_FROM_OWN_LABEL, COUNTED_FROM_OTHER_LABEL = 1.05, 0.85, 0.9, 0.65
BY_BOTH_HEADINGS, BY_COLUMN_HEADING = 1.3, 1.1  # of a table, which outweigh one label
REPEATED_LABEL, ANY_STYLING = 0.85, 0.8
NAME_OF_NEIGHBOUR, START_AT_NEIGHBOUR = 0.8, 0.85
KINSHIP_BONUS = 0.5  # added to 1 where the label or name is the field's own name


class Proposal(NamedTuple):
    rule: Rule  # its weight says how far it is trusted before any other page is seen
    basis: Basis
    place: Node  # the first text node of the occurrence that it reads
    clue: str  # the label or the names that the rule relies on


class Proposer:
    """Proposes rules for one field from one example."""

    def __init__(self, name: str, transcript: Transcript, finder: Finder, wording: TextJudge) -> None:
        self._name, self._transcript, self._finder, self.judge = name, transcript, finder, wording.phrase
        self._wording = wording
        self._targets = Targets(transcript, wording)
        self._labels = LabelFinder(name, transcript, wording)
        self._blank = Rule((), as_seen=transcript.as_seen)
        self._known_ways: dict[tuple[Spot, Node, bool], list[Way]] = {}

    def for_text(self, value: str, *, wide: bool) -> Iterator[Proposal]:
        """`wide` says that on other pages the value may have more lines, however short it is here."""
        spots = self._transcript.best_spots(value)
        for spot in spots:
            doubt = MENTION if spot.slack and not spots[0].slack else 1.0
            for target in self._targets.holding(spot, wide=wide or is_prose(value)):
                nodes = target.nodes()
                without = self._targets.unwanted(nodes, [spot]) if spot.skipped else ()
                blank = self._blank._replace(without=without)
                cuts = marks.cuts(blank.text(nodes), value, self.judge)
                readings = [(blank._replace(cut=cut), trust * doubt) for cut, trust in cuts]
                yield from self._offer(spot, target, readings, [value])
            if not (wide or spot.skipped or is_prose(value)):
                yield from self._in_any_styling(spot, value)

    def _in_any_styling(self, spot: Spot, value: str) -> Iterator[Proposal]:
        """By a styled label's words, in the block that holds both. Other pages may style neither."""
        place = self._transcript.nodes[spot.first]
        for label in self._labels.around(spot, place, is_section=False):
            shared, to_label, to_value = fork(label.node, place)
            is_styled = any(bare(node).tag in STYLES for node in (*to_label, *to_value))
            if not (label.is_own and label.sure >= SURE and label.axis == "next" and is_styled):
                continue
            block = next((node for node in reversed(shared) if bare(node).tag in HOLDERS), shared[-1])
            own = Match(bare(block).tag, label=label.text, inline=True)
            rule = self._blank._replace(steps=(Step("descendant", own if own.fits(block) else plain(block)),))
            trust = ANY_STYLING * prominence(place) * (1 + KINSHIP_BONUS * kinship(self._name, label.text))
            for cut, sure in marks.cuts(rule.text([block]), value, self.judge):
                if (
                    cut.after
                    and cut.after.text in cut.words
                    and label_words(cut.after.text) == label_words(label.text)
                ):
                    yield Proposal(rule._replace(cut=cut, weight=trust * sure), "label", place, label.text)

    def for_passage(self, value: str) -> Iterator[Proposal]:
        """For a long text that is most of what its element holds."""
        for spot in self._transcript.best_spots(value)[:MOST_PASSAGES]:
            for target, without in Passage(spot, self._transcript, self._wording).targets():
                blank = self._blank._replace(without=without)
                cuts = marks.cuts(blank.text(target.nodes()), value, self.judge)
                readings = [
                    (blank._replace(cut=cut), trust) for cut, trust in cuts if spot.slack or not cut.marks
                ]
                yield from self._offer(spot, target, readings, [value])

    def for_list(self, items: Sequence[str], *, guess: bool) -> Iterator[Proposal]:
        """`guess` allows separators that the example does not show."""
        for row in self._transcript.rows(items):
            whole = Spot(row[0].first, row[-1].last, row[0].start, row[-1].end, row[0].slack)
            for target in self._targets.of_items(row):
                yield from self._offer(whole, target, self._item_readings(target, row, items), items)
            if whole.end - whole.start + whole.slack <= sum(len(item) + LONGEST_SLACK for item in items):
                for target in self._targets.holding(whole, wide=True):
                    readings = marks.splits(self._blank.text(target.nodes()), items, self.judge, guess=guess)
                    yield from self._offer(
                        whole, target._replace(trust=SPLIT_TEXT * target.trust), readings, items
                    )

    def _item_readings(
        self, target: Target, row: Sequence[Spot], items: Sequence[str]
    ) -> list[tuple[Rule, float]]:
        """The ways to read just the items from a target that has a node for each."""
        nodes, wanted = target.nodes(), squeeze_all(items)
        if not len(items) <= len(nodes) <= 2 * len(items) + SPARE_NODES:
            return []
        extras = self._targets.unwanted([child for node in nodes for child in children(node)], row)
        has_own_elements = all(bare(node).tag in ITEM_TAGS for node in nodes) or len(nodes) == len(items) > 1
        separators = marks.line_breaks(items)
        if has_own_elements and not any(isinstance(node, Text) for node in nodes):
            separators = ()
        readings = []
        for without in dict.fromkeys([(), extras]):
            blank = self._blank._replace(
                without=without, separators=separators, strip=marks.strippable(items)
            )
            texts = [blank.text([node]) for node in nodes]
            holder = next((text for text in texts if wanted[0] in squeeze(text)), "").strip(blank.strip)
            for cut, trust in marks.cuts(holder, items[0], self.judge):
                reading = marks.item_reading(blank, cut)
                if squeeze_all(list(reading.refine(texts))) == wanted:
                    readings.append(
                        (
                            reading,
                            trust * (LABEL_ON_EACH_ITEM if len(items) == 1 and (cut.words or without) else 1),
                        )
                    )
        return readings

    def _offer(
        self, spot: Spot, target: Target, readings: list[tuple[Rule, float]], values: Sequence[str]
    ) -> Iterator[Proposal]:
        """Each way of reading the target, by each route to it."""
        if not readings:
            return
        is_section = bool(target.rest) and (not target.join or is_prose(values[0]))
        if (key := (spot, target.node, is_section)) not in self._known_ways:
            self._known_ways[key] = _best([way for way in self._ways(*key) if not _spells(way.route, values)])
        place, kind = self._transcript.nodes[spot.first], kind_of(values)
        prior = target.trust * prominence(place)
        for way, (reading, trust) in product(self._known_ways[key], readings):
            if target.rest and len(self._finder.find(way.route)) > MOST_STARTS:
                continue
            rule = reading._replace(
                steps=way.route + target.rest, join=target.join, as_seen=self._blank.as_seen
            )
            if (words := reading.cut.words) and not any(step.position for step in rule.steps):
                way = Way(way.route, "label", PER_STEP ** len(way.route), " ".join(words))
            elif way.basis == "name" and target.rest and target.rest[0].axis == "next":
                way = Way(way.route, "path", NAME_OF_NEIGHBOUR * way.trust)
            elif way.basis == "label" and _starts_at_a_neighbour(way.route, target):
                way = way._replace(basis="position", trust=START_AT_NEIGHBOUR * way.trust)
            weight = prior * trust * way.trust * (1 + KINSHIP_BONUS * kinship(self._name, way.clue))
            if way.basis == "position" and kind:
                yield Proposal(rule._replace(kind=kind, weight=weight), way.basis, place, way.clue)
                weight *= OF_ANY_KIND
            yield Proposal(rule._replace(weight=weight), way.basis, place, way.clue)

    def ways_to_element(self, element: Element, values: Sequence[str]) -> list[Way]:
        """The routes to an element that has the values in an attribute."""
        ways = list(routes.unlabelled(element, self._finder))
        for label in self._labels.of_element(element):
            ways += self._from_label(label, element, False)
        usable = (way for way in ways if not _spells(way.route, values))
        return _best([way for way in usable if values[0] not in " ".join(Rule(way.route).wording).split()])

    def _ways(self, spot: Spot, goal: Node, is_section: bool) -> Iterator[Way]:
        yield from routes.unlabelled(goal, self._finder)
        for label in self._labels.around(spot, goal, is_section=is_section):
            yield from self._from_label(label, goal, is_section)

    def _from_label(self, label: Label, goal: Node, is_section: bool) -> Iterator[Way]:
        is_own = label.is_own and label.sure >= SURE
        for to_label, start in routes.to_label(label.node, label.text, self._finder):
            is_ambiguous = len(self._finder.find(to_label)) > 1 or any(s.position for s in to_label)
            for variant, rest in enumerate(routes.between(start, goal, label.axis)):
                route = to_label + rest
                trust = sqrt(label.sure) * PER_STEP ** len(route) * PER_VARIANT**variant
                trust *= REPEATED_LABEL if is_ambiguous else 1
                if is_own and all(step.position <= 1 for step in rest):
                    yield Way(route, "label", OWN_LABEL * trust, label.text)
                elif is_own and is_section:
                    yield Way(route, "label", OWN_HEADING * trust, label.text)
                else:
                    trust *= COUNTED_FROM_OWN_LABEL if is_own else COUNTED_FROM_OTHER_LABEL
                    yield Way(route, "position", trust, label.text)


def _starts_at_a_neighbour(route: Route, target: Target) -> bool:
    """Whether a run begins after something else that follows the label, and that other pages may lack."""
    axis = target.rest[0].axis if target.rest else None
    last = route[-1]
    is_passed = last.axis == "next" and axis == "next" and has_text(target.node)
    return is_passed or (axis == "onward" and last.position > 1)


def _spells(route: Route, values: Sequence[str]) -> bool:
    """Whether a route relies on an attribute that is made from the value, such as `id="Ray_Allen"`."""
    used = "".join(label_words(" ".join(text for step in route for _, text in step.match.attributes)))
    return any(len(word := "".join(label_words(value[:80]))) > 4 and word in used for value in values[:5])


def _best(ways: list[Way]) -> list[Way]:
    taken: Counter[object] = Counter()
    best = []
    for way in sorted(dict.fromkeys(ways), key=lambda way: -way.trust):
        sort = (way.basis, *{min(step.position, 1) for step in way.route})
        taken[sort] += 1
        if taken[sort] <= MOST_WAYS:
            best.append(way)
    return best


def prominence(place: Node) -> float:
    tags = {bare(node).tag for node in lineage(place)}
    return IN_MAIN_HEADING if "h1" in tags else IN_FRAME if tags & FRAME_TAGS else 1.0


def by_table_headings(
    name: str, value: str, transcript: Transcript, wording: TextJudge
) -> Iterator[Proposal]:
    """Rules for a value in a table, by the headings of its column and its row."""
    for spot in transcript.best_spots(value):
        place = transcript.nodes[spot.first]
        holder = parent(place)
        line = [] if holder is None else ancestry(holder)
        cell = next((each for each in reversed(line) if each.tag in ("td", "th")), None)
        if cell is None:
            continue
        for step, trust in _steps_to_cell(cell, transcript, wording):
            rule = Rule((Step("descendant", Match("table")), step))
            clue = f"{step.row} {step.column}"
            trust *= 1 + KINSHIP_BONUS * max(kinship(name, words) for words in (clue, step.row, step.column))
            for cut, sure in marks.cuts(rule.text([cell]), value, wording.phrase):
                yield Proposal(rule._replace(cut=cut, weight=trust * sure), "label", place, clue)


def _steps_to_cell(cell: Element, transcript: Transcript, wording: TextJudge) -> Iterator[tuple[Step, float]]:
    table, row = next(cell.iterancestors("table"), None), cell.getparent()
    if table is None or row is None or next(table.iter("th", "thead"), None) is None:
        return
    grid = Grid(table)
    if cell not in grid.rows.get(row, ()) or not grid.holds_data(row):
        return
    step = Step("cell", column=grid.headings[grid.rows[row].index(cell)])
    if not step.column:
        return
    cells = step.take(table)
    if cell not in cells:
        return
    words: list[Text] = [transcript.nodes[number] for number in transcript.numbers([row[0]])]
    if row[0] is not cell and words and wording.is_row_heading(words[0], len(cells)):
        yield step._replace(row=grid.row_heading(row)), BY_BOTH_HEADINGS
    else:
        yield step._replace(position=cells.index(cell) + 1), BY_COLUMN_HEADING
