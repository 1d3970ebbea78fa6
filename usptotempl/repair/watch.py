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
from usptotempl.repair.evidence import Outcome, Visit, has_strayed, is_anchored, is_now_anothers, outcome
from usptotempl.repair.field_repair import FieldRepair
from usptotempl.repair.field_stats import FAIR_SAMPLE, FieldStats, shape_of
from usptotempl.repair.memory import Memory, Past
from usptotempl.repair.places import is_on
from usptotempl.repair.remembered import checksum_of
from usptotempl.repair.values import flattened, is_filled
from usptotempl.routing.reading import TaughtValues
from usptotempl.routing.router import Router
from usptotempl.routing.survey import Survey
from usptotempl.templates import Match, TemplateModel, row_of

logger = logging.getLogger(__name__)

MOST_HELD = 200
MOST_HELD_BYTES = 2**25
TRIAL_PAGES = 20  # unremembered pages that wait for remembered ones to confirm their rules
CONFIRMATIONS = 2  # for each field
TRIES = 3  # at repairing one field; twice as many where remembered pages come
UNRELATED_AT = 10  # pages of a new layout that is of no known kind
KEPT_TEACHERS = 12
USUAL = 0.9  # the fill rate at which a blank raises doubt
SOUND = (Outcome.SAME, Outcome.STILL_BLANK, Outcome.CHANGED)


class Watch:
    """Call `see` for each page, and `settle` when `is_full` or no more pages come. Then `finish`.

    Without `repairs` it holds nothing, and only gives alarms. Raises UnreadableFile for a damaged memory.
    """

    def __init__(self, router: Router[Any], repairs: bool = True, most_held: int = MOST_HELD) -> None:
        self.router, self._may_repair, self._most_held = router, repairs, most_held
        self.memory = Memory(router.file.path, map(router.model.kind_of, router.taught))
        self.held: list[Visit] = []
        self._counts = CrawlCounts(router, self.memory)
        self._field_repair = FieldRepair(router, self.memory)
        self._confirmed: Counter[tuple[str, str]] = Counter()  # by rules and field
        self._tries: Counter[tuple[str, str]] = Counter()
        self._survey = Survey(router)
        self._trusted: set[str] = set()  # rules whose trial is over
        self._teachers: list[Visit] = []  # remembered pages that were passed on, for a later repair
        self._unrelated = TemplateModel("structure")  # new layouts that no repair could give to a kind

    @property
    def is_full(self) -> bool:
        sizes = [len(visit.page.body) for visit in self.held]
        return len(sizes) >= self._most_held or sum(sizes) >= MOST_HELD_BYTES

    def see(self, page: Page, address: Address, match: Match, taught: TaughtValues | None = None) -> Visit:
        """Read a page, unless `taught` has what the first rules found. Held pages may be let go too."""
        visit = Visit(page, address, match)
        if not self.memory.kinds:
            return visit
        visit.past = self.memory.recall(page, address)
        self._read_first(visit, None if self._field_repair.changes else taught)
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

    def settle(self) -> None:
        """Repair what can be repaired, and end the wait of every held page."""
        before = self.router.model
        try:
            self._decide([visit for visit in self.held if visit.taught.is_undecided])
            self._repair_held()
        except Exception:  # the pages must go on whatever happens, and the alarm names what they lack
            logger.exception("Self-repair failed")
        if self.router.model is not before:
            self._read_again(self.held)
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

    def finish(self) -> None:
        """Save what is to be remembered. Call it after the model's update. Raises UserError."""
        self._counts.remember()

    def _read_first(self, visit: Visit, taught: TaughtValues | None) -> None:
        """A page that may well be of a kind stays undecided, so that it is clustered with more others."""
        if taught is None:
            visit.match = visit.page.derive(self.router.model.classify)
            taught = self.router.read_taught(visit.page, visit.match)
        if not taught.is_undecided:
            self._survey.note(visit.page, visit.match.template)
        elif surveyed := self._survey.read(visit.page):
            taught = surveyed
        elif not self._may_repair:  # and so may not wait
            [taught] = self._survey.decide([visit.page])
        self._read(visit, taught)

    def _read_again(self, visits: Sequence[Visit]) -> None:
        """By the rules as repairs have left them."""
        undecided = []
        for visit in visits:
            visit.match = visit.page.derive(self.router.model.classify)
            taught = self.router.read_taught(visit.page, visit.match)
            if taught.is_undecided:
                undecided.append(visit)
            else:
                self._read(visit, taught)
        self._decide(undecided)

    def _decide(self, visits: Sequence[Visit]) -> None:
        verdicts = self._survey.decide([visit.page for visit in visits]) if visits else []
        for visit, taught in zip(visits, verdicts, strict=True):
            self._read(visit, taught)

    def _by_address(self, visit: Visit, taught: TaughtValues) -> TaughtValues:
        """Less will do for a page at an address that only one kind has had."""
        for other in taught.at_their_addresses:
            kind, past = self.router.model.kind_of(other.rules or ""), visit.past
            if past and past.kind == kind and self.memory.is_same_page(visit.page, past):
                return other
            if (
                not past
                and kind in self.memory.kinds
                and self._is_at_home(visit, kind)
                and visit.address.family
            ):
                return other
        return taught

    def _is_at_home(self, visit: Visit, kind: str) -> bool:
        memory, pattern = self.memory.kinds[kind], visit.address.pattern
        return pattern in memory.patterns and pattern not in memory.other_patterns

    def _read(self, visit: Visit, taught: TaughtValues) -> None:
        model, by_url = self.router.model, self.router.kinds.by_url(visit.page.url)
        visit.taught = taught = self._by_address(visit, taught)
        visit.looks_like = model.kind_of(taught.looks_like) if taught.looks_like else None
        visit.rules, visit.values, visit.is_sure = taught.rules, taught.values, taught.is_sure
        visit.kind = model.kind_of(visit.rules) if visit.rules else None
        name = model.name_of(visit.rules or (taught.looks_like if any(by_url.values()) else None))
        if name != visit.match.name:
            visit.match = replace(visit.match, name=name)
        template = model.templates.get(visit.match.template or "")
        is_new = any(visit.match.template not in each for each in self._counts.familiar.values())
        if not model.finds_layouts:  # the other methods know no unknown page, so the address must tell
            is_new = any(self._is_at_home(visit, kind) for kind in self.memory.kinds)
        visit.has_new_layout = not visit.rules and (is_new or bool(template and template.taught))
        if visit.past and visit.past.kind != visit.kind and not taught.is_undecided:
            visit.past = visit.past if self._has_lost(visit, visit.past, by_url) else None
        visit.outcomes, visit.doubts, visit.disputed = {}, set(), set()
        if visit.rules and visit.kind in self.memory.kinds:
            self._doubt(visit, visit.rules, visit.kind)
            self._counts.kinds[visit.kind].disputes.withhold(visit)
            if repaired := self.router.taught[visit.rules].repaired:
                filled = (name for name in repaired if is_filled((visit.values or {}).get(name)))
                visit.match = replace(visit.match, repaired=tuple(filled))

    def _has_lost(self, visit: Visit, past: Past, by_url: dict[str, bool]) -> bool:
        """Whether a page that the kind does not take is one that it took, and not just on the same item."""
        if not by_url.get(past.kind, True):
            return False
        if self.memory.at(visit.address) or not {*visit.address.aliases}.isdisjoint(past.entry.aliases):
            return True
        counts = self._counts.kinds[past.kind]  # a title says little while the old layout is in use
        return visit.has_new_layout and counts.pages == counts.moved

    def _doubt(self, visit: Visit, rules: str, kind: str) -> None:
        counts = self._counts.kinds[kind]
        old = visit.past.entry.values if visit.past and visit.past.kind == kind else {}
        for name, value in flattened(visit.values or dict.fromkeys(self.router.taught[rules].fields)):
            if visit.taught.is_empty and not value and not is_on(visit.page, old.get(name)):
                continue
            stats = counts.before.stats_by_field.get(name) or FieldStats()
            if name in old:
                visit.outcomes[name] = self._outcome(visit, name, value, stats)
                is_sound = visit.outcomes[name] in SOUND
            elif shape := shape_of(value):
                is_sound = not stats.is_odd(shape)
            else:  # a few examples do not show that a field is usual, while the rules find it elsewhere
                now = counts.stats_by_field.get(name)
                is_sound = stats.rate < USUAL or bool(stats.pages < FAIR_SAMPLE and now and now.filled)
            if not is_sound:
                visit.doubts.add(name)

    def _outcome(self, visit: Visit, name: str, value: Any, stats: FieldStats) -> Outcome:
        assert visit.past
        assert visit.rules
        page, entry, rules = visit.page, visit.past.entry, self.router.taught[visit.rules]
        old = entry.values[name]
        if old == value or entry.checksum == checksum_of(page, visit.rules):
            return Outcome.SAME if is_filled(value) else Outcome.STILL_BLANK
        found = outcome(page, old, value, stats)
        if found is Outcome.SAME:
            stats.accept(shape_of(value))
        elif found is Outcome.OTHER and visit.is_sure and is_anchored(rules, name, page):
            return self._counts.kinds[visit.past.kind].disputes.weigh(visit, name)
        elif found is Outcome.MISSED and is_now_anothers(page, name, entry.values, visit.values or {}):
            return Outcome.GONE
        elif found is Outcome.CHANGED and has_strayed(rules, name, page, old):
            visit.doubts.add(name)
        return found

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
        """Whether it may be a kind's page in a new design, and not just of a kind that is new to the model."""
        if not visit.has_new_layout:
            return False
        if visit.looks_like or self._field_repair.changes or any(each.past for each in self.held):
            return True
        return any(
            self._is_at_home(visit, kind)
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
            value and name in each.doubts for each in own for name, value in flattened(each.values or {})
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
            if is_expected and not any(dict(flattened(visit.values or {})).get(name) for visit in visits):
                doubts.add(name)
        return doubts

    def _repair_held(self) -> None:
        by_rules: dict[str, list[Visit]] = defaultdict(list)
        others = []
        if not any(visit.past or visit.doubts or self._is_stray(visit) for visit in self.held) and not any(
            visit.is_sure for visit in self.held
        ):
            return
        self._read_again(self._teachers)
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
                self._read_again(group)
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
        past = visit.past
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
