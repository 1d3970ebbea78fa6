"""`report.html`: whether a run is whole, and its patents, around the engine's report on its pages."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from usptotempl.patents.gaps import Gap
from usptotempl.patents.organizations import Spelling
from usptotempl.patents.record import Patent
from usptotempl.patents.report.account import Account, lessons
from usptotempl.patents.report.tally import RunTally
from usptotempl.patents.summary import Summary
from usptotempl.report import OpenPages, no_pages, write_html, write_paper_tables
from usptotempl.report.render import environment, render
from usptotempl.templates import Match, TemplateModel

REPORT_FILE = "report.html"
# What a later attempt replaces. A stored report may lack the comments, and must keep the rest of its page.
_VERDICT = re.compile(rb'<!--verdict-->.*?<!--/verdict-->|<div class="card verdict .*?\n  </div>', re.DOTALL)


class Report:
    """Takes a run's records and pages one by one, and keeps only what it will show.

    `model` holds the templates. With `every_page`, the paper's results take no sample, however large the run.
    """

    def __init__(self, model: TemplateModel | None = None, every_page: bool = False) -> None:
        self._tally = RunTally(model, every_page)

    def follow(self, model: TemplateModel) -> None:
        """A crawl's model changes with each batch."""
        self._tally.follow(model)

    def add(self, patent: Patent) -> None:
        """Count a patent, and its page if it has one."""
        self._tally.add_patent(patent)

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
        self._tally.add_page(name, match, features, url, values, outcome)

    def set_aside(self, status: str, gap: Gap) -> None:
        """Note why a file was "skipped", or is a "duplicate"."""
        self._tally.set_aside[status].add(gap.name, gap.kind, gap.words)

    def write(
        self,
        path: Path,
        summary: Summary,
        aliases: Mapping[Spelling, str] | None = None,
        open_pages: OpenPages = no_pages,
    ) -> None:
        """`open_pages` is asked once, for a few pages of each template, by patent number or by name."""
        write_html(path, _render(summary, self._tally, aliases or {}, open_pages))

    def write_tables(self, folder: Path) -> None:
        """The paper's tables as a CSV file each."""
        write_paper_tables(folder, self._tally)


def note_attempt(report: Path, draft: Path, attempt: Summary, earlier: Summary) -> None:
    """Copy the `earlier` report to `draft`, with the verdict of an `attempt` that replaced nothing."""
    page = report.read_bytes() if report.is_file() else b""
    if not _VERDICT.search(page):  # the draft holds the verdict alone
        page = "".join(_render(attempt, RunTally(), {}, no_pages)).encode(errors="replace")
    template = environment(__package__).get_template("attempt.html")
    verdict = template.render(summary=attempt, account=Account(attempt), earlier=earlier)
    draft.write_bytes(_VERDICT.sub(lambda _: verdict.encode(errors="replace"), page, count=1))


def _render(
    summary: Summary, tally: RunTally, aliases: Mapping[Spelling, str], open_pages: OpenPages
) -> Iterator[str]:
    assignees, printed_names = tally.assignees(aliases)
    return render(
        tally,
        open_pages,
        "run.html",
        __package__,
        ["patents.js"],
        title=summary.selection,
        method=tally.model.method if tally.model else summary.method,
        finished_at=summary.finished_at,
        only_clustered=False,
        fill_rates=summary.fill_rates,
        stopped_early=bool(summary.error),
        listed_apart="patent" if tally.patents.count else "",
        summary=summary,
        account=Account(summary, tally.set_aside["skipped"].count),
        assignees=assignees,
        printed_names=printed_names,
        lessons=lessons(tally.learned, tally.model),
    )
