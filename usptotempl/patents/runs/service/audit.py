"""Checking pages against their JSON documents."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from usptotempl.common.errors import BadArgument
from usptotempl.common.words import counted
from usptotempl.page import HTML
from usptotempl.patents.extractors.witness import (
    DISPUTED,
    IN_DOUBT,
    UNAUDITED,
    document_witness,
    mark_conflicts,
)
from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.gaps import Gap, gap_of_flaw
from usptotempl.patents.record import Patent, flaws_of
from usptotempl.patents.runs.ledger import Entry, Status
from usptotempl.patents.runs.run import Run
from usptotempl.templates import TemplateModel

ONE_IN = 50
NEIGHBOURS = 10
HAS_GOOD_RECORD = (Status.WAITING, Status.READY, Status.EXTRACTED)
DOUBT = Flaw(
    FlawKind.IN_DOUBT,
    "other pages of its crawl disagreed with their JSON documents, and it has not been checked itself",
)


class Audit:
    """`rounds` says which documents to get. The run calls `check` whenever it has a page and its document."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.agrees: dict[Entry, bool] = {}
        self.too_late: dict[Entry, None] = {}  # found wanting, though their own batch had passed its audit
        self.reopened: set[Entry] = set()  # an earlier run doubted their pages, and no new document has come
        self.short_rules: set[str | None] = set()  # extractors whose layout lacks a key that documents have
        self.is_going_on = False

    def reopen(self, entry: Entry) -> None:
        """Where a page and its document disagreed, either may have been at fault. Both are asked for anew."""
        store = self._run.store
        earlier = store.find(self._run.origin, entry.name, HTML, "rejected")
        if earlier and store.witness(earlier).keys() & {DISPUTED, IN_DOUBT}:
            self.reopened.add(entry)

    def marks(self, entry: Entry, has_document: bool) -> dict[str, Any]:
        """For the witness of a page that has just come. To fetch a page again does not clear it of doubt."""
        is_in_doubt = entry in self.reopened and not has_document
        return {UNAUDITED: True} | ({IN_DOUBT: DOUBT.to_data()} if is_in_doubt else {})

    def check(self, entry: Entry, from_page: Patent, document: Patent) -> bool:
        """Whether the two agree. If not, the page is held, and the document is its witness from now on."""
        witness = document_witness(document)
        conflict = mark_conflicts(from_page, witness)
        if _leaves_out(from_page, document):
            self.short_rules.add(from_page.extractor)
        self._run.summary.audited += entry not in self.agrees
        agrees = self.agrees[entry] = not conflict
        self._mark(
            [entry], {IN_DOUBT: None, UNAUDITED: None} | ({} if agrees else witness | {DISPUTED: True})
        )
        if conflict:
            self._hold(entry, conflict)
        return agrees

    def rounds(self, faults: Mapping[Entry, Gap]) -> Iterator[list[Entry]]:
        """A sample of the pages that no audit has covered, and more if it finds a conflict.

        `faults` has the failed requests. If the whole sample fails, the next run tries again.
        """
        read = [entry for entry in self._unaudited() if entry.status is not Status.EXTRACTED]
        self.is_going_on = True
        yield (sample := list(dict.fromkeys([*self._firsts_of_new_templates(read), *_one_in_fifty(read)])))
        if failed := [faults[entry] for entry in sample if entry in faults]:
            self._run.warn(f"{counted(len(failed), 'page')} got no JSON document for an audit: {failed[0]}")
        places = {entry: at for at, entry in enumerate(self._run.entries)}
        if conflicts := [places[entry] for entry, agrees in self.agrees.items() if not agrees]:
            rest = sorted(self._unaudited(), key=lambda entry: abs(places[entry] - conflicts[-1]))
            yield from self._widen(rest, may_be_an_oddity=len(conflicts) == 1)
        if len(failed) < len(sample):
            self._mark(read, {UNAUDITED: None})
        self.is_going_on = False

    def doubt_the_unchecked(self) -> None:
        """For when every document has been asked for. Two conflicts are no oddity."""
        if sum(not agrees for agrees in self.agrees.values()) > 1:
            self._hold_in_doubt(self._unaudited())

    def _unaudited(self) -> list[Entry]:
        read, witness = self._run.having(*HAS_GOOD_RECORD), self._run.store.witness
        return [
            entry
            for entry in read
            if entry not in self.agrees
            and (not entry.accepted_before or UNAUDITED in witness(entry.page_id or 0))
        ]

    def _widen(self, rest: list[Entry], may_be_an_oddity: bool) -> Iterator[list[Entry]]:
        """Unless a lone conflict's neighbours all agree, each page is in doubt until it is checked."""
        self._mark(rest, {IN_DOUBT: DOUBT.to_data()})
        yield rest[:NEIGHBOURS]
        if may_be_an_oddity and all(map(self.agrees.get, rest[:NEIGHBOURS])):
            self._mark(rest, {IN_DOUBT: None})
            return
        yield rest[NEIGHBOURS:]
        self._hold_in_doubt([entry for entry in rest if entry not in self.agrees])

    def _hold_in_doubt(self, entries: list[Entry]) -> None:
        self._mark(entries, {IN_DOUBT: DOUBT.to_data()})
        for entry in entries:
            self._hold(entry, DOUBT)

    def _mark(self, entries: list[Entry], marks: Mapping[str, Any]) -> None:
        """In the store, so that it outlives a kill. While a doubt stands, the page is read as partial."""
        self._run.store.add_to_witnesses((entry.page_id for entry in entries), marks)

    def _hold(self, entry: Entry, flaw: Flaw) -> None:
        if entry.status is Status.EXTRACTED:
            assert entry.page_id
            self.too_late[entry] = None
            self._run.store.reject(entry.page_id, flaw.words)
        else:
            entry.doubt = flaw
            entry.settle(Status.HELD, gap_of_flaw(flaw))

    def _firsts_of_new_templates(self, read: list[Entry]) -> list[Entry]:
        router = self._run.router
        matches = ((entry, router.match_of(entry)) for entry in read if entry in router.rows)
        unknown = [entry for entry, match in matches if not (match and match.template)]
        firsts: dict[str | None, Entry] = {}
        with suppress(BadArgument):  # reported at the close
            model = TemplateModel.fit_rows([router.rows[entry] for entry in unknown], router.file.method)
            for label, entry in zip(model.labels, unknown, strict=True):
                firsts.setdefault(label, entry)
        return list(firsts.values())


def _leaves_out(from_page: Patent, document: Patent) -> bool:
    """Whether the document has a key for which the page's rules learned nothing."""
    unlearned = (
        key for flaw in flaws_of(from_page) if flaw.kind is FlawKind.NOT_LEARNED for key in flaw.keys
    )
    return any(getattr(document, key, None) and not getattr(from_page, key) for key in unlearned)


def _one_in_fifty(read: list[Entry]) -> Iterator[Entry]:
    """The latest utility patent of each stretch. A design's page has too few fields to show a loss."""
    for end in range(len(read), 0, -ONE_IN):
        stretch = read[max(end - ONE_IN, 0) : end]
        yield next((entry for entry in reversed(stretch) if entry.name.isdigit()), stretch[-1])
