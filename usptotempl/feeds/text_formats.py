"""The two formats that need no extra: JSON Lines and CSV."""

from __future__ import annotations

import csv
import json
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from usptotempl.feeds.flat_cells import csv_cells
from usptotempl.feeds.schema import FeedRow, SheetStyle

# JSON lets these stand in a string, but str.splitlines and its kin break the line at them.
_LINE_BREAKS = {chr(code).encode(): rb"\u%04x" % code for code in (0x85, 0x2028, 0x2029)}


@contextmanager
def open_jsonl(path: Path, names: Collection[str]) -> Iterator[Callable[[FeedRow], None]]:
    with path.open("wb") as file:

        def write(row: FeedRow) -> None:
            line = _as_json({name: row.get(name) for name in names})
            for character, escape in _LINE_BREAKS.items():
                if character[-1] in line:  # one byte is found twenty times as fast as three
                    line = line.replace(character, escape)
            file.write(line + b"\n")

        yield write


@contextmanager
def open_csv(path: Path, names: Collection[str], style: SheetStyle) -> Iterator[Callable[[FeedRow], None]]:
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)

        def write(row: FeedRow) -> None:
            writer.writerow(csv_cells(row, names, style))

        write({name: name for name in names})
        yield write


def _as_json(row: FeedRow) -> bytes:
    try:
        return msgspec.json.format(msgspec.json.encode(row, enc_hook=str), indent=0)
    except UnicodeEncodeError:  # half of a surrogate pair
        return json.dumps(row, ensure_ascii=False).encode(errors="replace")
