"""What the stored patents lack, by the word of the runs that stored them."""

from __future__ import annotations

from datetime import date

from usptotempl.patents.gaps import Gap
from usptotempl.patents.runs.history import StoredRun
from usptotempl.patents.sources.date_ranges import GRANTS, SERIES, DateRange
from usptotempl.patents.store.store import Store
from usptotempl.patents.summary import Summary


def inherit_gaps(
    summary: Summary, store: Store, runs: list[StoredRun], dates: tuple[date, date] | None
) -> None:
    """What a run missed is still missing, unless another run has found it since. Sets `summary.proven`."""
    first, last = map(str, dates or (date.min, date.max))
    runs = [run for run in runs if not dates or _overlaps(run, first, last)]
    whole = [run for run in runs if run.coverage.whole and _listed_all(run) and not run.summary.limited]
    missing: dict[str, Gap] = {}
    for run in runs:
        alike = [other for other in whole if _can_stand_in(other.summary, run.summary)]
        for gap in run.summary.missing:
            day = gap.date
            made_good = any(other.summary.complete and _covers(other, day) for other in alike)
            if (
                not (made_good or gap.does_not_exist)
                and first <= (day or first) <= last
                and not store.has_record(gap.name, front_will_do=run.summary.parts == "front")
            ):
                missing[gap.name] = gap
        redone = any(
            _covers(other, run.coverage.first) and _covers(other, run.coverage.last) for other in alike
        )
        if run.summary.listed and not (_listed_all(run) or redone):
            fault = "could not list all of its patents" if run.summary.finished_at else "has not finished"
            summary.warnings.append(f"Run {run.summary.run} {fault}.")
        if run.summary.alarms:
            summary.warnings.append(
                f"Run {run.summary.run} found a taught template changed, and not repaired."
            )
    summary.missing = list(missing.values())
    for documents in sorted({run.summary.documents for run in runs} or {GRANTS.name}) if dates else []:
        assert dates
        series = SERIES[documents]
        issues = DateRange(max(dates[0], series.first), min(dates[1], date.today()), series).issues()
        alike = [run for run in whole if run.summary.documents == documents]
        if uncovered := [day for day in issues if not any(_covers(run, str(day)) for run in alike)]:
            summary.warnings.append(
                f"No crawl took every {series.noun} of {len(uncovered):,} of these {len(issues):,} issue "
                f"dates, such as {uncovered[0]}."
            )
    summary.proven = not summary.warnings


def _can_stand_in(one: Summary, other: Summary) -> bool:
    """Front pages make good no loss of a full text."""
    return one.documents == other.documents and one.parts in ("all", other.parts)


def _listed_all(run: StoredRun) -> bool:
    return bool(run.summary.proven and run.summary.finished_at)


def _overlaps(run: StoredRun, first: str, last: str) -> bool:
    return bool(
        run.coverage.first and run.coverage.last and run.coverage.first <= last and first <= run.coverage.last
    )


def _covers(run: StoredRun, day: str | None) -> bool:
    return bool(day and _overlaps(run, day, day))
