"""Clustering a crawl's pages while it runs, to tell the kind of those that the model has never seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from usptotempl.page import Page
from usptotempl.routing.kinds import Kinds
from usptotempl.routing.reading import TaughtValues
from usptotempl.routing.router import Router
from usptotempl.templates import Row, TemplateModel, row_of
from usptotempl.templates.counted_pages import CountedPages

MOST_ROWS = 400
WELL_KNOWN = 20  # pages of a template, after which its typical ones teach little


class Survey:
    """The router's model as it would be after the pages so far. Nothing of it is saved."""

    def __init__(self, router: Router[Any]) -> None:
        self._router, self._base, self._kinds = router, router.model, router.kinds
        self._rows: dict[int, Row] = {}
        self._noted: Counter[str] = Counter()

    def note(self, page: Page, template: str | None) -> None:
        """Keep a page that needed no survey: a template of few pages has yet to learn what may vary."""
        known = self._router.model.templates.get(template or "")
        if known and known.size + self._noted[known.id] >= WELL_KNOWN:
            return
        self._noted[template or ""] += 1
        self._keep([page])

    def read(self, page: Page) -> TaughtValues:
        """The page's kind by the survey so far. It may still be undecided."""
        self._follow_repairs()
        return _unsure(self._kinds.read(page, self._kinds.model.classify(page)))

    def decide(self, pages: Sequence[Page], *, anew: bool) -> list[TaughtValues]:
        """Cluster these pages with the others. `anew` is slower, and undoes early guesses."""
        self._follow_repairs()
        rows = self._keep(pages)
        if anew or self._kinds is self._router.kinds:
            model = replace(self._base, counted=CountedPages()).updated([*self._rows.values(), *rows])
        else:
            model = self._kinds.model.updated(rows)
        self._use(model)
        return [_unsure(self._kinds.read(each, model.classify(each), was_clustered=True)) for each in pages]

    def _use(self, model: TemplateModel) -> None:
        self._kinds = Kinds(replace(model, counted=CountedPages()), self._router.taught)

    def _keep(self, pages: Sequence[Page]) -> list[Row]:
        rows = [row_of(page, "structure") for page in pages]
        self._rows |= {row.key: row for row in rows[: max(MOST_ROWS - len(self._rows), 0)]}
        return rows

    def _follow_repairs(self) -> None:
        if self._base is not self._router.model:
            self._base, self._kinds = self._router.model, self._router.kinds


def _unsure(taught: TaughtValues) -> TaughtValues:
    """The saved model does not have the page's layout yet."""
    return taught._replace(is_sure=False)
