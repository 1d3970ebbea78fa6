"""A run against a patent service. Every listed patent ends with a record, or with the reason it has none."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec

from usptotempl.common.errors import BadArgument
from usptotempl.common.output import Output
from usptotempl.common.words import counted, first_few
from usptotempl.page import HTML, JSON, Page
from usptotempl.patents.extractors import BUILT_IN
from usptotempl.patents.extractors.review import date_key
from usptotempl.patents.extractors.witness import IN_DOUBT
from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.gaps import Gap, GapKind, gap_of_flaw, gap_of_reading, gap_of_several
from usptotempl.patents.record import Patent, flaws_of, is_partial, losses
from usptotempl.patents.records.reading import combined, patent_of
from usptotempl.patents.runs.history import Coverage
from usptotempl.patents.runs.ledger import ATTEMPTS, Entry, Status
from usptotempl.patents.runs.run import Run
from usptotempl.patents.runs.service.audit import HAS_GOOD_RECORD, Audit
from usptotempl.patents.runs.service.intake import Intake
from usptotempl.patents.runs.service.unread import Sameness, carries_number, ends
from usptotempl.patents.sources.source import Listing, Source
from usptotempl.patents.store.store import Origin
from usptotempl.patents.summary import Summary
from usptotempl.repair import FEWEST_PAGES, Drift, Repair, needed_repairs
from usptotempl.routing.reading import Reading
from usptotempl.routing.router import Router

# So many pages with no closing tag, each the same when fetched again, show a layout and not a bad line.
UNENDED_PAGES = 5
# What a run says of the whole records that have these flaws.
NOTABLE = {
    FlawKind.NO_DETAILS: "got no details, since the JSON document did not come",
    FlawKind.OTHER_DATE: "came with an issue date that was not asked for",
}


class ServiceRun(Run):
    """It is given a listing by `enter`, and each reading by `note`. It makes no request itself."""

    def __init__(
        self, summary: Summary, output: Output, router: Router[Patent], source: Source, details: bool
    ) -> None:
        super().__init__(summary, output, router)
        self.selection, self.details = source.selection, details
        self.origin = Origin(source.name, source.host)
        self.coverage = Coverage.of(self.selection)
        self._intake = Intake(self, self.selection.limit)
        self._old_rules = set(router.learned)
        self._sameness = {HTML: Sameness(), JSON: Sameness()}
        self._flaws: Counter[FlawKind] = Counter()
        self._begin_part()

    def _begin_part(self) -> None:
        self.document_faults: dict[Entry, Gap] = {}
        self.drift: Drift[Entry] = Drift(self.router.extractors.usual_fields)
        self.audit = Audit(self)
        # Pages that hold fields which their rules miss, and whether an earlier run learned those rules.
        self._weak: dict[Entry, bool] = {}
        self._unchecked: set[Entry] = set()  # their blanks are in doubt, so the next run asks again
        self._cut_off: dict[Entry, int] = {}
        self._partial_documents: dict[Entry, int] = {}  # a last resort, which neither checks nor teaches

    def forget_entries(self) -> None:
        self._warn_of_late_findings()
        super().forget_entries()
        self._begin_part()

    def enter(self, listing: Listing) -> None:
        for hit in self._intake.take(listing):
            entry = Entry(hit.number, replace(hit, page=None), fetched=bool(hit.page))
            self.entries.append(entry)
            if hit.page:
                self.store.put(self.origin, hit.number, hit.page)
            self._look_in_store(entry)
        listing.hits.clear()  # the entries have what is needed of them

    def publish(self) -> None:
        self.take_templates()
        with self.stopped_by_errors():
            deque(self.release(), 0)  # what an interrupted crawl had read
        self._warn_of_late_findings()
        for kind, words in NOTABLE.items():
            if self._flaws[kind]:
                self.warn(f"{counted(self._flaws[kind], 'record')} {words}.")
        # Such a record may have taken the place of one that was asked for.
        self._is_disproved |= bool(self._flaws[FlawKind.OTHER_DATE])
        super().publish()

    def to_fetch(self) -> int:
        lacking = [entry for entry in self.entries if not entry.page_id and entry.status is Status.WANTED]
        return max(
            len(lacking),
            sum(not self.stored_document(entry) for entry in self.entries) if self.details else 0,
        )

    def _look_in_store(self, entry: Entry) -> None:
        """An accepted page spares a request. So does one that an interrupted run had no time to judge."""
        accepted = self.store.find(self.origin, entry.name, HTML, "accepted")
        entry.accepted_before = bool(accepted)
        entry.page_id = accepted or self.store.find(self.origin, entry.name, HTML, "fetched")
        if entry.page_id:
            self.store.add_to_witnesses([entry.page_id], _listed_facts(entry))
        else:
            self.audit.reopen(entry)

    def witness_for(self, entry: Entry, form: str) -> dict[str, Any]:
        if form == JSON:
            return _listed_facts(entry)
        has_document = entry in self.audit.reopened and bool(self.stored_document(entry))
        return _listed_facts(entry) | self.audit.marks(entry, has_document)

    def stored_document(self, entry: Entry) -> int | None:
        return self.store.find(self.origin, entry.name, JSON, "accepted")

    def document(self, entry: Entry) -> Patent | None:
        """The record of the entry's stored JSON document."""
        return self._read_document(self.stored_document(entry))

    def _read_document(self, stored: int | None) -> Patent | None:
        found = self.pages.record(stored) if stored else None
        return found if isinstance(found, Patent) else None

    def _page_record(self, entry: Entry) -> Patent:
        assert entry.record
        patent = entry.record()
        patent.warnings += filter(None, [entry.doubt])
        return patent

    def assembled(self, entry: Entry) -> Patent:
        from_page = self._page_record(entry) if entry.record else None
        if not (patent := combined(from_page, self._read_document(entry.document_id))):
            raise self.cache.lost()
        patent.warnings += filter(None, [entry.note])
        first, last, _ = self.coverage
        day = patent.issue_date or patent.publication_date
        if first and last and day and not first <= day <= last:
            words = "the service listed it, but it was not issued on a date asked for"
            patent.warnings.append(Flaw(FlawKind.OTHER_DATE, words, [date_key(patent)]))
        return patent

    def write(self, patent: Patent) -> None:
        super().write(patent)
        self._flaws.update(flaw.kind for flaw in flaws_of(patent))

    def note(self, entry: Entry, page_id: int, page: Page, reading: Reading[Patent]) -> None:
        patent, reason = patent_of(reading, page, self.summary.source), gap_of_reading(reading)
        if patent and patent.number != entry.name:
            reason, patent = Gap(GapKind.UNREAD, f"it belongs to patent {patent.number}"), None
        if reading.record:
            self._sameness[page.format].note_patent()
        elif not (reading.failed or self.audit.is_going_on):
            self._sameness[page.format].note_unread(entry.name, page)
        if page.format == JSON:
            self._note_document(entry, page_id, page, patent, reason)
            return
        entry.page_id = page_id
        if patent:
            self.keep(entry, page, patent)
            self._judge(entry, page, patent)
        elif reading.failed or reading.record:
            self._reject(entry, Status.NO_PAGE if reading.failed else Status.WANTED, reason)
        else:
            self._unread(entry, page, reason)

    def note_fault(self, entry: Entry, form: str, reason: Gap) -> None:
        """The page or the document did not come, after all of Scrapy's retries."""
        if form == JSON:
            self.document_faults[entry], entry.document_attempts = reason, ATTEMPTS
        else:
            entry.settle(Status.NO_PAGE, reason)

    def repairs(self) -> Iterator[Repair[Entry, Patent]]:
        """One for each layout that has changed. Each is to be finished before the next is asked for."""
        held = self._in_need_of_repair()
        if len(held) + len(self.drift.suspects()) < FEWEST_PAGES:
            return
        with suppress(BadArgument):  # reported at the close
            self.router.update(self.store.pages)
        for repair in needed_repairs(self.router, self.drift, held, self.page_of):
            left = set(self._in_need_of_repair())  # an earlier repair may have served some
            repair.unread = [entry for entry in repair.unread if entry in left]
            yield repair

    def _in_need_of_repair(self) -> list[Entry]:
        return self.having(Status.HELD) + [e for e in self.having(Status.WAITING) if self._weak.get(e)]

    def finish(self, repair: Repair[Entry, Patent]) -> list[Entry]:
        """Learn from the teachers' documents. Returns the entries to read again, by the new rules."""
        truths = {entry: truth for entry in repair.teachers() if (truth := self.document(entry))}
        if repair.drifted and not (repair.unread or truths):
            fields = ", ".join(sorted(self.drift.stopped_fields()))
            self.warn(f"The last pages all lack {fields}, and no JSON document came to check that.")
            self._unchecked.update(repair.drifted)
        repair.attempt(truths)
        rules, suspects = repair.rules, repair.unread + repair.drifted
        if not suspects:
            return []
        only_fills_blanks = not repair.unread and self.router.read_by[suspects[-1]] in BUILT_IN
        self.summary.repairs.append(
            {
                "template": repair.template or "unknown",
                "pages": len(suspects),
                "repaired": rules is not None,
                "learned": list(rules.fields) if rules else [],
                "lacking": list(rules.lacking) if rules and not only_fills_blanks else [],
            }
        )
        if rules:
            return list(dict.fromkeys(self.having(Status.HELD) + suspects))
        lost = tuple(sorted(repair.lost_fields))
        stopped = Gap(GapKind.PARTIAL_RECORD, f"the page has stopped giving {', '.join(lost)}", keys=lost)
        for entry in repair.drifted:
            entry.settle(Status.HELD, stopped)
        return []

    def end_waiting(self, more_to_come: bool) -> None:
        """Accept the waiting records, since nothing has called them into question.

        Those that weak rules left partial are held for their JSON documents.
        """
        for entry in self._weak:
            entry.status = Status.HELD
        self._weak = {}
        # The latest blanks may be the start of a streak, which only the next batch can show.
        undecided = self.drift.in_open_streaks() if more_to_come else set()
        for entry in self.having(Status.WAITING):
            if entry not in undecided:
                self._accept(entry, self._page_record(entry))
        self.drift.blanks = {
            e: blanks for e, blanks in self.drift.blanks.items() if e.status is Status.WAITING
        }

    def short_of_keys(self) -> list[Entry]:
        """The records of a layout that has dropped a key, which only their documents can give now."""
        short, ready = self.audit.short_rules, self.having(Status.READY)
        return [e for e in ready if e.record and not e.document_id and self.router.read_by.get(e) in short]

    def complete(self, entry: Entry) -> None:
        """After its document was asked for. One that disagreed has made it wait again."""
        if entry.status is Status.READY:
            self._accept(entry, self._page_record(entry), wants_details=True)

    def fall_back(self, entry: Entry) -> None:
        """The best that is left for an entry with no good page: its JSON document, else a partial record."""
        from_page = self._page_record(entry) if entry.record else None
        stored, reason = self.stored_document(entry), entry.reason
        entry.document_id, entry.note = stored or self._partial_documents.get(entry), None
        from_document = self._read_document(entry.document_id)
        if from_page and not (stored or is_partial(from_page)):
            entry.doubt = doubt = Flaw(FlawKind.IN_DOUBT, reason.words, reason.keys)
            from_page.warnings.append(doubt)
            self.store.add_to_witnesses([entry.page_id], {IN_DOUBT: doubt.to_data()})  # for an export
        patent = combined(from_page, from_document)
        if entry.page_id and from_page:
            self.accept_page(entry.page_id, from_page, flaw=reason.words if is_partial(from_page) else None)
        elif entry.page_id:
            self.store.reject(entry.page_id, reason.words)
        if stored and from_document and is_partial(from_document):
            self.store.reject(stored, "a partial record")  # which an earlier run took for whole
        if patent is None:
            if fault := self.document_faults.get(entry):
                reason = gap_of_several([reason, fault], f"page: {reason}; JSON document: {fault}")
            entry.settle(Status.FAILED, reason)
            return
        if patent is from_document:
            self.router.rows.pop(entry, None)
            words = f"read from the JSON document, for want of a readable page ({reason})"
            entry.note = Flaw(FlawKind.FROM_DOCUMENT, words)
        entry.number = patent.number
        entry.settle(Status.READY)

    def _note_document(
        self, entry: Entry, page_id: int, page: Page, patent: Patent | None, reason: Gap
    ) -> None:
        if patent is None:
            self.document_faults[entry] = reason
            self.store.reject(page_id, reason.words)
            return
        self.pages.keep(page_id, page, patent, None)
        if faults := losses(patent):
            self.document_faults[entry], self._partial_documents[entry] = gap_of_flaw(faults[0]), page_id
            self.accept_page(page_id, patent, flaw=faults[0].words)
            entry.document_attempts = ATTEMPTS
            return
        self.document_faults.pop(entry, None)
        if entry in self.audit.reopened:
            self.audit.reopened.remove(entry)
            if earlier := self.stored_document(entry):
                self.store.reject(earlier, "it was fetched again")
        agrees = entry.status in HAS_GOOD_RECORD and self.audit.check(entry, self._page_record(entry), patent)
        # An audit that passes adds nothing to the record, which would then differ from its neighbours'.
        if not (agrees and self.audit.is_going_on):
            self.accept_page(page_id, patent)
        has_other_doubts = entry in self.drift.blanks or entry in self._weak
        if self.details and entry.status is Status.WAITING and not has_other_doubts:
            self._accept(entry, self._page_record(entry))

    def _judge(self, entry: Entry, page: Page, patent: Patent) -> None:
        rules = self.router.learned.get(patent.extractor or "")
        faults = losses(patent)
        self._weak.pop(entry, None)
        if any(fault.kind is not FlawKind.RULES_MISS for fault in faults):
            self._unread(entry, page, gap_of_flaw(faults[0]))
            return
        entry.settle(Status.WAITING)
        if document := self.document(entry):
            if not self.audit.check(entry, patent, document):
                return
        elif faults:
            self._weak[entry] = patent.extractor in self._old_rules
            entry.reason = gap_of_flaw(faults[0])
            return
        if not entry.accepted_before and entry not in self.drift.blanks:
            blanks = self.router.extractors.blank_fields(patent)
            self.drift.note(
                entry, blanks.intersection(rules.fields) if rules else blanks, patent.type == "utility"
            )
            if entry in self.drift.blanks:
                return
        if document or not self.details:
            self._accept(entry, patent)

    def _unread(self, entry: Entry, page: Page, reason: Gap) -> None:
        """Hold a whole page of the right patent for repair. Ask again for anything else."""
        assert entry.page_id
        # A page that an earlier run accepted may simply be out of date.
        if not carries_number(page.text, entry.name) or entry.accepted_before:
            self._reject(entry, Status.WANTED, reason)
        elif ends(page) or (
            self._cut_off.get(entry) == entry.page_id and len(self._cut_off) >= UNENDED_PAGES
        ):
            entry.settle(Status.HELD, reason)
        else:
            self._cut_off[entry] = entry.page_id
            self._reject(entry, Status.WANTED, Gap(GapKind.CUT_OFF, "the page is cut off"))

    def _reject(self, entry: Entry, status: Status, reason: Gap) -> None:
        assert entry.page_id
        self.store.reject(entry.page_id, reason.words)
        self.router.rows.pop(entry, None)
        entry.row = entry.match = None
        entry.misrouted = entry.accepted_before = False
        entry.settle(status, reason)

    def _accept(self, entry: Entry, from_page: Patent, wants_details: bool = False) -> None:
        assert entry.page_id
        self.accept_page(entry.page_id, from_page, "unchecked blanks" if entry in self._unchecked else None)
        entry.document_id, entry.note = self.stored_document(entry), None
        if (self.details or wants_details) and not entry.document_id:
            words = f"no details from the JSON document: {self.document_faults.get(entry)}"
            entry.note = Flaw(FlawKind.NO_DETAILS, words)
        entry.settle(Status.READY)

    def _warn_of_late_findings(self) -> None:
        if numbers := [entry.name for entry in self.audit.too_late]:
            self.disprove(
                f"The feeds got {counted(len(numbers), 'record')} that a later audit called into question: "
                f"{first_few(numbers)}. Run the same command again."
            )


def _listed_facts(entry: Entry) -> dict[str, Any]:
    """What the entry's row in the listing says."""
    return msgspec.json.decode(entry.hit.row, type=dict) if entry.hit else {}
