"""What is different since the last run, in words."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from usptotempl.common.words import counted
from usptotempl.patents.summary import Summary

NOTABLE_DROP = 0.4  # in a field's fill rate
ENOUGH_PAGES = 20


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
