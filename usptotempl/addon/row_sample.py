"""Keeping a bounded number of a long crawl's rows, without losing its rare layouts."""

from __future__ import annotations

from collections import Counter
from typing import Any

from usptotempl.repair import Visit
from usptotempl.routing.router import Router
from usptotempl.templates import TemplateModel

MOST_ROWS = 4_000
ROWS_OF_A_TEMPLATE = 500  # more pages of a known template teach it next to nothing


class RowSample:
    """Has the router observe the pages that its next update should learn from."""

    def __init__(self, router: Router[Any]) -> None:
        self._router = router
        self._seen: Counter[str | None] = Counter()

    def offer(self, visit: Visit) -> None:
        router, template = self._router, visit.match.template
        self._seen[template] += 1
        if template and self._seen[template] > ROWS_OF_A_TEMPLATE:
            return
        key = router.observe(visit.page).key
        if visit.rules and not visit.taught.is_surveyed:
            router.taken_by[key] = visit.rules
        if len(router.rows) > MOST_ROWS:
            self._halve()

    def _halve(self) -> None:
        """The layouts take turns to keep a row."""
        router = self._router
        labels: list[str | None] = [None] * len(router.rows)
        if router.file.finds_layouts:
            labels = TemplateModel.fit_rows(router.rows.values(), "structure").labels
        counts: Counter[str | None] = Counter()
        turns = {}
        for key, label in zip(router.rows, labels, strict=True):
            counts[label] += 1
            turns[key] = counts[label]
        for key in sorted(turns, key=turns.__getitem__)[MOST_ROWS // 2 :]:
            del router.rows[key]
            router.taken_by.pop(key, None)
