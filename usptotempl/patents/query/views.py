"""The views on the cache's files, and the functions that SQL may call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import dropwhile

import duckdb
from duckdb.func import ARROW, SPECIAL
from duckdb.sqltypes import BIGINT, UBIGINT, VARCHAR

from usptotempl.patents.query.duck import table_in_sql
from usptotempl.patents.query.links import Links, application_in_sql, key_in_sql
from usptotempl.patents.query.patentsview import PatentsView
from usptotempl.patents.query.plain_text import plain_texts
from usptotempl.patents.records.rows import TABLES
from usptotempl.patents.tables import TIDY_TABLES

_NUMBER, _APPLICATION = key_in_sql("number"), application_in_sql("application_number", "filing_date")
_GRANT = "(D|PP|R[EX]|[HTX]|AI)?[1-9][0-9]{0,6}|1[0-7][0-9]{6}"  # a misprinted number stays as printed
_COMPUTED = {
    "patents": {
        "cited_by_count": f"times_cited({_NUMBER})",
        "family": f"coalesce(root_of({key_in_sql(f'({_APPLICATION})')}), {_APPLICATION})",
        "granted_as": f"CASE WHEN type = 'application' THEN grant_of({_NUMBER}) END",
    },
    "citations": {
        "cited_patent": f"""CASE WHEN scheme != 'us' THEN NULL
            WHEN regexp_full_match(cited_number, '{_GRANT}') THEN cited_number
            ELSE grant_of({key_in_sql("cited_number")}) END"""
    },
}
# Stored columns that came later than those of a view's own, and so stand after them.
_LATER = {
    "patents": [*dropwhile("art_unit".__ne__, TIDY_TABLES["patents"]), "pendency_days"],
    "assignees": ["type", "assignee_id"],
}


def create_views(
    connection: duckdb.DuckDBPyConnection,
    files: Mapping[str, Sequence[str]],
    extra: PatentsView,
    lease: object,
) -> None:
    """A view on the files of each table. `lease` is kept for as long as the connection."""
    links = Links(files, lease)
    for name, function, takes, gives in (
        ("times_cited", links.times_cited, UBIGINT, BIGINT),
        ("root_of", links.root_of, UBIGINT, VARCHAR),
        ("grant_of", links.grant_of, UBIGINT, VARCHAR),
        ("plain", plain_texts, VARCHAR, VARCHAR),
    ):
        connection.create_function(name, function, [takes], gives, type=ARROW, null_handling=SPECIAL)
    sources = {table: table_in_sql(connection, TABLES[table], paths) for table, paths in files.items()}
    sources["inventors"] = extra.with_inventor_ids(sources["inventors"])
    sources["classes"] = extra.with_current_classes(sources["classes"], sources["patents"])
    for table, rows in sources.items():
        later = _LATER.get(table, [])
        computed = [f"{sql} AS {name}" for name, sql in _COMPUTED.get(table, {}).items()]
        columns = [f"* EXCLUDE ({', '.join(later)})" if later else "*", *computed[:1], *later, *computed[1:]]
        connection.execute(f"CREATE VIEW {table} AS SELECT {', '.join(columns)} FROM {rows}")
