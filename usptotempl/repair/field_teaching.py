"""New rules for a user's fields in a changed layout, and the choice between those and the old ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from usptotempl.page import Page
from usptotempl.page.figures import figure_of
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.repair.disputes import is_disputed
from usptotempl.repair.evidence import Outcome, goes_by_wording, has_strayed, is_anchored, passes
from usptotempl.repair.field_check import FAULTS, FieldCheck
from usptotempl.repair.field_stats import FEWEST_PAGES, FieldStats, shape_of
from usptotempl.repair.loop import learn_and_check
from usptotempl.repair.values import squeezed
from usptotempl.rules import Rules, learn
from usptotempl.rules.layout import NO_LAYOUT, Layout
from usptotempl.rules.learning.weighing import SPARE_WEIGHT
from usptotempl.rules.value_types import is_filled

Lessons: TypeAlias = Sequence[tuple[Page, Mapping[str, Any]]]

MOST_TEACHERS = 24  # for one field
FIRST_EXAMPLES = 2
LONE_EXAMPLES = 4
UNLABELLED_PAGES = 10


class RepairedRules(NamedTuple):
    """Rules for a changed layout. A field that could not be repaired gives nothing there."""

    rules: Rules
    fields: tuple[str, ...]  # those that were repaired
    disputed: tuple[str, ...]  # those whose witnesses disagree


@dataclass
class FieldTeacher:
    """Repairs the `wanted` fields of `known[0]`. The rest of `known` are the kind's other rules.

    `infer` gives lessons from labels and structure, for fields that remembered values say nothing about.
    With `in_place`, the pages still have the layout of `known[0]`, and what stands at a field's own label
    is the field, unless it is among the `moved`.
    """

    known: Sequence[Rules]
    wanted: set[str]
    stats_by_field: Mapping[str, FieldStats]
    infer: Callable[[], Sequence[Lessons]]
    in_place: bool
    moved: set[str]
    pages: Sequence[Page]  # of the changed layout

    def repair(self, lessons: Lessons) -> RepairedRules:
        """`lessons` are the pages that came back, with their remembered values."""
        own = self.known[0]
        parts, learned, disputed = {name: _only(own, name) for name in own.fields}, [], []
        for name in filter(self.wanted.__contains__, own.fields):
            old, check = parts[name], self._check(name, lessons)
            if self.in_place and self._holds(old, check):
                continue
            is_harmless = self.in_place and not self._misreads(old, check)
            if self._is_disputed(check, lessons):
                disputed.append(name)
            new = None if name in disputed else self._relearned(check)
            if new and is_harmless:
                new = self._beside(old, new, name)
            if new and self.in_place and not self._is_better(new, old, check):
                continue
            if new:
                parts[name] = new
                learned.append(name)
            elif not is_harmless:
                parts[name] = Rules({name: own.fields[name].emptied()}, NO_LAYOUT)
        return RepairedRules(self._joined(parts), tuple(learned), tuple(disputed))

    def _check(self, name: str, lessons: Lessons) -> FieldCheck:
        """Teachers that have the field are never crowded out by those that lack it."""
        known = [(page, values[name]) for page, values in lessons if name in values]
        filled = [pair for pair in known if is_filled(pair[1])][:MOST_TEACHERS]
        blank = [pair for pair in known if not is_filled(pair[1])][: MOST_TEACHERS // 2]
        old = next(
            (each for each in self._known(name) if each.fields[name].rules), _only(self.known[0], name)
        )
        return FieldCheck(name, dict(filled + blank), self.stats_by_field.get(name, FieldStats()), old)

    def _known(self, name: str) -> list[Rules]:
        return [_only(rules, name) for rules in self.known if name in rules.fields]

    def _is_disputed(self, check: FieldCheck, lessons: Lessons) -> bool:
        if not check.is_quantity:
            return False
        name = check.name
        taken = {page: [value for key, value in values.items() if key != name] for page, values in lessons}
        return is_disputed(name, check.left, self._known(name), check.stats, taken)

    def _relearned(self, check: FieldCheck) -> Rules | None:
        name = check.name
        if rules := self._taught(check):
            return self._at_one_name(rules, check) or rules
        for lessons in self.infer():
            rules = self._taught(self._check(name, lessons), is_inferred=True)
            if rules and passes(Counter(check.outcomes(rules).values()), least=0):
                return rules
        # What the page names for itself, such as its heading, needs no teacher. But texts do not all change
        # at once, as figures may: if they have, the name now stands for something else.
        least = len(check.filled) >= FEWEST_PAGES and not all(map(figure_of, check.filled.values()))
        for rules in () if self.in_place else self._known(name):
            named = _by_wording(rules, name)
            if passes(Counter(check.outcomes(named).values()), least=least) and self._is_plausible(
                named, check
            ):
                return named
        return None

    def _taught(self, check: FieldCheck, is_inferred: bool = False) -> Rules | None:
        """Of the rules that pass, those with the fewest failures. Known ones win a tie with new ones."""
        if not (teachers := check.teachers()):
            return None
        judge = partial(check.verdict, is_inferred=is_inferred)
        verdicts = [(rules, judge(rules, ())) for rules in self._known(check.name)]
        passed = [(rules, len(verdict.failures)) for rules, verdict in verdicts if verdict.passes]
        # In a new layout, a stand-in that is right by luck is no match for a rule that is learned there.
        firm = [each for each in passed if self.in_place or self._is_firm(each[0], check)]
        if not any(failures == 0 for _, failures in firm):
            new = learn_and_check(
                teachers,
                partial(self._learned, check.name),
                judge,
                first_examples=FIRST_EXAMPLES,
                fewest_examples=is_inferred,
                is_filled=is_filled,
            )
            firm += [(new, len(judge(new, ()).failures))] if new else []
        return min(firm + passed, key=lambda each: each[1])[0] if firm + passed else None

    def _learned(self, name: str, examples: Mapping[Page, Any]) -> Rules:
        others = self.pages[:: len(self.pages) // UNLABELLED_PAGES + 1]
        lessons = [(page, {name: value}) for page, value in examples.items()]
        return _only(learn(lessons, others, strict=False), name)

    def _at_one_name(self, best: Rules, check: FieldCheck) -> Rules | None:
        """For a figure that stood at one label or name: rules that do so again, if the `best` do not.

        When a sale begins the old price stays on the page, and rules that fit every teacher follow it there.
        """
        name = check.name
        old = self.known[0].fields[name]
        if not (check.is_quantity and old.rules and goes_by_wording(old.rules[0])):
            return None
        if old.rules[-1].weight <= SPARE_WEIGHT:
            return None
        lone = (self._learned(name, {page: check.left[page]}) for page in list(check.left)[:LONE_EXAMPLES])
        for rules in chain([best], lone):
            steps = (step for rule in rules.fields[name].rules[:1] for step in rule.steps)
            counts_back = any(step.axis == "previous" for step in steps)  # what follows a value is no label
            if not counts_back and all(is_anchored(rules, name, page) for page in check.left):
                found = Counter(check.outcomes(rules).values())
                if found[Outcome.SAME] > found.pop(Outcome.OTHER, 0) and passes(found, least=3):
                    return rules
        return None

    def _is_firm(self, rules: Rules, check: FieldCheck) -> bool:
        """Whether it is the leading rule that reads the field."""
        field = rules.fields[check.name]
        alone = rules._replace(fields={check.name: field._replace(rules=field.rules[:1])})
        return all(alone.extract(page) == rules.extract(page) for page in list(check.left)[:3])

    def _beside(self, old: Rules, new: Rules, name: str) -> Rules:
        """Both, for a site that serves both layouts. The old keep each value at their own label or name."""
        both = _followed_by(new, old, name)
        kept = (page for page in self.pages if is_anchored(old, name, page))
        is_same = all(both.extract(page) == old.extract(page) for page in kept)
        return both if is_same else _followed_by(old, new, name)

    def _is_better(self, new: Rules, old: Rules, check: FieldCheck) -> bool:
        """Whether they give more of the remembered values. Where none says, they must fill blanks."""
        ours, theirs = (Counter(check.outcomes(rules).values()) for rules in (new, old))
        if ours[Outcome.SAME] != theirs[Outcome.SAME]:
            return ours[Outcome.SAME] > theirs[Outcome.SAME]
        if sum(ours[fault] for fault in FAULTS) < sum(theirs[fault] for fault in FAULTS):
            return True
        pairs = [(new.extract(page)[check.name], old.extract(page)[check.name]) for page in self.pages]
        is_wrong = self._misreads(old, check)
        return any(a != b and (is_wrong or not is_filled(b)) for a, b in pairs)

    def _holds(self, rules: Rules, check: FieldCheck) -> bool:
        """Whether the rules still read the field on their own layout."""
        outcomes = self._trusting(rules, check)
        if outcomes[Outcome.MISSED] or outcomes[Outcome.GONE] > outcomes[Outcome.SAME]:
            return False
        is_checked = outcomes[Outcome.SAME] + outcomes[Outcome.CHANGED] > 0
        is_clean = not outcomes[Outcome.OTHER] and passes(outcomes, least=0)
        return is_clean and (is_checked or self._is_plausible(rules, check))

    def _misreads(self, rules: Rules, check: FieldCheck) -> bool:
        """Whether the rules give wrong values, and not just blanks."""
        outcomes, now = self._trusting(rules, check), FieldStats()
        del outcomes[Outcome.MISSED]
        for page in self.pages:
            if not is_anchored(rules, check.name, page):
                now.note(shape_of(rules.extract(page)[check.name]))
        return not passes(outcomes, least=0) or bool(check.stats.odd_values(now))

    def _trusting(self, rules: Rules, check: FieldCheck) -> Counter[Outcome]:
        """Outcomes on the rules' own layout."""
        name, outcomes = check.name, check.outcomes(rules)
        changed = (page for page, each in outcomes.items() if each is Outcome.CHANGED)
        strays = [page for page in changed if has_strayed(rules, name, page, check.truths[page])]
        if len(strays) > max(1, len(check.filled) / 2):
            outcomes |= dict.fromkeys(strays, Outcome.GARBLED)
        return Counter(
            Outcome.CHANGED
            if each in FAULTS and name not in self.moved and is_anchored(rules, name, page)
            else each
            for page, each in outcomes.items()
        )

    def _is_plausible(self, rules: Rules, check: FieldCheck) -> bool:
        return check.stats.fits([rules.extract(page)[check.name] for page in self.pages])

    def _joined(self, parts: Mapping[str, Rules]) -> Rules:
        fields = {name: part.fields[name] for name, part in parts.items()}
        listings = {key: listing for part in parts.values() for key, listing in part.listings.items()}
        rules = Rules(fields, self.known[0].layout, listings)
        if self.in_place:
            return rules
        found = [rules.extract(page) for page in self.pages]
        usual = [
            name for name in fields if sum(bool(squeezed(each[name])) for each in found) >= 0.8 * len(found)
        ]
        return rules._replace(layout=Layout.of(list(map(with_divs_closed, self.pages)), usual))


def differing_fields(rules: Rules, others: Rules) -> list[str]:
    """The fields that these rules read in another way."""
    return [n for n in rules.fields if n not in others.fields or _only(rules, n) != _only(others, n)]


def _only(rules: Rules, name: str) -> Rules:
    """One field's rules. Its listing takes its name, so that fields from several rules can be joined."""
    own = rules.fields[name]
    listings = {name: rules.listings[own.listing]} if own.listing else {}
    return Rules({name: own._replace(listing=name if listings else "")}, NO_LAYOUT, listings)


def _by_wording(rules: Rules, name: str) -> Rules:
    field = rules.fields[name]
    leading = tuple(filter(goes_by_wording, field.rules[:1]))
    return Rules({name: field._replace(rules=leading, parts=(), listing="", column="")}, NO_LAYOUT)


def _followed_by(first: Rules, second: Rules, name: str) -> Rules:
    """The second rules stand in where the first find nothing."""
    ours = first.fields[name]
    if not ours.rules:
        return first
    weight = min(SPARE_WEIGHT, *(rule.weight for rule in ours.rules)) / 10
    spares = tuple(rule._replace(weight=rule.weight * weight) for rule in second.fields[name].rules[:10])
    return first._replace(fields={name: ours._replace(rules=ours.rules + spares)})
