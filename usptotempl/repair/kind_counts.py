"""The counts of one kind of page in one crawl. They give its alarm, and what to remember of it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from usptotempl.page import Page
from usptotempl.repair.address import Address
from usptotempl.repair.alarm import Alarm
from usptotempl.repair.disputes import Disputes
from usptotempl.repair.evidence import Outcome, Visit
from usptotempl.repair.field_stats import FEWEST_PAGES, FieldStats, shape_of
from usptotempl.repair.memory import Memory
from usptotempl.repair.remembered import (
    MOST_OTHERS,
    MOST_PATTERNS,
    SAMPLE,
    KindMemory,
    PageSample,
    RememberedPage,
)
from usptotempl.repair.suspects import Drift
from usptotempl.repair.values import flattened, squeezed
from usptotempl.routing.reading import Reading
from usptotempl.routing.router import Router
from usptotempl.rules.value_types import is_filled

STREAK = 10  # blanks in a row, of a field that at least as many pages all had
TURNOVER = 6  # pages that lose a field for each one that gains it, past which it is not just moving about
FEWEST_ALIKE = 8  # pages with one value, before that says anything
MOST_VALUES = 50  # that are counted, of each field
SPECIMENS, SPECIMEN_CHOICE = 3, 10  # the fullest of so many pages are kept
LARGEST_SPECIMEN = 2**20


class KindCounts:
    def __init__(self, before: KindMemory) -> None:
        self.before = before
        self.pages = self.moved = 0
        self.untaken = self.vanished = 0  # the latter are remembered addresses that now hold another page
        self.returned = 0
        self._last_url = ""
        self.stats_by_field: dict[str, FieldStats] = defaultdict(FieldStats)
        self.repaired: Counter[str] = Counter()
        self.emptied: Counter[str] = Counter()  # pages whose rules have nothing for the field
        self.unread: Counter[str] = Counter()  # pages that it took, and that gave no value at all
        self.disputes = Disputes(before)
        self.disputed: Counter[str] = Counter()
        self.passed_over: Counter[str] = Counter()  # pages with a card that gave no record
        self.empty: Counter[str] = Counter()  # pages whose listing rightly has no records
        # URLs of pages that came too early to be told: those that it took wrongly, and left wrongly.
        self.mistaken: list[str] = []
        self.missed: list[str] = []
        self.has_urls = False  # the user has said which are its own
        self.usual: set[str] = set()  # fields that the pages had on which its rules were learned
        self.patterns: set[str] = set()
        self.families: Counter[str] = Counter()
        self.urls: dict[str, str] = {}  # a page that shows each trouble, by field or else under ""
        always = [name for name, each in before.stats_by_field.items() if each.filled == each.pages >= STREAK]
        self.drift: Drift[None] = Drift(dict.fromkeys(always, STREAK))
        self._outcomes: dict[str, Counter[Outcome]] = defaultdict(Counter)
        self._values: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        self._sample = PageSample()
        self._specimens: list[tuple[int, tuple[Page, str, dict[str, Any]]]] = []  # after their blanks
        self._returned: dict[str, RememberedPage] = {}  # earlier entries, by the key of today's address

    def note(self, visit: Visit, fields: Iterable[str], listings: Collection[str] = ()) -> None:
        """Count a page that this kind's rules took."""
        assert visit.rules
        self.pages += 1
        self.returned += bool(visit.past)
        if visit.past and visit.past.kind == visit.kind:
            self._returned[visit.address.key] = visit.past.entry
        self.disputes.note(visit)
        self.disputed.update(visit.disputed)
        values, url, blanks = visit.values or dict.fromkeys(fields), visit.page.url or "", set()
        empty = listings if visit.taught.is_empty else ()
        self.empty.update(empty)
        self.passed_over.update(visit.taught.passed_over)
        self.urls |= dict.fromkeys(visit.taught.passed_over, url)
        for name, value in flattened({name: value for name, value in values.items() if name not in empty}):
            self.stats_by_field[name].note(shape := shape_of(value))
            if not shape:
                blanks.add(name)
            elif len(counts := self._values[name]) < MOST_VALUES:
                counts[squeezed(value)] += 1
            if name in visit.doubts or (not shape and name not in self.urls):
                self.urls[name] = url
        self._last_url = url
        self.drift.note(None, frozenset(blanks), is_typical=True)
        for name, outcome in visit.outcomes.items():
            self._outcomes[name][outcome] += 1
        if len(self.patterns) < MOST_PATTERNS and visit.address.site:
            self.patterns.add(visit.address.pattern)
        if len(self.families) < MOST_PATTERNS or visit.address.family in self.families:
            self.families[visit.address.family] += 1
        if self._sample.wants(visit.address):
            self._sample.add(RememberedPage.of(visit.page, visit.address, visit.rules, values))
        if self.pages <= SPECIMEN_CHOICE and len(visit.page.body) <= LARGEST_SPECIMEN:
            fuller = sum(others <= len(blanks) for others, _ in self._specimens)
            if fuller < SPECIMENS:
                self._specimens.insert(fuller, (len(blanks), (replace(visit.page), visit.rules, values)))

    def has_place_for(self, url: str) -> bool:
        """Whether it has taken pages at such addresses. A saved file's says nothing."""
        address = Address.of(url)
        return not address.site or address.pattern in self.patterns

    def alarm(self, template: str, fields: Iterable[str], strays: int, stray_url: str) -> Alarm | None:
        """`strays` are the pages that look like this kind's, and that no rules took."""
        vanished = self.vanished if self.vanished >= max(FEWEST_PAGES, 0.5 * self.returned) else 0
        untaken = self.untaken + vanished + strays
        lost, changed = Counter(dict.fromkeys(fields, untaken)), Counter[str]()
        for name, stats in self.stats_by_field.items():
            unremembered = FieldStats(pages=1, filled=1) if name in self.usual else FieldStats()
            before = self.before.stats_by_field.get(name, unremembered)
            lost[name] += max(self._lost(name, before, stats), self.unread[name])
            changed[name] = self._changed(name, before, stats)
        for name, pages in self.empty.items():  # a site that has no records at all has more likely changed
            if (
                pages == self.pages >= FEWEST_PAGES
                and self.before.stats_by_field.get(name, FieldStats()).filled
            ):
                lost[name] += pages
        lost += self.passed_over
        troubled = {name.partition(".")[0] for name in +lost + +changed}
        repaired = {name: pages for name, pages in self.repaired.items() if name not in troubled}
        disputed = {name: pages for name, pages in self.disputed.items() if lost[name]}
        alarm = Alarm(template, "", self.moved, untaken, repaired, dict(+lost), dict(+changed), disputed)
        alarm.passed_over, alarm.strays = dict(self.passed_over), strays
        causes = [""] if untaken else [*alarm.lost, *alarm.changed, ""]
        alarm.url = next(filter(None, map(self.urls.get, causes)), stray_url or self._last_url)
        alarm.mistaken, alarm.missed = len(self.mistaken), max(len(self.missed) - strays, 0)
        alarm.url = next(iter(self.mistaken + self.missed), alarm.url)
        return alarm if alarm.pages else None

    def remembered(
        self, alarm: Alarm | None, templates: Collection[str], others: Collection[Address]
    ) -> KindMemory:
        """What an alarm names is remembered as it was, so that it recurs and a repair stays possible."""
        before = self.before
        frozen = {name.partition(".")[0] for name in (*alarm.lost, *alarm.changed)} if alarm else set()
        is_sound = not alarm or not alarm.untaken
        before.disputed = {name: sorted(sorts) for name, sorts in self.disputes.sorts.items() if sorts}
        if not (self.pages and is_sound):
            return before
        stats_by_field = dict(before.stats_by_field)
        for name, stats in self.stats_by_field.items():
            if name.partition(".")[0] not in frozen:
                stats_by_field[name] = stats_by_field.get(name, FieldStats()).joined(stats)
        memory = KindMemory(
            stats_by_field,
            sorted(templates),
            sorted({*before.patterns[:MOST_PATTERNS], *self.patterns}),
            sorted({*before.other_patterns[:MOST_PATTERNS], *(each.pattern for each in others)}),
            list(dict.fromkeys([*(each.key for each in others), *before.others]))[
                : MOST_OTHERS + MOST_PATTERNS
            ],
            self._entries(frozen),
            before.specimens,
            before.disputed,
        )
        if not frozen:
            memory.keep_specimens([specimen for _, specimen in self._specimens[:SPECIMENS]])
        return memory

    def _entries(self, frozen: set[str]) -> list[RememberedPage]:
        earlier = {entry.key: entry for entry in self.before.entries}
        strangers = {Address.of(url).key for url in self.mistaken}
        entries = [entry for entry in self._sample.entries() if entry.key not in strangers]
        for entry in entries:
            if old := self._returned.get(entry.key):
                earlier.pop(old.key, None)  # it may have had another address
            if frozen:
                kept = {name: old.values[name] for name in frozen if name in old.values} if old else {}
                entry.values = {
                    name: value for name, value in entry.values.items() if name not in frozen
                } | kept
                entry.checksum = 0
        rest = list(earlier.values())
        return (rest[:SAMPLE] + entries if frozen else entries + rest)[: 2 * SAMPLE]

    def _lost(self, name: str, before: FieldStats, now: FieldStats) -> int:
        """The pages that lack the field, if that is a loss and not the way of an optional field."""
        outcomes = self._outcomes[name]
        missed, blank = outcomes[Outcome.MISSED], outcomes[Outcome.MISSED] + outcomes[Outcome.GONE]
        had = outcomes.total() - outcomes[Outcome.STILL_BLANK] - outcomes[Outcome.EXTRA]
        is_explained = outcomes[Outcome.STILL_BLANK] == now.pages - now.filled or (
            had >= FEWEST_PAGES and not blank and before.rate < 0.95
        )
        is_lost = (
            (self.emptied[name] and before.filled)
            or missed >= (1 if self.repaired else max(1, min(2, had / 2)))
            or blank >= max(FEWEST_PAGES, had / 2, TURNOVER * outcomes[Outcome.EXTRA])
            or (blank == now.pages and before.filled == before.pages >= STREAK)  # however short the crawl
            or (before.has_fallen(now) and not is_explained)
            or name in self.drift.stopped_fields()
        )
        return int(now.pages - now.filled - outcomes[Outcome.STILL_BLANK]) if is_lost else self.disputed[name]

    def _changed(self, name: str, before: FieldStats, now: FieldStats) -> int:
        outcomes = self._outcomes[name]
        wrong = outcomes[Outcome.OTHER] + outcomes[Outcome.GARBLED] + outcomes[Outcome.EDITED]
        extra = outcomes[Outcome.EXTRA]
        is_wrong = wrong >= max(2, 0.35 * (wrong + outcomes[Outcome.SAME] + outcomes[Outcome.CHANGED]))
        has_risen = extra >= max(FEWEST_PAGES, 4 * outcomes[Outcome.STILL_BLANK])
        counts = (wrong if is_wrong else 0, extra if has_risen else 0)
        return max(before.odd_values(now), self._alike(name, now), *counts)

    def _alike(self, name: str, now: FieldStats) -> int:
        """The pages that all have one new value, such as "Loading", where the values used to differ."""
        value, pages = next(iter(self._values[name].most_common(1)), ((), 0))
        if pages < max(FEWEST_ALIKE, 0.9 * now.filled):
            return 0
        if any(digit in text for text in value for digit in "123456789"):  # a flat price, or today's date
            return 0
        earlier = (dict(flattened(entry.values)).get(name) for entry in self.before.entries)
        old = Counter(map(squeezed, filter(is_filled, earlier)))
        # New pages may well share a brand or a date, but not what used to be each page's own.
        is_odd = len(old) >= 0.9 * old.total() or self._outcomes[name][Outcome.CHANGED] >= FEWEST_ALIKE
        return pages if is_odd and len(old) >= FEWEST_ALIKE and value not in old else 0


class FirstMemory:
    """What `learn` leaves in the memory, so that even the first crawl after it is watched.

    It replaces the values remembered for the kind of these `rules`: the user has just said what is right.
    """

    def __init__(self, router: Router[Any], rules: str) -> None:
        self._router, self._rules, self._kind = router, rules, router.model.kind_of(rules)
        self._memory = Memory.of(router)
        before = self._memory.kinds[self._kind]
        self._counts = KindCounts(KindMemory(patterns=before.patterns, other_patterns=before.other_patterns))
        self._seen: set[int] = set()

    def note(self, page: Page, reading: Reading[Any]) -> None:
        if reading.match and reading.taught and reading.taught.rules == self._rules:
            if hash(page.body) not in self._seen:
                visit = Visit(page, Address("", page.url or ""), reading.match, rules=self._rules)
                visit.values = reading.taught_values
                self._counts.note(visit, self._router.taught[self._rules].fields)
            self._seen.add(hash(page.body))

    def save(self) -> None:
        self._memory.save({self._kind: self._counts.remembered(None, self._router.model.templates, ())})
