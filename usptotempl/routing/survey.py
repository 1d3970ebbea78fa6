"""Clustering a crawl's pages while it runs, to tell the kind of those that the model has never seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from usptotempl.page import Page
from usptotempl.routing.kinds import Kinds
from usptotempl.routing.reading import TaughtValues
from usptotempl.routing.router import Router
from usptotempl.templates import Row, TemplateModel, row_of
from usptotempl.templates.counted_pages import CountedPages

MOST_ROWS = 400
WELL_KNOWN = 25  # pages of a template, after which more teach little
FEW = 10  # pages in a survey, below which two kinds show too little of their difference
TRUSTED = 50  # pages in a survey, from which its templates may settle a page without another look


class Regret(NamedTuple):
    """A page that was given to the wrong kind, or to none."""

    url: str
    given: str | None
    due: str | None


class Survey:
    """The router's model as it would be after the pages so far. Nothing of it is saved."""

    def __init__(self, router: Router[Any]) -> None:
        self._router, self._base = router, router.model
        self._kinds: Kinds | None = None
        self._rows: dict[int, Row] = {}
        self._early: dict[str, tuple[Row, str | None]] = {}  # by URL, the kinds given before all were seen
        self.is_whole = False  # no more pages will come

    def note(self, page: Page, template: str | None) -> None:
        """Keep a page that needs no survey itself. It shows what varies, and what else there is."""
        known = self._router.model.templates.get(template or "")
        if len(self._rows) < MOST_ROWS / 2 and (not known or known.size < WELL_KNOWN):
            self._keep([page])

    def read(self, page: Page) -> TaughtValues | None:
        """The page's kind, if the survey so far is enough to tell."""
        if not self._kinds or self._base is not self._router.model:
            return None
        taught = self._kinds.read(page, self._kinds.model.classify(page))
        return None if taught.is_undecided else _unsure(taught)

    def decide(self, pages: Sequence[Page]) -> list[TaughtValues]:
        """Cluster these pages with all the others."""
        router, is_full = self._router, len(self._rows) >= MOST_ROWS
        rows = self._keep(pages)
        is_settled = self._kinds and is_full and self._base is router.model
        model = self._kinds.model.updated(rows) if self._kinds and is_settled else self._clustered(rows)
        kinds = Kinds(replace(model, counted=CountedPages()), router.taught)
        self._base, self._kinds = router.model, kinds if len(self._rows) >= TRUSTED else None
        found = [_unsure(kinds.read(page, model.classify(page), was_clustered=True)) for page in pages]
        for row, taught in zip(rows, found, strict=True):
            kind = model.kind_of(taught.rules) if taught.rules else None
            if row.key in self._rows and kind == _kind_of(model, row):  # nothing else spoke for or against it
                self._early[row.name] = row, kind
        return found

    def overrule(self, url: str, kind: str | None) -> None:
        """Note the kind that a page was given in the end, which a repair or its address may have settled."""
        if url in self._early and self._early[url][1] != kind:
            del self._early[url]

    def regrets(self) -> list[Regret]:
        """The early verdicts that all the pages do not bear out."""
        if not self._early:
            return []
        self.is_whole = True
        model = self._clustered([])
        verdicts = (Regret(row.name, given, _kind_of(model, row)) for row, given in self._early.values())
        return [each for each in verdicts if each.given != each.due]

    def _clustered(self, more: Sequence[Row]) -> TemplateModel:
        model = replace(self._router.model, counted=CountedPages())
        pages = len(self._rows) + sum(each.size for each in model.templates.values() if each.taught) - 1
        caution = 1 if self.is_whole else max(FEW / max(pages, 1), 1) ** 1.5
        return model.updated([*self._rows.values(), *more], caution=caution)

    def _keep(self, pages: Sequence[Page]) -> list[Row]:
        rows = [row_of(page, "structure") for page in pages]
        self._rows |= {row.key: row for row in rows[: max(MOST_ROWS - len(self._rows), 0)]}
        return rows


def _kind_of(model: TemplateModel, row: Row) -> str | None:
    template = model.template_of(row.signature)
    return model.kind_of(template.taught) if template and template.taught else None


def _unsure(taught: TaughtValues) -> TaughtValues:
    """The saved model does not have the page's layout yet."""
    return taught._replace(is_sure=False, is_surveyed=taught.is_sure)
