"""The runs that the store remembers, and what is different since the last one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from usptotempl.common.words import counted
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


class StoredRun(NamedTuple):
    """A run's summary, and the dates that it speaks for."""

    summary: Summary
    coverage: Coverage


def save_run(store: Store, run: StoredRun, numbers: Iterable[str]) -> None:
    """An unfinished run is noted only where there is no finished one of its name."""
    summary = run.summary
    row = (summary.run, summary.finished_at, *run.coverage, summary.to_stored(), " ".join(numbers))
    with store.transaction():
        on_conflict = "REPLACE" if summary.finished_at else "IGNORE"
        store.execute(f"INSERT OR {on_conflict} INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def stored_runs(store: Store) -> dict[str, StoredRun]:
    """By name, oldest first."""
    rows = store.rows(
        "SELECT name, summary, first_date, last_date, whole_dates FROM runs ORDER BY finished_at, rowid"
    )
    try:
        return {name: StoredRun(Summary.from_stored(text), Coverage(*dates)) for name, text, *dates in rows}
    except ValueError as error:
        raise store.damaged(f"a run's summary: {error}") from None


def numbers_of(store: Store, run: str) -> set[str]:
    [(numbers,)] = store.rows("SELECT numbers FROM runs WHERE name = ?", run)
    return set(numbers.split())


def copy_runs(store: Store, other: Store) -> None:
    """Take each of the other store's runs, unless ours of that name got as far."""
    own = {name: (run.summary.complete, run.summary.extracted) for name, run in stored_runs(store).items()}
    for name, run in stored_runs(other).items():
        if (run.summary.complete, run.summary.extracted) > own.get(name, (False, -1)):
            save_run(store, run, numbers_of(other, name))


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
