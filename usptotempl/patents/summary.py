"""What a run achieved. This is the shape of `summary.json`."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, Self, TypedDict

import msgspec

from usptotempl.common.errors import COMPLETE, FAILED, INCOMPLETE
from usptotempl.patents.gaps import Gap
from usptotempl.patents.old_gaps import OldGap, read_old_gap


class WeekCounts(TypedDict):
    """One weekly file that a run read."""

    date: str | None
    file: str
    documents: int
    listed: int | None  # the numbers on the USPTO's list, withdrawn ones too; None if no list was had


class RepairNote(TypedDict):
    """One try at learning a changed layout."""

    template: str
    pages: int
    repaired: bool
    learned: list[str]  # fields that were right on every teacher
    lacking: list[str]  # fields that the pages hold and the rules miss


@dataclass(kw_only=True)
class Summary:
    """The counts, gaps and verdict of one run. docs/crawling.md explains each key."""

    run: str
    source: str
    selection: str  # in words: "patents issued on Tuesday 3 July 1979"
    finished_at: str | None = None
    complete: bool = False
    limited: bool = False
    error: str | None = None  # why the run stopped early
    expected: int | None = None  # the service's own count
    listed: int = 0
    proven: bool = False  # that what was listed is all there is
    fetched: int = 0
    reused: int = 0
    extracted: int = 0
    new: int = 0  # records that the store did not hold before this run
    partial: int = 0
    duplicates: int = 0
    skipped: int = 0
    unknown: int = 0
    misrouted: int = 0
    missing: list[Gap] = field(default_factory=list)
    method: str | None = None
    templates: dict[str, int] = field(default_factory=dict)  # pages per template
    fill_rates: dict[str, dict[str, float]] = field(default_factory=dict)  # template, field, 0 to 1
    repairs: list[RepairNote] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)  # since the last run, in words
    warnings: list[str] = field(default_factory=list)
    verdict: str = "incomplete"  # or "complete", or "failed"
    documents: str = "grants"  # or "applications"
    parts: str = "all"  # or "front"
    weeks: list[WeekCounts] = field(default_factory=list)  # one for each weekly file read
    withdrawn: list[str] = field(default_factory=list)  # numbers that were listed for a week but never issued
    scans: list[str] = field(default_factory=list)  # grants of these dates that exist only as images
    audited: int = 0  # pages that were checked against their JSON documents
    alarms: int = 0  # taught templates that have changed, and that self-repair could not wholly repair
    misprints: int = 0  # values that the Office printed wrongly; each has a warning in its record

    def to_json(self, indent: int | None = None) -> str:
        """One line of ASCII; or, with an `indent`, text for people to read."""
        shown = vars(self) | {"missing": [gap.shown() for gap in self.missing]}
        return json.dumps(shown, indent=indent, ensure_ascii=not indent)

    def to_stored(self) -> str:
        """JSON for the store, which keeps all that is known of each gap."""
        return json.dumps(msgspec.to_builtins(self))

    @classmethod
    def from_stored(cls, text: str) -> Self:
        """A key that this release does not know is passed over."""
        data = msgspec.convert(json.loads(text), dict[str, Any])
        gaps = msgspec.convert(data.pop("missing", []), list[dict[str, Any]])
        summary = msgspec.convert(data, cls)
        summary.missing = [
            msgspec.convert(gap, Gap) if "kind" in gap else read_old_gap(msgspec.convert(gap, OldGap))
            for gap in gaps
        ]
        return summary

    def counts(self) -> dict[str, Any]:
        """The verdict and the numbers, for Scrapy's stats."""
        numbers = {name: value for name, value in vars(self).items() if type(value) is int}
        return {"verdict": self.verdict, "missing": len(self.missing), **numbers}


def judge(summary: Summary) -> int:
    """Set the summary's `verdict` and `complete` from its counts, and give the exit status.

    The console, summary.json and the report all follow this.
    """
    read_nothing = summary.source == "pages" and not summary.extracted  # only a service can prove "none"
    if summary.error:
        summary.verdict, status = "failed", FAILED
    elif summary.missing or summary.partial or summary.alarms or not summary.proven or read_nothing:
        summary.verdict, status = "incomplete", INCOMPLETE
    else:
        summary.verdict, status = "complete", COMPLETE
    summary.complete = status == COMPLETE
    return status
