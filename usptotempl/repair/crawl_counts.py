"""The account of every page of one crawl, taken or not. It gives the alarms, and what to remember."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from usptotempl.common.words import counted
from usptotempl.repair.address import Address
from usptotempl.repair.alarm import Alarm
from usptotempl.repair.evidence import Visit
from usptotempl.repair.field_repair import Change
from usptotempl.repair.kind_counts import KindCounts
from usptotempl.repair.memory import Memory
from usptotempl.repair.remembered import MOST_OTHERS, MOST_PATTERNS
from usptotempl.repair.strays import Strays
from usptotempl.routing.router import Router
from usptotempl.routing.survey import Regret


class CrawlCounts:
    def __init__(self, router: Router[Any], memory: Memory) -> None:
        self._router, self._memory = router, memory
        self.kinds = {kind: KindCounts(each) for kind, each in memory.kinds.items()}
        for kind, given in router.model.taught_kinds.items():
            if kind in self.kinds:
                self.kinds[kind].has_urls = bool(given.urls)
        for name, rules in router.taught.items():
            self.kinds[router.model.kind_of(name)].usual.update(rules.layout.usual_fields)
        # The templates that are no news to each kind.
        self.familiar = {
            kind: set(each.familiar or router.model.templates) for kind, each in memory.kinds.items()
        }
        self._pages = 0
        self._others: list[Address] = []  # of pages of no kind: the first ones, and one of each pattern
        self._other_patterns: set[str] = set()
        self._strays = Strays()
        self._unreadable: Counter[str] = Counter()  # pages, by field
        self._unreadable_at: dict[str, str] = {}

    def note(self, visit: Visit, change: Change | None) -> None:
        """Count a page whose reading is final. `change` is the repair that gave its rules, if one did."""
        self._pages += 1
        past = visit.past
        if visit.rules and (counts := self.kinds.get(visit.kind or "")):
            self._note_taken(visit, visit.rules, counts, change)
        if past and past.kind != visit.kind:
            counts, is_same = self.kinds[past.kind], self._memory.is_same_page(visit.page, past)
            counts.untaken += is_same
            counts.vanished += not is_same
            counts.urls[""] = visit.page.url or ""
        elif not visit.rules:
            self._note_other(visit)

    def regret(self, regrets: Iterable[Regret]) -> None:
        for url, given, due in regrets:
            if given in self.kinds:
                self.kinds[given].mistaken.append(url)
            if due in self.kinds and self.kinds[due].has_place_for(url):
                self.kinds[due].missed.append(url)

    def alarms(self) -> dict[str, Alarm]:
        return {kind: alarm for kind in self.kinds if (alarm := self._alarm(kind))}

    def warnings(self) -> list[str]:
        """Of values that a page leaves in doubt. The site has not changed, so they raise no alarm."""
        return [
            f"{name} is null on {counted(pages, 'page')} where its place holds figures that make no single "
            f"value, such as a range. For example: {self._unreadable_at[name]}"
            for name, pages in self._unreadable.items()
        ]

    def remember(self) -> None:
        templates, others = self._router.model.templates, self._others
        kinds = {
            kind: each.remembered(self._alarm(kind), templates, others) for kind, each in self.kinds.items()
        }
        for kind, memory in kinds.items():
            memory.familiar = memory.familiar or sorted(self.familiar[kind])
        if kinds:
            self._memory.save(kinds)

    def _note_taken(self, visit: Visit, rules: str, counts: KindCounts, change: Change | None) -> None:
        fields = self._router.taught[rules].fields
        counts.note(visit, fields, [name for name, each in fields.items() if each.listing])
        for name in visit.taught.unreadable:
            self._unreadable[name] += 1
            self._unreadable_at.setdefault(name, visit.page.url or "")
        counts.emptied.update(
            name for name, each in fields.items() if not (each.rules or each.parts or each.listing)
        )
        usual = self._router.taught[rules].layout.usual_fields
        # A lone value may be an optional one.
        if visit.values is None and (len(usual) > 1 or any(fields[name].listing for name in usual)):
            counts.unread.update(usual)
            counts.urls |= dict.fromkeys(usual, visit.page.url or "")
        if change:
            counts.moved += change.is_new_layout
            counts.repaired.update(name for name in visit.match.repaired if name in change.fields)
            counts.urls.setdefault("", visit.page.url or "")

    def _note_other(self, visit: Visit) -> None:
        pattern = visit.address.pattern
        model, suited = self._router.model, visit.taught.at_their_addresses
        empty_as = [model.kind_of(each.rules or "") for each in suited if each.is_empty]
        self._strays.note(visit, self._router.kinds.by_url(visit.page.url), empty_as)
        is_novel = pattern not in self._other_patterns and len(self._other_patterns) < MOST_PATTERNS
        if is_novel or len(self._others) < MOST_OTHERS:
            self._other_patterns.add(pattern)
            self._others.append(visit.address)

    def _alarm(self, kind: str) -> Alarm | None:
        model, taught = self._router.model, self._router.taught
        names = [name for name in taught if model.kind_of(name) == kind]
        if not names:  # `learn` replaced it during the crawl
            return None
        strays = self._strays.like(kind, self.kinds[kind], self._pages)
        example = self._strays.urls[strays.most_common(1)[0][0]] if strays else ""
        ids = (each.id for each in model.templates.values() if each.taught in names)
        template = model.name_of(names[0]) or min(ids, key=lambda each: int(each[1:]), default=kind)
        return self.kinds[kind].alarm(template, taught[names[-1]].fields, strays.total(), example)
