"""A run against a patent service. Every listed patent ends with a record, or with the reason it has none."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from usptotempl.crawl.drift import Drift
from usptotempl.crawl.ledger import Entry, Status
from usptotempl.crawl.run import Run
from usptotempl.extractors.routing import blank_fields
from usptotempl.page import Page, PageRefused
from usptotempl.record import PARTIAL, NotAPatentPage, Patent, is_partial
from usptotempl.sources.source import Hit, Listing, Source
from usptotempl.store.model_file import ModelFile
from usptotempl.store.output import Output
from usptotempl.store.reader import ExtractorCrash, combined
from usptotempl.store.store import Coverage, Origin, StoredRun
from usptotempl.summary import Summary, counted
from usptotempl.templates import Match

# So many pages with no closing tag, each the same when fetched again, show a layout and not a bad line.
UNENDED_PAGES = 5
CERTIFICATE = re.compile(r"-[CJK]\d$")  # a kind that has its patent's number, and yields to the grant


class ServiceRun(Run):
    def __init__(
        self, summary: Summary, output: Output, model_file: ModelFile, source: Source, details: bool
    ) -> None:
        super().__init__(summary, output, model_file)
        self.selection, self.details = source.selection, details
        self.origin = Origin(source.name, source.host)
        if dates := self.selection.dates:
            self.coverage = Coverage(str(dates.first), str(dates.last), self.selection.by_date_alone)
        self.document_faults: dict[Entry, str] = {}
        self.drift = Drift()
        self._cut_off: dict[Entry, int] = {}
        self._doubts: Counter[str] = Counter()  # about whole records, by cause

    def enter(self, listing: Listing) -> None:
        summary, limit = self.summary, self.selection.limit
        by_number: dict[str, Hit] = {}
        for hit in sorted(listing.hits.values(), key=lambda hit: bool(CERTIFICATE.search(hit.locator))):
            by_number.setdefault(hit.number, hit)
        for hit in list(by_number.values())[:limit]:
            self.entries.append(entry := Entry(hit.number, replace(hit, page=None), fetched=bool(hit.page)))
            if hit.page:
                self.store.put(self.origin, hit.number, "html", hit.page)
            self._look_in_store(entry)
        summary.expected, summary.listed = listing.expected, len(self.entries)
        summary.duplicates = len(listing.hits) - len(by_number)
        summary.limited = bool(limit and limit < listing.expected)
        summary.missing += [{"number": number, "reason": why} for number, why in listing.absent.items()]
        found = len(listing.hits) + len(listing.absent)
        summary.proven = found >= limit if limit and summary.limited else found == listing.expected
        if not summary.proven:
            self.warn(f"The service counts {listing.expected:,} documents but lists {found:,}.")
        if listing.queries and not listing.hits and summary.proven:
            self.warn(
                f"No hits. A query with bad syntax has none too. The query sent was: {listing.queries[0]}"
            )
        self.store.save_run(StoredRun(summary, self.coverage), [])  # so that an export knows of a kill

    def close(self) -> None:
        for doubt, records in self._doubts.items():
            self.warn(f"{counted(records, 'record')} {doubt}.")
        super().close()

    def to_fetch(self) -> int:
        lacking = [entry for entry in self.entries if not entry.page_id and entry.status is Status.WANTED]
        return max(
            len(lacking),
            sum(not self.stored_document(entry) for entry in self.entries) if self.details else 0,
        )

    def _look_in_store(self, entry: Entry) -> None:
        """An accepted page spares a request. So does one that an interrupted run had no time to judge."""
        accepted = self.store.find(self.origin, entry.name, "html", "accepted")
        entry.accepted_before = bool(accepted)
        entry.page_id = accepted or self.store.find(self.origin, entry.name, "html", "fetched")
        if not entry.page_id and self.store.stands_in(self.origin, entry.name):
            entry.settle(Status.ABSENT, "an earlier run found no readable page")

    def stored_document(self, entry: Entry) -> int | None:
        return self.store.find(self.origin, entry.name, "json", "accepted")

    def document(self, entry: Entry) -> Patent | None:
        stored = self.stored_document(entry)
        return self.reader.read_document(self.summary.source, self.store.page(stored)) if stored else None

    def read(self, entry: Entry, page: Page, match: Match | None) -> Patent | None:
        try:
            patent = self.read_page(entry, page, match)
        except (PageRefused, ExtractorCrash) as error:
            self._reject(entry, Status.NO_PAGE, str(error))
        except NotAPatentPage as refusal:
            self._unread(entry, page, str(refusal))
        else:
            return self._judge(entry, page, patent)
        return None

    def read_document(self, entry: Entry, page_id: int, page: Page) -> bool:
        """Whether the reply is this patent's JSON document."""
        try:
            patent = self.reader.read_document(self.summary.source, page)
            if patent.number != entry.name:
                raise NotAPatentPage(f"it belongs to patent {patent.number}")
        except (NotAPatentPage, ExtractorCrash) as error:
            self.document_faults[entry] = str(error)
            self.store.reject(page_id, str(error))
            return False
        self.store.accept(page_id, patent)
        return True

    def release(self) -> Iterator[Patent]:
        """The waiting records, once nothing calls them into question."""
        for entry in self.having(Status.WAITING):
            yield self._accept(entry, self.record_of(entry))

    def fall_back(self, entry: Entry) -> Patent | None:
        """The best that is left for an entry with no good page: its JSON document, else a partial record."""
        from_page = self.record_of(entry) if entry.record else None
        from_document = self.document(entry)
        patent = combined(from_page, from_document)
        if entry.page_id and from_page and not (from_document and is_partial(from_page)):
            if not (from_document or is_partial(from_page)):
                from_page.warnings.append(f"{PARTIAL}{entry.reason}")
            self.store.accept(entry.page_id, from_page, flaw=None if from_document else entry.reason)
        elif entry.page_id:
            self.store.reject(entry.page_id, entry.reason)
        if patent is None:
            fault = self.document_faults.get(entry)
            entry.settle(
                Status.FAILED, f"page: {entry.reason}; JSON document: {fault}" if fault else entry.reason
            )
            return None
        if patent is from_document:
            entry.row = None
            if entry.status in (Status.HELD, Status.ABSENT) and not is_partial(patent):
                self.store.let_stand_in(self.origin, entry.name)  # asking again would bring no better page
            patent.warnings.append("read from the JSON document, for want of a readable page")
        return self._finish(entry, patent)

    def _judge(self, entry: Entry, page: Page, patent: Patent) -> Patent | None:
        if patent.number != entry.name:
            self._reject(entry, Status.WANTED, f"the page belongs to patent {patent.number}")
            return None
        rules = self.reader.learned.get(patent.extractor or "")
        faults = [text for text in patent.warnings if text.startswith(PARTIAL)]
        # Rules that lack fields mark every record partial. That one mark says nothing about the page.
        if len(faults) > bool(rules and rules.lacking):
            self.keep(entry, patent, Status.HELD)
            self._unread(entry, page, faults[0].removeprefix(PARTIAL))
            return None
        if not entry.accepted_before and entry not in self.drift.blanks:
            blanks = blank_fields(patent)
            self.drift.note(
                entry, blanks.intersection(rules.fields) if rules else blanks, patent.type == "utility"
            )
            if entry in self.drift.blanks:
                self.keep(entry, patent, Status.WAITING)
                return None
        return self._accept(entry, patent)

    def _unread(self, entry: Entry, page: Page, reason: str) -> None:
        """Hold a whole page of the right patent for repair. Ask again for anything else."""
        assert entry.page_id
        if not _carries_number(page, entry.name):
            self._reject(entry, Status.WANTED, reason)
        elif _ends(page) or (
            self._cut_off.get(entry) == entry.page_id and len(self._cut_off) >= UNENDED_PAGES
        ):
            entry.settle(Status.HELD, reason)
        else:
            self._cut_off[entry] = entry.page_id
            self._reject(entry, Status.WANTED, "the page is cut off")

    def _reject(self, entry: Entry, status: Status, reason: str) -> None:
        assert entry.page_id
        self.store.reject(entry.page_id, reason)
        entry.row, entry.misrouted = None, False
        entry.settle(status, reason)

    def _accept(self, entry: Entry, from_page: Patent) -> Patent:
        assert entry.page_id
        self.store.accept(entry.page_id, from_page)
        document = self.document(entry)
        patent = combined(from_page, document) or from_page
        if self.details and not document:
            patent.warnings.append(f"no details from the JSON document: {self.document_faults.get(entry)}")
            self._doubts["got no details, since the JSON document did not come"] += 1
        return self._finish(entry, patent)

    def _finish(self, entry: Entry, patent: Patent) -> Patent:
        first, last, _ = self.coverage
        if first and last and patent.issue_date and not first <= patent.issue_date <= last:
            patent.warnings.append("the service listed it, but it was not issued on a date asked for")
            self._doubts["came with an issue date that was not asked for"] += 1
        self.keep(entry, patent, Status.EXTRACTED)
        return patent


def _ends(page: Page) -> bool:
    return bool(re.search(r"(?i)</(html|body)\s*>", page.text))


def _carries_number(page: Page, number: str) -> bool:
    digits = re.sub(r"\D", "", number)
    return bool(re.search(r"(?<![1-9])" + r"[,./ ]?".join(digits) + r"(?!\d)", page.text))
