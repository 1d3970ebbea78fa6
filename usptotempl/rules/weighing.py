"""Choosing a field's rules: right on the examples, steady on the other pages, and never a guess."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from usptotempl.rules.nodes import Node
from usptotempl.rules.proposals import Proposal
from usptotempl.rules.routes import NAMING, Basis
from usptotempl.rules.rule import Field, Rule
from usptotempl.rules.steps import Finder
from usptotempl.rules.text import kinship, likeness, squeeze_all

MOST_TRIED = 60
MOST_KEPT = 5
MOST_ITEMS = 20  # of a list, enough to judge it by
# What finding nothing on a page is worth, beside about 0.9 for a likely value. A missing label
# means a missing field, but a missing path more often means a brittle rule.
SILENCE: dict[Basis, float] = {"label": 0.75, "name": 0.45, "path": 0.3, "position": 0.2}
# What being outvoted costs. A name or a label does not slip, so there it may be the others that are wrong.
DISSENT: dict[Basis, float] = {"label": 0.25, "name": 0.25, "path": 0.4, "position": 0.5}

Answer = tuple[str, ...]


@dataclass
class Candidate:
    rule: Rule
    basis: Basis
    says: str
    places: set[Node]
    right: frozenset[int] = frozenset()  # the examples whose value it finds
    fit: float = 0.0
    answers: Sequence[Answer] = ()  # on the unlabelled pages, squeezed
    merits: Sequence[float] = ()
    is_constant: bool = False
    score: float = 0.0


def choose(
    name: str,
    proposals: Iterable[Iterable[Proposal]],
    examples: Sequence[tuple[Finder, list[str]]],
    pages: Sequence[Finder],
    *,
    is_list: bool,
) -> Field:
    """`proposals` come in a batch from each example. Further batches are drawn only while needed."""
    tried: dict[Rule, Candidate] = {}
    for batch in proposals:
        for rule, basis, place, says in batch:
            if (key := rule._replace(weight=0)) not in tried:
                tried[key] = Candidate(rule, basis, says, set())
                _check(tried[key], examples, is_list)
            tried[key].places.add(place)
        if not is_list and any(
            c.fit == len(examples) and c.basis in ("label", "name") for c in tried.values()
        ):
            break
    candidates = _shortlist(
        [candidate for candidate in tried.values() if candidate.right or candidate.fit > 0]
    )
    if not candidates:
        return Field((), is_list)
    known = [value for _, values in examples for value in values[:3]]
    for candidate in candidates:
        _try(candidate, pages, known, is_list)
    _score(candidates, is_list)
    candidates.sort(key=lambda candidate: (-candidate.fit, -candidate.score))
    team = _team(name, candidates)
    # The leader loses only to two others that agree.
    weights = [1.0, 0.6, 0.5, 0.2, 0.1, *[0.05] * len(team)]
    return Field(tuple(c.rule._replace(weight=w) for c, w in zip(team, weights, strict=False)), is_list)


def _check(candidate: Candidate, examples: Sequence[tuple[Finder, list[str]]], is_list: bool) -> None:
    """A wrong value counts against a rule. Finding nothing only fails to count for it."""
    for number, (finder, values) in enumerate(examples):
        found = squeeze_all(candidate.rule.read(finder, MOST_ITEMS + len(values) if is_list else 1))
        wanted = squeeze_all(values)
        if found == wanted:
            candidate.fit += 1
            candidate.right |= {number} if wanted else set()
        elif found:
            shared = len(set(found) & set(wanted)) / max(len(found), len(wanted))
            candidate.fit += 0.9 * shared if shared else -0.5


def _shortlist(candidates: list[Candidate]) -> list[Candidate]:
    """The most trusted few of each basis at each place, so that no one of them crowds out the rest."""
    ranks: dict[object, int] = defaultdict(int)
    ranked: list[tuple[bool, float, int, int, Candidate]] = []
    for candidate in sorted(candidates, key=lambda candidate: -candidate.rule.weight):
        group = (candidate.basis, frozenset(candidate.places), candidate.fit, candidate.rule[1:-2])
        ranks[group] += 1
        ranked.append((ranks[group] > 3, -candidate.fit, ranks[group], len(ranked), candidate))
    return [entry[-1] for entry in sorted(ranked)[:MOST_TRIED]]


def _try(candidate: Candidate, pages: Sequence[Finder], known: Sequence[str], is_list: bool) -> None:
    answers, merits = [], []
    for page in pages:
        found = candidate.rule.read(page, MOST_ITEMS if is_list else 2)
        taken = found if is_list else found[:1]
        answers.append(squeeze_all([text[:200] + text[200:][-50:] for text in taken]))
        if not found:
            merits.append(SILENCE[candidate.basis])
            continue
        likenesses = [max(likeness(text, value) for value in known) for text in taken[:6]]
        looks = (min(likenesses) + fmean(likenesses)) / 2
        is_ambiguous = not is_list and len(set(found)) > 1
        merits.append(min(1, 0.35 + 0.85 * looks) * (0.85 if is_ambiguous else 1))
    candidate.answers, candidate.merits = answers, merits
    given = list(filter(None, answers))
    candidate.is_constant = len(given) > 2 and len(set(given)) == 1


def _score(candidates: Sequence[Candidate], is_list: bool) -> None:
    """Trust beforehand, times likely values, times agreement with the other rules, times variety."""
    support = [_support(candidates, page) for page in range(len(candidates[0].answers))]
    for candidate in candidates:
        candidate.score = candidate.rule.weight
        found = [(answer, votes) for answer, votes in zip(candidate.answers, support, strict=True) if answer]
        if candidate.answers:
            candidate.score *= fmean(candidate.merits) ** 2 * (0.8 + 0.2 * len(found) / len(support))
        if found:
            dissent = 1 - fmean(votes[answer] for answer, votes in found)
            candidate.score *= 1 - DISSENT[candidate.basis] * dissent
        if candidate.is_constant:
            # Most likely a menu entry that happens to equal the example's value.
            candidate.score *= 0.5 if candidate.basis == "position" else 0.75
        if is_list and not candidate.rule.separators[1:] and any(len(answer) > 1 for answer, _ in found):
            candidate.score *= 1.15


def _support(candidates: Sequence[Candidate], page: int) -> dict[Answer, float]:
    """How strongly each answer is backed on one page, the best as 1. Rules of a kind count once."""
    backers: dict[Answer, dict[object, float]] = defaultdict(dict)
    for candidate in candidates:
        if (answer := candidate.answers[page]) and not (
            candidate.is_constant and candidate.basis == "position"
        ):
            voice = (candidate.basis, frozenset(candidate.places))
            weight = candidate.rule.weight * candidate.merits[page]
            backers[answer][voice] = max(backers[answer].get(voice, 0), weight)
    totals = {answer: sum(voices.values()) for answer, voices in backers.items()}
    best = max(totals.values(), default=1)
    return defaultdict(float, {answer: total / best for answer, total in totals.items()})


def _team(name: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The best rule, those needed for examples that it misses, and those that may safely stand in."""
    leader = candidates[0]
    team, covered = [leader], set(leader.right)
    for candidate in candidates[1:]:
        if candidate.right - covered and candidate.fit >= len(candidate.right):
            team.append(candidate)
            covered |= candidate.right
    at_home = [c for c in candidates if c.places & leader.places and c.fit == leader.fit]
    labelled = next((c for c in at_home if c.basis == "label" and c.score > 0.7 * leader.score), None)
    named = {place for c in candidates if c.basis == "label" and not c.rule.cut.words for place in c.places}
    standins = [
        candidate
        for candidate in candidates[1:]
        if candidate.fit == leader.fit
        and candidate.score > 0.35 * leader.score
        and _agrees(candidate, leader)
        and _may_stand_in(name, candidate, leader, labelled, named)
    ]
    # First those that fill pages which the others leave empty, then those unlike the others.
    while standins and len(team) < MOST_KEPT:
        team.append(max(standins, key=lambda candidate: _adds(candidate, team)))
        standins = [candidate for candidate in standins if candidate is not team[-1]]
    return list({id(member): member for member in team}.values())


def _adds(candidate: Candidate, team: Sequence[Candidate]) -> tuple[int, float]:
    gaps = sum(bool(a) and not any(m.answers[page] for m in team) for page, a in enumerate(candidate.answers))
    alike = sum((m.rule.steps[:1] == candidate.rule.steps[:1]) + (m.places == candidate.places) for m in team)
    return gaps, candidate.score * 0.8**alike


def _agrees(candidate: Candidate, leader: Candidate) -> bool:
    both = [
        ours == theirs
        for ours, theirs in zip(candidate.answers, leader.answers, strict=True)
        if ours and theirs
    ]
    return not both or fmean(both) >= 0.85


def _may_stand_in(
    name: str, candidate: Candidate, leader: Candidate, labelled: Candidate | None, named: set[Node]
) -> bool:
    """Whether a value that the candidate finds where the leader finds none is still this field's.

    `labelled` is a good rule that finds the leader's place by its label; `named` are all places with a label.
    """
    rule, same_place = candidate.rule, bool(candidate.places & leader.places)
    if labelled:
        is_kin = max(kinship(name, candidate.says), kinship(labelled.says, candidate.says)) > 0.7
        if candidate.basis == "label":
            return same_place or is_kin
        if same_place:
            is_named = any(NAMING.fullmatch(key) for step in rule.steps for key, _ in step.match.attributes)
            return candidate.basis == "name" and (is_kin or is_named)
        return candidate.basis == "name" and not any(rule.cut) and (is_kin or not candidate.places & named)
    if candidate.basis == "position" and leader.rule.kind and not rule.kind:
        return False
    if leader.basis == "name" and candidate.basis in ("position", "path") and same_place:
        return _ends_alike(rule, leader.rule)
    return True


def _ends_alike(rule: Rule, leader: Rule) -> bool:
    """Whether the rule also asks for the last name that the leader asks for."""
    names = [step.match.attributes for step in leader.steps if step.match.attributes]
    asked = {word for step in rule.steps for _, value in step.match.attributes for word in value.split()}
    return not names or all(set(value.split()) <= asked for _, value in names[-1])
