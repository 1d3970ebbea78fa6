"""What became of each line of the user's file of numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

from usptotempl.common.words import counted
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.record import Patent, is_partial
from usptotempl.patents.runs.folder import RunFolder
from usptotempl.patents.sources.given_numbers import GivenNumbers
from usptotempl.patents.summary import Summary
from usptotempl.patents.tables import FLAT_COLUMNS, flat_row

OWN_COLUMNS = {"line": str, "status": str, "reason": str, **FLAT_COLUMNS}
WARNINGS = 20


def account_for_lines(summary: Summary, given: GivenNumbers) -> list[str]:
    """A line that asks for a patent in vain is missing. Returns warnings for the others that give none."""
    lost = [line for line in given.lines if line.is_loss]
    summary.missing += [
        Gap(GapKind.NOT_A_US_NUMBER, f"does not exist as a US patent: {line.reason}", line.place)
        for line in lost
    ]
    if summary.expected is not None:
        summary.expected += len(lost)
    passed = [
        f"Passed over {line.place}: {line.reason}."
        for line in given.lines
        if line.reason and not line.is_loss
    ]
    more = f"Passed over {counted(len(passed) - WARNINGS, 'more line')}; numbers.csv names them."
    return passed[:WARNINGS] + ([more] if passed[WARNINGS:] else [])


def write_number_table(
    folder: RunFolder, given: GivenNumbers, record_of: Callable[[str], Patent | None]
) -> None:
    """`numbers.csv`: the user's rows, in their order, each beside its record or why it has none."""
    theirs = list(dict.fromkeys(name for line in given.lines for name in line.cells))
    ours = {name: _apart(name, {heading.lower() for heading in theirs}) for name in OWN_COLUMNS}
    reasons = {gap.number: gap.words for gap in folder.summary.missing}
    unreached = "past the limit" if folder.summary.limited else "the run did not reach it"

    def outcome(number: str) -> dict[str, Any]:
        if patent := record_of(number):
            return {**flat_row(patent), "status": "partial" if is_partial(patent) else "found"}
        return {"number": number, "status": "missing", "reason": reasons.get(number, unreached)}

    def rows() -> Iterator[dict[str, Any]]:
        for line in given.lines:
            unread = {"status": "missing" if line.is_loss else "passed over", "reason": line.reason}
            for found in map(outcome, line.numbers) if line.numbers else [unread]:
                values = {**found, "line": line.place}
                yield line.cells | {ours[name]: values.get(name) for name in ours}

    columns = {**dict.fromkeys(theirs, str), **{ours[name]: kind for name, kind in OWN_COLUMNS.items()}}
    formats = ["csv", "xlsx"] if given.from_workbook and find_spec("xlsxwriter") else ["csv"]
    folder.write_rows("numbers", formats, columns, rows())


def _apart(name: str, taken: set[str]) -> str:
    return _apart(f"uspto_{name}", taken) if name in taken else name
