"""What a bounded sample of pages gave in earlier crawls, kept in a file beside the model."""

from __future__ import annotations

import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import parse_qsl, urlsplit

import msgspec
from filelock import FileLock
from msgspec import Struct

from usptotempl.common.errors import UnreadableFile
from usptotempl.common.files import replacing, writing_to
from usptotempl.page import Page
from usptotempl.page.text import text_of
from usptotempl.repair.field_stats import FieldStats

FORMAT = 1
SAMPLE = 100  # for each kind: so many of the first pages of a crawl, and so many from all over it
MOST_BYTES = 2**21  # of each half of the sample
SPECIMENS = 3
LARGEST_SPECIMEN = 2**20
MOST_PATTERNS = MOST_OTHERS = 200

Texts: TypeAlias = str | list[str] | None
Value: TypeAlias = str | list[str | dict[str, Texts]] | None


class Address(NamedTuple):
    """Where a page was found. The scheme, the port and a leading `www.` do not count."""

    site: str  # a host, or a folder of saved files
    path: str

    @classmethod
    def of(cls, url: str) -> Address:
        parts = urlsplit(url)
        query = f"?{parts.query}" if parts.query else ""
        return cls((parts.hostname or "").removeprefix("www."), parts.path + query)

    @property
    def pattern(self) -> str:
        """What the addresses of one kind of page tend to share.

        >>> Address("a.example", "/books/kite_7/index.html?lang=en").pattern
        'a.example /books/*/*.html?lang'
        """
        path, _, query = self.path.partition("?")
        first, *rest = path.strip("/").split("/")
        start = re.sub(r"\d+", "9", first) if rest else "*"
        keys = "&".join(sorted(dict(parse_qsl(query))))
        suffix = path[path.rfind(".") :] if PurePosixPath(path).suffix.lstrip(".").isalpha() else ""
        return f"{self.site} /{start}{'/*' * len(rest)}{suffix}{'?' * bool(keys)}{keys}"


class RememberedPage(Struct):
    """One remembered page. One that `learn` read has no site, and is known again by its title."""

    site: str
    path: str
    title: str
    heading: str
    values: dict[str, Value]

    @classmethod
    def of(cls, page: Page, address: Address, values: Mapping[str, Any]) -> RememberedPage:
        values = deepcopy(values)
        heading = next(page.root.iter("h1"), None)
        return cls(
            *address, title_of(page), "" if heading is None else text_of([heading])[:200], dict(values)
        )


class Specimen(Struct):
    """A whole page, for comparing with a new layout when no remembered page comes back."""

    rules: str
    html: bytes  # compressed

    @classmethod
    def of(cls, page: Page, rules: str) -> Specimen:
        return cls(rules, gzip.compress(page.text.encode(errors="replace"), 3, mtime=0))

    def page(self) -> Page:
        with suppress(OSError, EOFError, zlib.error):  # a damaged one shows nothing
            return Page.of(gzip.decompress(self.html).decode(errors="replace"))
        return Page.of("")


class KindMemory(Struct):
    """All that is remembered of one kind of page."""

    stats_by_field: dict[str, FieldStats] = msgspec.field(default={}, name="habits")
    familiar: list[str] = []  # the templates that there were when it last raised no alarm
    patterns: list[str] = []  # of its addresses
    other_patterns: list[str] = []  # of other pages' addresses
    others: list[str] = []  # the first addresses of pages of no kind
    entries: list[RememberedPage] = []
    specimens: list[Specimen] = []


class Past(NamedTuple):
    kind: str
    entry: RememberedPage


class _Header(Struct):
    format: int


class _File(_Header):
    kinds: dict[str, KindMemory]


class Memory:
    """The file for the model at `model_path`. Raises UnreadableFile if it is damaged, or too new."""

    def __init__(self, model_path: Path, wanted: Iterable[str]) -> None:
        self.path = memory_path(model_path)
        saved = self._read()
        self.kinds = {kind: saved.get(kind, KindMemory()) for kind in wanted}
        pasts = [Past(kind, entry) for kind, each in self.kinds.items() for entry in each.entries]
        self._by_address = {(past.entry.site, past.entry.path): past for past in pasts}
        self._others = {other for each in self.kinds.values() for other in each.others}
        self._by_path = {past.entry.path: past for past in pasts if past.entry.site}
        self._marks = Counter(mark for past in pasts for mark in set(_marks(past.entry)))
        self._by_title = {past.entry.title: past for past in pasts if self._marks[past.entry.title] == 1}

    def at(self, address: Address) -> Past | None:
        return self._by_address.get(address)

    def was_other(self, address: Address) -> bool:
        """Whether the page at this address was of no known kind."""
        return "".join(address) in self._others and address not in self._by_address

    def like(self, page: Page, address: Address) -> Past | None:
        """A page that may be this one, though it was at another address. Each is offered once."""
        past = self._by_title.pop(page.derive(title_of), None) if self._by_title else None
        return past or self._by_path.pop(address.path, None)

    def marks(self, entry: RememberedPage) -> list[str]:
        """The entry's texts that no other entry has. They tell whether a page is still the same one."""
        return [mark for mark in dict.fromkeys(_marks(entry)) if self._marks[mark] == 1]

    def save(self, changed: Mapping[str, KindMemory]) -> None:
        """Replace these kinds in the file as it is now, since crawls may share it."""
        with writing_to(self.path), FileLock(self.path.with_name(f".{self.path.name}.lock")):
            kinds = {kind: each for kind, each in self._read().items() if kind in self.kinds} | dict(changed)
            with replacing(self.path) as draft:
                draft.write_text(json.dumps(msgspec.to_builtins(_File(FORMAT, kinds))), encoding="ascii")

    def _read(self) -> dict[str, KindMemory]:
        try:
            data = json.loads(self.path.read_bytes())
            if (version := msgspec.convert(data, _Header).format) <= FORMAT:
                return msgspec.convert(data, _File).kinds
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError, RecursionError) as error:
            raise UnreadableFile(
                f"{self.path} cannot be read: {error}. Delete it to go on without the remembered values."
            ) from None
        raise UnreadableFile(
            f"{self.path} is from a newer release: it has format {version}, and this one reads up to {FORMAT}"
        )


class PageSample:
    """The entries to remember of one crawl.

    The next crawl tends to meet the same pages first, and so has teachers early. In case it goes another
    way, the rest are those with the lowest hash of their address, which are the same in every crawl.
    """

    def __init__(self) -> None:
        self._first: dict[Address, RememberedPage] = {}
        self._spread: dict[Address, RememberedPage] = {}
        self._first_bytes = 0
        self._limit = 2**32

    def wants(self, address: Address) -> bool:
        return self._has_room() or _rank(address) < self._limit

    def add(self, entry: RememberedPage) -> None:
        address = Address(entry.site, entry.path)
        if address in self._first or address in self._spread:
            return
        if self._has_room():
            self._first[address] = entry
            self._first_bytes += _size(entry)
        elif _rank(address) < self._limit and _size(entry) <= 5 * MOST_BYTES / SAMPLE:
            self._spread[address] = entry
            if len(self._spread) > SAMPLE:
                del self._spread[last := max(self._spread, key=_rank)]
                self._limit = _rank(last)

    def entries(self) -> list[RememberedPage]:
        return [*self._first.values(), *self._spread.values()]

    def _has_room(self) -> bool:
        return len(self._first) < SAMPLE and self._first_bytes < MOST_BYTES


def memory_path(model_path: Path) -> Path:
    return model_path.with_name(f"{model_path.stem}.memory.json")


def title_of(page: Page) -> str:
    return " ".join((page.root.findtext("head/title") or "").split())[:200]


def _marks(entry: RememberedPage) -> list[str]:
    texts = [entry.title, entry.heading, *entry.values.values()]
    return [text for text in texts if isinstance(text, str) and len(text) > 3]


def _rank(address: Address) -> int:
    return zlib.crc32(address.path.encode(errors="replace"))


def _size(entry: RememberedPage) -> int:
    return len(repr(entry.values))
