"""All the patents of an output folder, ready for SQL."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from usptotempl.common.errors import UserError
from usptotempl.common.words import first_few
from usptotempl.patents.organizations import Spelling, organizations
from usptotempl.patents.query.cache import ORGANIZATIONS, TableCache, open_cache
from usptotempl.patents.query.duck import new_connection, table_in_sql
from usptotempl.patents.query.manifest import Manifest
from usptotempl.patents.query.patentsview import PatentsView
from usptotempl.patents.query.refresh import refresh
from usptotempl.patents.query.views import create_views
from usptotempl.patents.records.rows import TABLES
from usptotempl.patents.records.stored import front_page_note
from usptotempl.patents.records.table_sets import File
from usptotempl.patents.records.version import code_version, digest
from usptotempl.patents.records.weeks import WeekRecords
from usptotempl.patents.runs.alias_file import read_aliases

GROUP_ROWS = 120_000


class Release(NamedTuple):
    """Where PatentsView's tables end."""

    last_number: int
    last_date: date | None  # of the patents held that it reaches
    later: int  # utility patents held

    def __str__(self) -> str:
        held = f" The last that they cover here is of {self.last_date}." if self.last_date else ""
        later = f" Later ones have no ids and no current classes: {self.later:,}." if self.later else ""
        return f"PatentsView's tables end with patent {self.last_number}.{held}{later}"


class Collection(NamedTuple):
    connection: DuckDBPyConnection
    manifest: Manifest
    files: list[str]
    release: Release | None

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
        if self.release and self.release.later:
            notes.append(str(self.release))
        return notes + gaps.faults


def open_collection(weeks: WeekRecords, model: Path) -> Collection:
    """Bring the cache up to date, and connect to it. `model` is the file of the templates."""
    aliases = read_aliases(weeks.cache.output)
    connection = new_connection()
    with open_cache(weeks) as cache:
        refresh(cache, weeks, model)
        extra = PatentsView(weeks)
        dates = cache.manifest.dates.values()
        files = {table: [_path(cache, tables.files[table]) for tables in dates] for table in TABLES}
        files["assignees"] = [_with_organizations(cache, connection, files["assignees"], aliases, extra)]
        in_use = [*(file for *_, file in cache.files()), *(each.file for each in extra.tables.values())]
        create_views(connection, files, extra, cache.sets.lease({file.set_name for file in in_use}))
    paths = [path for paths in files.values() for path in paths]
    return Collection(connection, cache.manifest, paths, _release(connection, extra.last_number))


def _release(connection: DuckDBPyConnection, last_number: int | None) -> Release | None:
    if last_number is None:
        return None
    [found] = connection.sql(f"""
        SELECT max(issue_date) FILTER (serial <= {last_number}), count() FILTER (serial > {last_number})
        FROM (SELECT issue_date, try_cast(number AS BIGINT) AS serial FROM patents WHERE type = 'utility')
        """).fetchall()
    return Release(last_number, *found)


def _with_organizations(
    cache: TableCache,
    connection: DuckDBPyConnection,
    assignees: list[str],
    aliases: Mapping[Spelling, str],
    extra: PatentsView,
) -> str:
    """All assignees in one file. No date's file can hold a name that the whole collection decides."""
    checksums = [tables.files["assignees"].checksum for tables in cache.manifest.dates.values()]
    version = digest(
        code_version("patents/organizations.py", "patents/query"),
        checksums,
        list(aliases.items()),
        [each.file.path for each in extra.tables.values()],
    )[:12]
    file = cache.manifest.organizations
    if not (file and version in file.path and cache.find(file)):
        rows = table_in_sql(connection, TABLES["assignees"], assignees)
        counts = connection.sql(f"SELECT name, count(*) FROM {rows} WHERE name NOT NULL GROUP BY name")
        shown = organizations(dict(counts.iter_rows()), aliases)
        spellings = [Spelling.of(name) if extra.tables else ("", "") for name in shown]
        columns = {"name": list(shown), "organization": list(shown.values())}
        columns |= {
            "firm_stem": [stem for stem, _ in spellings],
            "firm_form": [form for _, form in spellings],
        }
        connection.register("shown", pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string()))))
        named = extra.with_assignee_ids(f"(FROM {rows} LEFT JOIN shown USING (name))")
        joined = connection.sql(f"SELECT * EXCLUDE (firm_stem, firm_form) FROM {named}")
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
