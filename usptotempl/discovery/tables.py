"""One kind's table: its rows as they are read, and what there is to say of its fields."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

from usptotempl.common.files import replacing
from usptotempl.discovery.slots import holders_of
from usptotempl.feeds import open_records
from usptotempl.feeds.schema import FeedRow
from usptotempl.page import Element
from usptotempl.page.sight import text_nodes
from usptotempl.page.text import has_text
from usptotempl.page.tree import Node, Text, preceding
from usptotempl.page.words import squeeze
from usptotempl.repair.values import flattened
from usptotempl.report.found import FoundField, FoundTable
from usptotempl.rules import Rules
from usptotempl.rules.rule import Field
from usptotempl.rules.steps import Finder

FIRST_ROWS = 3
FORMATS = ("jsonl", "csv")


class Table:
    """Writes `<name>.jsonl`, a line for each page, and `<name>.csv`, which for a listing has one a record."""

    def __init__(self, folder: Path, name: str, rules: Rules, stack: ExitStack) -> None:
        self._rules = rules
        first, *rest = rules.fields
        field = rules.fields[first]
        self._listing = first if field.listing and not field.column else None
        inner = rules.listings[field.listing].fields if self._listing else {}
        self._headings = {key: f"{first}.{key}" if key in rest else key for key in inner}
        flat = [*self._headings.values(), *rest] if self._listing else list(rules.fields)

        def writer(form: str, columns: list[str]) -> Callable[[FeedRow], None]:
            draft = stack.enter_context(replacing(folder / f"{name}.{form}"))
            return stack.enter_context(open_records(draft, form, ["page", *columns]))

        self._write_page, self._write_flat = writer("jsonl", list(rules.fields)), writer("csv", flat)
        self._met, self._filled = Counter[str](), Counter[str]()
        self._samples: dict[str, dict[str, None]] = defaultdict(dict)
        self._rows: list[dict[str, Any]] = []
        self.blank: list[str] = []  # the pages that gave no value, or for a listing no record

    def add(self, page: str, values: dict[str, Any]) -> None:
        self._write_page({"page": page, **values})
        single = {name: value for name, value in values.items() if name != self._listing}
        records = values[self._listing] if self._listing else []
        if not (records if self._listing else any(values.values())):
            self.blank.append(page)
        for record in records or [{}]:
            row = {self._headings[key]: value for key, value in record.items()} | single
            self._write_flat({"page": page, **row})
            self._rows += [row] if len(self._rows) < FIRST_ROWS else []
            for name, value in flattened(row):
                self._met[name] += 1
                self._filled[name] += bool(value)
                if value and len(self._samples[name]) < FIRST_ROWS:
                    self._samples[name][_in_words(value)] = None

    def found(self) -> FoundTable:
        names = [name for name in self._met if "." not in name or name in self._headings.values()]
        names.sort(key=lambda name: name not in self._headings.values())
        fields = [
            FoundField(name, self._filled[name] / max(self._met.values()), list(self._samples[name]))
            for name in names
        ]
        rows = [[_in_words(row.get(name)) for name in names] for row in self._rows]
        return FoundTable(fields, rows, self._places)

    def _places(self, root: Element) -> dict[Element, list[str]]:
        """The fields that stand in each element of a page."""
        finder, places = Finder(root), defaultdict(list)
        for name, field in self._rules.fields.items():
            for element in list(self._elements(field, finder))[:1]:
                places[element].append(name)
        return places

    def _elements(self, field: Field, finder: Finder) -> Iterator[Element]:
        for part in self._rules.listings[field.listing].find(finder) if field.listing else ():
            yield from _where_it_starts(part.nodes, "")
        for rule in (rule for rule in field.rules if rule.steps):
            for value in rule.read(finder, 1):
                yield from _where_it_starts(finder.find(rule.steps), squeeze(value))


def _where_it_starts(nodes: Sequence[Node], value: str) -> Iterator[Element]:
    """The element of the value's first words, if these nodes show them. For bare text, the one before it."""
    texts = (each for each in text_nodes(nodes) if value.startswith(squeeze(each.text)[:20] or " "))
    if isinstance(start := next(chain(texts, nodes), None), Text):
        before = (each for each in preceding(start) if not isinstance(each, Text) and has_text(each))
        yield from islice(chain(before, holders_of(start)[-1:]), 1)
    elif start is not None:
        yield start


def _in_words(value: Any) -> str:
    if isinstance(value, list | dict):
        return " | ".join(filter(None, map(_in_words, value.values() if isinstance(value, dict) else value)))
    return " ".join((value or "").split())
