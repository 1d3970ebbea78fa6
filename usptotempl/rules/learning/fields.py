"""Learning fields of text: in what a reader sees, or else in hidden text, attributes and JSON."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, combinations, islice, pairwise, permutations
from typing import TypeAlias

from usptotempl.page import Element
from usptotempl.page.sight import STRUCK_TAGS, is_struck
from usptotempl.page.transcript import Transcript, seen_transcript
from usptotempl.page.tree import Node, Text, lineage
from usptotempl.page.words import is_prose, kinship
from usptotempl.rules.division import COLUMN
from usptotempl.rules.learning import unprinted
from usptotempl.rules.learning.candidate import Candidate
from usptotempl.rules.learning.judge.doubts import from_the_end, pages_in_doubt, rivals_of
from usptotempl.rules.learning.judge.places import reads_a_menu
from usptotempl.rules.learning.judge.rare_labels import pages_with_another_label
from usptotempl.rules.learning.judge.refusals import refusing_lookalikes, template_texts, without_badges
from usptotempl.rules.learning.learner import Learner
from usptotempl.rules.learning.proposals import Proposal, Proposer, by_table_headings
from usptotempl.rules.learning.unprinted import Unprinted
from usptotempl.rules.learning.variants import for_other_wrappers, with_precautions
from usptotempl.rules.learning.weighing import SPARE_WEIGHT, Assumptions, RuleChooser
from usptotempl.rules.rule import Field, Rule
from usptotempl.rules.steps import Finder

Values: TypeAlias = Mapping[int, list[str]]  # by the example's number
MOST_PARTS = 20
MOST_BATCHES = 4  # examples that rules are proposed from, and as many again of those that they then miss


@dataclass
class Ranking:
    """The candidates for one field, the best first."""

    chooser: RuleChooser
    candidates: list[Candidate]
    witnesses: Sequence[Candidate] = ()  # those, and the ones for the value's other places

    @property
    def is_right(self) -> bool:
        """Whether the rules give the value of every example."""
        field = self.chooser.field(self.candidates)
        return bool(field.rules) and self.chooser.misses(field) == []


class FieldLearner:
    """Learns fields on the pages of `learner`. What the user should know is added to `warnings`."""

    def __init__(self, learner: Learner, warnings: list[str], assumptions: Assumptions | None = None) -> None:
        self._learner, self._warnings, self._assumed = learner, warnings, assumptions or Assumptions()
        self.doubts: dict[str, list[Finder]] = {}  # by field, the pages on which its value is in doubt

    def fields(self, wanted: Mapping[str, tuple[Values, bool]]) -> dict[str, Field]:
        """Takes each field's values, and whether it is a list. A field that no rule gives has no rules."""
        rankings = {name: self._rank(name, values, is_list) for name, (values, is_list) in wanted.items()}
        self._warnings += [
            f"field {name!r} has a value in no example, and so will always be empty."
            for name, (values, _) in wanted.items()
            if not any(values.values())
        ]
        self._warnings += [
            f"field {name!r} is read from a menu, which may be the same on every page. "
            "Add an example with another value."
            for name, ranking in rankings.items()
            if ranking.candidates and not ranking.chooser.is_list and reads_a_menu(ranking.candidates[0])
        ]
        for one, other in combinations(rankings.values(), 2):
            if one.chooser.examples == other.chooser.examples and _read_one_place(one, other):
                self._part_twins(one, other)
        for one, other in permutations(rankings.values(), 2):
            if other.candidates:  # a place that is another field's has no claim to be this one's
                one.witnesses = [c for c in one.witnesses if c.places.isdisjoint(other.candidates[0].places)]
        return {name: self._field(ranking) for name, ranking in rankings.items()}

    def soundness(self, name: str, values: Values) -> tuple[bool, float]:
        """Whether rules give these single values, and the score of the best."""
        ranking = self._rank(name, values, False)
        return ranking.is_right, max((each.score for each in ranking.candidates[:1]), default=0)

    def item_by_item(self, name: str, values: Values) -> Field:
        """A short list whose items have nothing in common."""
        longest = max(map(len, values.values()))
        slots = [{at: texts[slot : slot + 1] for at, texts in values.items()} for slot in range(longest)]
        parts = [self._field(self._rank(name, slot, False)) for slot in slots if longest <= MOST_PARTS]
        return Field(is_list=True, parts=tuple(parts) if all(part.rules for part in parts) else ())

    def _rank(self, name: str, values: Values, is_list: bool) -> Ranking:
        chooser = self._learner.chooser(name, values, is_list, self._assumed)
        filled = sorted(filter(values.get, values), key=lambda number: -len(values[number]))

        def admitted(propose: Callable[[str, int, list[str], bool], Iterable[Proposal]]) -> list[Candidate]:
            def drawn_from(numbers: list[int]) -> list[Candidate]:
                return chooser.admit(_fitting(propose(name, at, values[at], is_list)) for at in numbers)

            first = drawn_from(filled[:MOST_BATCHES])
            misses = chooser.misses(chooser.field(chooser.rank(first))) if filled[MOST_BATCHES:] else []
            missed = [at for at in filled[MOST_BATCHES:] if list(values).index(at) in misses]
            return drawn_from(filled[:MOST_BATCHES] + missed[:MOST_BATCHES]) if missed else first

        seen = admitted(self._seen)
        is_settled = not self._assumed.guess and Ranking(chooser, chooser.rank(seen)).is_right
        unseen = [] if is_settled else admitted(self._unseen)
        ranked = chooser.rank([*seen, *unseen])
        ours, theirs = (Ranking(chooser, [c for c in ranked if c in each], ranked) for each in (seen, unseen))
        if ours.candidates:
            self._restore_label(ours, filled[0], values[filled[0]])
        if not ours.candidates or (theirs.is_right and (not ours.is_right or _is_surer(theirs, ours))):
            return theirs
        return ours

    def _restore_label(self, ranking: Ranking, number: int, values: list[str]) -> None:
        """Where the leader reads a neighbour's value on some pages, prefer the rules that do not."""
        chooser, learner = ranking.chooser, self._learner
        pages = pages_with_another_label(
            ranking.candidates[0], learner.finders[number], chooser.pages, learner.wordings[number]
        )
        if pages:
            taken = ranking.candidates[0].answers
            labelled = [
                each
                for each in chooser.rank(
                    chooser.admit([self._seen(chooser.name, number, values, chooser.is_list, alone=True)])
                )
                if each.basis == "label"
                and not each.wrong
                and each.places & ranking.candidates[0].places
                and all(each.answers[at] != taken[at] for at in pages)
            ]
            if labelled:
                ranking.candidates, ranking.witnesses = labelled, ()

    def _seen(
        self, name: str, number: int, values: list[str], is_list: bool, alone: bool = False
    ) -> Iterator[Proposal]:
        proposer = self._learner.proposer(name, number, as_seen=True, alone=alone)
        if is_list:
            yield from (
                each
                for each in proposer.for_list(values, guess=self._assumed.guess)
                if not _is_in(each.place, "option")
            )
            return
        yield from self._for_text(proposer, values[0])
        transcript = self._learner.pages[number].derive(seen_transcript)
        yield from by_table_headings(name, values[0], transcript, self._learner.wordings[number])

    def _unseen(self, name: str, number: int, values: list[str], is_list: bool) -> Iterator[Proposal]:
        page, proposer = self._learner.pages[number], self._learner.proposer(name, number, as_seen=False)
        yield from unprinted.proposals(name, values, page.derive(Unprinted), proposer, is_list=is_list)
        seen, whole = page.derive(seen_transcript), page.derive(Transcript)
        if is_list:
            if not seen.rows(values) or any(
                _is_in(whole.nodes[s.first], "option") for s in seen.spots(values[0])
            ):
                yield from proposer.for_list(values, guess=self._assumed.guess)
        elif not seen.spots(values[0]):
            yield from self._for_text(proposer, values[0])
        elif len(seen.spots(values[0])) < len(whole.spots(values[0])):
            yield from (each for each in self._for_text(proposer, values[0]) if not seen.shows(each.place))

    def _for_text(self, proposer: Proposer, value: str) -> Iterator[Proposal]:
        if self._assumed.guess and is_prose(value):
            yield from proposer.for_passage(value)
        yield from proposer.for_text(value, wide=self._assumed.more_lines)

    def _field(self, ranking: Ranking) -> Field:
        chooser, candidates = ranking.chooser, ranking.candidates
        if not candidates:
            return Field((), chooser.is_list)
        leader = candidates[0]
        if leader.is_unseen:
            # Another unseen place may hold a default, such as a logo, or a note for a screen reader.
            candidates = [c for c in candidates if _is_same_place(c, leader) or c.right - leader.right]
        elif any(step.column for step in leader.rule.steps):  # by one heading, another cell would be found
            candidates = [c for c in candidates if c is leader or c.right - leader.right]
        else:  # a title that begins with the brand here says nothing of the brand elsewhere
            candidates = [
                c for c in candidates if c.right - leader.right or not _counts_words_elsewhere(c, leader)
            ]
        if not self._assumed.guess:
            return chooser.field(candidates)
        if not chooser.is_list:
            candidates = without_badges(candidates, chooser.examples, chooser.pages)
        field, leader = chooser.field(candidates), candidates[0]
        self.doubts[chooser.name] = [
            chooser.pages[at] for at in pages_in_doubt(chooser.name, leader, ranking.witnesses)
        ]
        rivals = [each.rule for each in rivals_of(chooser.name, leader, ranking.witnesses)]
        field = field._replace(rivals=(*rivals, *(() if chooser.is_list else from_the_end(leader))))
        return self._for_other_markup(field, chooser, candidates)

    def _for_other_markup(self, field: Field, chooser: RuleChooser, candidates: list[Candidate]) -> Field:
        """With spare rules and precautions, for what other pages may hold and the examples do not."""
        rules, leader = list(field.rules), candidates[0]
        labelled = [c for c in candidates if c.basis == "label" and c.places & leader.places and not c.wrong]
        label = next((c for c in labelled if any(step.match.label for step in c.rule.steps)), None)
        if label and not chooser.is_list and not leader.rule.attribute:
            spares = for_other_wrappers(label.rule, chooser.examples, self._learner.wordings[0].phrase)
            unstyled = (
                c.rule
                for c in labelled
                if len(c.rule.steps) == 1 and c.rule.cut.after and c.clue == label.clue
            )
            rules += [spare._replace(weight=SPARE_WEIGHT / 100) for spare in (*spares, *islice(unstyled, 1))]
        checks, pages, is_list = chooser.examples, chooser.pages, chooser.is_list
        wary = partial(
            with_precautions, checks=checks, pages=pages, is_list=is_list, has_label=leader.basis == "label"
        )
        rules, field = list(map(wary, rules)), field._replace(rivals=tuple(map(wary, field.rivals)))
        if rules and not is_list and leader.basis != "label":
            field = field._replace(passes_over=template_texts(rules[0], checks, pages))
            rules = refusing_lookalikes(rules, checks, pages)
        return field._replace(rules=tuple(rules))

    def _part_twins(self, first: Ranking, second: Ranking) -> None:
        """Two fields have equal examples, and read one place. If the value has a second place, one moves."""
        leader = first.candidates[0]
        kin = [kinship(each.chooser.name, leader.clue) for each in (first, second)]
        names = f"fields {first.chooser.name!r} and {second.chooser.name!r}"
        remedy = "If that is wrong, add an example in which they differ."
        rivals = [_elsewhere(first), _elsewhere(second)]
        if not all(rivals):
            self._warnings.append(f"{names} read the same place on the page. {remedy}")
            return
        if kin[0] == kin[1]:
            self._warnings.append(
                f"{names} have the same value, and were given its places in the page's order. {remedy}"
            )
            moves = int(_order(leader) <= _order(rivals[1][0]))
        else:
            moves = int(kin[0] > kin[1])
        (first, second)[moves].candidates = rivals[moves]


def _fitting(proposals: Iterable[Proposal]) -> list[Proposal]:
    """A value under a column's heading, or crossed out, is that on every page, wherever else it may move."""
    offered = list(proposals)
    marked = {place: _marked_around(place) for place in {each.place for each in offered}}
    return [each for each in offered if all(_goes_by(each.rule, e) for e in marked[each.place])] or offered


def _marked_around(place: Node) -> list[Element]:
    elements = (node for node in lineage(place) if not isinstance(node, Text))
    return [element for element in elements if element.get(COLUMN) or is_struck(element)]


def _goes_by(rule: Rule, element: Element) -> bool:
    fitting = [step.match for step in rule.steps if step.match.fits(element)]
    if element.get(COLUMN) and not any(COLUMN in dict(match.attributes) for match in fitting):
        return False
    return not is_struck(element) or any(match.tag in STRUCK_TAGS or match.attributes for match in fitting)


def _is_in(place: Node, tag: str) -> bool:
    return any(not isinstance(node, Text) and node.tag == tag for node in lineage(place))


def _is_same_place(one: Candidate, other: Candidate) -> bool:
    keys = [each.rule.json and each.rule.json.keys for each in (one, other)]
    return bool(one.places & other.places) and keys[0] == keys[1]


def _counts_words_elsewhere(candidate: Candidate, leader: Candidate) -> bool:
    return not candidate.places & leader.places and any(mark.text == " " for mark in candidate.rule.cut.marks)


def _is_surer(unseen: Ranking, seen: Ranking) -> bool:
    """Visible text wins, unless its rule is the weaker and something shows that its match was chance."""
    ours, theirs = unseen.candidates[0], seen.candidates[0]
    pairs = [a == b for a, b in zip(ours.answers, theirs.answers, strict=True) if a]
    is_chance = 2 * sum(pairs) < len(pairs) if pairs else theirs.is_counted_out or reads_a_menu(theirs)
    return is_chance and ours.score > theirs.score


def _reading(candidate: Candidate) -> object:
    rule = candidate.rule
    return rule.cut, rule.attribute, rule.json


def _read_one_place(one: Ranking, other: Ranking) -> bool:
    if not (one.candidates and other.candidates):
        return False
    ours, theirs = one.candidates[0], other.candidates[0]
    return bool(ours.places & theirs.places) and _reading(ours) == _reading(theirs)


def _elsewhere(ranking: Ranking) -> list[Candidate]:
    """The candidates for the best marked other place that is no mere copy of the first."""
    leader = ranking.candidates[0]
    others = [c for c in ranking.candidates if not c.places & leader.places and not c.wrong]
    marked = (c for c in others if c.basis in ("label", "name", leader.basis) and not c.is_constant)
    whole = (c for c in others if any(c.answers) and not c.rule.cut.marks and not c.is_constant)
    best = next((c for c in chain(marked, whole) if not any(c.answers) or not c.agrees(leader, 1)), None)
    return [best, *(c for c in others if c is not best and c.places & best.places)] if best else []


def _order(candidate: Candidate) -> list[int]:
    """Where the candidate's place is, as a key that sorts in the page's order."""

    def position(place: Node) -> list[int]:
        elements = [node for node in lineage(place) if not isinstance(node, Text)]
        path = [outer.index(inner) for outer, inner in pairwise(elements)]
        is_tail = isinstance(place, Text) and place.is_tail
        return [*path, elements[-1].index(place.owner), 2**31] if is_tail else path  # type: ignore[union-attr]

    return min(map(position, candidate.places))
