"""A rule's score: its trust, less what each piece of evidence against it costs."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from statistics import fmean

from usptotempl.page.words import kinship
from usptotempl.rules.learning.candidate import Candidate
from usptotempl.rules.learning.judge.agreement import Agreement, ignores_missing_label, stops_short
from usptotempl.rules.learning.judge.places import Neighbours, is_one_of_links, reads_a_menu
from usptotempl.rules.learning.variants import Checks
from usptotempl.rules.steps import Finder

# The part of a score that is lost where the evidence holds in full. `benchmarks.judge` measures each.
COSTS = {
    "blank": 0.25,  # it finds nothing on the other pages,
    "blank mention": 0.5,  # and rests on words that a sentence may just happen to have
    "outvoted": 0.35,  # other values have more rules behind them. Labels and names are seldom wrong,
    "outvoted place": 0.25,  # paths and positions more often
    "alone": 0.6,  # no other place on the page has its value, though another rule's value has one
    "repeats": 0.5,  # it then also gives several pages the same value, where that rule gives each its own
    "constant": 0.25,  # it gives every page the same value,
    "constant position": 0.6,  # and only counts its way to it
    "without label": 0.3,  # it finds values on pages that lack the field's label
    "short list": 0.4,  # it finds only some of a list's items
    "broken off": 0.25,  # or only a part of a text
    "neighbour": 0.9,  # where its own element is missing, it reads another's
    "one of links": 0.25,  # its place is in a list of links to other pages,
    "picked out": 0.5,  # from which it picks a whole list by position,
    "menu": 0.6,  # or in the site's menu
    "unseen": 0.5,  # a reader does not see its place
}
MERIT_EXPONENT = 3  # how much the form and length of its values count
CONFIRMED_MERIT = 0.92  # of a value that another place has too, however unlike the examples' it is
# The power to which the share of the examples that a rule finds is raised.
MISS_EXPONENT = {"label": 0.5, "name": 0.75, "path": 0.95, "position": 1.05}
NAMED_SO = 0.5  # the kinship from which a label or class is the field's own name


class Judge:
    """Weighs the candidates for the field `name` against each other."""

    def __init__(
        self,
        name: str,
        candidates: Sequence[Candidate],
        examples: Checks,
        pages: Sequence[Finder],
        is_list: bool,
    ) -> None:
        self._name, self._candidates, self._is_list = name, candidates, is_list
        self._filled = sum(bool(values) for _, values in examples)
        self._agreement = Agreement(candidates, examples, pages)
        self._neighbours = Neighbours(candidates, [finder for finder, _ in examples], pages)
        self._confirmed = {each: self._agreement.confirmed(each) for each in candidates}
        self._best_confirmed = sorted(candidates, key=lambda c: (-sum(self._confirmed[c]), -_variety(c)))

    def score(self, candidate: Candidate) -> float:
        found = (len(candidate.right) / self._filled) ** MISS_EXPONENT[candidate.basis]
        least = 0 if candidate.is_counted_out else CONFIRMED_MERIT
        pages = zip(candidate.merits, self._confirmed[candidate], strict=True)
        merit = fmean([max(own, least * is_confirmed) for own, is_confirmed in pages] or [1])
        left = prod(1 - COSTS[name] * strength for name, strength in self.evidence(candidate).items())
        return float(candidate.rule.weight * found * merit**MERIT_EXPONENT * left)

    def evidence(self, candidate: Candidate) -> dict[str, float]:
        """How far each of `COSTS` holds, from 0 to 1."""
        basis, is_single = candidate.basis, not self._is_list
        is_named_so = basis in ("label", "name") and kinship(self._name, candidate.clue) >= NAMED_SO
        is_link = is_single and not is_named_so and all(map(is_one_of_links, candidate.places))
        is_mention = candidate.is_counted_out or _is_in_prose(candidate)
        is_labelled = basis == "label" and not (is_link or is_mention or candidate.is_constant)
        is_counted = basis == "position" or any(step.position > 1 for step in candidate.rule.steps)
        best = next(each for each in self._best_confirmed if each.is_counted_out <= candidate.is_counted_out)
        alone = 0 if is_named_so or is_labelled else self._contested(candidate, best)
        blank, outvoted = (
            fmean([not each for each in candidate.answers] or [0]),
            self._agreement.outvoted(candidate),
        )
        return {
            "blank": blank,
            "blank mention": blank * is_mention,
            "outvoted": outvoted,
            "outvoted place": outvoted * (basis in ("path", "position")),
            "alone": alone,
            "repeats": bool(alone) * max(_variety(best) - _variety(candidate), 0),
            "constant": candidate.is_constant,
            "constant position": candidate.is_constant and is_counted,
            "without label": basis == "position" and ignores_missing_label(candidate, self._candidates),
            "short list": stops_short(candidate, self._candidates),
            "broken off": is_single and self._agreement.breaks_off(candidate, self._candidates),
            "neighbour": is_single and self._neighbours.are_read_by(candidate),
            "one of links": is_link,
            "picked out": self._is_list and is_counted and all(map(is_one_of_links, candidate.places)),
            "menu": is_single and reads_a_menu(candidate),
            "unseen": candidate.is_unseen,
        }

    def _contested(self, candidate: Candidate, other: Candidate) -> float:
        """The share of its values that nothing confirms, where the other has another that is confirmed."""
        ours, theirs = self._confirmed[candidate], self._confirmed[other]
        pages = ((at, answer) for at, answer in enumerate(candidate.answers) if answer)
        return fmean(
            [theirs[at] and not ours[at] and answer != other.answers[at] for at, answer in pages] or [0]
        )


def _is_in_prose(candidate: Candidate) -> bool:
    """Whether its label is only some words beside the value, with no colon."""
    return bool(words := candidate.rule.cut.words) and not {*"".join(words)} & {":", "："}


def _variety(candidate: Candidate) -> float:
    given = list(filter(None, candidate.answers))
    return len(set(given)) / len(given) if given else 1
