"""Records read again from the store, offline: all of them, one run's, or those of a range of dates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from usptotempl.errors import BadArgument
from usptotempl.page import timestamp
from usptotempl.record import Patent
from usptotempl.store.database import Store
from usptotempl.store.model_file import ModelFile
from usptotempl.store.reader import Reader
from usptotempl.summary import Summary


class Snapshot:
    """As complete as the runs that it draws on. `dates` are the first day, and the last or None."""

    def __init__(
        self, store: Store, model_file: ModelFile, run: str | None, dates: tuple[date, date | None] | None
    ) -> None:
        self._reader = Reader(store, model_file)
        runs = store.runs()
        if run and run not in runs:
            raise BadArgument(f"The store has no run {run!r}. It has: {', '.join(runs) or 'none'}.")
        first, last = (str(dates[0]), str(dates[1] or date.max)) if dates else ("", str(date.max))
        self._holdings = store.holdings(first, last, runs[run].source if run else None)
        if run:
            numbers = store.numbers_of(run)
            self._holdings = [holding for holding in self._holdings if holding.number in numbers]
            self.summary = replace(runs[run], extracted=0, partial=0, unknown=0, error=None)
        else:
            source = ", ".join(sorted(store.sources()))
            self.summary = Summary(
                run="store", source=source, selection="patents in the store", finished_at=timestamp()
            )
        if dates:
            self.summary.selection += f", dated {first}" + (
                "" if first == last else f" to {dates[1] or 'today'}"
            )
            self.summary.expected = None
        if not self._holdings:
            raise BadArgument(f"There are no {self.summary.selection}.")
        self.summary.method = model_file.model.method
        self.summary.proven = True
        self._inherit_gaps(store, [runs[run]] if run else list(runs.values()), whole_store=not run)

    def records(self) -> Iterator[Patent]:
        return self._reader.records(self._holdings, self.summary.missing)

    def _inherit_gaps(self, store: Store, runs: list[Summary], whole_store: bool) -> None:
        """What a run missed is still missing, unless another run has found it since."""
        missing = {entry["number"]: entry for run in runs for entry in run.missing}
        self.summary.missing = [
            entry for number, entry in missing.items() if not (whole_store and store.first_read(number))
        ]
        for run in runs:
            if run.listed and not run.proven:
                self.summary.proven = False
                self.summary.warnings = [
                    *self.summary.warnings,
                    f"Run {run.run} could not list all of its patents.",
                ]
