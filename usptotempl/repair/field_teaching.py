"""The teachers of a user's fields in a changed layout, and the test that their new rules must pass."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from usptotempl.page import Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.repair.evidence import (
    Outcome,
    goes_by_wording,
    is_anchored,
    is_on,
    outcome,
    passes,
    squeezed,
    still_on,
)
from usptotempl.repair.field_stats import FieldStats, shape_of
from usptotempl.repair.loop import Verdict, learn_and_check
from usptotempl.rules import Rules, learn
from usptotempl.rules.layout import Layout
from usptotempl.rules.learning.weighing import SPARE_WEIGHT
from usptotempl.rules.rule import Field

Lessons: TypeAlias = Sequence[tuple[Page, Mapping[str, Any]]]
Truths: TypeAlias = dict[Page, Any]  # of one field

MOST_TEACHERS = 24  # for one field
FIRST_EXAMPLES = 2
LONE_EXAMPLES = 4
UNLABELLED_PAGES = 10
NO_LAYOUT = Layout((), "", "", 0)
FAULTS = (Outcome.GARBLED, Outcome.MISSED, Outcome.EXTRA, Outcome.OTHER)  # the surest first


class RepairedRules(NamedTuple):
    """Rules for a changed layout. A field that could not be repaired gives nothing there."""

    rules: Rules
    fields: tuple[str, ...]  # those that were repaired


@dataclass
class FieldTeacher:
    """Repairs the `wanted` fields of `known[0]`. The rest of `known` are the kind's other rules.

    `infer` gives lessons from labels and structure, for fields that remembered values say nothing about.
    With `in_place`, the pages still have the template of `known[0]`.
    """

    known: Sequence[Rules]
    wanted: set[str]
    stats_by_field: Mapping[str, FieldStats]
    infer: Callable[[], Sequence[Lessons]]
    in_place: bool
    pages: Sequence[Page]  # of the changed layout

    def repair(self, lessons: Lessons) -> RepairedRules:
        """`lessons` are the pages that came back, with their remembered values."""
        own = self.known[0]
        parts, learned = {name: _only(own, name) for name in own.fields}, []
        for name in filter(self.wanted.__contains__, own.fields):
            old, truths = parts[name], _truths(lessons, name)
            if self.in_place and self._holds(old, name, truths):
                continue
            is_harmless = self.in_place and not self._misreads(old, name, truths)
            new = self._relearned(name, truths)
            if new and is_harmless:
                new = _followed_by(new, old, name)
            if new and self.in_place and all(new.extract(page) == old.extract(page) for page in self.pages):
                continue  # the doubt was unfounded
            if new:
                parts[name] = new
                learned.append(name)
            elif not is_harmless:
                parts[name] = Rules({name: Field(is_list=own.fields[name].is_list)}, NO_LAYOUT)
        return RepairedRules(self._joined(parts), tuple(learned))

    def _relearned(self, name: str, truths: Truths) -> Rules | None:
        known = [_only(rules, name) for rules in self.known if name in rules.fields]
        if rules := self._taught(name, truths, known):
            return self._at_one_name(rules, name, truths) or rules
        for lessons in self.infer():
            rules = self._taught(name, _truths(lessons, name), known, is_inferred=True)
            if rules and passes(Counter(self._outcomes(rules, name, truths).values()), least=0):
                return rules
        # What the page names for itself, such as its heading, needs no teacher.
        for rules in () if self.in_place else known:
            named = _by_wording(rules, name)
            outcomes = Counter(self._outcomes(named, name, truths).values())
            if passes(outcomes, least=0) and self._is_plausible(named, name):
                return named
        return None

    def _taught(
        self, name: str, truths: Truths, known: Sequence[Rules], is_inferred: bool = False
    ) -> Rules | None:
        """The best rules that pass: known ones if they are faultless, or else newly learned ones.

        A value that is inferred from labels or structure needs no second page to check it on.
        """
        usable = {page: left for page, old in truths.items() if old and (left := still_on(page, old))}
        if not usable or len(usable) < 0.2 * sum(map(bool, truths.values())):  # those few are there by chance
            return None

        def learn_from(examples: Mapping[Page, Any]) -> Rules:
            lessons = [(page, {name: value}) for page, value in examples.items()]
            return _only(learn(lessons, self._others(), strict=False), name)

        def check(rules: Rules, examples: Collection[Page]) -> Verdict[Page]:
            outcomes = self._outcomes(rules, name, truths)
            checks = Counter(
                each for page, each in outcomes.items() if page not in examples or each in FAULTS
            )
            least = min(2, len(usable.keys() - examples)) or not is_inferred
            has_wording = all(map(goes_by_wording, rules.fields[name].rules[:1]))
            return Verdict(
                passes(checks, least=least, has_wording=has_wording),
                [page for fault in FAULTS for page, each in outcomes.items() if each is fault],
            )

        rivals = []
        for rules in known:
            verdict = check(rules, ())
            if verdict.passes and not verdict.failures and self._is_firm(rules, name, usable):
                return rules
            rivals.append((rules, verdict))
        # Lists of several items come first, since they show what stands between the items.
        teachers = dict(sorted(usable.items(), key=lambda each: -min(len(squeezed(each[1])), 3)))
        teachers |= {page: None for page, old in truths.items() if not old}
        return learn_and_check(
            teachers,
            learn_from,
            check,
            first_examples=FIRST_EXAMPLES,
            fewest_examples=is_inferred,
            rivals=rivals,
        )

    def _at_one_name(self, best: Rules, name: str, truths: Truths) -> Rules | None:
        """For a figure that stood at one label or name: rules that do so again, if the `best` do not.

        When a sale begins the old price stays on the page, and rules that fit every teacher follow it there.
        """
        old, shapes = self.known[0].fields[name], self.stats_by_field.get(name, FieldStats()).shapes
        if old.is_list or not (old.rules and goes_by_wording(old.rules[0])):
            return None
        if old.rules[-1].weight <= SPARE_WEIGHT or not all("9" in shape for shape in shapes):
            return None
        pages = [page for page, value in truths.items() if value and is_on(page, value)]
        lone = (
            learn([(page, {name: truths[page]})], self._others(), strict=False)
            for page in pages[:LONE_EXAMPLES]
        )
        for rules in chain([best], lone):
            steps = (step for rule in rules.fields[name].rules[:1] for step in rule.steps)
            counts_back = any(step.axis == "previous" for step in steps)  # what follows a value is no label
            if not counts_back and all(is_anchored(rules, name, page) for page in pages):
                found = Counter(self._outcomes(rules, name, truths).values())
                if found[Outcome.SAME] > found.pop(Outcome.OTHER, 0) and passes(found, least=3):
                    return rules
        return None

    def _others(self) -> Sequence[Page]:
        return self.pages[:: len(self.pages) // UNLABELLED_PAGES + 1]

    def _is_firm(self, rules: Rules, name: str, teachers: Truths) -> bool:
        """Whether it is the leading rule that reads the field, and not a stand-in that is right by luck."""
        leading = rules.fields[name]._replace(rules=rules.fields[name].rules[:1])
        alone = rules._replace(fields={name: leading})
        return all(alone.extract(page) == rules.extract(page) for page in list(teachers)[:3])

    def _outcomes(self, rules: Rules, name: str, truths: Truths) -> dict[Page, Outcome]:
        stats = self.stats_by_field.get(name, FieldStats())
        found = {page: outcome(page, old, rules.extract(page)[name], stats) for page, old in truths.items()}
        for page in [page for page, each in found.items() if each in (Outcome.OTHER, Outcome.MISSED)]:
            # A text that the other pages have too, as in a menu, shows nothing by being there.
            others = [other for other in truths if truths[other] != truths[page]][:3]
            if others and all(is_on(other, truths[page]) for other in others):
                is_rare = list(found.values()).count(Outcome.SAME) >= len(found) / 2
                found[page] = Outcome.CHANGED if is_rare and found[page] is Outcome.OTHER else found[page]
        return found

    def _holds(self, rules: Rules, name: str, truths: Truths) -> bool:
        """Whether the rules still read the field on their own template."""
        outcomes = Counter(self._trusting(rules, name, truths).values())
        if outcomes[Outcome.MISSED] or outcomes[Outcome.GONE] > outcomes[Outcome.SAME]:
            return False
        is_checked = outcomes[Outcome.SAME] + outcomes[Outcome.CHANGED] > 0
        is_clean = not outcomes[Outcome.OTHER] and passes(outcomes, least=0)
        return is_clean and (is_checked or self._is_plausible(rules, name))

    def _misreads(self, rules: Rules, name: str, truths: Truths) -> bool:
        """Whether the rules give wrong values, and not just blanks."""
        outcomes = Counter(self._trusting(rules, name, truths).values())
        del outcomes[Outcome.MISSED]
        now = self._stats_of(rules, name, [p for p in self.pages if not is_anchored(rules, name, p)])
        return not passes(outcomes, least=0) or bool(
            self.stats_by_field.get(name, FieldStats()).odd_values(now)
        )

    def _trusting(self, rules: Rules, name: str, truths: Truths) -> dict[Page, Outcome]:
        """Outcomes on the rules' own template, where what stands at a field's label is the field."""
        outcomes = self._outcomes(rules, name, truths)
        return {
            page: Outcome.CHANGED if each in FAULTS and is_anchored(rules, name, page) else each
            for page, each in outcomes.items()
        }

    def _is_plausible(self, rules: Rules, name: str) -> bool:
        return is_like(
            self.stats_by_field.get(name, FieldStats()), [rules.extract(page)[name] for page in self.pages]
        )

    def _stats_of(self, rules: Rules, name: str, pages: Sequence[Page]) -> FieldStats:
        now = FieldStats()
        for page in pages:
            now.note(shape_of(value) if (value := rules.extract(page)[name]) else None)
        return now

    def _joined(self, parts: Mapping[str, Rules]) -> Rules:
        fields = {name: part.fields[name] for name, part in parts.items()}
        listings = {key: listing for part in parts.values() for key, listing in part.listings.items()}
        rules = Rules(fields, self.known[0].layout, listings)
        if self.in_place:
            return rules
        found = [rules.extract(page) for page in self.pages]
        usual = [name for name in fields if sum(bool(each[name]) for each in found) >= 0.8 * len(found)]
        return rules._replace(layout=Layout.of(list(map(with_divs_closed, self.pages)), usual))


def is_like(stats: FieldStats, values: Sequence[Any]) -> bool:
    """Whether values are about as common as the field's, and have its shapes."""
    filled = list(filter(None, values))
    odd = sum(stats.is_odd(shape_of(value)) for value in filled)
    return len(filled) > 0.5 * stats.rate * len(values) and odd <= 0.25 * len(filled)


def _truths(lessons: Lessons, name: str) -> Truths:
    """The teachers of one field. Those that have it are never crowded out by those that lack it."""
    known = [(page, values[name]) for page, values in lessons if name in values]
    filled = [pair for pair in known if pair[1]][:MOST_TEACHERS]
    return dict(filled + [pair for pair in known if not pair[1]][: MOST_TEACHERS // 2])


def _only(rules: Rules, name: str) -> Rules:
    """One field's rules. Its listing takes its name, so that fields from several rules can be joined."""
    own = rules.fields[name]
    listings = {name: rules.listings[own.listing]} if own.listing else {}
    return Rules({name: own._replace(listing=name if listings else "")}, NO_LAYOUT, listings)


def _by_wording(rules: Rules, name: str) -> Rules:
    leading = tuple(filter(goes_by_wording, rules.fields[name].rules[:1]))
    return Rules({name: Field(leading, rules.fields[name].is_list)}, NO_LAYOUT)


def _followed_by(new: Rules, old: Rules, name: str) -> Rules:
    """The old rules stand in where the new ones find nothing, for a site that serves both layouts."""
    ours = new.fields[name]
    if not ours.rules:
        return new
    weight = min(SPARE_WEIGHT, *(rule.weight for rule in ours.rules)) / 10
    spares = tuple(rule._replace(weight=rule.weight * weight) for rule in old.fields[name].rules[:10])
    return new._replace(fields={name: ours._replace(rules=ours.rules + spares)})
