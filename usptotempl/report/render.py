"""Fills the HTML templates of a report. Jinja escapes every value that goes into them."""

from __future__ import annotations

import csv
import io
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from functools import partial
from hashlib import sha256
from importlib.resources import files
from itertools import chain
from typing import TYPE_CHECKING

from usptotempl.common.words import counted
from usptotempl.feeds.flat_cells import csv_cells
from usptotempl.report import charts, paper_results, search_table
from usptotempl.report.gallery import Gallery, OpenPages, ranked
from usptotempl.report.paper_results import Table
from usptotempl.report.tally import COMPARED_PAGES, PageTally

if TYPE_CHECKING:
    from jinja2 import Environment


def render(
    tally: PageTally,
    open_pages: OpenPages,
    page: str = "report.html",
    package: str = __package__,
    scripts: Sequence[str] = (),
    **context: object,
) -> Iterator[str]:
    """The page, piece by piece. An application's `package` may have a `page` that extends report.html.

    The top of report.html says what the `context` holds.
    """
    script = "".join(_source(package, name) for name in ("listing.js", "compare.js", *scripts))
    results = tally.paper_results()
    tables = {name: Table(table.columns, list(table.rows)) for name, table in results.tables().items()}
    return (
        environment(package)
        .get_template(page)
        .generate(
            {"fill_rates": {}, "stopped_early": False, "listed_apart": ""} | context,
            tally=tally,
            gallery=Gallery(tally.templates, tally.saved, open_pages, tally.found),
            results=results,
            tables=tables,
            script=script,
            script_digest=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )


def environment(package: str) -> Environment:
    from jinja2 import Environment, FunctionLoader, StrictUndefined  # Jinja stays off the start-up path

    jinja = Environment(
        loader=FunctionLoader(partial(_source, package)),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    jinja.filters.update(
        number=_number,
        short=_short,
        counted=counted,
        percent=_percent,
        ranked=ranked,
        csv_url=_csv_url,
        lines_url=_lines_url,
        moment=_moment,
    )
    jinja.globals.update(
        charts=charts,
        paper=paper_results,
        limits=search_table,
        compared_pages=COMPARED_PAGES,
        sketch_style=_source(package, "sketch.css"),
    )
    return jinja


def _source(package: str, name: str) -> str:
    own = files(package) / name
    return (own if own.is_file() else files(__package__) / name).read_text("utf-8")


def _csv_url(table: Table) -> str:
    text = io.StringIO()
    rows = (dict(zip(table.columns, row, strict=True)) for row in chain([table.columns], table.rows))
    csv.writer(text).writerows(csv_cells(row, table.columns) for row in rows)
    return "data:text/csv;base64," + b64encode(text.getvalue().encode("utf-8-sig", "replace")).decode()


def _lines_url(lines: Sequence[str]) -> str:
    return "data:text/plain;base64," + b64encode("\n".join([*lines, ""]).encode(errors="replace")).decode()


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
