"""Running the user's SQL, and giving the answer as a table on the screen or as a file."""

from __future__ import annotations

import math
import os
import signal
import socket
import threading
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from itertools import count, islice
from pathlib import Path
from string import ascii_letters
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation, Error, OutOfMemoryException

from usptotempl.common.errors import BadArgument
from usptotempl.common.files import replacing, writing_to
from usptotempl.feeds import open_records
from usptotempl.feeds.flat_cells import SEPARATOR, fits_a_cell
from usptotempl.feeds.parquet import open_batches
from usptotempl.patents.tables import SHEET_STYLE

BATCH_ROWS = 1_000
WIDEST_COLUMN = 60
# Types that the target cannot hold, or not all values of. Any sum of integers is a hugeint.
AS_TEXT = dict.fromkeys(["interval", "bignum", "bit"], "VARCHAR")
PARQUET_CASTS = AS_TEXT | {"hugeint": "BIGINT"}
TEXT_CASTS = AS_TEXT | dict.fromkeys(["date", "timestamp", "timestamp with time zone"], "VARCHAR")


def answer(connection: DuckDBPyConnection, sql: str) -> DuckDBPyRelation | None:
    """The rows of the last statement, if it gives any. Raises duckdb.Error."""
    if sql.encode(errors="ignore").decode() != sql:
        raise BadArgument("The SQL holds bytes that are not text. Is the terminal set to UTF-8?")
    if not connection.extract_statements(sql):
        raise BadArgument("The SQL is empty. Leave it out to list the views.")
    # Local files and nothing else: no URL and no extension. The SQL cannot undo it.
    roots = ["/", *(f"{drive}:/" for drive in ascii_letters if os.name == "nt")]
    connection.execute(f"SET allowed_directories = {roots}; SET enable_external_access = false")
    # Or a mistyped table could be taken for one of our variables.
    connection.execute("SET python_enable_replacements = false")
    return connection.sql(sql)


@contextmanager
def interruptible(connection: DuckDBPyConnection) -> Iterator[None]:
    """Ctrl-C raises KeyboardInterrupt. Left to itself, DuckDB often misses it, or raises a RuntimeError."""
    heard = threading.Event()

    def watch() -> None:
        with reader:
            if signal.SIGINT in reader.recv(1):
                heard.set()
                connection.interrupt()

    reader, writer = socket.socketpair()
    writer.setblocking(False)
    earlier = signal.set_wakeup_fd(writer.fileno())  # it is written to even while no Python runs
    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        writer.close()
        watcher.join()
        if heard.is_set():
            raise KeyboardInterrupt


def write_file(relation: DuckDBPyRelation, path: Path, form: str) -> tuple[int, int]:
    """Returns the number of rows, and of those with a cell that was cut. A failure leaves an earlier file."""
    names, written, cut = _distinct(relation.columns), 0, 0
    with writing_to(path), replacing(path) as draft:
        if form == "parquet":
            reader = _reader(relation, PARQUET_CASTS)
            schema = pa.schema(zip(names, reader.schema.types, strict=True))
            with open_batches(draft, schema) as write_batch:
                for batch in _batches(reader):
                    write_batch(pa.record_batch(batch.columns, schema))
                    written += len(batch)
        else:
            kinds = (date if kind.id == "date" else str for kind in relation.types)
            with open_records(draft, form, dict(zip(names, kinds, strict=True)), SHEET_STYLE) as write:
                for row in _rows(relation):
                    write(dict(zip(names, row, strict=True)))
                    written += 1
                    cut += form != "jsonl" and not all(map(fits_a_cell, row))
    return written, cut


def table_lines(relation: DuckDBPyRelation, most_rows: int | None) -> Iterator[str]:
    """With `most_rows` it is for a screen, and long cells are cut too. Without, nothing is left out."""
    rows = _rows(relation)
    if relation.columns == ["explain_key", "explain_value"]:  # a drawing, and no table
        yield from (plan for _, plan in rows)
        return
    first = list(islice(rows, most_rows or BATCH_ROWS))
    headings = [_shown(name, cut=False) for name in relation.columns]
    widths = [_width(heading) for heading in headings]
    numeric = [any(type(row[at]) in (int, float) for row in first) for at in range(len(headings))]
    # A lone column has the screen to itself, as the text of a claim needs.
    cut = bool(most_rows) and len(headings) > 1
    for row in first:
        sizes = (min(_width(_shown(value, cut)), WIDEST_COLUMN) for value in row)
        widths = list(map(max, widths, sizes))

    def line(row: Sequence[Any]) -> str:
        cells = []
        for value, width, is_number in zip(row, widths, numeric, strict=True):
            text = _shown(value, cut)
            padding = " " * (width - _width(text))
            cells.append(padding + text if is_number else text + padding)
        return "  ".join(cells).rstrip()

    yield from map(line, [headings, ["-" * width for width in widths], *first])
    if not most_rows:
        yield from map(line, rows)
    elif next(rows, None):
        yield f"... only the first {most_rows} rows are shown. -o FILE writes them all."


def _reader(relation: DuckDBPyRelation, casts: Mapping[str, str]) -> pa.RecordBatchReader:
    """Of DuckDB's ways to give rows, only this one does not first hold them all in memory."""
    wanted = [casts.get(kind.id) for kind in relation.types]
    if any(wanted):
        columns = (f"#{at}::{kind}" if kind else f"#{at}" for at, kind in enumerate(wanted, 1))
        relation = relation.project(", ".join(columns))
    return relation.to_arrow_reader(BATCH_ROWS)


def _batches(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    try:
        yield from reader
    except OSError as error:  # as which Arrow passes on DuckDB's errors
        kind = OutOfMemoryException if str(error).startswith("Out of Memory") else Error
        raise kind(str(error)) from None


def _rows(relation: DuckDBPyRelation) -> Iterator[list[Any]]:
    for batch in _batches(_reader(relation, TEXT_CASTS)):
        yield from map(_plain, zip(*(column.to_pylist() for column in batch.columns), strict=True))


def _plain(value: Any) -> Any:
    """As JSON data."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Decimal) and value.as_tuple().exponent == 0:
        return int(value)
    if isinstance(value, float | Decimal) and math.isfinite(value):
        return float(value)
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    if isinstance(value, dict):
        return {str(name): _plain(part) for name, part in value.items()}
    return str(value)


def _distinct(names: Sequence[str]) -> list[str]:
    """A join can give two columns of one name.

    >>> _distinct(["number", "title", "number"])
    ['number', 'title', 'number_1']
    """
    found: list[str] = []
    for name in names:
        others = (other for n in count(1) if (other := f"{name}_{n}") not in (*names, *found))
        found.append(next(others) if name in found else name)
    return found


def _shown(value: Any, cut: bool) -> str:
    """On one line, and with nothing that a terminal would obey."""
    if isinstance(value, list):
        text = SEPARATOR.join(_shown(part, cut=False) for part in value)
    else:
        text = "" if value is None else str(value)
    if not text.isprintable():
        text = "".join(each if each.isprintable() else "\ufffd" for each in " ".join(text.split()))
    return text[: WIDEST_COLUMN - 3] + "..." if cut and len(text) > WIDEST_COLUMN else text


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
