"""What is remembered of a kind of page, and of a bounded sample of its pages."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from copy import deepcopy
from itertools import islice
from typing import Any, TypeAlias

import msgspec
from msgspec import Struct

from usptotempl.page import Page
from usptotempl.page.text import text_of
from usptotempl.page.words import squeeze
from usptotempl.repair.address import Address, digest
from usptotempl.repair.field_stats import FieldStats
from usptotempl.repair.places import Setting, rivals_of, setting_of
from usptotempl.repair.specimen import Specimen
from usptotempl.rules.value_types import is_filled

SAMPLE = 100  # for each kind: so many of the first pages of a crawl, and so many from all over it
MOST_BYTES = 2**21  # of each half of the sample
MOST_PATTERNS = MOST_OTHERS = 200
SHORTEST_MARK = 4  # characters
LONGEST_TITLE = 200

Single: TypeAlias = str | bool | int | float | None
Value: TypeAlias = Single | list[Single | dict[str, Single | list[Single]]]


class RememberedPage(Struct):
    """A page's taught values. All else is a digest."""

    key: str  # of its address
    aliases: list[str]  # none for a page that `learn` read, which is known again by its title
    title: str
    heading: str
    has_own_title: bool  # the title holds one of its values, and so is not just the site's name
    values: dict[str, Value]
    checksum: int = 0  # of the bytes and the rules that gave these values

    @classmethod
    def of(cls, page: Page, address: Address, rules: str, values: Mapping[str, Any]) -> RememberedPage:
        entry = cls.named(address, page.derive(title_of), heading_of(page), values)
        entry.checksum = checksum_of(page, rules)
        return entry

    @classmethod
    def named(cls, address: Address, title: str, heading: str, values: Mapping[str, Any]) -> RememberedPage:
        is_own = any(squeeze(text) in squeeze(title) for text in marking_texts(values))
        aliases = address.aliases if address.site else []
        return cls(address.key, aliases, mark_of(title), mark_of(heading), is_own, deepcopy(dict(values)))


class KindMemory(Struct):
    """All that is remembered of one kind of page. Addresses and their patterns are digests."""

    stats_by_field: dict[str, FieldStats] = msgspec.field(default={}, name="habits")
    familiar: list[str] = []  # the templates that there were when it last raised no alarm
    patterns: list[str] = []  # of its addresses
    other_patterns: list[str] = []  # of other pages' addresses
    others: list[str] = []  # the first addresses of pages of no kind
    entries: list[RememberedPage] = []
    specimens: list[Specimen] = []
    disputed: dict[str, list[str]] = {}  # see `Disputes.sorts`
    rules: list[str] = []  # digests of the sets of rules that gave all this

    def under(self, rules: Sequence[str]) -> KindMemory:
        """What holds for these rules. A repair leaves the old ones, so with none left it was taught anew."""
        if not self.rules or {*self.rules} & {*rules}:
            return self
        return KindMemory(patterns=self.patterns, other_patterns=self.other_patterns)

    def keep_specimens(self, pages: Sequence[tuple[Page, str, Mapping[str, Any]]]) -> None:
        """Each page comes with the name of its rules, and with its values."""
        self.specimens = [Specimen.of(*each) for each in pages]
        for name, stats in self.stats_by_field.items():
            shown = [(page, values[name]) for page, _, values in pages if is_filled(values.get(name))]
            settings = {setting_of(page, _first(value)) for page, value in shown} - {Setting.NOWHERE}
            stats.setting = min(settings, default=stats.setting)
            stats.has_rival = any(rivals_of(page, value) for page, value in shown)


class PageSample:
    """The entries to remember of one crawl.

    The next crawl tends to meet the same pages first, and so has teachers early. In case it goes another
    way, the rest are those with the lowest digest of their address, which are the same in every crawl.
    """

    def __init__(self) -> None:
        self._first: dict[str, RememberedPage] = {}
        self._spread: dict[str, RememberedPage] = {}
        self._first_bytes = 0
        self._limit = "z"  # above every digest

    def wants(self, address: Address) -> bool:
        return self._has_room() or address.key < self._limit

    def add(self, entry: RememberedPage) -> None:
        if entry.key in self._first or entry.key in self._spread:
            return
        size = len(repr(entry.values))
        if self._has_room():
            self._first[entry.key] = entry
            self._first_bytes += size
        elif entry.key < self._limit and size <= 5 * MOST_BYTES / SAMPLE:
            self._spread[entry.key] = entry
            if len(self._spread) > SAMPLE:
                self._limit = max(self._spread)
                del self._spread[self._limit]

    def entries(self) -> list[RememberedPage]:
        return [*self._first.values(), *self._spread.values()]

    def _has_room(self) -> bool:
        return len(self._first) < SAMPLE and self._first_bytes < MOST_BYTES


def _first(value: Any) -> Any:
    return value[:1] if isinstance(value, list) else value


def title_of(page: Page) -> str:
    return " ".join((page.root.findtext("head/title") or "").split())[:LONGEST_TITLE]


def heading_of(page: Page) -> str:
    return text_of(list(islice(page.root.iter("h1"), 1)))


def checksum_of(page: Page, rules: str) -> int:
    return zlib.crc32(page.body, zlib.crc32(rules.encode(errors="replace")))


def mark_of(text: str) -> str:
    """The digest of a text by which a page may be known again, or nothing if it is too short for that."""
    return digest(squeeze(text[:LONGEST_TITLE])) if len(text) >= SHORTEST_MARK else ""


def marking_texts(values: Mapping[str, Any]) -> list[str]:
    return [text for text in values.values() if isinstance(text, str) and len(text) >= SHORTEST_MARK]
