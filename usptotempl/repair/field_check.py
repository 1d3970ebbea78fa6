"""The check of one field's rules on its teachers: the pages that came back, with their remembered values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property
from statistics import median_low
from typing import Any

from msgspec.structs import replace

from usptotempl.page import Page
from usptotempl.page.figures import figure_of
from usptotempl.page.words import kinship
from usptotempl.repair.evidence import Outcome, goes_by_wording, outcome, passes, still_on
from usptotempl.repair.field_stats import FEWEST_PAGES, FieldStats, shape_of
from usptotempl.repair.loop import Verdict
from usptotempl.repair.places import Setting, is_on, place_of, setting_of, successor_of
from usptotempl.repair.values import squeezed
from usptotempl.rules import Rules
from usptotempl.rules.value_types import is_filled

FAULTS = (Outcome.GARBLED, Outcome.MISSED, Outcome.EXTRA, Outcome.OTHER)  # the surest first
LEAST_LEFT = 0.2  # the share of the teachers that must still have their value; fewer have it by chance
LEAST_KINSHIP = 0.5


class FieldCheck:
    """`truths` has each teacher's value, and `old` are the rules that gave those."""

    def __init__(self, name: str, truths: Mapping[Page, Any], stats: FieldStats, old: Rules) -> None:
        self.name, self._before, self._old = name, stats, old
        self.truths = {page: _brought_up_to_date(page, value, stats) for page, value in truths.items()}
        self.filled = {page: value for page, value in self.truths.items() if is_filled(value)}
        self.is_quantity = bool(self.filled) and all(
            (figure := figure_of(value)) and figure.is_quantity for value in self.filled.values()
        )

    @cached_property
    def left(self) -> dict[Page, Any]:
        """The values that are still on their pages, as those now spell them."""
        left = {page: still_on(page, old, self._before.setting) for page, old in self.filled.items()}
        return {page: value for page, value in left.items() if is_filled(value)}

    @cached_property
    def stats(self) -> FieldStats:
        """The field's habits, with the spelling and the setting that the teachers now show."""
        shapes = (
            dict.fromkeys(map(shape_of, self.left.values()), float(FEWEST_PAGES))
            if self._before.shapes
            else {}
        )
        settings = [setting_of(page, value) for page, value in self.left.items()]
        setting = median_low(settings) if settings else self._before.setting
        return replace(self._before, shapes=shapes | self._before.shapes, setting=setting)

    def teachers(self) -> dict[Page, Any]:
        """The best examples first, and then the pages that lack the field. None if too few are left."""
        if not self.left or len(self.left) < LEAST_LEFT * len(self.filled):
            return {}

        def fault(page: Page) -> tuple[int, int]:
            """An edited value has words beside it. Several items show what stands between them."""
            value = self.left[page]
            is_padded = isinstance(value, str) and place_of(page, value).slack > 0
            return setting_of(page, value) > self.stats.setting, is_padded - min(len(squeezed(value)), 3)

        blank = {page: old for page, old in self.truths.items() if page not in self.filled}
        return {page: self.left[page] for page in sorted(self.left, key=fault)} | blank

    def outcomes(self, rules: Rules) -> dict[Page, Outcome]:
        values = {page: rules.extract(page)[self.name] for page in self.truths}
        found = {page: outcome(page, old, values[page], self.stats) for page, old in self.truths.items()}
        counts = Counter(found.values())
        for page, each in found.items():
            if (
                each is Outcome.EDITED
            ):  # a site edits a few values, but a rule that reads too much pads them all
                is_edit = 2 * counts[each] <= counts[Outcome.SAME] and not self._was_trimmed(
                    page, values[page]
                )
                found[page] = Outcome.CHANGED if is_edit else Outcome.GARBLED
            elif each is Outcome.OTHER and 2 * counts[Outcome.SAME] >= len(found) and self._is_common(page):
                found[page] = Outcome.CHANGED
        return found

    def verdict(
        self, rules: Rules, examples: Collection[Page], *, is_inferred: bool = False
    ) -> Verdict[Page]:
        """A value that is inferred from labels or structure needs no second page to check it on."""
        outcomes = self.outcomes(rules)
        checks = Counter(each for page, each in outcomes.items() if page not in examples or each in FAULTS)
        least = min(2, len(self.left.keys() - examples)) or not is_inferred
        has_wording = all(map(goes_by_wording, rules.fields[self.name].rules[:1]))
        failures = [page for fault in FAULTS for page, each in outcomes.items() if each is fault]
        return Verdict(
            passes(checks, least=least, has_wording=has_wording) and self._is_no_chance(rules, outcomes),
            failures
            + [page for page in self._retyped if rules.extract(page)[self.name] == self.truths[page]],
        )

    @cached_property
    def _retyped(self) -> list[Page]:
        """The pages that print their text in a new way. The old way may linger in their head."""
        texts = {
            page: old for page, old in self.filled.items() if isinstance(old, str) and not figure_of(old)
        }
        return [page for page, old in texts.items() if self.left.get(page, old) != old]

    def _is_no_chance(self, rules: Rules, outcomes: Mapping[Page, Outcome]) -> bool:
        """A name that has left the byline may still be in the footer, or in a sample of code."""
        same = [squeezed(self.filled[page]) for page, each in outcomes.items() if each is Outcome.SAME]
        is_varied = len({*same}) >= (2 if self.is_quantity else FEWEST_PAGES)
        is_lower = self.stats.setting > self._before.setting
        if 2 * len(same) >= len(self.filled):
            return (
                not is_lower or 2 * Counter(same).most_common(1)[0][1] <= len(same) or self._is_named(rules)
            )
        gone = list(outcomes.values()).count(Outcome.GONE)
        return is_varied and 2 * gone < len(self.filled) and self.stats.setting < Setting.CHANCE

    def _is_named(self, rules: Rules) -> bool:
        """Whether the rules go by a word like the field's name, or like one that the old rules went by."""
        ours, theirs = (
            [
                word
                for rule in each.fields[self.name].rules[:1]
                for word in (*rule.wording, *(rule.json.keys if rule.json else ()))
            ]
            for each in (rules, self._old)
        )
        return any(kinship(old, new) >= LEAST_KINSHIP for old in (self.name, *theirs) for new in ours)

    def _was_trimmed(self, page: Page, text: str) -> bool:
        """Whether the old rules would cut this text down to the remembered value."""
        rules = self._old.fields[self.name].rules[:1]
        return any(squeezed(list(rule.refine([text]))) == squeezed(self.truths[page]) for rule in rules)

    def _is_common(self, page: Page) -> bool:
        """A text that the other pages have too, as in a menu, shows nothing by being there."""
        others = [other for other, old in self.truths.items() if old != self.truths[page]][:3]
        return bool(others) and all(is_on(other, self.truths[page]) for other in others)


def _brought_up_to_date(page: Page, old: Any, stats: FieldStats) -> Any:
    """A page that calls the remembered price a former one may say what has replaced it."""
    successor = None if stats.setting == Setting.FORMER or not figure_of(old) else successor_of(page, old)
    if not successor:
        return old
    if isinstance(old, str):
        return successor.text
    return float(min(successor.meanings)) if len(successor.meanings) == 1 else old  # type: ignore[arg-type]
