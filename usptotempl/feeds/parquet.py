"""Parquet, with a schema that follows from the columns' types and never from the data."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import pyarrow as pa
import pyarrow.parquet as pq

from usptotempl.feeds.schema import Columns, FeedRow

BATCH_ROWS = 200  # rows wait as Python objects only this long; a description can run to megabytes
GROUP_BYTES = 16 * 2**20


@contextmanager
def open_parquet(path: Path, columns: Columns) -> Iterator[Callable[[FeedRow], None]]:
    schema = arrow_schema(columns)
    rows: list[FeedRow] = []

    def write(row: FeedRow) -> None:
        rows.append(row)
        if len(rows) >= BATCH_ROWS:
            write_batch(batch_of(rows, columns, schema))
            rows.clear()

    with open_batches(path, schema, GROUP_BYTES) as write_batch:
        yield write
        if rows:
            write_batch(batch_of(rows, columns, schema))


@contextmanager
def open_batches(
    path: Path, schema: pa.Schema, most_bytes: int = GROUP_BYTES
) -> Iterator[Callable[[pa.RecordBatch], None]]:
    """Gives a function that writes one batch. Small ones are gathered into row groups."""
    group: list[pa.RecordBatch] = []
    group_bytes = 0

    def write(batch: pa.RecordBatch) -> None:
        nonlocal group_bytes
        group.append(batch)
        group_bytes += batch.nbytes
        if group_bytes >= most_bytes:
            writer.write_table(pa.Table.from_batches(group))
            group.clear()
            group_bytes = 0

    with (
        path.open("wb") as file,
        pq.ParquetWriter(file, schema, compression="zstd", write_page_checksum=True) as writer,
    ):
        yield write
        if group:
            writer.write_table(pa.Table.from_batches(group))


def arrow_schema(columns: Columns) -> pa.Schema:
    return pa.schema({name: _arrow_type(kind) for name, kind in columns.items()})


def _with_dates(row: FeedRow, names: list[str]) -> FeedRow:
    """A date that lacks its day is not guessed: it is null, and the row's warnings keep what is known."""
    typed = dict(row)
    for name in names:
        try:
            typed[name] = date.fromisoformat(text) if (text := row.get(name)) else None
        except ValueError:
            typed[name] = None
            typed["warnings"] = [*typed.get("warnings", []), f"{name} is known only as {text}"]
    return typed


def batch_of(rows: list[FeedRow], columns: Columns, schema: pa.Schema) -> pa.RecordBatch:
    """`schema` is that of the columns."""
    if dates := [name for name, kind in columns.items() if kind is date]:
        rows = [_with_dates(row, dates) for row in rows]
    try:
        return pa.RecordBatch.from_pylist(rows, schema)
    except (UnicodeEncodeError, pa.ArrowException):
        return pa.RecordBatch.from_pylist([_fitted(row, pa.struct(schema)) for row in rows], schema)


def _fitted(value: Any, kind: pa.DataType) -> Any:
    """For a date within a list, a number among texts, and half a surrogate pair, which UTF-8 cannot hold."""
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {part.name: _fitted(value.get(part.name), part.type) for part in kind}
    if pa.types.is_list(kind):
        return [_fitted(part, kind.value_type) for part in (value if isinstance(value, list) else [value])]
    if pa.types.is_date(kind) and isinstance(value, str):
        return date.fromisoformat(value)
    return str(value).encode(errors="replace").decode() if pa.types.is_string(kind) else value


def _arrow_type(kind: Any) -> pa.DataType:
    if kind is date:
        return pa.date32()
    if get_origin(kind) is list:
        return pa.list_(_arrow_type(get_args(kind)[0]))
    if type(None) in get_args(kind):
        return _arrow_type(get_args(kind)[0])
    if isinstance(kind, type) and (parts := get_type_hints(kind)):
        return pa.struct({name: _arrow_type(part) for name, part in parts.items()})
    return {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), bytes: pa.binary()}.get(kind, pa.string())
