"""A run's folder: feeds, report and summary. It is drafted whole, then moved into place file by file."""

from __future__ import annotations

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from usptotempl.common.files import writing_to
from usptotempl.feeds import open_records
from usptotempl.feeds.schema import Columns
from usptotempl.patents.record import CONTENT_KEYS, Patent, is_partial
from usptotempl.patents.report import Report
from usptotempl.patents.runs.taught import TaughtPages
from usptotempl.patents.runs.verdict import judge
from usptotempl.patents.summary import Summary
from usptotempl.patents.tables import SHEET_STYLE, open_feed, open_tables

SUMMARY_FILE = "summary.json"
DEFAULT_FORMATS = ("jsonl", "csv")


class RunFolder:
    """Whatever is written through it is counted into `summary`."""

    def __init__(self, draft: Path, summary: Summary) -> None:
        self.draft, self.summary = draft, summary
        self.files: list[Path] = []  # once they are in place
        self.report: Report | None = None  # if set, it is told of every record too
        self._pages: Counter[str] = Counter()
        self._filled: dict[str, Counter[str]] = defaultdict(Counter)

    def write_patents(
        self, patents: Iterable[Patent], formats: Sequence[str] = DEFAULT_FORMATS, tables: bool = False
    ) -> None:
        with ExitStack() as files:
            writers = [
                files.enter_context(open_feed(self.draft / f"patents.{name}", name)) for name in formats
            ]
            if tables:
                writers += [files.enter_context(open_tables(self.draft / "tables", name)) for name in formats]
            for patent in patents:
                for write in writers:
                    write(patent)
                if self.report:
                    self.report.add(patent)
                self.summary.extracted += 1
                self.summary.partial += is_partial(patent)
                if patent.features:
                    self._count_page(patent.template, {key: getattr(patent, key) for key in CONTENT_KEYS})

    def write_taught(self, pages: TaughtPages, formats: Sequence[str] = DEFAULT_FORMATS) -> None:
        """`records.*`: the fields that a user taught, a row a page or, in a spreadsheet, a record."""
        flat = [name for name in formats if name in ("csv", "xlsx")]
        nested = [name for name in formats if name not in flat]
        self.write_rows("records", nested, pages.columns, map(pages.record, pages))
        self.write_rows("records", flat, pages.flat_columns, pages.flat_rows())
        for page in pages:
            if not page.is_patent:  # a patent's page was counted with its patent
                self.summary.extracted += 1
                self._count_page(page.match.template, values := pages.values(page))
                if self.report:
                    self.report.add_page(page.name, page.match, page.features._asdict(), page.url, values)

    def write_rows(
        self,
        name: str,
        formats: Sequence[str],
        fields: Columns | Sequence[str],
        rows: Iterable[dict[str, Any]],
    ) -> None:
        with ExitStack() as files:
            writers = [
                files.enter_context(open_records(self.draft / f"{name}.{form}", form, fields, SHEET_STYLE))
                for form in formats
            ]
            for row in rows:
                for write in writers:
                    write(row)

    def _count_page(self, template: str | None, values: dict[str, Any]) -> None:
        if template is None:
            self.summary.unknown += 1
            return
        self._pages[template] += 1
        filled = self._filled[template]
        for name, value in values.items():
            filled[name] += bool(value)

    def tally(self) -> None:
        """Finish the summary, once every record is written."""
        summary = self.summary
        judge(summary)
        summary.templates = dict(sorted(self._pages.items(), key=lambda item: (-item[1], item[0])))
        summary.fill_rates = {
            template: {name: round(count / pages, 4) for name, count in self._filled[template].items()}
            for template, pages in summary.templates.items()
        }

    def write_summary(self) -> None:
        text = self.summary.to_json(indent=2)
        (self.draft / SUMMARY_FILE).write_text(text + "\n", encoding="utf-8", errors="replace")


@contextmanager
def drafting(folder: Path, summary: Summary) -> Iterator[RunFolder]:
    """Nothing in `folder` changes unless the block succeeds. Files of the user's own stay."""
    draft = folder / ".draft"
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            shutil.rmtree(draft, ignore_errors=True)  # a killed run may have left one
            draft.mkdir()
            try:
                yield (written := RunFolder(draft, summary))
                written.files = [folder / file.name for file in sorted(draft.iterdir())]
                # The summary goes last, so it never speaks of files that are not there yet.
                for file in sorted(draft.rglob("*.*"), key=lambda file: file.name == SUMMARY_FILE):
                    target = folder / file.relative_to(draft)
                    target.parent.mkdir(exist_ok=True)
                    file.replace(target)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
