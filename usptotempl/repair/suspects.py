"""The pages that may need repair: noticing a field that stops being filled, and grouping them by layout."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Generic, TypeVar

from usptotempl.page import Page
from usptotempl.templates import TemplateModel, row_of

K = TypeVar("K", bound=Hashable)  # the caller's name for a page

UNLABELLED_PAGES = 30  # of a layout, that a repair learns from besides its teachers


class Drift(Generic[K]):
    """A site changes at one moment, so a lost field shows as a streak of blanks at the end of a crawl."""

    def __init__(self, usual_fields: Mapping[str, int]) -> None:
        self.usual_fields = usual_fields
        self.blanks: dict[K, frozenset[str]] = {}  # in the order read
        self.ever_filled: set[str] = set()
        self.atypical: set[K] = set()  # pages of a kind that rightly lacks usual fields
        self._streaks: Counter[str] = Counter()
        self._shared: dict[frozenset[str], frozenset[str]] = {}  # there are few, so pages share them

    def note(self, key: K, blanks: frozenset[str], is_typical: bool) -> None:
        """Count the usual fields that one more page leaves blank."""
        if blanks:
            self.blanks[key] = self._shared.setdefault(blanks, blanks)
        self.ever_filled |= self.usual_fields.keys() - blanks
        if not is_typical:
            self.atypical.add(key)
            return
        for name in self.usual_fields:
            self._streaks[name] = self._streaks[name] + 1 if name in blanks else 0

    def stopped_fields(self) -> set[str]:
        """The fields that the latest pages all lack."""
        return {name for name, streak in self._streaks.items() if streak >= self.usual_fields[name]}

    def suspects(self) -> list[K]:
        """Every page that lacks one of those fields."""
        stopped = self.stopped_fields()
        return [key for key, blanks in self.blanks.items() if blanks & stopped]

    def in_open_streaks(self) -> set[K]:
        """The latest pages that lack a field, where those are still too few to tell."""
        typical = [key for key in self.blanks if key not in self.atypical]
        return {
            key
            for name, streak in self._streaks.items()
            if 0 < streak < self.usual_fields[name]
            for key in [key for key in typical if name in self.blanks[key]][-streak:]
        }


def by_layout(keys: Sequence[K], page_of: Callable[[K], Page]) -> list[list[K]]:
    """These pages, in groups that share a layout, the largest first."""
    rows = [row_of(page_of(key), "structure") for key in keys]
    return grouped(keys, TemplateModel.fit_rows(rows, "structure").labels)


def grouped(keys: Sequence[K], layouts: Sequence[str | None]) -> list[list[K]]:
    groups: dict[str | None, list[K]] = defaultdict(list)
    for layout, key in zip(layouts, keys, strict=True):
        groups[layout].append(key)
    return sorted(groups.values(), key=len, reverse=True)


def spread(keys: list[K], count: int) -> list[K]:
    """At most `count` of the keys, evenly spaced."""
    return keys if len(keys) <= count else [keys[at * len(keys) // count] for at in range(count)]
