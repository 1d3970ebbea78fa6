"""Whether a run is whole. The console, summary.json, the report and the exit status all follow this."""

from __future__ import annotations

from usptotempl.common.errors import COMPLETE, FAILED, INCOMPLETE
from usptotempl.patents.summary import Summary


def judge(summary: Summary) -> int:
    """Set the summary's `verdict` and `complete` from its counts, and give the exit status."""
    read_nothing = summary.source == "pages" and not summary.extracted  # only a service can prove "none"
    if summary.error:
        summary.verdict, status = "failed", FAILED
    elif summary.missing or summary.partial or summary.alarms or not summary.proven or read_nothing:
        summary.verdict, status = "incomplete", INCOMPLETE
    else:
        summary.verdict, status = "complete", COMPLETE
    summary.complete = status == COMPLETE
    return status
