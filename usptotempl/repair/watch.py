"""The watch over one crawl: it reads each page, holds back those in doubt, and has them repaired."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from usptotempl.page import Page
from usptotempl.repair.address import Address
from usptotempl.repair.alarm import Alarm
from usptotempl.repair.crawl_counts import CrawlCounts
from usptotempl.repair.evidence import Outcome, Visit
from usptotempl.repair.field_repair import FieldRepair
from usptotempl.repair.field_stats import FieldStats
from usptotempl.repair.memory import Memory
from usptotempl.repair.values import flattened
from usptotempl.repair.visit_reader import VisitReader
from usptotempl.routing.reading import TaughtValues
from usptotempl.routing.router import Router
from usptotempl.rules.value_types import is_filled
from usptotempl.templates import Match, TemplateModel, row_of

logger = logging.getLogger(__name__)

MOST_HELD = 200
MOST_HELD_BYTES = 2**25
TRIAL_PAGES = 20  # unremembered pages that wait for remembered ones to confirm their rules
CONFIRMATIONS = 2  # for each field
TRIES = 3  # at repairing one field; twice as many where remembered pages come
UNRELATED_AT = 10  # pages of a new layout that is of no known kind
KEPT_TEACHERS = 12


class Watch:
    """Call `see` for each page, and `settle` when `is_full` or no more pages come. Then `finish`.

    Without `repairs` it holds nothing, and only gives alarms. Raises UnreadableFile for a damaged memory.
    """

    def __init__(self, router: Router[Any], repairs: bool = True, most_held: int = MOST_HELD) -> None:
        self.router, self._may_repair, self._most_held = router, repairs, most_held
        self.memory = Memory.of(router)
        self.held: list[Visit] = []
        self._counts = CrawlCounts(router, self.memory)
        self._field_repair = FieldRepair(router, self.memory)
        self._confirmed: Counter[tuple[str, str]] = Counter()  # by rules and field
        self._tries: Counter[tuple[str, str]] = Counter()
        self._reader = VisitReader(router, self.memory, self._counts)
        self._trusted: set[str] = set()  # rules whose trial is over
        self._teachers: list[Visit] = []  # remembered pages that were passed on, for a later repair
        self._unrelated = TemplateModel("structure")  # new layouts that no repair could give to a kind

    @property
    def is_full(self) -> bool:
        return self.are_too_many(self.held)

    def are_too_many(self, waiting: Iterable[Visit]) -> bool:
        sizes = [len(visit.page.body) for visit in waiting]
        return len(sizes) >= self._most_held or sum(sizes) >= MOST_HELD_BYTES

    def see(self, page: Page, address: Address, match: Match, taught: TaughtValues | None = None) -> Visit:
        """Read a page, unless `taught` has what the first rules found. Held pages may be let go too."""
        visit = Visit(page, address, match)
        if not self.memory.kinds:
            return visit
        visit.past = self.memory.recall(page, address)
        self._reader.read(visit, None if self._field_repair.changes else taught, may_wait=self._may_repair)
        if visit.kind and visit.is_sure and visit.rules not in self._field_repair.changes:
            self._field_repair.kinds_in_old_layout.add(visit.kind)
        if visit.rules:
            self._confirmed.update(
                (visit.rules, k) for k, each in visit.outcomes.items() if each is Outcome.SAME
            )
        if self._may_repair and self._must_wait(visit):
            visit.is_held = True
            self.held.append(visit)
        else:
            self._count(visit)
        if visit.rules and visit.rules not in self._trusted:
            self._review_trial(visit.rules)
        return visit

    def settle(self, *, is_last: bool = False) -> None:
        """Repair what can be repaired, and end the wait of every held page. `is_last`: no more will come."""
        self._reader.survey.is_whole = is_last
        before = self.router.model
        try:
            self._reader.decide([visit for visit in self.held if visit.taught.is_undecided])
            self._repair_held()
        except Exception:  # the pages must go on whatever happens, and the alarm names what they lack
            logger.exception("Self-repair failed")
        if self.router.model is not before:
            self._reader.read_again(self.held)
        if newcomers := [row_of(visit.page, "structure") for visit in self.held if not visit.is_sure]:
            self._unrelated = self._unrelated.updated(newcomers)
        self._release(self.held)

    def alarms(self) -> list[Alarm]:
        """One for each kind of page that has changed, by the pages so far."""
        alarms = self._counts.alarms()
        for kind, alarm in alarms.items():
            disputed = self._field_repair.disputed[kind]
            alarm.disputed |= {name: pages for name, pages in alarm.lost.items() if name in disputed}
        return list(alarms.values())

    def warnings(self) -> list[str]:
        return self._counts.warnings()

    def review(self) -> None:
        """Once no more pages come: count those whose kind was settled otherwise than all of them now show."""
        self._counts.regret(self._reader.survey.regrets())

    def finish(self) -> None:
        """Save what is to be remembered. Call it after the model's update. Raises UserError."""
        self._counts.remember()

    def _must_wait(self, visit: Visit) -> bool:
        rules = visit.rules
        if visit.taught.is_undecided:
            return True
        if not rules:
            if visit.past and self._tries[visit.past.kind, ""] < 4 * TRIES:
                return True
            return self._is_stray(visit) and not self._is_unrelated(visit)
        tries = 2 * TRIES if visit.past else TRIES
        if any(self._tries[rules, name] < tries for name in visit.doubts):
            return True
        if visit.outcomes and not visit.doubts:
            return False
        if not visit.is_sure and self.router.model.finds_layouts and any(each.past for each in self.held):
            return not self._is_unrelated(visit)
        return self._is_on_trial(rules) or self._misreads(rules)

    def _is_stray(self, visit: Visit) -> bool:
        """Whether it may be a kind's page in a new design, and not just of a kind that the model lacks."""
        if not visit.has_new_layout or (self.memory.was_other(visit.address) and not self.held):
            return False
        if visit.looks_like or self._field_repair.changes or any(each.past for each in self.held):
            return True
        return any(
            self._reader.is_at_home(visit, kind)
            or (each.patterns and kind not in self._field_repair.kinds_in_old_layout)
            for kind, each in self.memory.kinds.items()
        )

    def _is_unrelated(self, visit: Visit) -> bool:
        template = self._unrelated.templates.get(self._unrelated.classify(visit.page).template or "")
        return bool(template and template.size >= UNRELATED_AT)

    def _is_on_trial(self, rules: str) -> bool:
        """Blocks may have changed places within a template. Only a remembered page can show that."""
        memory = self.memory.kinds.get(self.router.model.kind_of(rules))
        if rules in self._trusted or not (memory and memory.patterns):
            return False
        common = (
            name
            for name in self.router.taught[rules].fields
            if memory.stats_by_field.get(name, FieldStats()).rate > 0.1
        )
        return any(self._confirmed[rules, name] < CONFIRMATIONS for name in common)

    def _misreads(self, rules: str) -> bool:
        """A doubtful value, unlike a blank, puts the other pages of its rules in doubt too."""
        own = (visit for visit in self.held if visit.rules == rules)
        return any(
            is_filled(value) and name in each.doubts
            for each in own
            for name, value in flattened(each.values or {})
        )

    def _review_trial(self, rules: str) -> None:
        own = [visit for visit in self.held if visit.rules == rules and visit.is_sure]
        if not self._doubted(rules, own) and (len(own) >= TRIAL_PAGES or not self._is_on_trial(rules)):
            self._trusted.add(rules)
            self._release(own)

    def _doubted(self, rules: str, visits: Sequence[Visit]) -> set[str]:
        """The fields that any of these pages doubts, and the optional ones that have yet to show."""
        doubts = {name for visit in visits for name in visit.doubts}
        memory = self.memory.kinds.get(self.router.model.kind_of(rules))
        for name, stats in memory.stats_by_field.items() if memory else ():
            is_expected = stats.rate * len(visits) >= 2 and not self._confirmed[rules, name]
            if is_expected and not any(
                is_filled(dict(flattened(visit.values or {})).get(name)) for visit in visits
            ):
                doubts.add(name)
        return doubts

    def _repair_held(self) -> None:
        by_rules: dict[str, list[Visit]] = defaultdict(list)
        others = []
        if not any(each.past or each.doubts or each.is_sure or self._is_stray(each) for each in self.held):
            return  # they only waited for the survey
        self._reader.read_again(self._teachers)
        for visit in [*self.held, *self._teachers]:
            if visit.rules and visit.is_sure:
                by_rules[visit.rules].append(visit)
            else:
                others.append(visit)
        for rules, visits in by_rules.items():
            if doubts := self._doubted(rules, [visit for visit in visits if visit.is_held]):
                self._tries.update((rules, name) for name in doubts)
                self._field_repair.repair_in_place(rules, visits, doubts)
        self._tries.update({(visit.past.kind, "") for visit in others if visit.past and visit.is_held})
        for group in self._field_repair.layouts(others):
            if self._field_repair.changes:  # an earlier repair may have served them
                self._reader.read_again(group)
            left = [visit for visit in group if not visit.is_sure]
            is_read = all(visit.rules and not visit.doubts for visit in left)
            if any(visit.is_held for visit in left) and not is_read:
                self._field_repair.repair_layout(left)

    def _release(self, visits: Iterable[Visit]) -> None:
        for visit in visits:
            visit.is_held = False
            self._count(visit)
        self.held = [visit for visit in self.held if visit.is_held]

    def _count(self, visit: Visit) -> None:
        self._counts.note(visit, self._field_repair.changes.get(visit.rules or ""))
        self._reader.survey.overrule(visit.page.url or "", visit.kind)
        past = visit.past
        if past and not visit.rules and visit.has_new_layout and self._field_repair.is_of(past, visit):
            visit.match = replace(visit.match, name=self.router.model.name_of_kind(past.kind))
        if not (visit.rules or past or visit.has_new_layout):
            self._field_repair.templates_of_no_kind.add(visit.match.template)
        if past and self._may_repair:
            like = [each for each in self._teachers if each.rules == visit.rules]
            if len(like) >= KEPT_TEACHERS:
                self._teachers.remove(like[0])
            # The bytes alone are kept: the tree is large, and the caller may change it.
            self._teachers.append(
                Visit(replace(visit.page), visit.address, visit.match, past, rules=visit.rules)
            )
