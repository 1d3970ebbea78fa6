"""A weekly file's records as Parquet: the tables behind the views, and one more that makes them whole again.

The long texts stand once, in `patents` and `claims`. The table `fronts` has all the rest of each record.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from usptotempl.feeds.parquet import arrow_schema, batch_of, open_batches
from usptotempl.feeds.schema import Columns, FeedRow
from usptotempl.patents.record import Patent, from_data, to_data
from usptotempl.patents.records.rows import TABLES, table_rows

FRONTS = "fronts"
WEEK_TABLES: Mapping[str, Columns] = {**TABLES, FRONTS: {"position": int, "claims": int, "json": bytes}}
GROUP_BYTES = {"patents": 48 << 20}  # a query pays for each group of rows, and descriptions fill one soon
BATCH_ROWS = 64  # to read a whole group at once takes three times its size
SCHEMAS = {table: arrow_schema(columns) for table, columns in WEEK_TABLES.items()}


@contextmanager
def open_week_tables(paths: Mapping[str, Path]) -> Iterator[Callable[[Mapping[str, pa.RecordBatch]], None]]:
    """Gives a function that writes what `batches_of` gives."""
    with ExitStack() as stack:
        writers = {
            table: stack.enter_context(open_batches(path, SCHEMAS[table], GROUP_BYTES.get(table, 8 << 20)))
            for table, path in paths.items()
        }

        def write(batches: Mapping[str, pa.RecordBatch]) -> None:
            for table, batch in batches.items():
                writers[table](batch)

        yield write
    pa.default_memory_pool().release_unused()


def batches_of(patents: Mapping[int, Patent]) -> dict[str, pa.RecordBatch]:
    """`patents` are by their documents' positions."""
    rows: dict[str, list[FeedRow]] = {table: [] for table in WEEK_TABLES}
    for position, patent in patents.items():
        for table, row in table_rows(patent):
            rows[table].append(row)
        claims = [{**claim, "text": ""} for claim in patent.claims]
        front = msgspec.json.encode(to_data(patent) | {"description": None, "claims": claims})
        rows[FRONTS].append({"position": position, "claims": len(claims), "json": front})
    return {table: batch_of(rows[table], WEEK_TABLES[table], SCHEMAS[table]) for table in rows}


class WeekTables:
    """Gives the records back. It is quick in the file's order. Raises OSError or ArrowException."""

    def __init__(self, paths: Mapping[str, Path]) -> None:
        self._fronts = _Column(paths[FRONTS], "json")
        self._descriptions, self._claims = (
            _Column(paths["patents"], "description"),
            _Column(paths["claims"], "text"),
        )
        positions, counts = (list(_Column(paths[FRONTS], name)) for name in ("position", "claims"))
        self._rows = dict(zip(positions, enumerate(accumulate([0, *counts])), strict=False))

    def front(self, position: int) -> Patent:
        """The record without its description and the texts of its claims."""
        return from_data(msgspec.json.decode(self._fronts[self._rows[position][0]]))

    def record(self, position: int) -> Patent:
        patent, (row, first_claim) = self.front(position), self._rows[position]
        patent.description = self._descriptions[row]
        for at, claim in enumerate(patent.claims, first_claim):
            claim["text"] = self._claims[at]
        return patent


class _Column:
    """One column of a file, of which one group of rows is in memory at a time."""

    def __init__(self, path: Path, name: str) -> None:
        self._file = pq.ParquetFile(
            path, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        )
        self._name = name
        sizes = (self._file.metadata.row_group(at).num_rows for at in range(self._file.num_row_groups))
        self._starts = list(accumulate(sizes, initial=0))
        self._rows = range(0)
        self._values: pa.ChunkedArray = None

    def __getitem__(self, row: int) -> Any:
        if row not in self._rows:
            group = bisect_right(self._starts, row) - 1
            self._values = None  # so that two groups are never held
            batches = self._file.iter_batches(BATCH_ROWS, [group], [self._name], use_threads=False)
            self._values = pa.chunked_array([batch[0] for batch in batches])
            self._rows = range(*self._starts[group : group + 2])
        return self._values[row - self._rows.start].as_py()

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(self._starts[-1]))
