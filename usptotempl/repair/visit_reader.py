"""Reading one page of a crawl: which rules take it, and which of their values are in doubt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from usptotempl.repair.crawl_counts import CrawlCounts
from usptotempl.repair.evidence import Outcome, Visit, has_strayed, is_anchored, is_now_anothers, outcome
from usptotempl.repair.field_stats import FAIR_SAMPLE, FieldStats, shape_of
from usptotempl.repair.memory import Memory, Past
from usptotempl.repair.places import is_on
from usptotempl.repair.remembered import MOST_PATTERNS, checksum_of, heading_of, mark_of
from usptotempl.repair.values import flattened
from usptotempl.routing.reading import TaughtValues
from usptotempl.routing.router import Router
from usptotempl.routing.survey import Survey
from usptotempl.rules.value_types import is_filled

USUAL = 0.9  # the fill rate at which a blank raises doubt
SOUND = (Outcome.SAME, Outcome.STILL_BLANK, Outcome.CHANGED)


class VisitReader:
    """Fills in a visit, whose `past` is known."""

    def __init__(self, router: Router[Any], memory: Memory, counts: CrawlCounts) -> None:
        self._router, self._memory, self._counts = router, memory, counts
        self.survey = Survey(router)
        self._homes = {kind: set(each.patterns) for kind, each in memory.kinds.items()}

    def read(self, visit: Visit, taught: TaughtValues | None, *, may_wait: bool) -> None:
        """A page that may well be of a kind stays undecided, so that it is clustered with more others."""
        if taught is None:
            visit.match = visit.page.derive(self._router.model.classify)
            taught = self._router.read_taught(visit.page, visit.match)
        if not taught.is_undecided:
            self.survey.note(visit.page, visit.match.template)
        elif surveyed := self.survey.read(visit.page):
            taught = surveyed
        elif not may_wait:
            [taught] = self.survey.decide([visit.page])
        self._enter(visit, taught)

    def read_again(self, visits: Sequence[Visit]) -> None:
        """By the rules as repairs have left them."""
        undecided = []
        for visit in visits:
            visit.match = visit.page.derive(self._router.model.classify)
            taught = self._router.read_taught(visit.page, visit.match)
            if taught.is_undecided:
                undecided.append(visit)
            else:
                self._enter(visit, taught)
        self.decide(undecided)

    def decide(self, visits: Sequence[Visit]) -> None:
        verdicts = self.survey.decide([visit.page for visit in visits]) if visits else []
        for visit, taught in sorted(
            zip(visits, verdicts, strict=True), key=lambda each: each[1].needs_address
        ):
            self._enter(visit, taught)

    def _needs_address(self, visit: Visit, taught: TaughtValues, rules: str) -> bool:
        """Whether the page is odd or all but blank, and stands where none of its kind do."""
        homes, pattern = self._homes.get(self._router.model.kind_of(rules), set()), visit.address.pattern
        is_thin = sum(map(is_filled, (taught.values or {}).values())) < 2
        is_weak = taught.needs_address or (is_thin and self._memory.was_other(visit.address))
        if is_weak and homes and pattern not in homes and not visit.past:
            return True
        if not (taught.needs_address or taught.is_undecided) and len(homes) < 2 * MOST_PATTERNS:
            homes.add(pattern)
        return False

    def _by_address(self, visit: Visit, taught: TaughtValues, by_url: dict[str, bool]) -> TaughtValues:
        """Less will do for a page at an address that only one kind has had, and an odd page needs one."""
        if taught.rules and self._needs_address(visit, taught, taught.rules) and not any(by_url.values()):
            return TaughtValues(needs_address=True)
        for other in taught.at_their_addresses:
            kind, past = self._router.model.kind_of(other.rules or ""), visit.past
            if past and past.kind == kind and self._memory.is_same_page(visit.page, past):
                return other
            if not past and visit.address.family and self.is_at_home(visit, kind):
                return other
        return taught

    def is_at_home(self, visit: Visit, kind: str) -> bool:
        memory, pattern = self._memory.kinds.get(kind), visit.address.pattern
        return bool(memory and pattern in memory.patterns and pattern not in memory.other_patterns)

    def _enter(self, visit: Visit, taught: TaughtValues) -> None:
        model, by_url = self._router.model, self._router.kinds.by_url(visit.page.url)
        visit.taught = taught = self._by_address(visit, taught, by_url)
        visit.looks_like = model.kind_of(taught.looks_like) if taught.looks_like else None
        visit.rules, visit.values, visit.is_sure = taught.rules, taught.values, taught.is_sure
        visit.kind = model.kind_of(visit.rules) if visit.rules else None
        name = model.name_of(visit.rules or (taught.looks_like if any(by_url.values()) else None))
        if name != visit.match.name:
            visit.match = replace(visit.match, name=name)
        template = model.templates.get(visit.match.template or "")
        is_new = any(visit.match.template not in each for each in self._counts.familiar.values())
        if not model.finds_layouts:  # the other methods know no unknown page, so the address must tell
            is_new = any(self.is_at_home(visit, kind) for kind in self._memory.kinds)
        visit.has_new_layout = not (visit.rules or taught.needs_address) and (
            is_new or bool(template and template.taught)
        )
        if visit.past and visit.past.kind != visit.kind and not taught.is_undecided:
            visit.past = visit.past if self._has_lost(visit, visit.past, by_url) else None
        visit.outcomes, visit.doubts, visit.disputed = {}, set(), set()
        if visit.rules and visit.kind in self._memory.kinds:
            self._doubt(visit, visit.rules, visit.kind)
            self._counts.kinds[visit.kind].disputes.withhold(visit)
            if repaired := self._router.taught[visit.rules].repaired:
                filled = (name for name in repaired if is_filled((visit.values or {}).get(name)))
                visit.match = replace(visit.match, repaired=tuple(filled))

    def _has_lost(self, visit: Visit, past: Past, by_url: dict[str, bool]) -> bool:
        """Whether a page that the kind does not take is one that it took, and not just on the same item."""
        if not by_url.get(past.kind, True):
            return False
        if visit.is_sure and past.entry.heading == (mark_of(heading_of(visit.page)) or None):
            return False  # it was taken for the wrong kind before its template was known
        if self._memory.at(visit.address) or not {*visit.address.aliases}.isdisjoint(past.entry.aliases):
            return True
        counts = self._counts.kinds[past.kind]  # a title says little while the old layout is in use
        return visit.has_new_layout and counts.pages == counts.moved

    def _doubt(self, visit: Visit, rules: str, kind: str) -> None:
        counts = self._counts.kinds[kind]
        old = visit.past.entry.values if visit.past and visit.past.kind == kind else {}
        for name, value in flattened(visit.values or dict.fromkeys(self._router.taught[rules].fields)):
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
        page, entry, rules = visit.page, visit.past.entry, self._router.taught[visit.rules]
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
