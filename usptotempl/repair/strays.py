"""The pages of a crawl that no rules took, and which of them look like a kind that should have."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from usptotempl.repair.evidence import Visit
from usptotempl.repair.field_stats import FEWEST_PAGES
from usptotempl.repair.kind_counts import KindCounts
from usptotempl.repair.remembered import MOST_PATTERNS

MOST_GROUPS = 10 * MOST_PATTERNS
MOSTLY = 0.75  # the share of the pages at a kind's addresses that shows them to be its own
LARGELY = 1 / 3  # and the share that will do where the site's other pages have other addresses


class Group(NamedTuple):
    """Pages that are alike in all that is asked of them."""

    pattern: str
    family: str
    template: str | None
    is_new: bool  # their layout is
    looks_like: str | None  # a kind, by their fields
    is_claimed: bool  # or by the URLs that the user gave it
    is_not: frozenset[str]  # kinds that they have been cleared of


class Strays:
    def __init__(self) -> None:
        self._pages: Counter[Group] = Counter()
        self.urls: dict[Group, str] = {}

    def note(self, visit: Visit, by_url: dict[str, bool], empty_as: Collection[str]) -> None:
        """`empty_as` are the kinds whose listing the page would be, with no records to lose."""
        address, is_not = visit.address, {kind for kind, is_of in by_url.items() if not is_of}.union(empty_as)
        group = Group(
            address.pattern,
            address.family,
            visit.match.template,
            visit.has_new_layout,
            visit.looks_like,
            any(by_url.values()),
            frozenset(is_not),
        )
        if group not in self._pages and len(self._pages) >= MOST_GROUPS and not visit.looks_like:
            group = group._replace(pattern="", family="")
        self._pages[group] += 1
        self.urls.setdefault(group, visit.page.url or "")

    def like(self, kind: str, counts: KindCounts, pages: int) -> Counter[Group]:
        """Those that this kind should have taken. `pages` is the number in the crawl."""
        found = self._with_its_fields(kind) | self._in_its_place(kind, counts, pages)
        if not counts.has_urls:
            found |= self._at_its_addresses(kind, counts)
        return Counter({group: self._pages[group] for group in self._pages if group in found})

    def _with_its_fields(self, kind: str) -> set[Group]:
        """Where a template's other pages lack the fields, one has them by chance: a listing of one."""
        balance: Counter[str | None] = Counter()
        for group, pages in self._pages.items():
            balance[group.template] += pages if group.looks_like == kind else -pages
        own = (group for group in self._pages if group.looks_like == kind)
        return {
            group for group in own if group.is_claimed or not group.template or balance[group.template] >= 0
        }

    def _at_its_addresses(self, kind: str, counts: KindCounts) -> set[Group]:
        """Those whose URLs have a shape that is mostly the kind's in this crawl."""
        strays: Counter[str] = Counter()
        for group, pages in self._pages.items():
            strays[group.family] += pages
        found = set()
        for group in self._pages:
            taken, others = counts.families[group.family], strays[group.family]
            least = LARGELY if strays.total() - others >= FEWEST_PAGES else MOSTLY
            if group.family and kind not in group.is_not and taken >= least * (taken + others):
                found.add(group)
        return found

    def _in_its_place(self, kind: str, counts: KindCounts, pages: int) -> set[Group]:
        """Those of a new layout, at addresses that only this kind had in earlier crawls."""
        memory, new = counts.before, {group: n for group, n in self._pages.items() if group.is_new}
        own = {*memory.patterns} - {*memory.other_patterns}
        found = {group for group in new if group.pattern in own and kind not in group.is_not}
        if not (counts.pages or found) and 2 * sum(new.values()) > pages - counts.untaken:
            # The kind is gone and most of the crawl is new, so the addresses may have changed as well.
            sites = {pattern.partition(" ")[0] for pattern in memory.patterns}
            found = {group for group in new if not sites or group.pattern.partition(" ")[0] in sites}
        # An address such as /about says little, so a few new pages there are no sign.
        is_many = sum(map(new.__getitem__, found)) >= FEWEST_PAGES or counts.untaken or counts.moved
        return found if is_many else set()
