"""Excel workbooks with typed cells, written row by row."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import clear_frames

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from usptotempl.feeds.flat_cells import cells
from usptotempl.feeds.local_files import ForgivingFile
from usptotempl.feeds.schema import Columns, FeedRow, LooseDate, SheetStyle

SHEET_ROWS = 1_048_576  # Excel's limit, header included
FIRST_DATE = "1900-03-01"  # Excel has no earlier year, and miscounts that February

_WHOLE_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@contextmanager
def open_workbook(
    path: Path, tables: Mapping[str, Columns], style: SheetStyle
) -> Iterator[dict[str, Callable[[FeedRow], None]]]:
    """A sheet for each table, and a function that adds a row to it."""
    target = ForgivingFile(path, "wb")
    with io.BufferedWriter(target) as file, TemporaryDirectory() as scratch:
        book = Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": scratch})
        try:
            sheets = {name: _Sheet(book, name, columns, style) for name, columns in tables.items()}
            yield {name: sheet.write for name, sheet in sheets.items()}
            book.close()
        except FileCreateError as error:  # of its scratch files
            clear_frames(error.args[0].__traceback__)  # its zip must close before the file does
            raise error.args[0] from None
        finally:
            for worksheet in book.worksheets():
                with suppress(OSError):  # it may fail to flush, and would say so when collected
                    worksheet.row_data_fh.close()
    if target.fault:
        raise target.fault


class _Sheet:
    """One table. When its sheet is full, it goes on in `name 2`, `name 3` and so on."""

    def __init__(self, book: Workbook, name: str, columns: Columns, style: SheetStyle) -> None:
        self._book, self._name, self._columns, self._style = book, name, columns, style
        self._heading = book.add_format({"bold": True, "bottom": 1})
        self._date = book.add_format({"num_format": "yyyy-mm-dd", "align": "left"})
        self._sheets = 0
        self._add_sheet()

    def write(self, row: FeedRow) -> None:
        if self._row == SHEET_ROWS:
            self._add_sheet()
        typed = zip(self._columns.values(), cells(row, self._columns, self._style), strict=True)
        for column, (kind, cell) in enumerate(typed):
            if not isinstance(cell, str):
                self._sheet.write_number(self._row, column, cell)
            elif kind in (bool, bool | None) and cell:
                self._sheet.write_boolean(self._row, column, cell == "true")
            elif kind in (date, LooseDate) and (day := _excel_date(cell)):
                self._sheet.write_datetime(self._row, column, day, self._date)
            elif cell:
                self._write_text(column, cell.encode(errors="replace").decode())
        self._row += 1

    def _write_text(self, column: int, text: str) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup and copy it in unescaped.
            self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(self._row, column, text)

    def _add_sheet(self) -> None:
        self._sheets += 1
        self._sheet = self._book.add_worksheet(
            self._name if self._sheets == 1 else f"{self._name} {self._sheets}"
        )
        self._sheet.freeze_panes(1, 1)
        self._sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{SHEET_ROWS}"})
        for column, name in enumerate(self._columns):
            self._sheet.set_column(column, column, self._style.widths.get(name, max(13, len(name) + 2)))
            self._sheet.write_string(0, column, name, self._heading)
        self._row = 1


def _excel_date(text: str) -> date | None:
    if _WHOLE_DATE.fullmatch(text) and text >= FIRST_DATE:
        with suppress(ValueError):
            return date.fromisoformat(text)
    return None
