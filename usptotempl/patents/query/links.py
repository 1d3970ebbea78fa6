"""Columns that the whole collection decides: which grant a publication became, who cites whom, and families.

Each is a function and not a join, since DuckDB would work out a join even for queries that do not use it.
They work on arrays of integers, so that fifty years take a few hundred megabytes.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from threading import RLock
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from usptotempl.patents.query.duck import files_in_sql, new_connection

FILES_AT_ONCE = 10
MOST_GENERATIONS = 50  # a misprint can make an application its own ancestor
Places = NDArray[np.intp]


def key_in_sql(text: str) -> str:
    """An integer for a number: the number itself, unless it has letters or signs."""
    is_plain = f"regexp_full_match({text}, '[1-9][0-9]{{0,15}}')"
    return f"CASE WHEN {is_plain} THEN {text}::UBIGINT ELSE hash({text}) | (1::UBIGINT << 63) END"


def application_in_sql(number: str, date: str) -> str:
    """One spelling for one application.

    A serial without its series comes round again every few years, so its year goes with it. An old design's
    "D" is no series. A PCT number has a long year and six digits from 2004 on, and is printed both ways.
    """
    year, short_year = f"coalesce(left({date}::VARCHAR, 4), '?')", f"right(split_part({number}, '/', 2), 2)"
    parts = f"left({number}, 6), {short_year}, split_part({number}, '/', 3)::INTEGER"
    form = f"CASE WHEN {short_year} BETWEEN '04' AND '69' THEN '%s20%s/%06d' ELSE '%s%s/%05d' END"
    return f"""CASE
        WHEN regexp_full_match({number}, 'PCT/[A-Z]{{2}}[0-9]{{2,4}}/[0-9]{{5,6}}')
            THEN printf({form}, {parts})
        WHEN contains({number}, '/') AND NOT starts_with({number}, 'D/') THEN {number}
        ELSE replace({number}, 'D/', '') || ' (' || {year} || ')' END"""


class _Index:
    """Finds the places of keys. Of equal keys it finds the first."""

    def __init__(self, keys: Any) -> None:
        self.size = len(keys)
        self._keys, self._places = np.unique(np.asarray(keys), return_index=True)

    def find(self, keys: Any) -> Places:
        """-1 for one that it lacks."""
        keys = np.asarray(keys)
        if not len(self._keys):
            return np.full(len(keys), -1)
        at = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[at] == keys, self._places[at], -1)


class Links:
    """`files` are those of each table. The public methods are SQL functions, which take keys."""

    def __init__(self, files: Mapping[str, Sequence[str]], lease: object) -> None:
        self._files, self._lease, self._lock = files, lease, RLock()

    def grant_of(self, keys: pa.Array) -> pa.Array:
        with self._lock:
            index, grants = self._publications
        return _taken(grants["granted"], index.find(keys))

    def times_cited(self, keys: pa.Array) -> pa.Array:
        with self._lock:
            counts, index = self._citing_counts, self._numbers
        return pa.array(counts[index.find(keys)], pa.int64())

    def root_of(self, keys: pa.Array) -> pa.Array:
        with self._lock:
            index, roots = self._roots
        return _taken(roots, index.find(keys))

    def _table(self, sql: str, **files: Sequence[str]) -> pa.Table:
        sources = {table: files_in_sql(paths) for table, paths in {**self._files, **files}.items()}
        with new_connection() as connection:
            connection.execute("SET preserve_insertion_order = false")
            for table, source in sources.items():
                if table in sql:
                    connection.execute(f"CREATE VIEW {table} AS FROM {source}")
            return connection.sql(sql).to_arrow_reader().read_all()

    @cached_property
    def _numbers(self) -> _Index:
        return _Index(self._table(f"SELECT {key_in_sql('number')} AS key FROM patents")["key"])

    @cached_property
    def _publications(self) -> tuple[_Index, pa.Table]:
        """A grant names its publications. A held one is also known by its application's number."""
        pairs = self._table(f"""
            WITH grants AS NOT MATERIALIZED (FROM patents WHERE type != 'application')
            SELECT {key_in_sql("published")} AS key, {key_in_sql("granted")} AS grant_key, granted, issue_date
            FROM (
                SELECT unnest(prior_publications) AS published, number AS granted, issue_date FROM grants
                UNION ALL
                SELECT patents.number, grants.number, grants.issue_date
                FROM patents JOIN grants USING (application_number)
                WHERE patents.type = 'application' AND contains(application_number, '/')
            )""").sort_by([("issue_date", "ascending"), ("grant_key", "ascending")])
        return _Index(pairs["key"]), pairs.combine_chunks()

    @cached_property
    def _citing_counts(self) -> NDArray[np.int64]:
        """By place in `_numbers`, with a 0 at the end for any other. A patent's citations are in one file."""
        numbers, (publications, grants) = self._numbers, self._publications
        became = np.append(numbers.find(grants["grant_key"]), -1)
        counts, files = np.zeros(numbers.size + 1, np.int64), self._files["citations"]
        sql = (
            f"SELECT {key_in_sql('number')}, {key_in_sql('cited_number')} FROM citations WHERE scheme = 'us'"
        )
        for at in range(0, len(files), FILES_AT_ONCE):
            citing, cited = self._table(sql, citations=files[at : at + FILES_AT_ONCE]).columns
            targets = np.concatenate([numbers.find(cited), became[publications.find(cited)]])
            sources = np.tile(np.unique(citing, return_inverse=True)[1], 2)
            pairs = np.unique((sources << 32 | targets)[targets >= 0])
            np.add.at(counts, pairs & 0xFFFFFFFF, 1)
        return counts

    @cached_property
    def _roots(self) -> tuple[_Index, pa.Array]:
        """The earliest ancestor of each application that has one, also by way of its held parents."""
        edges = self._table(_PARENTS).sort_by([("filed", "ascending"), ("parent", "ascending")])
        children, own = _Index(edges["child_key"]), np.arange(len(edges))
        child, parent = children.find(edges["child_key"]), children.find(edges["parent_key"])
        earliest = own  # for each child, at the place of its first edge: the edge that leads to its root
        for _ in range(MOST_GENERATIONS):
            reached = np.where(parent >= 0, earliest[parent], own)
            np.minimum.at(better := np.full(len(edges), len(edges) - 1), child, reached)
            if np.array_equal(better, earliest):
                break
            earliest = better
        return children, edges["parent"].combine_chunks().take(earliest)


# An application that is named without its series leads to its full number, if any record has that.
# The applicant's own sentences also name applications that are merely related: tables name only parents.
_PARENTS = f"""
WITH own AS NOT MATERIALIZED (
    SELECT number, {application_in_sql("application_number", "filing_date")} AS child,
        filing_date::VARCHAR AS own_date, pct, pct_filing_date, extractor
    FROM patents WHERE application_number NOT NULL
), named AS NOT MATERIALIZED (
    SELECT child, {application_in_sql("application_number", "filing_date")} AS parent, filing_date AS filed
    FROM related_applications JOIN own USING (number)
    WHERE relation NOT NULL OR starts_with(application_number, 'PCT') OR extractor SIMILAR TO 'bulk.*|patft'
), known AS NOT MATERIALIZED (
    SELECT child AS name, own_date AS filed FROM own UNION ALL SELECT parent, filed FROM named
), edges AS (
    FROM named
    UNION ALL
    SELECT child, {application_in_sql("pct", "pct_filing_date")}, pct_filing_date::VARCHAR
    FROM own WHERE contains(pct, '/')
    UNION ALL
    SELECT DISTINCT bare.name, whole.name, whole.filed
    FROM (FROM known WHERE name LIKE '__/______') whole
    JOIN (SELECT DISTINCT * FROM known WHERE name LIKE '______ (%') bare
        ON right(whole.name, 6) = left(bare.name, 6) AND left(whole.filed, 7) = left(bare.filed, 7)
)
SELECT {key_in_sql("child")} AS child_key, {key_in_sql("parent")} AS parent_key, parent, filed
FROM edges WHERE parent != child
"""


def _taken(values: pa.Array | pa.ChunkedArray, places: Places) -> pa.Array:
    return values.take(pa.array(places, mask=places < 0))
