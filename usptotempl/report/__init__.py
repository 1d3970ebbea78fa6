"""`report.html` for any site: its templates side by side, its pages, and the paper's results."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from usptotempl.common.files import replacing
from usptotempl.feeds import open_records
from usptotempl.page import timestamp
from usptotempl.report.gallery import OpenPages, no_pages
from usptotempl.report.render import render
from usptotempl.report.tally import PageTally

__all__ = ["OpenPages", "PageTally", "no_pages", "write_html", "write_paper_tables", "write_report"]


def write_report(
    path: Path, tally: PageTally, title: str, open_pages: OpenPages = no_pages, unread: Sequence[str] = ()
) -> None:
    """`open_pages` is asked once, for a few pages of each template. `unread` names files, each with why."""
    pieces = render(
        tally,
        open_pages,
        title=title,
        method=tally.model and tally.model.method,
        finished_at=timestamp(),
        only_clustered=not any(template.records for template in tally.templates.values()),
        unread=unread,
    )
    write_html(path, pieces)


def write_html(path: Path, pieces: Iterable[str]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(pieces)


def write_paper_tables(folder: Path, tally: PageTally) -> None:
    """A CSV file each."""
    for name, table in tally.paper_results().tables().items():
        with replacing(folder / f"{name}.csv") as draft, open_records(draft, "csv", table.columns) as write:
            for row in table.rows:
                write(dict(zip(table.columns, row, strict=True)))
