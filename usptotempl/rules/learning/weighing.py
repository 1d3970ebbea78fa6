"""Choosing, from the proposals, the rules of a field and the weight of each one's vote."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from usptotempl.page.shapes import likeness
from usptotempl.page.tree import Node
from usptotempl.page.words import kinship, squeeze_all
from usptotempl.rules.learning.aliases import aliases
from usptotempl.rules.learning.candidate import Candidate
from usptotempl.rules.learning.judge.score import Judge
from usptotempl.rules.learning.proposals import Proposal
from usptotempl.rules.learning.routes import NAMING
from usptotempl.rules.rule import Field, Rule
from usptotempl.rules.steps import Finder

MOST_CHECKED = 30  # on the examples, of one basis and place
MOST_TRIED = 50  # on the unlabelled pages
# A label or a name outweighs all the other rules together. Any other leader loses to two that agree.
FIRM_WEIGHTS = (1.0, 0.4, 0.3, 0.2)
LOOSE_WEIGHTS = (1.0, 0.6, 0.5, 0.2, 0.1)
SPARE_WEIGHT = 0.01


class Assumptions(NamedTuple):
    """How much may be assumed that no example shows."""

    # At a list's separators, a label's other wordings and other pages' markup, and between rival places.
    guess: bool = True
    trust_in_positions: float = 1.0
    more_lines: bool = False  # a text may run to several lines, however short it is on the examples


@dataclass
class RuleChooser:
    """Tries proposed rules for the field `name` on the examples and on unlabelled pages."""

    name: str
    examples: Sequence[tuple[Finder, list[str]]]
    pages: Sequence[Finder]
    is_list: bool
    assumptions: Assumptions

    def admit(self, batches: Iterable[Iterable[Proposal]]) -> list[Candidate]:
        """The proposals that are worth judging. Each example gives a batch, drawn only if it is needed."""
        filled = {number for number, (_, values) in enumerate(self.examples) if values}
        tried: dict[Rule, Candidate] = {}
        for batch in batches:
            self._admit(batch, tried)
            if any(
                c.right == filled and not c.wrong and c.basis in ("label", "name") for c in tried.values()
            ):
                break
        candidates = _shortlist([candidate for candidate in tried.values() if candidate.right])
        known = [value for _, values in self.examples for value in values[:3]]
        looks = cache(lambda text: max(likeness(text, value) for value in known))
        for candidate in candidates:
            candidate.observe(self.pages, looks, self.is_list)
        return candidates

    def rank(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """The best first."""
        judge = Judge(self.name, candidates, self.examples, self.pages, self.is_list)
        for candidate in candidates:
            candidate.score = judge.score(candidate)
        return sorted(candidates, key=lambda candidate: (len(candidate.wrong), -candidate.score))

    def field(self, candidates: Sequence[Candidate]) -> Field:
        if not candidates:
            return Field((), self.is_list)
        leader = candidates[0]
        if leader.basis == "position" and not self.assumptions.guess:
            rivals = (c for c in candidates if not c.wrong and c.score > 0.7 * leader.score)
            if any(map(leader.is_challenged_by, rivals)):
                return Field((), self.is_list)
        return Field(tuple(self._rules(candidates)), self.is_list)

    def misses(self, field: Field) -> list[int]:
        """Which of the examples the field does not give."""
        return [
            at
            for at, (finder, values) in enumerate(self.examples)
            if squeeze_all(field.read(finder)) != squeeze_all(values)
        ]

    def _admit(self, batch: Iterable[Proposal], tried: dict[Rule, Candidate]) -> None:
        counts: Counter[object] = Counter()
        for rule, basis, place, clue in sorted(batch, key=lambda proposal: -proposal.rule.weight):
            if basis == "position":
                rule = rule._replace(weight=rule.weight * self.assumptions.trust_in_positions)
            counts[basis, place] += 1
            if rule.weight and counts[basis, place] <= MOST_CHECKED:
                if (key := rule._replace(weight=0)) not in tried:
                    tried[key] = Candidate(rule, basis, clue)
                    tried[key].check(self.examples, self.is_list)
                tried[key].places.add(place)
                if rule.weight > tried[key].rule.weight and basis == tried[key].basis:
                    tried[key].rule = rule

    def _rules(self, candidates: Sequence[Candidate]) -> list[Rule]:
        """The best rule and its stand-ins, then spares for the pages on which those find nothing."""
        leader = candidates[0]
        weights = FIRM_WEIGHTS if self.is_list or leader.basis in ("label", "name") else LOOSE_WEIGHTS
        team, standins = [leader], self._standins(candidates)
        while standins and len(team) < len(weights):
            team.append(max(standins, key=lambda candidate: _adds(candidate, team)))
            standins.remove(team[-1])
        spares = []
        settled = {number for member in team for number in member.right | member.wrong}
        for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
            if candidate.right - settled and candidate.wrong <= settled:
                spares.append(candidate.rule)
                settled |= candidate.right
        if leader.basis == "label":
            everywhere = [*(finder for finder, _ in self.examples), *self.pages]
            spares += aliases(self.name, leader.rule, everywhere, guess=self.assumptions.guess)
        rules = [member.rule._replace(weight=weight) for member, weight in zip(team, weights, strict=False)]
        return rules + [rule._replace(weight=SPARE_WEIGHT / 2**rank) for rank, rule in enumerate(spares)]

    def _standins(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        leader = candidates[0]
        sound = [c for c in candidates if c.wrong <= leader.wrong and c.score > 0.35 * leader.score]
        labelled = (c for c in sound if c.basis == "label" and c.places & leader.places)
        label = next((c for c in labelled if c.score > 0.7 * leader.score), None)
        named = {
            place for c in candidates if c.basis == "label" and not c.rule.cut.words for place in c.places
        }
        is_lenient = self.assumptions.guess and not self.is_list
        return [
            candidate
            for candidate in sound[1:]
            if (candidate.may_stand_in_for(leader, 0.85) if is_lenient else candidate.agrees(leader, 1))
            and (leader.finds_several or not candidate.finds_several)  # it would find the next one instead
            and (self._names_it_too(candidate, label, named) if label else _is_as_exact(candidate, leader))
        ]

    def _names_it_too(self, candidate: Candidate, label: Candidate, named: set[Node]) -> bool:
        """Whether what the candidate finds, on a page without the field's label, is still this field.

        `named` are all the places of the value that have some label.
        """
        rule, same_place = candidate.rule, bool(candidate.places & label.places)
        is_kin = max(kinship(self.name, candidate.clue), kinship(label.clue, candidate.clue)) > 0.7
        if candidate.basis == "label":
            return is_kin or (same_place and candidate.clue == label.clue)
        if candidate.basis != "name":
            return False
        if same_place:
            return is_kin or any(NAMING.fullmatch(key) for key, _ in rule.steps[-1].match.attributes)
        return not rule.cut.marks and (is_kin or (self.assumptions.guess and not candidate.places & named))


def _shortlist(candidates: list[Candidate]) -> list[Candidate]:
    """The most trusted few of each sort, so that no one sort crowds out the rest."""
    counts: Counter[object] = Counter()
    ranks = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.rule.weight):
        rule, outcome = candidate.rule, (frozenset(candidate.right), frozenset(candidate.wrong))
        reading = (rule.join, rule.cut, rule.separators, rule.item_cut, rule.attribute, rule.steps[-1:])
        sort = (candidate.basis, frozenset(candidate.places), outcome)
        counts.update([sort, (sort, reading)])
        ranks[candidate] = (
            counts[sort] > 2 and len(candidate.wrong),
            counts[sort, reading] > 2,
            counts[sort],
        )
    return sorted(ranks, key=ranks.__getitem__)[:MOST_TRIED]


def _adds(candidate: Candidate, team: Sequence[Candidate]) -> tuple[int, float]:
    """What a candidate adds to the chosen rules: the pages that only it fills, then how unlike it is."""
    gaps = sum(bool(a) and not any(m.answers[page] for m in team) for page, a in enumerate(candidate.answers))
    alike = sum((m.rule.steps[:1] == candidate.rule.steps[:1]) + (m.places == candidate.places) for m in team)
    return gaps, candidate.score * 0.8**alike


def _is_as_exact(candidate: Candidate, leader: Candidate) -> bool:
    """Whether the candidate asks as much of a value as the leader does: its kind, or its last name."""
    if candidate.basis == "label" and not candidate.places & leader.places:
        # Words beside another occurrence of the value count as a label only if other pages agree.
        return not candidate.rule.cut.words or any(
            a and a == b for a, b in zip(candidate.answers, leader.answers, strict=True)
        )
    if candidate.basis not in ("position", "path"):
        return True
    if leader.rule.kind and candidate.basis == "position":
        return bool(candidate.rule.kind)
    if leader.basis != "name" or not candidate.places & leader.places:
        return True
    names = [value for step in leader.rule.steps for _, value in step.match.attributes]
    return set(" ".join(names[-1:]).split()) <= set(" ".join(candidate.rule.wording).split())
