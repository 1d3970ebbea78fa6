"""Fills the HTML templates beside this file. Jinja escapes every value that goes into them."""

from __future__ import annotations

import csv
import io
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from hashlib import sha256
from importlib.resources import files
from itertools import chain, islice

from jinja2 import Environment, FunctionLoader, StrictUndefined

from usptotempl.common.words import counted
from usptotempl.feeds.flat_cells import csv_cells
from usptotempl.patents.organizations import Spelling
from usptotempl.patents.report import charts, paper_results, record_table
from usptotempl.patents.report.account import Account, lessons
from usptotempl.patents.report.gallery import Gallery, OpenPages, no_pages, ranked
from usptotempl.patents.report.paper_results import PaperResults, Table
from usptotempl.patents.report.tally import COMPARED_PAGES, Tally
from usptotempl.patents.summary import Summary
from usptotempl.templates import TemplateModel

EMBEDDED_ROWS = 1_000  # of each table, in its download link
# The part that a later attempt replaces. The second form is that of reports which have no such comments.
_VERDICT = re.compile(rb'<!--verdict-->.*?<!--/verdict-->|<div class="card verdict .*?\n  </div>', re.DOTALL)


def render(
    summary: Summary,
    model: TemplateModel | None,
    tally: Tally,
    results: PaperResults,
    aliases: Mapping[Spelling, str],
    open_pages: OpenPages,
) -> Iterator[str]:
    """The page, piece by piece."""
    script = _source("listing.js") + _source("compare.js")
    page = _environment().get_template("report.html")
    return page.generate(
        summary=summary,
        account=Account(summary, tally.set_aside["skipped"].count),
        method=model.method if model else summary.method,
        tally=tally,
        assignees=tally.assignees(aliases),
        lessons=lessons(tally.learned, model),
        gallery=Gallery(tally.templates, model.templates if model else {}, open_pages),
        results=results,
        tables={
            name: Table(table.columns, list(islice(table.rows, EMBEDDED_ROWS)))
            for name, table in results.tables().items()
        },
        script=script,
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
    )


def with_attempt(report: bytes, attempt: Summary, earlier: Summary) -> bytes:
    """If the report is gone, the result holds the verdict alone."""
    if not _VERDICT.search(report):
        report = "".join(render(attempt, None, Tally(), PaperResults([]), {}, no_pages)).encode(
            errors="replace"
        )
    template = _environment().get_template("attempt.html")
    verdict = template.render(summary=attempt, account=Account(attempt), earlier=earlier)
    return _VERDICT.sub(lambda _: verdict.encode(errors="replace"), report, count=1)


def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(_source), autoescape=True, undefined=StrictUndefined, lstrip_blocks=True
    )
    environment.filters.update(
        number=_number,
        short=_short,
        counted=counted,
        percent=_percent,
        ranked=ranked,
        csv_url=_csv_url,
        moment=_moment,
    )
    environment.globals.update(
        charts=charts,
        paper=paper_results,
        limits=record_table,
        compared_pages=COMPARED_PAGES,
        sketch_style=_source("sketch.css"),
    )
    return environment


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _csv_url(table: Table) -> str:
    text = io.StringIO()
    rows = (dict(zip(table.columns, row, strict=True)) for row in chain([table.columns], table.rows))
    csv.writer(text).writerows(csv_cells(row, table.columns) for row in rows)
    return "data:text/csv;base64," + b64encode(text.getvalue().encode("utf-8-sig", "replace")).decode()


def _moment(timestamp: str | None) -> str:
    return re.sub(r"(Z|\+00:00)$", " UTC", (timestamp or "").replace("T", " "))


def _number(value: float | None) -> str:
    return "–" if value is None else f"{value:,.2f}".rstrip("0").rstrip(".")


def _short(tick: float) -> str:
    if tick < 1000 or tick % 100:
        return _number(tick)
    return f"{tick / 1e6:g}M" if tick >= 1e6 else f"{tick / 1e3:g}k"


def _percent(share: float) -> str:
    """Never rounded to all or none, since the few exceptions are what a reader looks for.

    >>> [_percent(share) for share in (0, 0.001, 0.5, 0.999, 1)]
    ['0', '<1', '50', '>99', '100']
    """
    return "<1" if 0 < share < 0.01 else ">99" if 0.99 < share < 1 else f"{100 * share:.0f}"
