"""The runs that the store remembers, and what is different since the last one."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from usptotempl.common.words import counted
from usptotempl.patents.number_set import NumberSet
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.store.store import Store
from usptotempl.patents.summary import Summary

NOTABLE_DROP = 0.4  # in a field's fill rate
ENOUGH_PAGES = 20


class Coverage(NamedTuple):
    """The issue dates of a run's selection, and whether it asked for every patent of those dates."""

    first: str | None = None
    last: str | None = None
    whole: bool = False

    @classmethod
    def of(cls, selection: Selection) -> Coverage:
        dates = selection.dates
        return cls(str(dates.first), str(dates.last), selection.by_date_alone) if dates else cls()

    def overlaps(self, first: str | None, last: str | None) -> bool:
        return bool(self.first and self.last and first and last and self.first <= last and first <= self.last)

    def has(self, day: str | None) -> bool:
        return self.overlaps(day, day)

    def clipped(self, first: str, last: str) -> tuple[str, str]:
        return max(first, self.first or first), min(last, self.last or last)


class StoredRun(NamedTuple):
    """A run's summary, and the dates that it speaks for."""

    summary: Summary
    coverage: Coverage


def save_run(store: Store, run: StoredRun, numbers: NumberSet) -> None:
    summary = run.summary
    row = (summary.run, summary.finished_at, *run.coverage, summary.to_stored(), numbers.to_text())
    with store.transaction():
        store.execute("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def save_attempt(store: Store, name: str, run: StoredRun | None) -> None:
    """What a crawl is asked for, from before its first request until it has replaced the run of its name."""
    with store.transaction():
        store.execute("DELETE FROM attempts WHERE name = ?", [name])
        if run:
            store.execute(
                "INSERT INTO attempts VALUES (?, ?, ?, ?, ?)", (name, *run.coverage, run.summary.to_stored())
            )


def stored_runs(store: Store) -> dict[str, StoredRun]:
    """By name, oldest first."""
    return _runs(store, "runs ORDER BY finished_at, rowid")


def attempts(store: Store) -> dict[str, StoredRun]:
    return _runs(store, "attempts ORDER BY rowid")


def asked_runs(store: Store) -> list[StoredRun]:
    """The runs, and each attempt that was for more than a complete run of its name has got."""
    runs = stored_runs(store)

    def is_a_repeat(attempt: StoredRun) -> bool:
        run, own = runs.get(attempt.summary.run), attempt.summary
        if not (run and run.summary.complete) or own.source == "pages":  # a folder may have grown
            return False
        return (run.coverage, run.summary.selection, run.summary.source) == (
            attempt.coverage,
            own.selection,
            own.source,
        )

    return [*runs.values(), *(each for each in attempts(store).values() if not is_a_repeat(each))]


def numbers_of(store: Store, run: str) -> NumberSet:
    rows = store.rows("SELECT numbers FROM runs WHERE name = ?", run)
    return NumberSet.from_text(rows[0][0] if rows else "")


def copy_runs(store: Store, other: Store) -> None:
    """Take each of the other store's runs, unless ours of that name got as far, and its attempts."""
    own = {name: (run.summary.complete, run.summary.extracted) for name, run in stored_runs(store).items()}
    for name, run in stored_runs(other).items():
        if (run.summary.complete, run.summary.extracted) > own.get(name, (False, -1)):
            save_run(store, run, numbers_of(other, name))
    for name, attempt in attempts(other).items():
        save_attempt(store, name, attempt)


def _runs(store: Store, table: str) -> dict[str, StoredRun]:
    rows = store.rows(f"SELECT name, summary, first_date, last_date, whole_dates FROM {table}")
    try:
        return {name: StoredRun(Summary.from_stored(text), Coverage(*dates)) for name, text, *dates in rows}
    except ValueError as error:
        raise store.damaged(f"a run's summary: {error}") from None


def changes_since(
    same_run: Summary | None, all_runs: Sequence[Summary], now: Summary, templates_before: Collection[str]
) -> list[str]:
    changes = []
    if same_run and now.new:
        changes.append(f"{counted(now.new, 'new patent')} since the run of {same_run.finished_at}.")
    for template, pages in now.templates.items():
        if templates_before and template not in templates_before:
            changes.append(f"Template {template} is new, with {pages:,} of this run's pages.")
        last = next(
            (run for run in reversed(all_runs) if run.templates.get(template, 0) >= ENOUGH_PAGES), None
        )
        if last and pages >= ENOUGH_PAGES:
            changes += [
                f"Template {template}: {field} fell from {before:.0%} of pages ({last.run}) to {rate:.0%}."
                for field, rate in now.fill_rates[template].items()
                if (before := last.fill_rates[template].get(field, 0)) - rate >= NOTABLE_DROP
            ]
    return changes
