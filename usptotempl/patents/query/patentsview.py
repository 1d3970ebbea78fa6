"""PatentsView's ids and current classes in the views. Each of its tables is converted once, as a stream."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

from usptotempl.common.files import stamp_of
from usptotempl.feeds.parquet import open_batches
from usptotempl.patents.organizations import Spelling
from usptotempl.patents.query.duck import files_in_sql, new_connection
from usptotempl.patents.records.cache import CacheKey, compressed
from usptotempl.patents.records.table_sets import File
from usptotempl.patents.records.version import code_version, digest
from usptotempl.patents.records.weeks import WeekRecords
from usptotempl.patents.sources.patentsview import ASSIGNEES, CLASSES, INVENTORS, TABLES, Table

SET = "patentsview"
CODE = ("patents/sources/patentsview.py", "patents/query/patentsview.py", "patents/organizations.py")


def _letters(text: str) -> str:
    return rf"regexp_replace(strip_accents(lower({text})), '[^\pL\pN]+', '', 'g')"


def _person(last: str, first: str) -> tuple[str, str]:
    """The stem of a name is the family name and the first given one. The rest is any further ones."""
    family = (
        rf"regexp_replace({last}, '(?i)(,? (jr|sr|ii|iii|iv)\.?|, (deceased|legal representative))+$', '')"
    )
    word = rf"regexp_extract(trim({first}), '^[^ .]*')"
    return f"{_letters(family)} || ' ' || {_letters(word)}", _letters(
        f"substr(trim({first}), length({word}) + 1)"
    )


_OURS = _person("split_part(name, ';', 1)", "split_part(name, ';', 2)")
_THEIRS = _person("last", "first")
# Of two on one patent with the same stem, each must agree in full. Names that are quite the same get no id.
_NAMES = """
SELECT *, count(*) OVER (PARTITION BY number, stem) = 1 AS is_alone FROM (
    SELECT number, {} AS stem, {} AS rest, count(*) AS times,
        CASE WHEN min(id) = max(id) THEN nullif(min(id), '') END AS id
    FROM raw GROUP BY 1, 2, 3
)"""
_CONVERSIONS = {
    INVENTORS.name: _NAMES.format(*_THEIRS),
    ASSIGNEES.name: _NAMES.format(f"coalesce(firm_stem, {_THEIRS[0]})", f"coalesce(firm_form, {_THEIRS[1]})"),
    CLASSES.name: """
        SELECT number, replace(code, ' ', '') AS code,
            try_cast(sequence AS BIGINT) + 1 - (SELECT min(try_cast(sequence AS BIGINT)) FROM raw) AS position
        FROM raw WHERE code != ''""",
}


class Converted(msgspec.Struct):
    file: File
    last_number: int  # of the utility patents that it has


class PatentsView:
    """The tables that the output folder has. Raises UnreadableFile for one that cannot be read."""

    def __init__(self, weeks: WeekRecords) -> None:
        self._weeks = weeks
        paths = {table.name: table.file_in(weeks.cache.output) for table in TABLES}
        self.tables = {t.name: self._converted(t, path) for t in TABLES if (path := paths[t.name])}
        names = {each.file.set_name for each in self.tables.values()}
        weeks.sets.sweep(lambda folder: folder.stem == SET and folder.name not in names)

    @property
    def last_number(self) -> int | None:
        return min((each.last_number for each in self.tables.values()), default=None)

    def with_inventor_ids(self, rows: str) -> str:
        """Each of these takes and gives what stands after FROM."""
        return self._with_ids(rows, INVENTORS, "inventor_id", *_OURS)

    def with_assignee_ids(self, rows: str) -> str:
        """The rows have `firm_stem` and `firm_form`, of their names."""
        stem, rest = (
            f"CASE WHEN contains(name, ';') THEN {person} ELSE {firm} END"
            for person, firm in zip(_OURS, ("firm_stem", "firm_form"), strict=True)
        )
        return self._with_ids(rows, ASSIGNEES, "assignee_id", stem, rest)

    def with_current_classes(self, rows: str, patents: str) -> str:
        if not (theirs := self._source(CLASSES)):
            return rows
        return f"""(FROM {rows} UNION ALL BY NAME
            SELECT *, 'cpc_current' AS scheme, left(code, 1) AS section, left(code, 4) AS subclass
            FROM {theirs} WHERE number IN (SELECT number FROM {patents}))"""

    def _with_ids(self, rows: str, table: Table, column: str, stem: str, rest: str) -> str:
        """An id is given where the patent and the name agree. Either may lack the name's last part.

        If more of ours agree with a name than the table has of it, one is somebody else: none gets the id.
        """
        if not (theirs := self._source(table)):
            return f"(SELECT *, NULL::VARCHAR AS {column} FROM {rows})"
        return f"""(
            SELECT ours.* EXCLUDE (stem, rest), CASE
                WHEN count(*) OVER (PARTITION BY ours.number, theirs.stem, theirs.rest) <= times THEN id
            END AS {column}
            FROM (SELECT *, {stem} AS stem, {rest} AS rest FROM {rows}) ours LEFT JOIN {theirs} theirs
            ON ours.number = theirs.number AND ours.stem = theirs.stem AND (
                ours.rest = theirs.rest
                OR is_alone
                AND (starts_with(ours.rest, theirs.rest) OR starts_with(theirs.rest, ours.rest))
            ))"""

    def _source(self, table: Table) -> str | None:
        converted = self.tables.get(table.name)
        return (
            files_in_sql([str(self._weeks.sets.cache.absolute() / converted.file.path)])
            if converted
            else None
        )

    def _converted(self, table: Table, path: Path) -> Converted:
        cache, sets = self._weeks.cache, self._weeks.sets
        key = CacheKey(f"{SET} {table.name}", digest(code_version(*CODE), path.name, stamp_of(path)))
        if known := cache.get(key):
            converted = msgspec.msgpack.decode(known, type=Converted)
            if converted.file.is_whole_in(sets.cache):
                return converted
        files: dict[str, File] = {}
        with sets.writing(f"{SET}.{key.state[:12]}", ["rows"], files) as drafts:
            last_number = _convert(table, path, drafts["rows"])
        converted = Converted(files["rows"], last_number)
        cache.put([(key, compressed(msgspec.msgpack.encode(converted)))])
        return converted


def _convert(table: Table, path: Path, target: Path) -> int:
    raw, batches = target.with_name(".raw.draft"), _rows(table, path)
    try:
        first = next(batches)
        with open_batches(raw, first.schema) as write:
            write(first)
            for batch in batches:
                write(batch)
        with new_connection() as connection:
            connection.execute("SET preserve_insertion_order = false")
            connection.execute(f"CREATE VIEW raw AS FROM {files_in_sql([str(raw)])}")
            connection.sql(_CONVERSIONS[table.name]).write_parquet(str(target), compression="zstd")
            [(last,)] = connection.sql("SELECT max(try_cast(number AS BIGINT)) FROM raw").fetchall()
    finally:
        raw.unlink(missing_ok=True)
    return int(last or 0)


def _rows(table: Table, path: Path) -> Iterator[pa.RecordBatch]:
    """With numbers as the records have them, and the spellings of firms."""
    spelling = lru_cache(100_000)(Spelling.of)
    with tqdm(
        desc=f"converting {path.name}", unit=" rows", unit_scale=True, leave=False, disable=None
    ) as bar:
        for batch in table.batches(path):
            columns = dict(zip(batch.schema.names, batch.columns, strict=True))
            columns["number"] = pc.replace_substring_regex(columns["number"], r"^\s*([A-Z]*)0*|\s+$", r"\1")
            if "firm" in columns:
                firms = [
                    spelling(name) if name.strip() else (None, None)
                    for name in columns.pop("firm").to_pylist()
                ]
                for at, name in enumerate(("firm_stem", "firm_form")):
                    columns[name] = pa.array([each[at] for each in firms], pa.string())
            bar.update(len(batch))
            yield pa.RecordBatch.from_pydict(columns)
