"""Whether rules that rest on different things give the same values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from statistics import fmean

from usptotempl.page import Element
from usptotempl.page.text import text_of
from usptotempl.page.tree import Node, Text, lineage
from usptotempl.page.words import squeeze
from usptotempl.rules.learning.candidate import LIKELY, Answer, Candidate
from usptotempl.rules.learning.variants import Checks
from usptotempl.rules.steps import TEXT, Finder

MANY_PAGES = 0.25  # the share of pages above which a sign is not taken for chance
SHORTEST_ECHO = 4  # characters of a value that a title does not hold by chance
TITLES = {"title": "metadata", "h1": "heading"}  # by tag, with its source


class Agreement:
    """The votes of one field's candidates on each of the unlabelled `pages`."""

    def __init__(self, candidates: Sequence[Candidate], examples: Checks, pages: Sequence[Finder]) -> None:
        self._sources = {each: frozenset(map(_source, each.places)) for each in candidates}
        voters = [each for each in candidates if not (each.is_constant and each.basis == "position")]
        plain = [each for each in voters if not (each.is_unseen or each.is_counted_out)]
        # What is printed whole is not outvoted by a word that happens to stand in a title or a link too.
        self._support = {
            is_plain: [self._backing(plain if is_plain else voters, page) for page in range(len(pages))]
            for is_plain in (True, False)
        }
        self._givers: list[dict[Answer, set[frozenset[object]]]] = [defaultdict(set) for _ in pages]
        for voter in (each for each in candidates if not (each.is_constant or each.wrong)):
            for givers, answer in zip(self._givers, voter.answers, strict=True):
                givers[answer].add(self._sources[voter])
        given = [(page, squeeze(values[0])) for page, values in examples if values]
        echoing = [tag for tag in TITLES if all(value in _title(page, tag) for page, value in given)]
        self._titles = [{tag: _title(page, tag) for tag in echoing} for page in pages]

    def outvoted(self, candidate: Candidate) -> float:
        """How much better other values are backed than its own."""
        support = self._support[not (candidate.is_unseen or candidate.is_counted_out)]
        backing = [votes[each] for each, votes in zip(candidate.answers, support, strict=True) if each]
        return 1 - fmean(backing or [1])

    def confirmed(self, candidate: Candidate) -> list[bool]:
        """For each page, whether its value also stands in another place, as the examples' values do."""
        own = self._sources[candidate]

        def stands_elsewhere(answer: Answer, page: int) -> bool:
            titles = (text for tag, text in self._titles[page].items() if TITLES[tag] not in own)
            is_echoed = len(answer[0]) >= SHORTEST_ECHO and any(answer[0] in text for text in titles)
            return is_echoed or any(map(own.isdisjoint, self._givers[page][answer]))

        answers = [() if candidate.is_constant else answer for answer in candidate.answers]
        return [bool(answer) and stands_elsewhere(answer, page) for page, answer in enumerate(answers)]

    def breaks_off(self, candidate: Candidate, others: Sequence[Candidate]) -> bool:
        """Whether it reads one text node of a value that goes on in emphasis, and no other place agrees."""
        if candidate.rule.join or [step.match.tag for step in candidate.rule.steps[-1:]] != [TEXT]:
            return False
        wholes = (each for each in others if each.places & candidate.places and not each.rule.cut.marks)
        own = self._sources[candidate]
        return any(
            ours
            and theirs
            and ours != theirs
            and ours[0] in theirs[0]
            and not any(map(own.isdisjoint, givers[ours]))
            for whole in wholes
            if whole.basis != "position" and not whole.wrong
            for ours, theirs, givers in zip(candidate.answers, whole.answers, self._givers, strict=True)
        )

    def _backing(self, voters: Sequence[Candidate], page: int) -> dict[Answer, float]:
        """How strongly each answer is backed on one page, the best as 1. Rules of a sort count once."""
        backers: dict[Answer, dict[object, float]] = defaultdict(dict)
        for voter in voters:
            if answer := voter.answers[page]:
                voice, weight = (voter.basis, self._sources[voter]), voter.rule.weight * voter.merits[page]
                backers[answer][voice] = max(backers[answer].get(voice, 0), weight)
        totals = {answer: sum(voices.values()) for answer, voices in backers.items()}
        best = max(totals.values(), default=1)
        return defaultdict(float, {answer: total / best for answer, total in totals.items()})


def _source(place: Node) -> object:
    """Copies of one thing are one witness: all that a page tells machines, or a link's text and address."""
    elements = [each for each in lineage(place) if not isinstance(each, Text)]
    tags = {each.tag for each in elements}
    if len(elements) == 1 or tags & {"title", "meta", "link"}:
        return "metadata"
    return "heading" if "h1" in tags else next((each for each in elements if each.tag == "a"), place)


def _title(page: Finder, tag: str) -> str:
    if (_title, tag) not in page.texts:
        titles: list[Element] = list(islice(page.root.iter(tag), 1))
        page.texts[_title, tag] = squeeze(text_of(titles))
    return page.texts[_title, tag]


def ignores_missing_label(candidate: Candidate, others: Sequence[Candidate]) -> bool:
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


def stops_short(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether a sound rule finds the same list with more items in it."""
    never_splits = all(len(answer) < 2 for answer in candidate.answers)
    for other in others:
        is_sound = not other.wrong and other.basis in ("label", "name", candidate.basis)
        if _walks_from_label(candidate) and not _walks_from_label(other):
            continue  # its further items may stand under another label
        is_wider = other.rule.join > candidate.rule.join or (
            other.rule.separators and not candidate.rule.separators
        )
        # One that is wider by a likely item on a page or two has met an item in other markup.
        differing = [
            b for a, c, b in zip(candidate.answers, other.answers, other.merits, strict=True) if a and a != c
        ]
        is_rarely_wider = (
            len(differing) <= MANY_PAGES * len(other.answers) and min(differing or [1]) >= LIKELY
        )
        may_run_over = is_wider and not (never_splits or is_rarely_wider)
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
