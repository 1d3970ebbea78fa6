"""`report.html`: whether a run is whole, its templates side by side, its records, and the paper's results."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from usptotempl.common.files import replacing
from usptotempl.feeds import open_records
from usptotempl.patents.organizations import Spelling
from usptotempl.patents.record import Patent
from usptotempl.patents.report.gallery import OpenPages, no_pages
from usptotempl.patents.report.paper_results import PaperResults
from usptotempl.patents.report.tally import Tally
from usptotempl.patents.summary import Summary
from usptotempl.templates import Match, TemplateModel

CLUSTERED = "cluster"  # the `source` of a report on pages that were only clustered
REPORT_FILE = "report.html"


class Report:
    """Takes a run's records and pages one by one, and keeps only what it will show.

    `model` holds the templates. With `every_page`, the paper's results take no sample, however large the run.
    """

    def __init__(self, model: TemplateModel | None = None, every_page: bool = False) -> None:
        self._model = model
        self._tally = Tally(model.templates.values() if model else (), every_page)
        self._results: PaperResults | None = None

    def add(self, patent: Patent) -> None:
        """Count a patent, and its page if it has one."""
        self._tally.add_patent(patent)
        self._results = None

    def add_page(
        self,
        name: str,
        match: Match,
        features: Mapping[str, int],
        url: str | None = None,
        values: Mapping[str, Any] | None = None,
        outcome: str = "",
    ) -> None:
        """Count a page that gave no patent, with its taught `values`, or with what became of it."""
        self._tally.add_other_page(name, match, features, url, values, outcome)
        self._results = None

    def set_aside(self, name: str, status: str, reason: str) -> None:
        """Note why a file was "skipped", or is a "duplicate"."""
        self._tally.set_aside[status].add(name, reason)

    def write(
        self,
        path: Path,
        summary: Summary,
        aliases: Mapping[Spelling, str] | None = None,
        open_pages: OpenPages = no_pages,
    ) -> None:
        """`open_pages` is asked once, for a few pages of each template, by patent number or by name."""
        from usptotempl.patents.report.render import render  # Jinja stays off the start-up path

        parts = render(summary, self._model, self._tally, self._paper_results(), aliases or {}, open_pages)
        with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
            file.writelines(parts)

    def write_tables(self, folder: Path) -> None:
        """The paper's tables as a CSV file each."""
        for name, table in self._paper_results().tables().items():
            with (
                replacing(folder / f"{name}.csv") as draft,
                open_records(draft, "csv", table.columns) as write,
            ):
                for row in table.rows:
                    write(dict(zip(table.columns, row, strict=True)))

    def _paper_results(self) -> PaperResults:
        if self._results is None:
            self._results = PaperResults(self._tally.feature_rows.in_order(), self._model)
        return self._results


def note_attempt(report: Path, draft: Path, attempt: Summary, earlier: Summary) -> None:
    """Copy the `earlier` report to `draft`, with the verdict of an `attempt` that replaced nothing."""
    from usptotempl.patents.report.render import with_attempt

    draft.write_bytes(with_attempt(report.read_bytes() if report.is_file() else b"", attempt, earlier))
