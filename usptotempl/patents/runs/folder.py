"""A run's folder: feeds, report and summary. It grows as a draft, and is moved into place file by file."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from usptotempl.common.errors import UserError
from usptotempl.common.files import stamp_of, writing_to
from usptotempl.feeds import FORMATS, open_records
from usptotempl.feeds.schema import Columns, FeedRow
from usptotempl.page import timestamp
from usptotempl.patents.record import CONTENT_KEYS, Patent, is_partial, misprints
from usptotempl.patents.report import Report
from usptotempl.patents.runs.taught import TaughtPage, TaughtPages
from usptotempl.patents.summary import Summary, judge
from usptotempl.patents.tables import SHEET_STYLE, open_feed, open_tables

SUMMARY_FILE, LOCK = "summary.json", ".lock"
DEFAULT_FORMATS = ("jsonl", "csv")
HEADING_LINES = {"jsonl": 0, "csv": 1}  # of the formats that can be added to


class RunFolder:
    """Each record that is added goes to the feeds, and is counted into `summary` and `report`."""

    def __init__(self, path: Path, summary: Summary, report: Report | None = None) -> None:
        self.path, self.summary, self.report = path, summary, report
        self.formats: Sequence[str] = DEFAULT_FORMATS
        self.with_tables = False
        self.files: list[Path] = []  # once they are in place
        self._feeds, self._cleanup = ExitStack(), ExitStack()
        self._fault: UserError | None = None  # after it the feeds are not whole
        self._added_to: dict[str, object] | None = None  # the stamp of each feed
        self._pages: Counter[str] = Counter()
        self._filled: dict[str, Counter[str]] = defaultdict(Counter)

    @cached_property
    def draft(self) -> Path:
        """This run's own, since another of the same name may be going on."""
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / LOCK):
            for other in self.path.glob(".draft*"):
                with suppress(Timeout), FileLock(other / LOCK, timeout=0):  # its run was killed
                    shutil.rmtree(other, ignore_errors=True)
            draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=self.path))
            self._cleanup.callback(shutil.rmtree, draft, ignore_errors=True)
            self._cleanup.enter_context(FileLock(draft / LOCK))
        return draft

    @property
    def can_be_added_to(self) -> bool:
        return set(self.formats) <= HEADING_LINES.keys()

    @property
    def is_added_to(self) -> bool:
        return self._added_to is not None

    def add_to_feeds(self) -> None:
        """The records go to the end of the feeds that the folder has."""
        self._added_to = self.feed_stamps()

    def feed_stamps(self) -> dict[str, object]:
        return {f"patents.{name}": stamp_of(self.path / f"patents.{name}") for name in self.formats}

    def has_results(self) -> bool:
        """Feeds of any format count, since a later run may name them again."""
        names = [f"patents.{name}" for name in FORMATS] + [SUMMARY_FILE] * (not self.formats)
        return any((self.path / name).exists() for name in names)

    def last_summary(self) -> Summary | None:
        """If its feeds hold a record. It is dated by them, since it may be that of a later attempt."""
        with suppress(OSError, ValueError):
            feeds = (self.path / f"patents.{name}" for name in FORMATS)
            written = max(feed.stat().st_mtime for feed in feeds if _has_records(feed))
            summary = Summary.from_stored((self.path / SUMMARY_FILE).read_text(encoding="utf-8"))
            return replace(summary, finished_at=timestamp(datetime.fromtimestamp(written, UTC)))
        return None

    def other_feeds(self) -> list[Path]:
        others = [form for form in FORMATS if form not in self.formats]
        feeds = (self.path / f"{name}.{form}" for name in ("patents", "records") for form in others)
        return list(filter(Path.exists, feeds))

    @contextmanager
    def drafted(self) -> Iterator[None]:
        """The draft is put in place if the block succeeds, and else nothing changes. Other files stay."""
        with self._cleanup, self._writing():
            try:
                yield
            finally:
                with suppress(OSError):  # `close_feeds` would have told of it
                    self._feeds.close()
            self._put_in_place()

    def add(self, patent: Patent) -> None:
        with self._writing():
            for write in self._patent_writers:
                write(patent)
        if self.report:
            self.report.add(patent)
        self.count(is_partial(patent), len(misprints(patent)))
        if patent.features:
            self._count_page(patent.template, {key: getattr(patent, key) for key in CONTENT_KEYS})

    def count(self, is_partial: bool, misprints: int) -> None:
        self.summary.extracted += 1
        self.summary.partial += is_partial
        self.summary.misprints += misprints

    def add_taught(self, pages: TaughtPages) -> Iterator[tuple[TaughtPage, dict[str, Any]]]:
        """`records.*`: a row a page or, in a spreadsheet, a record. Gives each row once it is written."""
        flat = [name for name in self.formats if name in ("csv", "xlsx")]
        with self._writing():
            nested = self._open_rows("records", [n for n in self.formats if n not in flat], pages.columns)
            flattened = self._open_rows("records", flat, pages.flat_columns)
        for page in pages:
            values = pages.values(page)
            row = dict.fromkeys(pages.columns) | {"page": page.name, "template": page.match.template} | values
            with self._writing():
                nested(row)
                for each in pages.flat_rows(row):
                    flattened(each)
            if not page.is_patent:  # a patent's page is counted with its patent
                self.summary.extracted += 1
                self._count_page(page.match.template, values)
                if self.report:
                    self.report.add_page(page.name, page.match, page.features._asdict(), page.url, values)
            yield page, row

    def write_rows(
        self, name: str, formats: Sequence[str], fields: Columns | Sequence[str], rows: Iterable[FeedRow]
    ) -> None:
        with self._feeds:
            write = self._open_rows(name, formats, fields)
            for row in rows:
                write(row)

    def close_feeds(self) -> None:
        with self._writing(), self._feeds:
            self._patent_writers  # noqa: B018  # a run with no patent has empty feeds

    def drop_feeds(self) -> None:
        """Leave those that the folder has."""
        with suppress(OSError):
            self._feeds.close()
        for file in self._drafted_files():
            file.unlink()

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

    @cached_property
    def _patent_writers(self) -> list[Callable[[Patent], None]]:
        feeds = [open_feed(self.draft / f"patents.{name}", name) for name in self.formats]
        feeds += [open_tables(self.draft / "tables", name) for name in self.formats if self.with_tables]
        return list(map(self._feeds.enter_context, feeds))

    def _open_rows(
        self, name: str, formats: Sequence[str], fields: Columns | Sequence[str]
    ) -> Callable[[FeedRow], None]:
        feeds = (open_records(self.draft / f"{name}.{form}", form, fields, SHEET_STYLE) for form in formats)
        writers = list(map(self._feeds.enter_context, feeds))

        def write(row: FeedRow) -> None:
            for writer in writers:
                writer(row)

        return write

    @contextmanager
    def _writing(self) -> Iterator[None]:
        if self._fault:
            raise self._fault
        try:
            with writing_to(self.path):
                yield
        except UserError as fault:
            self._fault = fault
            raise

    def _count_page(self, template: str | None, values: dict[str, Any]) -> None:
        if template is None:
            self.summary.unknown += 1
            return
        self._pages[template] += 1
        filled = self._filled[template]
        for name, value in values.items():
            filled[name] += bool(value)

    def _drafted_files(self) -> list[Path]:
        return [file for file in self.draft.rglob("*.*") if file.name != LOCK]

    def _put_in_place(self) -> None:
        names = sorted(file.name for file in self.draft.iterdir() if file.name != LOCK)
        with FileLock(self.path / LOCK):
            if self._added_to and self._added_to != self.feed_stamps():
                raise UserError(f"The feeds in {self.path} were changed during the crawl. Run it again.")
            # The summary goes last, so it never speaks of files that are not there yet.
            for file in sorted(self._drafted_files(), key=lambda file: file.name == SUMMARY_FILE):
                target = self.path / file.relative_to(self.draft)
                target.parent.mkdir(exist_ok=True)
                if file.name in (self._added_to or ()):
                    (self.path / SUMMARY_FILE).unlink(missing_ok=True)
                    _append(file, target)
                else:
                    file.replace(target)
        self.files = [self.path / name for name in names]


def _has_records(feed: Path) -> bool:
    with suppress(FileNotFoundError), feed.open("rb") as lines:
        return any(islice(lines, HEADING_LINES.get(feed.suffix[1:], 0), None))
    return False


def _append(draft: Path, feed: Path) -> None:
    """All of the draft's records, or none."""
    size = feed.stat().st_size
    try:
        with draft.open("rb") as new, feed.open("ab") as old:
            for _ in range(HEADING_LINES[feed.suffix[1:]]):
                new.readline()
            shutil.copyfileobj(new, old, 1 << 20)
    except BaseException:
        os.truncate(feed, size)
        raise
