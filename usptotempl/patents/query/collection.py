"""All the patents of an output folder, ready for SQL."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from usptotempl.common.errors import UserError
from usptotempl.common.words import first_few
from usptotempl.patents.organizations import Spelling, organizations
from usptotempl.patents.query.cache import ORGANIZATIONS, TableCache, open_cache
from usptotempl.patents.query.manifest import Manifest
from usptotempl.patents.query.refresh import refresh
from usptotempl.patents.query.views import create_views, new_connection, source
from usptotempl.patents.records.rows import TABLES
from usptotempl.patents.records.stored import front_page_note
from usptotempl.patents.records.table_sets import File
from usptotempl.patents.records.version import code_version, digest
from usptotempl.patents.records.weeks import WeekRecords
from usptotempl.patents.runs.alias_file import read_aliases

GROUP_ROWS = 120_000


class Collection(NamedTuple):
    connection: DuckDBPyConnection
    manifest: Manifest
    files: list[str]

    @property
    def notes(self) -> list[str]:
        """What the user must know before trusting an answer."""
        gaps, held = self.manifest.gaps, len(self.manifest.dates)
        if not held:
            return ["The store holds no patents.", *gaps.faults]
        notes = []
        if gaps.dates:
            notes.append(f"Incomplete dates, {len(gaps.dates):,} of {held:,}: {first_few(list(gaps.dates))}.")
        if front := sum(tables.front_pages for tables in self.manifest.dates.values()):
            notes.append(front_page_note(front))
        return notes + gaps.faults


def open_collection(weeks: WeekRecords, model: Path) -> Collection:
    """Bring the cache up to date, and connect to it. `model` is the file of the templates."""
    aliases = read_aliases(weeks.cache.output)
    connection = new_connection()
    with open_cache(weeks) as cache:
        refresh(cache, weeks, model)
        dates = cache.manifest.dates.values()
        files = {table: [_path(cache, tables.files[table]) for tables in dates] for table in TABLES}
        files["assignees"] = [_with_organizations(cache, connection, files["assignees"], aliases)]
        create_views(connection, files, cache.sets.lease({file.set_name for *_, file in cache.files()}))
    return Collection(connection, cache.manifest, [path for paths in files.values() for path in paths])


def _with_organizations(
    cache: TableCache, connection: DuckDBPyConnection, assignees: list[str], aliases: Mapping[Spelling, str]
) -> str:
    """All assignees in one file. No date's file can hold a name that the whole collection decides."""
    checksums = [tables.files["assignees"].checksum for tables in cache.manifest.dates.values()]
    version = digest(
        code_version("patents/organizations.py", "patents/query"), checksums, list(aliases.items())
    )[:12]
    file = cache.manifest.organizations
    if not (file and version in file.path and cache.find(file)):
        rows = source(connection, "assignees", assignees)
        counts = connection.sql(f"SELECT name, count(*) FROM {rows} WHERE name NOT NULL GROUP BY name")
        shown = organizations(dict(counts.iter_rows()), aliases)
        columns = {"name": list(shown), "organization": list(shown.values())}
        connection.register("shown", pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string()))))
        joined = connection.sql(f"SELECT * FROM {rows} LEFT JOIN shown USING (name)")
        # Through PyArrow, whose faults of the disk are OSErrors.
        batches = joined.to_arrow_reader(GROUP_ROWS)
        files: dict[str, File] = {}
        with (
            cache.sets.writing(name := f"{ORGANIZATIONS}.{version}", [ORGANIZATIONS], files) as drafts,
            pq.ParquetWriter(drafts[ORGANIZATIONS], batches.schema, compression="zstd") as writer,
        ):
            for batch in batches:
                writer.write_batch(batch)
        connection.unregister("shown")
        file = cache.manifest.organizations = files[ORGANIZATIONS]
        cache.sets.sweep(lambda other: other.stem == ORGANIZATIONS and other.name != name)
    return _path(cache, file)


def _path(cache: TableCache, file: File) -> str:
    if path := cache.find(file):
        return path
    raise UserError(f"The cache's {file.path} was removed while it was in use. Ask again.")
