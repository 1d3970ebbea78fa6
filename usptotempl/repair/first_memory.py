"""What `learn` leaves in the memory, so that even the first crawl after it is watched."""

from __future__ import annotations

from typing import Any

from usptotempl.page import Page
from usptotempl.repair.field_counts import Tally
from usptotempl.repair.memory import Address, Kind, Memory
from usptotempl.repair.visit import Visit
from usptotempl.routing.reading import Reading
from usptotempl.routing.router import Router


class FirstMemory:
    """Replaces the values remembered for the kind of these `rules`: the user has just said what is right."""

    def __init__(self, router: Router[Any], rules: str) -> None:
        self._router, self._rules, self._kind = router, rules, router.model.kind_of(rules)
        self._memory = Memory(router.file.path, map(router.model.kind_of, router.taught))
        before = self._memory.kinds[self._kind]
        self._tally = Tally(Kind(patterns=before.patterns, other_patterns=before.other_patterns))
        self._seen: set[int] = set()

    def note(self, page: Page, reading: Reading[Any]) -> None:
        if reading.match and reading.taking and reading.taking.rules == self._rules:
            if hash(page.body) not in self._seen:
                visit = Visit(page, Address("", page.url or ""), reading.match, rules=self._rules)
                visit.values = reading.taught_values
                self._tally.note(visit, self._router.taught[self._rules].fields)
            self._seen.add(hash(page.body))

    def save(self) -> None:
        self._memory.save({self._kind: self._tally.remembered(None, self._router.model.templates, ())})
