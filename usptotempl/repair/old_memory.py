"""A memory file of format 1, which held URLs and whole pages, as one of today's."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import Struct

from usptotempl.page import Page
from usptotempl.page.transcript import Transcript
from usptotempl.repair.address import Address, digest, pattern_digest
from usptotempl.repair.field_stats import FieldStats
from usptotempl.repair.remembered import KindMemory, RememberedPage, Value
from usptotempl.repair.specimen import unpacked
from usptotempl.repair.values import squeezed


class _Entry(Struct):
    site: str
    path: str
    title: str
    heading: str
    values: dict[str, Value]


class _Specimen(Struct):
    rules: str
    html: bytes


class _Kind(Struct):
    habits: dict[str, FieldStats] = {}
    familiar: list[str] = []
    patterns: list[str] = []
    other_patterns: list[str] = []
    others: list[str] = []
    entries: list[_Entry] = []
    specimens: list[_Specimen] = []


class _File(Struct):
    kinds: dict[str, _Kind]


def from_format_1(data: Any) -> dict[str, KindMemory]:
    """Raises ValueError if it is damaged."""
    return {name: _cleaned(kind) for name, kind in msgspec.convert(data, _File).kinds.items()}


def _cleaned(kind: _Kind) -> KindMemory:
    memory = KindMemory(
        kind.habits,
        kind.familiar,
        list(map(_pattern, kind.patterns)),
        list(map(_pattern, kind.other_patterns)),
        list(map(digest, kind.others)),
        [RememberedPage.named(Address(e.site, e.path), e.title, e.heading, e.values) for e in kind.entries],
    )
    memory.keep_specimens([_with_values(each, kind.entries) for each in kind.specimens])
    return memory


def _pattern(text: str) -> str:
    site, _, shape = text.rpartition(" /")
    return pattern_digest(site, f"/{shape}")


def _with_values(old: _Specimen, entries: list[_Entry]) -> tuple[Page, str, dict[str, Value]]:
    """Its values are those of the entry that it shows most of."""
    page = Page.of(unpacked(old.html))
    shown = page.derive(Transcript).whole
    candidates = (entry.values for entry in entries)
    values = max(candidates, key=lambda each: sum(text in shown for text in squeezed(each)), default={})
    return page, old.rules, values
