"""A rule's score: its trust, less what each piece of evidence against it costs."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from statistics import fmean

from usptotempl.page.words import kinship
from usptotempl.rules.learning.candidate import Candidate
from usptotempl.rules.learning.judge.agreement import Agreement, ignores_missing_label, stops_short
from usptotempl.rules.learning.judge.places import Neighbours, is_one_of_links, reads_a_menu
from usptotempl.rules.steps import Finder

# The power to which the share of the examples that a rule finds is raised.
MISS_EXPONENT = {"label": 0.5, "name": 0.75, "path": 0.95, "position": 1.05}
LIKENESS_EXPONENT = 3  # the power to which the merit of its values is raised
NAMED_SO = 0.5  # the kinship from which a label or class is the field's own name

# The part of a score that is lost where the evidence holds in full. `benchmarks.judge` measures each.
COSTS = {
    "blank": 0.25,  # it finds nothing on the other pages
    "blank mention": 0.5,
    "outvoted": 0.35,  # other values have more rules behind them. Labels and names are seldom wrong,
    "outvoted path": 0.25,  # a path more often,
    "outvoted position": 0.3,  # and a position most
    "alone": 0.6,  # no other place on the page has its value, though another rule's value has one
    "repeats": 0.5,  # it gives pages the same value, where a confirmed rule gives each its own
    "constant": 0.25,  # it gives every page the same value,
    "constant position": 0.6,  # and only counts to it
    "without label": 0.3,  # it finds values on pages that lack the field's label
    "short list": 0.4,  # it finds only some of a list's items
    "neighbour": 0.9,  # where its own element is missing, it reads another's
    "one of links": 0.25,  # its place is in a list of links to other pages
    "menu": 0.6,  # or in the site's menu
    "unseen": 0.5,  # a reader does not see its place
}


def score(
    name: str,
    candidates: Sequence[Candidate],
    examples: Sequence[tuple[Finder, list[str]]],
    pages: Sequence[Finder],
    is_list: bool,
) -> None:
    """Set each candidate's evidence and score."""
    agreement, filled = Agreement(candidates, examples, pages), sum(bool(values) for _, values in examples)
    neighbours = Neighbours(candidates, [finder for finder, _ in examples], pages)
    confirmed = {each: agreement.confirmed(each) for each in candidates}
    by_confirmation = sorted(candidates, key=lambda each: (-sum(confirmed[each]), -_variety(each)))
    for each in candidates:
        is_position, outvoted = each.basis == "position", agreement.outvoted(each)
        is_named_so = each.basis in ("label", "name") and kinship(name, each.clue) >= NAMED_SO
        is_link = not (is_list or is_named_so) and all(map(is_one_of_links, each.places))
        is_mention = each.is_counted_out or _is_in_prose(each)
        is_labelled = each.basis == "label" and not (is_link or is_mention or each.is_constant)
        best = next(other for other in by_confirmation if other.is_counted_out <= each.is_counted_out)
        pages_ = zip(each.answers, best.answers, confirmed[each], confirmed[best], strict=True)
        contested = [is_theirs and not is_ours and a != b for a, b, is_ours, is_theirs in pages_ if a]
        alone = 0 if is_named_so or is_labelled else fmean(contested or [0])
        blank = 1 - fmean(map(bool, each.answers or [(True,)]))
        each.evidence = {
            "blank": blank,
            "blank mention": blank * is_mention,
            "outvoted": outvoted,
            "outvoted path": outvoted * (each.basis == "path"),
            "outvoted position": outvoted * is_position,
            "alone": alone,
            "repeats": bool(alone) * max(_variety(best) - _variety(each), 0),
            "constant": each.is_constant,
            "constant position": each.is_constant
            and (is_position or any(step.position > 1 for step in each.rule.steps)),
            "without label": is_position and ignores_missing_label(each, candidates),
            "short list": stops_short(each, candidates),
            "neighbour": not is_list and neighbours.are_read_by(each),
            "one of links": is_link,
            "menu": not is_list and reads_a_menu(each),
            "unseen": each.is_unseen,
        }
        each.score = weighed(each, filled, COSTS)


def weighed(candidate: Candidate, filled: int, costs: dict[str, float]) -> float:
    """`filled` examples have a value for the field."""
    found = (len(candidate.right) / filled) ** MISS_EXPONENT[candidate.basis]
    left = prod(1 - costs[name] * strength for name, strength in candidate.evidence.items())
    return float(candidate.rule.weight * found * fmean(candidate.merits or [1]) ** LIKENESS_EXPONENT * left)


def _is_in_prose(candidate: Candidate) -> bool:
    """Whether its label is only some words beside the value, with no colon."""
    return bool(words := candidate.rule.cut.words) and not {*"".join(words)} & {":", "："}


def _variety(candidate: Candidate) -> float:
    given = list(filter(None, candidate.answers))
    return len(set(given)) / len(given) if given else 1
