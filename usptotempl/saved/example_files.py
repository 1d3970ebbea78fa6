"""The examples file of `scrapy learn`: page paths, and the values wanted from each page."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from usptotempl.common.errors import BadArgument
from usptotempl.page import Page
from usptotempl.saved import saved_files
from usptotempl.saved.spreadsheets import find_header, read_rows, read_text
from usptotempl.saved.typed_cells import give_types

PAGE_KEYS = ("page", "path", "file")
LIST_SEPARATOR = " | "
FORM = '[{"page": "saved/1.html", "title": "...", "authors": ["...", "..."]}]'

Values = dict[str, Any]  # a text, number or flag, a list of these or of records, or None


def read_examples(
    path: Path, folders: Sequence[Path], *, needs_values: bool = True
) -> list[tuple[Page, Values]]:
    """A page's path may start from the examples file's own folder, or from one of `folders`."""
    text = read_text(path).strip()
    is_json = text.startswith(("[", "{")) or path.suffix.lower() in (".json", ".jsonl")
    examples: dict[Path, Values] = {}
    for row in _json_rows(text, path) if is_json else _csv_rows(path):
        key = _page_key(list(row))
        if key is None or not isinstance(row[key], str) or not row[key].strip():
            raise BadArgument(f"{path}: every example needs the path of its page under 'page', as in {FORM}")
        page = _find(row.pop(key).strip(), [path.parent, *folders], path)
        values = {field.strip(): _value(value, field, path) for field, value in row.items()}
        if examples.setdefault(page, values) != values:
            raise BadArgument(
                f"{path}: {page} is listed twice with different values. Join a list with ' | ', "
                "or name the columns of records as in 'books.title'."
            )
    if not examples or (needs_values and not any(map(has_values, examples.values()))):
        raise BadArgument(
            f"{path} holds no value to learn. Each example is a page and its values, as in {FORM}"
        )
    read = [(_page(page), values) for page, values in examples.items()]
    if not is_json:
        give_types(read)
    return read


def has_values(values: Values) -> bool:
    return any(value not in (None, []) for value in values.values())


def _json_rows(text: str, path: Path) -> list[dict[str, Any]]:
    try:
        data = (
            [json.loads(line) for line in text.splitlines() if line]
            if path.suffix == ".jsonl"
            else json.loads(text)
        )
    except ValueError as error:
        raise BadArgument(f"{path} is not valid JSON: {error}.") from None
    if isinstance(data, dict):  # one example, or the values of each page under its path
        by_path = all(isinstance(values, dict) for values in data.values())
        data = [{"page": page, **values} for page, values in data.items()] if by_path else [data]
    if not isinstance(data, list) or not all(isinstance(row, dict) for row in data):
        raise BadArgument(f"{path} must be a list of examples, as in {FORM}")
    return data


def _csv_rows(path: Path) -> list[dict[str, Any]]:
    rows = read_rows(path)
    if not (found := find_header(rows, _page_key)):
        raise BadArgument(
            f"{path} needs a header row with a column named 'page', and a column for each field."
        )
    header = found.cells
    if twice := {name for name in header if name and header.count(name) > 1}:
        raise BadArgument(
            f"{path} has two columns named {twice.pop()!r}. Join a list in one cell with ' | '."
        )
    examples = []
    for line, cells in found.body(rows):
        if any(cells[len(header) :]):
            raise BadArgument(
                f"{path}, line {line}: more cells than headings. Put quotes round a value with a comma."
            )
        padded = zip(header, cells + [""] * len(header), strict=False)
        examples.append({name: _cell(cell) for name, cell in padded if name})
    return _with_records(examples, found.columns)


def _cell(text: str) -> str | list[str]:
    items = [item.replace(r"\|", "|") for item in text.split(LIST_SEPARATOR)]
    return items if len(items) > 1 else items[0]


def _with_records(rows: list[dict[str, Any]], page_key: str) -> list[dict[str, Any]]:
    """Where a page has several rows, columns such as `books.title` make each of them a record of `books`."""
    inner = {name: parts for name in chain(*rows) if (parts := re.fullmatch(r"([^.]+)\.(\w.*)", name))}
    distinct = {(row[page_key], str(row)) for row in rows if isinstance(row[page_key], str)}
    if not inner or len(distinct) == len({page for page, _ in distinct}):
        return rows
    records: dict[str, dict[str, list[Values]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        for listing in dict.fromkeys(parts[1] for parts in inner.values()):
            record = {parts[2]: row[name] for name, parts in inner.items() if parts[1] == listing}
            records[str(row[page_key])][listing] += [record] if any(record.values()) else []
    # A single field need only be filled in on one of its page's rows.
    filled = {(str(row[page_key]), name): cell for row in rows for name, cell in row.items() if cell}
    return [
        {
            name: cell or filled.get((str(row[page_key]), name))
            for name, cell in row.items()
            if name not in inner
        }
        | records[str(row[page_key])]
        for row in rows
    ]


def _page_key(names: list[str]) -> str | None:
    return next((name for key in PAGE_KEYS for name in names if name.strip().lower() == key), None)


def _value(value: object, field: str, path: Path, *, may_nest: bool = True) -> Any:
    if may_nest and isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        return [
            {
                key.strip(): _value(inner, f"{field}.{key}", path, may_nest=False)
                for key, inner in record.items()
            }
            for record in value
        ]
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return [item.strip() if isinstance(item, str) else item for item in value]
    if isinstance(value, list | dict):
        raise BadArgument(
            f"{path}: the value of {field!r} must be a text, a number or a list of these, as in {FORM}"
            + (", or a list of records that hold these" if may_nest else "")
        )
    return value.strip() or None if isinstance(value, str) else value


def _find(name: str, folders: Sequence[Path], examples: Path) -> Path:
    for folder in folders:
        for spelling in (name, name.replace("\\", "/")):
            if (folder / spelling).is_file():
                return folder / spelling
    raise BadArgument(f"{examples}: there is no page {name}.")


def _page(path: Path) -> Page:
    saved = next(saved_files(path))
    if saved.page is None:
        raise BadArgument(f"{path}: {saved.reason}.")
    return Page(saved.page.body, url=str(path))
