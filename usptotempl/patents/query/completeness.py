"""What an answer lacks: of what the crawls were asked for, and of what could be read of the store."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date

from usptotempl.common.words import counted
from usptotempl.patents.gaps import Gap
from usptotempl.patents.query.manifest import DateTables, Gaps
from usptotempl.patents.records.weeks import WeekRecords
from usptotempl.patents.runs.stored.gaps import StoreGaps
from usptotempl.patents.store.store import Store

SHOWN = 5


def find_gaps(store: Store, weeks: WeekRecords, dates: Mapping[str, DateTables]) -> Gaps:
    gaps = StoreGaps(store, weeks)
    missing, warnings = gaps.within(None)
    unread = [entry for tables in dates.values() for entry in tables.unread]
    faults = [
        *warnings,
        *_listed(missing, f"The crawls left {len(missing):,} missing:"),  # patents, files or weeks
        *_listed(unread, f"Cannot read {counted(len(unread), 'patent')} in the store:"),
    ]
    if partial := sum(tables.partial for tables in dates.values()):
        faults.append(f'Partial records: {partial:,}. Their warnings, after "partial:", say what they lack.')
    reasons = {day: "; ".join(_reasons(gaps, day, tables)) for day, tables in dates.items()}
    return Gaps(faults, {day: reason for day, reason in reasons.items() if reason})


def _reasons(gaps: StoreGaps, day: str, tables: DateTables) -> list[str]:
    counts = {
        "unreadable": len(tables.unread),
        "partial": tables.partial,
        "front page only": tables.front_pages,
    }
    reasons = ["no crawl took the whole date"]
    if len(day) == len("1979-07-03"):
        missing, warnings = gaps.within((date.fromisoformat(day),) * 2)
        counts["missing"] = len(missing)
        if not warnings and gaps.is_taken(day):
            reasons = []
    return reasons + [f"{count:,} {what}" for what, count in counts.items() if count]


def _listed(entries: list[Gap], heading: str) -> list[str]:
    lines = [f"  {entry.name}: {entry.words}" for entry in entries[:SHOWN]]
    lines += [f"  and {len(entries) - SHOWN:,} more"] if entries[SHOWN:] else []
    return [heading, *lines] if entries else []
