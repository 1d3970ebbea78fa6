"""Text, CSV and xlsx files, as editors and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from w3lib.encoding import html_to_unicode

from usptotempl.common.errors import BadArgument

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_WORKBOOK_BYTES = 200 << 20  # unpacked
DELIMITERS = "\t;,|"

SheetRow = tuple[int, list[str]]  # the line number, and the cells
T = TypeVar("T")


class Header(NamedTuple, Generic[T]):
    line: int
    cells: list[str]
    columns: T  # what the caller made of the cells

    def body(self, rows: list[SheetRow]) -> list[SheetRow]:
        """Less the titles above, and the header's repeats in files that were joined."""
        return [(line, cells) for line, cells in rows if line > self.line and cells != self.cells]


def find_header(rows: Iterable[SheetRow], columns_in: Callable[[list[str]], T | None]) -> Header[T] | None:
    """The first row of several cells in which the caller finds its columns."""
    for line, cells in rows:
        if len(cells) > 1 and (columns := columns_in(cells)) is not None:
            return Header(line, cells, columns)
    return None


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise BadArgument(f"Cannot read {path}: {error.strerror}.") from None
    if data.startswith(WORKBOOK_SIGNATURES):
        raise BadArgument(f"{path} is an archive, or a workbook that is not read. Save it as CSV.")
    return html_to_unicode(None, data)[1]


def read_rows(path: Path) -> list[SheetRow]:
    """The rows that hold something, with their cells stripped."""
    text = read_text(path)
    declared = re.match(r'"?sep=(.)"?\s', text)  # Excel's own first line
    try:
        tables = [_split(text, delimiter) for delimiter in (declared[1] if declared else DELIMITERS)]
    except csv.Error as error:
        raise BadArgument(f"{path} cannot be read as CSV: {error}.") from None
    return max(tables, key=_regularity)[1 if declared else 0 :]


def is_workbook(path: Path) -> bool:
    """Whether it is an xlsx file, whatever its name."""
    if path.is_file():  # a pipe can be read only once
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return "xl/workbook.xml" in archive.namelist()
    return False


def read_sheets(path: Path) -> dict[str, list[SheetRow]]:
    """Each sheet of an xlsx file, as `read_rows` gives a CSV file."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise BadArgument(f"{path} unpacks to more than the limit of {MAX_WORKBOOK_BYTES >> 20} MB.")
    sheets: dict[str, list[SheetRow]] = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that are not needed
            # A formula that was never worked out has no value. Its text is better than a blank.
            both = zip(_sheet_rows(path, values=True), _sheet_rows(path, values=False), strict=True)
            for (sheet, line, values), (_, _, formulas) in both:
                cells = [_cell(f if v is None else v) for v, f in zip(values, formulas, strict=True)]
                if any(cells):
                    sheets.setdefault(sheet, []).append((line, cells))
    except Exception as error:  # openpyxl's errors have no common base
        raise BadArgument(f"{path} is a damaged workbook ({error}). Save it again, or as CSV.") from None
    return sheets


def _sheet_rows(path: Path, values: bool) -> Iterator[tuple[str, int, tuple[object, ...]]]:
    from openpyxl import load_workbook

    with path.open("rb") as file, closing(load_workbook(file, read_only=True, data_only=values)) as book:
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state too small a size
            for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
                yield sheet.title, line, row


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).removesuffix(" 00:00:00").strip()


def _split(text: str, delimiter: str) -> list[SheetRow]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [(line, cells) for line, cells in rows if any(cell.strip(DELIMITERS) for cell in cells)]


def _regularity(rows: list[SheetRow]) -> int:
    """How many rows agree on a width of two or more. The true delimiter gives the most."""
    return max(Counter(len(cells) for _, cells in rows if len(cells) > 1).values(), default=0)
