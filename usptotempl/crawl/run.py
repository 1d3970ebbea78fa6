"""What the two spiders' runs share: the entries, the clustering at the close, and the run's folder."""

from __future__ import annotations

import logging
import time
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from usptotempl.crawl.changes import changes_since
from usptotempl.crawl.ledger import Entry, Spool, Status
from usptotempl.errors import BadArgument, UserError
from usptotempl.page import Page, timestamp
from usptotempl.record import Patent, number_order
from usptotempl.store.model_file import ModelFile
from usptotempl.store.output import Output
from usptotempl.store.reader import Reader
from usptotempl.store.run_folder import RunFolder, drafting
from usptotempl.store.store import Coverage, Origin, Store, StoredRun
from usptotempl.summary import Missing, Summary
from usptotempl.templates import Match

logger = logging.getLogger(__name__)

SETTLED = (Status.EXTRACTED, Status.DUPLICATE, Status.SKIPPED)


class Run(ABC):
    def __init__(self, summary: Summary, output: Output, model_file: ModelFile) -> None:
        self.summary, self.model_file = summary, model_file
        self.origin, self.coverage = Origin(summary.source), Coverage()
        self.folder = output.run(summary.run)
        self.store = Store(output.store)
        self.reader = Reader(self.store, model_file)
        self.spool = Spool(output.folder)
        self.entries: list[Entry] = []
        self.error: UserError | None = None
        self.files: list[Path] = []  # written at the close
        self.closed = False
        self._began = time.time()
        self._templates_before = set(model_file.model.templates)

    @abstractmethod
    def read(self, entry: Entry, page: Page, match: Match | None) -> Patent | None:
        """Decide what the page means for its entry. Returns the record, if it is final."""

    def having(self, *statuses: Status) -> list[Entry]:
        return [entry for entry in self.entries if entry.status in statuses]

    def fail(self, error: UserError) -> None:
        """Stop the run. The first cause is the one to tell."""
        self.error = self.error or error

    def warn(self, message: str) -> None:
        logger.warning("%s", message)
        self.summary.warnings.append(message)

    def keep(self, entry: Entry, patent: Patent, status: Status, reason: str = "") -> None:
        entry.record, entry.number, entry.extractor = (
            self.spool.put_patent(patent),
            patent.number,
            patent.extractor,
        )
        entry.settle(status, reason)

    def record_of(self, entry: Entry) -> Patent:
        assert entry.record
        return self.spool.get_patent(entry.record)

    def page_of(self, entry: Entry) -> Page:
        assert entry.page_id
        return self.store.page(entry.page_id)

    def read_page(self, entry: Entry, page: Page, match: Match | None) -> Patent:
        patent = self.reader.read_page(self.summary.source, page, match)
        entry.misrouted = patent.routed_by == "probe" and bool(match and self.model_file.extractor_of(match))
        return patent

    def cluster(self) -> dict[Entry, str | None]:
        """Fold this run's rows into the model being edited, and bind templates to extractors."""
        rows = {entry: entry.row for entry in self.entries if entry.row}
        labels = dict(zip(rows, self.model_file.absorb(list(rows.values()), self.store.pages), strict=True))
        readers: dict[str, Counter[str | None]] = defaultdict(Counter)
        for entry, label in labels.items():
            if label:
                readers[label][entry.extractor] += 1
        for label, counts in readers.items():
            template = self.model_file.model.templates[label]
            stays = template.extractor and (
                counts[template.extractor] or template.extractor in self.model_file.model.rules
            )
            if not stays:
                template.extractor = counts.most_common(1)[0][0] or template.extractor
        return labels

    def close(self) -> None:
        """Save the model, unless the run was cut short, and write the run's folder."""
        for step in (self._save_model, self._write_folder):
            try:
                step()
            except UserError as error:
                self.fail(error)
        if self.error:
            self.summary.complete, self.summary.error = False, str(self.error)
        self.spool.close()
        self.store.close()
        self.closed = True

    def _save_model(self) -> None:
        if not self.error and any(entry.row for entry in self.entries):
            try:
                with self.model_file.editing():
                    self.cluster()
            except BadArgument as refusal:  # the method cannot take these pages; the records stand
                self.warn(f"The model was left as it was: {refusal}")

    def _write_folder(self) -> None:
        summary = self.summary
        summary.finished_at, summary.method = timestamp(), self.model_file.model.method
        summary.error = str(self.error) if self.error else None
        summary.listed = summary.listed or len(self.entries)
        summary.fetched = sum(entry.fetched for entry in self.entries)
        summary.reused = sum(
            not entry.fetched for entry in self.having(*SETTLED) if entry.page_id or entry.record
        )
        summary.misrouted = sum(entry.misrouted for entry in self.entries)
        summary.duplicates += len(self.having(Status.DUPLICATE))
        summary.skipped = len(self.having(Status.SKIPPED))
        summary.missing += [self._missing(entry) for entry in self.entries if entry.status not in SETTLED]
        with drafting(self.folder, summary) as folder:
            runs = {name: run.summary for name, run in self.store.runs().items() if run.summary.finished_at}
            earlier = runs.get(summary.run)
            if earlier and self._would_lose(earlier):
                summary.extracted = len(self.having(Status.EXTRACTED))
                self.warn(
                    f"The feeds and the report in {self.folder} are still those of {earlier.finished_at}."
                )
                folder.write_summary()
                return
            self.write_feeds(folder)
            folder.tally()
            summary.changes = changes_since(earlier, list(runs.values()), summary, self._templates_before)
            folder.write_report(self.model_file.model)
            folder.write_summary()
            self.store.save_run(
                StoredRun(summary, self.coverage),
                (entry.number for entry in self.having(Status.EXTRACTED) if entry.number),
            )
        self.files = folder.files

    def write_feeds(self, folder: RunFolder) -> None:
        folder.write_patents(folder.reported(self._patents()))

    def match_of(self, entry: Entry) -> Match | None:
        """By the model as it is now, so that even a first crawl has templates."""
        model = self.model_file.model
        return model.classify_row(entry.row) if entry.row and model.method == self.model_file.method else None

    def _patents(self) -> Iterator[Patent]:
        entries = [entry for entry in self.having(Status.EXTRACTED) if entry.record]
        for entry in sorted(entries, key=lambda entry: number_order(entry.number or "")):
            patent = self.record_of(entry)
            if patent.features and (match := self.match_of(entry)):
                patent.template, patent.variant = match.template, match.variant
            self.summary.new += (self.store.first_read(patent.number) or self._began) >= self._began
            yield patent

    def _would_lose(self, earlier: Summary) -> bool:
        """Whether this run's feeds would replace better ones."""
        if not (self.folder / "patents.jsonl").exists():
            return False
        records = len(self.having(Status.EXTRACTED))
        if self.error:
            return earlier.complete or records <= earlier.extracted
        doubtful = not (self.summary.proven and records) or bool(self.summary.missing)
        return doubtful and records < earlier.extracted and earlier.selection == self.summary.selection

    def _missing(self, entry: Entry) -> Missing:
        unfinished = entry.status is not Status.FAILED
        return {
            "number": entry.name,
            "reason": "the run stopped before it was read" if unfinished else entry.reason,
        }
