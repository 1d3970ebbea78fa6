"""Records read again from the store, offline: all of them, one run's, or those of a range of dates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from usptotempl.errors import BadArgument
from usptotempl.page import timestamp
from usptotempl.record import Patent
from usptotempl.store.model_file import ModelFile
from usptotempl.store.reader import Reader
from usptotempl.store.store import Store, StoredRun
from usptotempl.summary import NO_SUCH_NUMBER, Summary


class Snapshot:
    """It is only as complete as the runs that it draws on. `issues` are the Tuesdays among `dates`."""

    def __init__(
        self,
        store: Store,
        model_file: ModelFile,
        run: str | None,
        dates: tuple[date, date] | None,
        issues: list[date],
    ) -> None:
        self._store, self._reader = store, Reader(store, model_file)
        runs = store.runs()
        if run and run not in runs:
            raise BadArgument(f"The store has no run {run!r}. It has: {', '.join(runs) or 'none'}.")
        first, last = map(str, dates) if dates else ("", str(date.max))
        self._holdings = store.holdings(first, last, runs[run].summary.source if run else None)
        if run:
            numbers = store.numbers_of(run)
            self._holdings = [holding for holding in self._holdings if holding.number in numbers]
            counted_anew = {"fetched": 0, "reused": 0, "extracted": 0, "partial": 0, "unknown": 0}
            self.summary = replace(runs[run].summary, error=None, **counted_anew)  # type: ignore[arg-type]
        else:
            self.summary = Summary(
                run="store", source=", ".join(sorted(store.sources())), selection="stored patents"
            )
            overlapping = [run for run in runs.values() if _overlaps(run, first, last) or not dates]
            self._inherit_gaps(overlapping, issues)
        if dates:
            self.summary.selection += f", dated {first}" + ("" if first == last else f" to {last}")
            self.summary.expected = None
        if not self._holdings:
            raise BadArgument(f"The store has no record for this: {self.summary.selection}.")
        self.summary.method, self.summary.finished_at = model_file.model.method, timestamp()

    def records(self) -> Iterator[Patent]:
        return self._reader.records(self._holdings, self.summary.missing)

    def _inherit_gaps(self, runs: list[StoredRun], issues: list[date]) -> None:
        """What a run missed is still missing, unless another run has found it since."""
        summary = self.summary
        missing = {entry["number"]: entry for run in runs for entry in run.summary.missing}
        summary.missing = [
            entry
            for number, entry in missing.items()
            if not (entry["reason"].startswith(NO_SUCH_NUMBER) or self._store.first_read(number))
        ]
        whole = [run for run in runs if run.coverage.whole and _listed_all(run) and not run.summary.limited]
        for run, dates in (run for run in runs if run.summary.listed and not _listed_all(run)):
            if not any(
                dates.first and _covers(other, dates.first) and _covers(other, dates.last) for other in whole
            ):
                fault = "could not list all of its patents" if run.finished_at else "has not finished"
                summary.warnings.append(f"Run {run.run} {fault}.")
        summary.proven = not summary.warnings
        if uncovered := [day for day in issues if not any(_covers(run, str(day)) for run in whole)]:
            summary.limited = True
            summary.warnings.append(
                f"No crawl took every patent of {len(uncovered):,} of these {len(issues):,} issue dates, "
                f"such as {uncovered[0]}."
            )


def _listed_all(run: StoredRun) -> bool:
    return bool(run.summary.proven and run.summary.finished_at)


def _overlaps(run: StoredRun, first: str, last: str) -> bool:
    return bool(
        run.coverage.first and run.coverage.last and run.coverage.first <= last and first <= run.coverage.last
    )


def _covers(run: StoredRun, day: str | None) -> bool:
    return bool(day and _overlaps(run, day, day))
