"""A proposed rule, and how it fared on the examples and on the unlabelled pages."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import TypeAlias

from usptotempl.page.tree import Node
from usptotempl.page.words import has_word, squeeze_all
from usptotempl.rules.learning.routes import Basis
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import Finder

MOST_ITEMS = 10  # of a list, enough to judge it by
LIKELY = 0.85  # the merit of a value that looks like the examples'
# The merit of finding nothing on a page, beside 1 for a likely value. A missing label
# means a missing field, but a missing path more often means a brittle rule.
EMPTY_MERIT: dict[Basis, float] = {"label": 0.83, "name": 0.63, "path": 0.45, "position": 0.34}
LEAST_MERIT, MERIT_PER_LIKENESS = 0.35, 0.85  # of a value that is found
AMBIGUOUS = 0.85  # the factor for several different values where one is wanted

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
    def is_unseen(self) -> bool:
        """Whether it reads an attribute, embedded JSON or hidden text."""
        return bool(self.rule.json or self.rule.attribute or not self.rule.as_seen)

    @property
    def is_counted_out(self) -> bool:
        """Whether it cuts the value out of other text by counting spaces or punctuation."""
        return any(mark.nth and not has_word(mark.text) for mark in self.rule.cut.marks)

    @property
    def is_constant(self) -> bool:
        given = list(filter(None, self.answers))
        return len(given) > 2 and len(set(given)) == 1

    def is_challenged_by(self, other: Candidate) -> bool:
        """Whether on some page the other finds a different value, which looks no less likely."""
        pages = zip(self.answers, other.answers, self.merits, other.merits, strict=True)
        return any(ours and theirs and ours != theirs and b >= a for ours, theirs, a, b in pages)

    def may_stand_in_for(self, other: Candidate, least: float) -> bool:
        """Whether they agree on this share of the pages on which its own value is not far likelier."""
        pages = zip(self.answers, other.answers, self.merits, other.merits, strict=True)
        both = [ours == theirs for ours, theirs, a, b in pages if ours and theirs and AMBIGUOUS * a < b]
        return fmean(both) >= least if both else self.agrees(other, least)

    def agrees(self, other: Candidate, least: float) -> bool:
        """Whether they give one value on this share of the pages where both give any."""
        both = [a == b for a, b in zip(self.answers, other.answers, strict=True) if a and b]
        return not both or fmean(both) >= least
