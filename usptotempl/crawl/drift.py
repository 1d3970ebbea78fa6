"""Noticing a field that stops being filled, on pages that are otherwise read without complaint."""

from __future__ import annotations

from collections import Counter

from usptotempl.crawl.ledger import Entry
from usptotempl.extractors.routing import USUAL_FIELDS


class Drift:
    """A site changes at one moment, so a lost field shows as a streak of blanks at the end of a crawl."""

    def __init__(self) -> None:
        self.blanks: dict[Entry, frozenset[str]] = {}  # in the order read
        self._streaks: Counter[str] = Counter()
        self.ever_filled: set[str] = set()
        self._shared: dict[frozenset[str], frozenset[str]] = {}  # there are few, so entries share them

    def note(self, entry: Entry, blanks: frozenset[str], is_utility: bool) -> None:
        if blanks:
            self.blanks[entry] = self._shared.setdefault(blanks, blanks)
        self.ever_filled |= USUAL_FIELDS.keys() - blanks
        if is_utility:  # the other kinds rightly lack several fields
            for name in USUAL_FIELDS:
                self._streaks[name] = self._streaks[name] + 1 if name in blanks else 0

    def fading(self) -> set[str]:
        return {name for name, streak in self._streaks.items() if streak >= USUAL_FIELDS[name]}

    def suspects(self) -> list[Entry]:
        fading = self.fading()
        return [entry for entry, blanks in self.blanks.items() if blanks & fading]
