"""A proposed rule, and how it fared on the examples and on the unlabelled pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import TypeAlias

from usptotempl.page.tree import Node
from usptotempl.page.words import squeeze_all
from usptotempl.rules.learning.routes import Basis
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import Finder

MOST_ITEMS = 10  # of a list, enough to judge it by
LIKELY = 0.85  # the merit of a value that looks like the examples'
# The merit of finding nothing on a page, beside 1 for a likely value. A missing label
# means a missing field, but a missing path more often means a brittle rule.
EMPTY_MERIT: dict[Basis, float] = {"label": 0.75, "name": 0.5, "path": 0.3, "position": 0.2}
LEAST_MERIT, MERIT_PER_LIKENESS = 0.35, 0.85  # of a value that is found
MISS_EXPONENT = 1.25  # less the empty merit, the power to which the share of examples found is raised
COVERAGE_WEIGHT = 0.2  # the part of a score that depends on how many pages the rule fills
# The part of a score that is lost if other rules outvote it on every page. Labels and names are seldom wrong.
OUTVOTED_COST: dict[Basis, float] = {"label": 0.25, "name": 0.25, "path": 0.4, "position": 0.5}
# Factors for a rule that finds:
AMBIGUOUS = 0.85  # several different values where one is wanted
CONSTANT, CONSTANT_POSITION = 0.75, 0.5  # the same value on every page, most likely a menu entry
WITHOUT_LABEL = 0.7  # values on pages that lack the field's label
SHORT_LIST = 0.6  # only some of a list's items
MANY_PAGES = 0.25  # the share of pages above which a sign is not taken for chance

Answer: TypeAlias = tuple[str, ...]


@dataclass(eq=False)
class Candidate:
    rule: Rule
    basis: Basis
    clue: str
    places: set[Node] = field(default_factory=set)
    right: set[int] = field(default_factory=set)  # the examples whose value it finds
    wrong: set[int] = field(default_factory=set)  # those on which it finds something else
    answers: list[Answer] = field(default_factory=list)  # on the unlabelled pages, squeezed
    merits: list[float] = field(default_factory=list)
    score: float = 0.0
    finds_several: bool = False  # on an example, where one value is wanted

    def check(self, examples: Sequence[tuple[Finder, list[str]]], is_list: bool) -> None:
        for number, (finder, values) in enumerate(examples):
            if found := self.rule.read(finder, len(values) + 1 if is_list else 2):
                if not is_list:
                    self.finds_several |= len(set(found)) > 1
                    del found[1:]
                (self.right if squeeze_all(found) == squeeze_all(values) else self.wrong).add(number)

    def observe(self, pages: Sequence[Finder], looks: Callable[[str], float], is_list: bool) -> None:
        """`looks` says how like the examples' values a text is."""
        for page in pages:
            found = self.rule.read(page, MOST_ITEMS if is_list else 2)
            taken = [text[:200] + text[200:][-50:] for text in (found if is_list else found[:1])]
            self.answers.append(squeeze_all(taken))
            if not found:
                self.merits.append(EMPTY_MERIT["name" if self.rule.kind else self.basis])
                continue
            likenesses = [looks(text) for text in found[: len(taken)]]
            likeness = (min(likenesses) + sum(likenesses) / len(likenesses)) / 2
            is_ambiguous = not is_list and len(set(found)) > 1
            merit = min(1, LEAST_MERIT + MERIT_PER_LIKENESS * likeness)
            self.merits.append(merit * AMBIGUOUS if is_ambiguous else merit)

    @property
    def is_constant(self) -> bool:
        given = list(filter(None, self.answers))
        return len(given) > 2 and len(set(given)) == 1

    def is_challenged_by(self, other: Candidate) -> bool:
        """Whether on some page the other finds a different value, which looks no less likely."""
        pages = zip(self.answers, other.answers, self.merits, other.merits, strict=True)
        return any(ours and theirs and ours != theirs and b >= a for ours, theirs, a, b in pages)

    def agrees(self, other: Candidate, least: float) -> bool:
        both = [a == b for a, b in zip(self.answers, other.answers, strict=True) if a and b]
        return not both or fmean(both) >= least


def score(candidates: Sequence[Candidate], filled: int) -> None:
    """Set each candidate's score, from its rule's weight. `filled` examples have a value for the field."""
    voters = [each for each in candidates if not (each.is_constant and each.basis == "position")]
    support = [_support(voters, page) for page in range(len(candidates[0].answers))]
    for candidate in candidates:
        backing = [votes[answer] for answer, votes in zip(candidate.answers, support, strict=True) if answer]
        exponent = MISS_EXPONENT - EMPTY_MERIT[candidate.basis]
        value = candidate.rule.weight * (len(candidate.right) / filled) ** exponent
        if support:
            coverage = 1 - COVERAGE_WEIGHT + COVERAGE_WEIGHT * len(backing) / len(support)
            value *= fmean(candidate.merits) ** 2 * coverage
        if backing:
            value *= 1 - OUTVOTED_COST[candidate.basis] * (1 - fmean(backing))
        if candidate.is_constant:
            value *= CONSTANT_POSITION if candidate.basis == "position" else CONSTANT
        if candidate.basis == "position" and _ignores_missing_label(candidate, candidates):
            value *= WITHOUT_LABEL
        candidate.score = value * (SHORT_LIST if _stops_short(candidate, candidates) else 1)


def _support(voters: Sequence[Candidate], page: int) -> dict[Answer, float]:
    """How strongly each answer is backed on one page, the best as 1. Rules of a sort count once."""
    backers: dict[Answer, dict[object, float]] = defaultdict(dict)
    for voter in voters:
        if answer := voter.answers[page]:
            voice = (voter.basis, frozenset(voter.places))
            backers[answer][voice] = max(
                backers[answer].get(voice, 0), voter.rule.weight * voter.merits[page]
            )
    totals = {answer: sum(voices.values()) for answer, voices in backers.items()}
    best = max(totals.values(), default=1)
    return defaultdict(float, {answer: total / best for answer, total in totals.items()})


def _ignores_missing_label(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether it goes on finding values, most likely a neighbour's, on many pages that lack their label."""
    return any(
        sum(bool(ours) and not theirs for ours, theirs in zip(candidate.answers, other.answers, strict=True))
        > MANY_PAGES * len(other.answers)
        for other in others
        if other.basis == "label" and not other.wrong and other.places & candidate.places
        if any(other.answers) and not other.rule.cut.words and candidate.agrees(other, 1)
    )


def _walks_from_label(candidate: Candidate) -> bool:
    walks = any(step.axis in ("next", "previous", "below") for step in candidate.rule.steps)
    return candidate.basis == "label" and (walks or bool(candidate.rule.cut.words))


def _stops_short(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether a sound rule finds the same list with more items in it."""
    never_splits = all(len(answer) < 2 for answer in candidate.answers)
    for other in others:
        is_sound = not other.wrong and other.basis in ("label", "name", candidate.basis)
        if _walks_from_label(candidate) and not _walks_from_label(other):
            continue  # its further items may stand under another label
        is_wider = other.rule.join > candidate.rule.join or (
            other.rule.separators and not candidate.rule.separators
        )
        may_run_over = is_wider and not never_splits
        if is_sound and other.places & candidate.places and not may_run_over:
            pages = zip(candidate.answers, other.answers, candidate.merits, other.merits, strict=True)
            longer = [
                (set(ours) < set(theirs), merit > own)
                for ours, theirs, own, merit in pages
                if 0 < len(ours) < len(theirs) and merit >= LIKELY
            ]
            # A comma on a few pages is part of a name. On many pages it is a separator.
            splits_better = sum(is_likelier for _, is_likelier in longer) > MANY_PAGES * len(
                candidate.answers
            )
            if any(adds for adds, _ in longer) or (never_splits and splits_better):
                return True
    return False
