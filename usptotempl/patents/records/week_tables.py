"""A weekly file's records as Parquet: the tables behind the views, and one more that makes them whole again.

The long texts stand once, in `patents` and `claims`. The table `fronts` has all the rest of each record.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from usptotempl.feeds.parquet import arrow_schema, batch_of
from usptotempl.feeds.schema import Columns, FeedRow
from usptotempl.patents.record import Patent, from_data, to_data
from usptotempl.patents.records.rows import TABLES, table_rows

FRONTS = "fronts"
WEEK_TABLES: Mapping[str, Columns] = {**TABLES, FRONTS: {"position": int, "claims": int, "json": bytes}}
SCHEMAS = {table: arrow_schema(columns) for table, columns in WEEK_TABLES.items()}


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
        self._file, self._name = pq.ParquetFile(path, page_checksum_verification=True), name
        sizes = (self._file.metadata.row_group(at).num_rows for at in range(self._file.num_row_groups))
        self._starts = list(accumulate(sizes, initial=0))
        self._rows = range(0)
        self._values: list[Any] = []

    def __getitem__(self, row: int) -> Any:
        if row not in self._rows:
            group = bisect_right(self._starts, row) - 1
            self._values = []  # so that two groups are never held
            self._values = self._file.read_row_group(group, [self._name], use_threads=False)[0].to_pylist()
            self._rows = range(*self._starts[group : group + 2])
        return self._values[row - self._rows.start]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(self._starts[-1]))
