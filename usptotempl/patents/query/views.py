"""A DuckDB connection that needs no network, and the six views on the cache's files."""

from __future__ import annotations

import glob
import threading
from collections.abc import Mapping, Sequence

import duckdb
import pyarrow as pa
from duckdb.func import ARROW
from duckdb.sqltypes import BIGINT, VARCHAR

from usptotempl.common.files import scratch_folder
from usptotempl.feeds.parquet import arrow_schema
from usptotempl.patents.records.rows import TABLES

MEMORY_LIMIT = "600MB"  # past it DuckDB works on disk


def new_connection() -> duckdb.DuckDBPyConnection:
    scratch = str(scratch_folder())
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "custom_extension_repository": scratch,  # so that INSTALL looks here, and not on the network
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": scratch,
        }
    )
    connection.execute("SET enable_progress_bar = false")  # it would be drawn among an answer's rows
    return connection


def create_views(
    connection: duckdb.DuckDBPyConnection, files: Mapping[str, Sequence[str]], lease: object
) -> None:
    """A view on the files of each table. `lease` is kept for as long as the connection."""
    sources = {table: source(connection, table, paths) for table, paths in files.items()}
    cited_by = _CitedBy(sources["citations"], sources["patents"], lease)
    connection.create_function("count_citing", cited_by.counts, [VARCHAR], BIGINT, type=ARROW)
    for table, rows in sources.items():
        more = ", count_citing(number) AS cited_by_count" if table == "patents" else ""
        connection.execute(f"CREATE VIEW {table} AS SELECT *{more} FROM {rows}")


class _CitedBy:
    """A function and not a join, since DuckDB would work out a join even for queries that do not use it."""

    def __init__(self, citations: str, patents: str, lease: object) -> None:
        self._lease = lease
        self._sql = f"""
            SELECT cited_number, count(DISTINCT number) FROM {citations}
            WHERE scheme = 'us' AND cited_number IN (SELECT number FROM {patents}) GROUP BY cited_number"""
        self._lock = threading.Lock()
        self._counts: dict[str, int] | None = None

    def counts(self, numbers: pa.Array) -> pa.Array:
        with self._lock:
            if self._counts is None:
                with new_connection() as connection:
                    self._counts = dict(connection.sql(self._sql).iter_rows())
        return pa.array([self._counts.get(number, 0) for number in numbers.to_pylist()], pa.int64())


def source(connection: duckdb.DuckDBPyConnection, table: str, paths: Sequence[str]) -> str:
    """What stands after FROM, to read these files."""
    if not paths:
        empty = connection.from_arrow(arrow_schema(TABLES[table]).empty_table())
        nulls = (f'NULL::{kind} AS "{name}"' for name, kind in zip(empty.columns, empty.types, strict=True))
        return f"(SELECT {', '.join(nulls)} LIMIT 0)"
    names = ", ".join("'" + glob.escape(path).replace("'", "''") + "'" for path in paths)
    return f"read_parquet([{names}], hive_partitioning = false)"
