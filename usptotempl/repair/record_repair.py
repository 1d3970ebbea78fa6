"""Self-repair of records: learning a changed layout from the true records of a few of its pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic

from usptotempl.page import Page
from usptotempl.repair.suspects import UNLABELLED_PAGES, Drift, K, by_layout, grouped, spread
from usptotempl.routing.reading import Learned, R
from usptotempl.routing.router import Router

TEACHERS = 10  # for each template
CANDIDATES, HOLDERS = 100, 4  # pages that teachers are chosen from; teachers wanted for each rare field
FEWEST_PAGES = 3  # with fewer, none is left to check the rules on


@dataclass
class Repair(Generic[K, R]):
    """The suspect pages of one layout. The caller gets true records for `teachers`, and calls `attempt`."""

    router: Router[R]
    drift: Drift[K]
    page_of: Callable[[K], Page]
    template: str | None
    unread: list[K]  # no extractor reads them in full
    drifted: list[K]  # they lack a field that has stopped coming; in the order read
    lost_fields: set[str] = field(default_factory=set)
    rules: Learned[R] | None = None

    def teachers(self) -> list[K]:
        """Unread pages from all over the crawl. Failing those, the latest typical pages that drifted."""
        latest = sorted(self.drifted, key=lambda key: key not in self.drift.atypical)[-TEACHERS:]
        return self._varied(spread(self.unread, CANDIDATES)) or latest

    def _varied(self, keys: list[K]) -> list[K]:
        """A field that only one teacher has cannot be checked. The witnesses say which pages have it."""
        holders: dict[str, list[K]] = defaultdict(list)
        for key in keys:
            for name in self.page_of(key).witness:
                holders[name].append(key)
        rarest_first = sorted(holders.values(), key=len)
        wanted = [key for some in rarest_first if len(some) >= FEWEST_PAGES for key in spread(some, HOLDERS)]
        return list(dict.fromkeys([*wanted, *spread(keys, TEACHERS)]))[:TEACHERS]

    def attempt(self, truths: Mapping[K, R]) -> None:
        """Learn from the teachers' records, and set `rules` if they pass the check and are saved.

        Afterwards `unread` and `drifted` hold only the pages that did need repair.
        """
        drift, extractors = self.drift, self.router.extractors
        if self.unread:  # the teachers are unread pages, which cannot clear a drifted one
            lost = drift.stopped_fields() if self.drifted else set()
        else:  # a blank is a loss only if the true record has a value
            lost = {
                name for key in truths for name in drift.blanks[key] - extractors.blank_fields(truths[key])
            }
        self.drifted = [key for key in self.drifted if lost & drift.blanks[key]]
        suspects, rules = self.unread + self.drifted, None
        if suspects and truths and extractors.teach:
            lessons = [(self.page_of(key), truth) for key, truth in truths.items()]
            rules = extractors.teach(lessons, list(map(self.page_of, spread(suspects, UNLABELLED_PAGES))))
        if rules:  # a field that no page of this crawl gave, and that the teachers do not print, is not lost
            lost &= {*rules.fields, *rules.lacking, *drift.ever_filled}
        self.lost_fields = lost
        if not (lost or self.unread):
            self.drifted = []
        elif rules and lost <= set(rules.fields):
            self.rules = rules
            with self.router.editing():  # saved at once: from here on, accepted pages depend on these rules
                self.router.file.bind([self.template] if self.template else [], rules.to_json())


def needed_repairs(
    router: Router[R], drift: Drift[K], unread: Sequence[K], page_of: Callable[[K], Page]
) -> list[Repair[K, R]]:
    """A repair for each layout among the unread and the drifted pages, the largest first."""
    suspects, is_unread = [*unread, *drift.suspects()], set(unread).__contains__
    templates = {key: match.template for key in suspects if (match := router.match_of(key))}
    if router.file.finds_layouts:
        groups = grouped(suspects, [templates.get(key) for key in suspects])
    else:  # the other methods do not group by layout
        groups = by_layout(suspects, page_of)
    return [
        Repair(
            router,
            drift,
            page_of,
            templates.get(group[-1]),
            unread=[key for key in group if is_unread(key)],
            drifted=[key for key in group if not is_unread(key)],
        )
        for group in groups
        if len(group) >= FEWEST_PAGES or not is_unread(group[-1])
    ]
