"""What an answer lacks: by the word of the crawls, and by what could be read of the store."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date

from usptotempl.common.words import counted
from usptotempl.patents.gaps import Gap
from usptotempl.patents.query.manifest import DateTables, Gaps
from usptotempl.patents.runs.history import StoredRun, stored_runs
from usptotempl.patents.runs.stored.gaps import inherit_gaps
from usptotempl.patents.store.store import Store
from usptotempl.patents.summary import Summary

SHOWN = 5


def find_gaps(store: Store, dates: Mapping[str, DateTables]) -> Gaps:
    runs = list(stored_runs(store).values())
    whole = _inherited(store, runs, None)
    unread = [entry for tables in dates.values() for entry in tables.unread]
    faults = [
        *whole.warnings,
        *_listed(
            whole.missing, f"The crawls left {len(whole.missing):,} missing:"
        ),  # patents, files or weeks
        *_listed(unread, f"Cannot read {counted(len(unread), 'patent')} in the store:"),
    ]
    if partial := sum(tables.partial for tables in dates.values()):
        faults.append(f'Partial records: {partial:,}. Their warnings, after "partial:", say what they lack.')
    reasons = {day: "; ".join(_reasons(store, runs, day, tables)) for day, tables in dates.items()}
    return Gaps(faults, {day: reason for day, reason in reasons.items() if reason})


def _reasons(store: Store, runs: list[StoredRun], day: str, tables: DateTables) -> list[str]:
    counts = {
        "unreadable": len(tables.unread),
        "partial": tables.partial,
        "front page only": tables.front_pages,
    }
    runs = [run for run in runs if (run.coverage.first or "~") <= day <= (run.coverage.last or "")]
    reasons = ["no crawl took the whole date"]
    if runs and len(day) == len("1979-07-03"):
        inherited = _inherited(store, runs, (date.fromisoformat(day),) * 2)
        counts["missing"] = len(inherited.missing)
        if inherited.proven:
            reasons = []
    return reasons + [f"{count:,} {what}" for what, count in counts.items() if count]


def _inherited(store: Store, runs: list[StoredRun], dates: tuple[date, date] | None) -> Summary:
    summary = Summary(run="store", source="", selection="stored patents")
    inherit_gaps(summary, store, runs, dates)
    return summary


def _listed(entries: list[Gap], heading: str) -> list[str]:
    lines = [f"  {entry.name}: {entry.words}" for entry in entries[:SHOWN]]
    lines += [f"  and {len(entries) - SHOWN:,} more"] if entries[SHOWN:] else []
    return [heading, *lines] if entries else []
