"""A DuckDB connection that needs no network, and the way to name files in its SQL."""

from __future__ import annotations

import glob
from collections.abc import Sequence

import duckdb

from usptotempl.common.files import scratch_folder
from usptotempl.feeds.parquet import arrow_schema
from usptotempl.feeds.schema import Columns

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


def files_in_sql(paths: Sequence[str]) -> str:
    """What stands after FROM, to read these files."""
    names = ", ".join("'" + glob.escape(path).replace("'", "''") + "'" for path in paths)
    return f"read_parquet([{names}], hive_partitioning = false)"


def table_in_sql(connection: duckdb.DuckDBPyConnection, columns: Columns, paths: Sequence[str]) -> str:
    """The same, for a table that may have no file."""
    if paths:
        return files_in_sql(paths)
    empty = connection.from_arrow(arrow_schema(columns).empty_table())
    nulls = (f'NULL::{kind} AS "{name}"' for name, kind in zip(empty.columns, empty.types, strict=True))
    return f"(SELECT {', '.join(nulls)} LIMIT 0)"
