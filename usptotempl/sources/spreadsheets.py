"""Text and CSV files, as editors and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from pathlib import Path

from w3lib.encoding import html_to_unicode

from usptotempl.errors import BadArgument

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
DELIMITERS = "\t;,|"

Row = tuple[int, list[str]]  # the line number, and the cells


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise BadArgument(f"Cannot read {path}: {error.strerror}.") from None
    if data.startswith(WORKBOOK_SIGNATURES):
        raise BadArgument(f"{path} is a workbook or an archive. Save it as CSV.")
    return html_to_unicode(None, data)[1]


def read_rows(path: Path) -> list[Row]:
    """The rows that hold something, with their cells stripped."""
    text = read_text(path)
    declared = re.match(r'"?sep=(.)"?\s', text)  # Excel's own first line
    try:
        tables = [_split(text, delimiter) for delimiter in (declared[1] if declared else DELIMITERS)]
    except csv.Error as error:
        raise BadArgument(f"{path} cannot be read as CSV: {error}.") from None
    return max(tables, key=_regularity)[1 if declared else 0 :]


def _split(text: str, delimiter: str) -> list[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [(line, cells) for line, cells in rows if any(cell.strip(DELIMITERS) for cell in cells)]


def _regularity(rows: list[Row]) -> int:
    """How many rows agree on a width of two or more. The true delimiter gives the most."""
    return max(Counter(len(cells) for _, cells in rows if len(cells) > 1).values(), default=0)
