"""The file beside the model that has what earlier crawls gave, and knowing a page again by it."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from filelock import FileLock
from msgspec import Struct

from usptotempl.common.errors import UnreadableFile
from usptotempl.common.files import replacing, writing_to
from usptotempl.page import Page
from usptotempl.page.sight import text_nodes
from usptotempl.page.text import text_of
from usptotempl.repair.address import Address, digest
from usptotempl.repair.field_stats import FEWEST_PAGES
from usptotempl.repair.old_memory import from_format_1
from usptotempl.repair.places import is_on
from usptotempl.repair.remembered import KindMemory, RememberedPage, mark_of, marking_texts, title_of
from usptotempl.routing.router import Router

FORMAT = 2


class Past(NamedTuple):
    kind: str
    entry: RememberedPage


class _Header(Struct):
    format: int


class _File(_Header):
    kinds: dict[str, KindMemory]


class Memory:
    """The file for the model at `model_path`. Raises UnreadableFile if it is damaged, or too new.

    `wanted` has each kind with the digest of a set of its rules, once for each set.
    """

    def __init__(self, model_path: Path, wanted: Iterable[tuple[str, str]]) -> None:
        self.path = memory_path(model_path)
        self._rules: dict[str, list[str]] = defaultdict(list)
        for kind, rules in wanted:
            self._rules[kind].append(rules)
        saved = self._read()
        self.kinds = {kind: saved.get(kind, KindMemory()).under(each) for kind, each in self._rules.items()}
        self._pasts = [Past(kind, entry) for kind, each in self.kinds.items() for entry in each.entries]
        self._by_key = {past.entry.key: past for past in self._pasts}
        self._others = {other for each in self.kinds.values() for other in each.others}
        names = [(name, past) for past in self._pasts for name in {*past.entry.aliases, self._title(past)}]
        counts = Counter(name for name, _ in names)
        self._by_alias = {name: past for name, past in names if name and counts[name] == 1}

    @classmethod
    def of(cls, router: Router[Any]) -> Memory:
        """That of the router's kinds."""
        model = router.model
        return cls(
            router.file.path, ((model.kind_of(name), _digest_of(model.rules[name])) for name in router.taught)
        )

    def recall(self, page: Page, address: Address) -> Past | None:
        """What the page gave before, at this address or another. At another, each is offered once."""
        if past := self.at(address):
            return past
        if self.was_other(address) or not self._by_alias:
            return None
        for alias in [*address.aliases, mark_of(page.derive(title_of))]:
            if (past := self._by_alias.pop(alias, None)) and self.is_same_page(page, past, has_moved=True):
                return past
        return None

    def at(self, address: Address) -> Past | None:
        return self._by_key.get(address.key)

    def was_other(self, address: Address) -> bool:
        """Whether the page at this address was of no known kind."""
        return address.key in self._others and address.key not in self._by_key

    def is_same_page(self, page: Page, past: Past, *, has_moved: bool = False) -> bool:
        """Whether the page still shows what it did, and is not an error page or a wall at that address.

        Only what no other remembered page had counts. One that `has_moved` has more to prove.
        """
        entry = past.entry
        texts = {mark_of(text): text for text in marking_texts(entry.values)}
        shown = {
            mark: is_on(page, texts[mark]) if mark in texts else _shows(page, mark)
            for mark in _marks(entry)
            if self._marks[mark] == 1
        }
        if len(shown) > 1 and entry.title not in texts and not shown.get(entry.title, True):
            del shown[entry.title]  # a new design often has new titles
        found = sum(shown.values())
        return found > 0.55 * len(shown) if has_moved else 3 * found >= len(shown)

    def save(self, changed: Mapping[str, KindMemory]) -> None:
        """Replace these kinds in the file as it is now, since crawls may share it."""
        for kind, each in changed.items():
            each.rules = self._rules[kind]
        with writing_to(self.path), FileLock(self.path.with_name(f".{self.path.name}.lock")):
            kinds = {kind: each for kind, each in self._read().items() if kind in self.kinds} | dict(changed)
            with replacing(self.path) as draft:
                draft.write_text(json.dumps(msgspec.to_builtins(_File(FORMAT, kinds))), encoding="ascii")

    @cached_property
    def _marks(self) -> Counter[str]:
        return Counter(mark for past in self._pasts for mark in _marks(past.entry))

    def _title(self, past: Past) -> str:
        """With few pages remembered, nothing shows that a title is not the whole site's."""
        is_telling = past.entry.has_own_title or len(self.kinds[past.kind].entries) >= FEWEST_PAGES
        return past.entry.title if is_telling else ""

    def _read(self) -> dict[str, KindMemory]:
        try:
            data = json.loads(self.path.read_bytes())
            if (version := msgspec.convert(data, _Header).format) <= FORMAT:
                return msgspec.convert(data, _File).kinds if version == FORMAT else from_format_1(data)
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError, RecursionError) as error:
            raise UnreadableFile(
                f"{self.path} cannot be read: {error}. Delete it to go on without the remembered values."
            ) from None
        raise UnreadableFile(
            f"{self.path} is from a newer release: it has format {version}, and this one reads up to {FORMAT}"
        )


def memory_path(model_path: Path) -> Path:
    return model_path.with_name(f"{model_path.stem}.memory.json")


def _digest_of(rules: Mapping[str, Any]) -> str:
    return digest(json.dumps([rules.get("fields"), rules.get("listings")], sort_keys=True))


def _marks(entry: RememberedPage) -> set[str]:
    return {entry.title, entry.heading, *map(mark_of, marking_texts(entry.values))} - {""}


def _shows(page: Page, mark: str) -> bool:
    return mark == mark_of(page.derive(title_of)) or mark in page.derive(_marks_on)


def _marks_on(page: Page) -> set[str]:
    headings = (text_of([each]) for each in page.root.iter("h1", "h2", "h3"))
    return set(map(mark_of, [*headings, *(node.text.strip() for node in text_nodes([page.root]))]))
