"""A run over saved files. Each ends as extracted, duplicate, skipped or failed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from usptotempl.crawl.ledger import Entry, Spooled, Status
from usptotempl.crawl.run import Run
from usptotempl.page import Page, PageRefused
from usptotempl.record import NotAPatentPage, Patent, fullness, is_partial
from usptotempl.sources.saved import SavedFile
from usptotempl.store.model_file import ModelFile
from usptotempl.store.output import Output
from usptotempl.store.reader import ExtractorCrash
from usptotempl.store.run_folder import DEFAULT_FORMATS, RunFolder
from usptotempl.summary import Summary
from usptotempl.templates import Match

# A page with such a title is a patent's, so failing to read it is no reason to skip it.
PATENT_TITLE = re.compile(
    r"United States Patent( Application)?: *\w*\d|\bUS[- ]?[A-Z]{0,2}\d{5,}[- ]?[A-Z]\d?\b"
)
FILE_COLUMNS = ("file", "status", "number", "template", "reason")


class SavedRun(Run):
    def __init__(self, summary: Summary, output: Output, model_file: ModelFile) -> None:
        super().__init__(summary, output, model_file)
        self._fullest: dict[str, tuple[tuple[int, int], Entry]] = {}
        self._taught: dict[Entry, Spooled] = {}
        self._taught_pages: dict[int, Entry] = {}
        self._taught_fields: dict[str, None] = {}

    def add(self, file: SavedFile) -> Entry:
        entry = Entry(file.name)
        self.entries.append(entry)
        if file.page is None:
            entry.settle(Status.FAILED if file.failed else Status.SKIPPED, file.reason)
        else:
            entry.page_id, entry.fetched = self.store.put(self.origin, "", "html", file.page)
        return entry

    def read(self, entry: Entry, page: Page, match: Match | None) -> None:
        """No record is final until every file is read: a fuller copy may come."""
        assert entry.page_id
        try:
            patent = self.read_page(entry, page, match)
        except NotAPatentPage as refusal:
            is_patent = PATENT_TITLE.search(page.root.findtext(".//title") or "")
            entry.settle(Status.FAILED if is_patent else Status.SKIPPED, str(refusal))
        except (PageRefused, ExtractorCrash) as error:
            entry.settle(Status.FAILED, str(error))
            self.store.reject(entry.page_id, entry.reason)
            return
        else:
            self.store.accept(entry.page_id, patent, flaw="a partial record" if is_partial(patent) else None)
            self._keep_if_fullest(entry, patent)
        if match:
            self._apply_taught_rules(entry, page, match)

    def release(self) -> Iterator[Patent | dict[str, Any]]:
        for entry in self.having(Status.WAITING):
            entry.settle(Status.EXTRACTED, entry.reason)
            yield self.record_of(entry) if entry.record else self._taught_record(entry)

    def write_feeds(self, folder: RunFolder) -> None:
        self.summary.expected = len(self.entries) - self.summary.skipped - self.summary.duplicates
        super().write_feeds(folder)
        taught = [entry for entry in self.having(Status.EXTRACTED) if entry in self._taught]
        for entry in (entry for entry in taught if not entry.record):
            assert entry.row
            match = self.match_of(entry) or self.model_file.model.classify(self.page_of(entry))
            folder.count_page(match.template, self.spool.get(self._taught[entry]))
            folder.report.add_page(entry.name, match.template, match.variant, entry.row.features._asdict())
            self.summary.extracted += 1
        if taught or (self.folder / "records.jsonl").exists():
            fields = list(dict.fromkeys(["page", *self._taught_fields, "template"]))
            folder.write_rows("records", DEFAULT_FORMATS, fields, map(self._taught_record, taught))
        folder.write_rows("files", ["csv"], FILE_COLUMNS, map(self._file_row, self.entries))

    def _keep_if_fullest(self, entry: Entry, patent: Patent) -> None:
        rank = (fullness(patent), -(entry.page_id or 0))  # as the store ranks them for an export
        best_rank, best = self._fullest.get(patent.number, ((-1, 0), entry))
        entry.number, entry.extractor = patent.number, patent.extractor
        if rank > best_rank:
            best.settle(Status.DUPLICATE, f"{entry.name} is a fuller copy")
            self._fullest[patent.number] = rank, entry
            self.keep(entry, patent, Status.WAITING, "a partial record" if is_partial(patent) else "")
        else:
            entry.settle(Status.DUPLICATE, f"{best.name} is at least as full")

    def _apply_taught_rules(self, entry: Entry, page: Page, match: Match) -> None:
        assert entry.page_id
        taught = self.model_file.taught_fields(page, match)
        if taught:
            self._taught[entry] = self.spool.put(taught[1])
            self._taught_fields |= dict.fromkeys(taught[1])
        if entry.number:
            return
        if taught:
            entry.extractor = taught[0]
            if (first := self._taught_pages.setdefault(entry.page_id, entry)) is entry:
                entry.settle(Status.WAITING)
            else:
                entry.settle(Status.DUPLICATE, f"{first.name} has the same bytes")
        elif (
            self.model_file.model.method == "structure"
            and self.model_file.extractor_of(match) in self.model_file.taught
        ):
            entry.settle(
                Status.FAILED, f"it has template {match.template}, whose learned rules find nothing on it"
            )

    def _taught_record(self, entry: Entry) -> dict[str, Any]:
        match = self.match_of(entry)
        return {
            "page": entry.name,
            "template": match and match.template,
            **self.spool.get(self._taught[entry]),
        }

    def _file_row(self, entry: Entry) -> dict[str, Any]:
        match = self.match_of(entry)
        stopped = entry.status in (Status.WANTED, Status.WAITING)
        status, reason = (
            ("failed", "the run stopped") if stopped else (entry.status.name.lower(), entry.reason)
        )
        return dict(
            zip(
                FILE_COLUMNS,
                (entry.name, status, entry.number, match and match.template, reason),
                strict=True,
            )
        )
