"""What the store lacks of all that its crawls were asked for. Every command that reads the store asks here.

A date of weekly files is whole by what is held. For pages, the run that listed them must vouch.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date
from functools import cache

from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.records.weeks import WeekRecords
from usptotempl.patents.runs.history import StoredRun, asked_runs
from usptotempl.patents.runs.stored.held_weeks import HeldWeeks
from usptotempl.patents.sources.date_ranges import GRANTS, SERIES, DateRange
from usptotempl.patents.store.store import Store

Dates = tuple[date, date]


class StoreGaps:
    def __init__(self, store: Store, weeks: WeekRecords) -> None:
        self._store, self._held, self._runs = store, HeldWeeks(store, weeks), asked_runs(store)
        self._of_weeks = [run for run in self._runs if _is_for_whole_weeks(run)]
        self._listings = [
            run for run in self._runs if run.summary.source != "bulk" and _took_whole_dates(run)
        ]
        self._is_held, self._lacking = cache(self._look_at_files), cache(self._list_lacking)

    def within(self, dates: Dates | None) -> tuple[list[Gap], list[str]]:
        """What is missing, and why the rest is not proven."""
        first, last = map(str, dates or (date.min, date.max))
        runs = [run for run in self._runs if not dates or run.coverage.overlaps(first, last)]
        missing = [gap for run in runs for gap in self._missed_by(run, first, last)]
        missing += self._missed_by_replaced_runs(first, last)
        warnings = [words for run in runs for words in self._doubts_of(run)]
        for documents in sorted({run.summary.documents for run in runs} or {GRANTS.name}) if dates else ():
            issues = _issues(documents, first, last)
            if others := [day for day in issues if not self.is_taken(day, documents)]:
                several = (
                    f"{len(others):,} of these {len(issues):,} issue dates, such as " if issues[1:] else ""
                )
                warnings.append(
                    f"No crawl took every {SERIES[documents].noun} of {several}{others[0]}. "
                    "Crawl them with no limit or filter."
                )
        return list({gap.name: gap for gap in missing}.values()), warnings

    def has_a_limit(self, dates: Dates | None) -> bool:
        """Whether a run stopped at its limit, and no other has taken the rest of its dates."""
        first, last = map(str, dates or (date.min, date.max))
        for summary, coverage in (run for run in self._runs if run.summary.limited):
            if not (coverage.first or dates):
                return True
            days = _issues(summary.documents, *coverage.clipped(first, last))
            if coverage.overlaps(first, last) and not all(self.is_taken(d, summary.documents) for d in days):
                return True
        return False

    def is_taken(self, day: str, documents: str | None = None) -> bool:
        """Whether each patent of the date is either held or named as missing."""
        runs = (
            run for run in (*self._of_weeks, *self._listings) if documents in (None, run.summary.documents)
        )
        return any(run.coverage.has(day) for run in runs) or self._is_held(day, True)

    def _missed_by(self, run: StoredRun, first: str, last: str) -> Iterator[Gap]:
        """What a run missed is still missing, unless it has been found since."""
        front_will_do = run.summary.parts == "front"
        own = [gap for gap in run.summary.missing if first <= (gap.date or first) <= last]
        for gap in own:
            is_found = gap.does_not_exist or self._store.has_record(gap.name, front_will_do)
            if not (is_found or self._is_made_good(gap, run)):
                yield gap
        if _is_for_whole_weeks(run):
            named = {gap.date for gap in own if gap.is_week}
            for day in _issues(run.summary.documents, *run.coverage.clipped(first, last)):
                if day not in named and not self._is_whole(day, run):
                    unfinished = Gap(
                        GapKind.RUN_STOPPED, f"run {run.summary.run} has not finished it", date=day
                    )
                    yield from self._lacking(day, front_will_do) or [unfinished]

    def _missed_by_replaced_runs(self, first: str, last: str) -> Iterator[Gap]:
        """A week that was taken whole keeps its gaps when its run's name goes to other dates."""
        days = self._held.days
        for day in days[bisect_left(days, first) : bisect_right(days, last)]:
            if not any(run.coverage.has(day) for run in self._of_weeks) and self._held.is_all_taken(day):
                yield from self._lacking(day, True)

    def _is_made_good(self, gap: Gap, run: StoredRun) -> bool:
        if not gap.date:
            return False
        if gap.is_week and gap.file and not self._held.has_revision(gap.date, gap.file):
            return self._is_listed_whole(gap.date, run)  # an original does not make good its correction
        # A number that a list once had is let go only on the word of a list.
        needs_a_list = gap.kind is GapKind.NOT_IN_WEEKLY_FILE and not self._held.list_of(gap.date)
        return self._is_listed_whole(gap.date, run) if needs_a_list else self._is_whole(gap.date, run)

    def _doubts_of(self, run: StoredRun) -> Iterator[str]:
        summary, (first, last, _) = run
        is_unproven = not summary.finished_at or (summary.listed and not summary.proven)
        if is_unproven and not _is_for_whole_weeks(run):
            days = _issues(summary.documents, first, last) if first and last else []
            if not (days and all(self._is_redone(day, run) for day in days)):
                fault = "could not list all of its patents" if summary.finished_at else "has not finished"
                yield f"Run {summary.run} {fault}."
        if summary.alarms:
            yield f"Run {summary.run} found a taught template changed, and not repaired."

    def _is_redone(self, day: str, run: StoredRun) -> bool:
        return any(self._listings_of(day, run)) or self._is_whole(day, run)

    def _is_whole(self, day: str, run: StoredRun) -> bool:
        """For that run's needs: front pages make good no loss of a full text."""
        return self._is_listed_whole(day, run) or self._is_held(day, run.summary.parts == "front")

    def _is_listed_whole(self, day: str, run: StoredRun) -> bool:
        return any(other.summary.complete for other in self._listings_of(day, run))

    def _listings_of(self, day: str, run: StoredRun) -> Iterator[StoredRun]:
        alike = (other for other in self._listings if other.summary.documents == run.summary.documents)
        return (other for other in alike if other.coverage.has(day))

    def _look_at_files(self, day: str, front_will_do: bool) -> bool:
        gaps = self._held.gaps(day, front_will_do)
        return gaps is not None and next(gaps, None) is None

    def _list_lacking(self, day: str, front_will_do: bool) -> list[Gap]:
        return list(self._held.gaps(day, front_will_do) or ())


def _is_for_whole_weeks(run: StoredRun) -> bool:
    """A run that failed before it began asks for nothing."""
    summary = run.summary
    has_begun = summary.listed or not summary.error
    return bool(summary.source == "bulk" and run.coverage.whole and not summary.limited and has_begun)


def _took_whole_dates(run: StoredRun) -> bool:
    return bool(
        run.coverage.whole and run.summary.proven and run.summary.finished_at and not run.summary.limited
    )


def _issues(documents: str, first: str, last: str) -> list[str]:
    series = SERIES[documents]
    ends = max(date.fromisoformat(first), series.first), min(date.fromisoformat(last), date.today())
    return list(map(str, DateRange(*ends, series).issues()))
