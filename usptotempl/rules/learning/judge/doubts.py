"""Where the evidence does not settle a value, since a rule for another place has nearly as good a claim.

Where two such rules disagree on real pages, the leader is right about half the time if the other has nine
tenths of its score, and five times in six if it has seven tenths.
"""

from __future__ import annotations

from collections.abc import Sequence

from usptotempl.page.tree import lineage
from usptotempl.page.words import kinship
from usptotempl.rules.learning.candidate import Candidate
from usptotempl.rules.learning.routes import bare
from usptotempl.rules.learning.text_judge import FEW_PAGES
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import Match

TIED, CLOSE = 0.9, 0.7  # of the leader's score
MOST_RIVALS = 2
BADGE_TAGS = ("b", "em", "i", "small", "span", "strong")


def rivals_of(name: str, leader: Candidate, witnesses: Sequence[Candidate]) -> list[Candidate]:
    """The rules that make the value null where they give another. With few pages, any may come to."""
    rivals: list[Candidate] = []
    if any(bare(node).tag == "h1" for place in leader.places for node in lineage(place)):
        return []  # a page's heading is its own
    for other in _challengers(name, leader, witnesses, TIED):
        is_new = all(other.places.isdisjoint(rival.places) for rival in rivals)
        if is_new and (len(leader.answers) < FEW_PAGES or _disputed(leader, other)):
            rivals.append(other)
    return rivals[:MOST_RIVALS]


def from_the_end(leader: Candidate) -> list[Rule]:
    """A rival for a rule that reads the only bare `span` in its place. Of two, either may be a badge."""
    rule = leader.rule
    last = rule.steps[-1] if rule.steps else None
    is_bare = (
        last and last.match == Match(last.match.tag) and last.match.tag in BADGE_TAGS and not last.position
    )
    if not (last and is_bare) or rule.join or leader.finds_several or leader.basis == "label":
        return []
    return [rule._replace(steps=(*rule.steps[:-1], last._replace(position=-1)))]


def pages_in_doubt(name: str, leader: Candidate, witnesses: Sequence[Candidate]) -> set[int]:
    """Among the unlabelled pages. All are, if the rule finds nothing on any of them."""
    if len(leader.answers) >= FEW_PAGES and not any(leader.answers):
        return {
            at for other in witnesses for at, answer in enumerate(other.answers) if answer and not other.wrong
        }
    return {at for other in _challengers(name, leader, witnesses, CLOSE) for at in _disputed(leader, other)}


def _disputed(one: Candidate, other: Candidate) -> list[int]:
    """The pages on which they differ, unless all that differs on most is that a copy is cut short."""
    pairs = enumerate(zip(one.answers, other.answers, strict=True))
    differing = {at: ("".join(a), "".join(b).rstrip(".")) for at, (a, b) in pairs if a and b and a != b}
    is_copy = 2 * sum(ours.startswith(theirs) for ours, theirs in differing.values()) > len(differing)
    return [] if is_copy else list(differing)


def _challengers(
    name: str, leader: Candidate, witnesses: Sequence[Candidate], least: float
) -> list[Candidate]:
    return [
        other
        for other in witnesses
        if other.places.isdisjoint(leader.places)
        and other.score >= least * leader.score
        and other.right >= leader.right
        and other.wrong <= leader.wrong
        and other.is_unseen <= leader.is_unseen  # visible text wins
        and kinship(name, other.clue) >= kinship(name, leader.clue)  # and the field's name breaks a tie
    ]
