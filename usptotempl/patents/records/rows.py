"""The tables behind the views: the tidy tables, with the further columns that one patent alone decides."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from usptotempl.feeds.schema import Columns, FeedRow
from usptotempl.patents.record import Patent
from usptotempl.patents.tables import TIDY_TABLES, tidy_rows

TABLES: Mapping[str, Columns] = {
    **TIDY_TABLES,
    "patents": {**TIDY_TABLES["patents"], "description": str, "first_assignee": str, "first_class": str},
    "classes": {**TIDY_TABLES["classes"], "section": str, "subclass": str},
}

_SUBCLASS = re.compile(r"[A-HY]\d\d[A-Z]")


def table_rows(patent: Patent) -> Iterator[tuple[str, FeedRow]]:
    for table, row in tidy_rows(patent):
        if table == "patents":
            assignee = patent.assignees[0]["name"] if patent.assignees else None
            first_class = next(iter(patent.cpc or patent.ipc or patent.uspc), None)
            row = {**row, "first_assignee": assignee, "first_class": first_class}
        elif table == "classes" and row["scheme"] != "uspc" and (subclass := _SUBCLASS.match(row["code"])):
            row = {**row, "section": subclass[0][0], "subclass": subclass[0]}
        yield table, row
