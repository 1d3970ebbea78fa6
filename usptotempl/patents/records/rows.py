"""The tables behind the views: the tidy tables, with the further columns that one patent alone decides."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date

from usptotempl.feeds.schema import Columns, FeedRow, LooseDate
from usptotempl.patents.record import Patent
from usptotempl.patents.tables import TIDY_TABLES, tidy_rows

TABLES: Mapping[str, Columns] = {
    **TIDY_TABLES,
    "patents": {
        **TIDY_TABLES["patents"],
        "description": str,
        "first_assignee": str,
        "first_class": str,
        "pendency_days": int,
    },
    "classes": {**TIDY_TABLES["classes"], "section": str, "subclass": str},
    "related_applications": {
        "number": str,
        "position": int,
        "relation": str,
        "application_number": str,
        "filing_date": LooseDate,
        "patent_number": str,
    },
}

_SUBCLASS = re.compile(r"[A-HY]\d\d[A-Z]")


def table_rows(patent: Patent) -> Iterator[tuple[str, FeedRow]]:
    for table, row in tidy_rows(patent):
        if table == "patents":
            assignee = patent.assignees[0]["name"] if patent.assignees else None
            first_class = next(iter(patent.cpc or patent.ipc or patent.uspc), None)
            row = {
                **row,
                "first_assignee": assignee,
                "first_class": first_class,
                "pendency_days": _pendency(patent),
            }
        elif table == "classes" and row["scheme"] != "uspc" and (subclass := _SUBCLASS.match(row["code"])):
            row = {**row, "section": subclass[0][0], "subclass": subclass[0]}
        yield table, row
    for position, entry in enumerate(patent.related_applications, 1):
        yield "related_applications", {**entry, "number": patent.number, "position": position}


def _pendency(patent: Patent) -> int | None:
    """The days at the USPTO. A PCT case comes there with its national stage, whose date some sources lack."""
    stages = [each for each in patent.related_applications if each["relation"] == "national-stage"]
    abroad = [each["filing_date"] for each in stages]
    if patent.pct:
        abroad.append(patent.pct["filing_date"] or patent.filing_date)
    filed = None if patent.filing_date in abroad else patent.filing_date
    start = max(filed or "", patent.national_stage_date or "")  # a reissue prints its original's stage
    with suppress(ValueError):  # a date is absent, or lacks its day
        days = (date.fromisoformat(patent.issue_date or "") - date.fromisoformat(start)).days
        return days if days >= 0 else None
    return None
