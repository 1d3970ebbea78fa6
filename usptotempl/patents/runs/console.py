"""What a run says to its user: a forecast, and a few plain lines at the end."""

from __future__ import annotations

import json
import logging
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from usptotempl.common.words import counted
from usptotempl.patents.sources.bulk.data_portal import why_not_bulk
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.summary import Summary
from usptotempl.templates import Template, TemplateModel

SHOWN = 5
SUMMARY_MARK = "summary: "

logger = logging.getLogger("usptotempl")


def log_always(text: str) -> None:
    """Above every level, since a Scrapyd job's log is all that its user sees of it."""
    logging.addLevelName(logging.CRITICAL + 1, "NOTICE")
    logger.log(logging.CRITICAL + 1, "%s", text)


def log_summary(summary: Summary) -> None:
    for handler in logging.root.handlers:
        # Scrapyd deletes all but its newest logs, even a running job's. Closed, a log is made anew.
        if isinstance(handler, logging.FileHandler) and not Path(handler.baseFilename).exists():
            handler.close()
    log_always(SUMMARY_MARK + summary.to_json())


def logged_summary(log: str) -> dict[str, Any] | None:
    """The last summary line of a job's log."""
    lines = re.findall(rf"NOTICE: {SUMMARY_MARK}({{.*}})\s*$", log, re.MULTILINE)
    return json.loads(lines[-1]) if lines else None


def forecast(patents: int, requests: int, interval: float, at_most: bool = False) -> str:
    if not requests:
        return f"Listed {counted(patents, 'patent')}. The store has all that is needed."
    listed = f"Listed {counted(patents, 'patent')}, {'at most ' if at_most else ''}{requests:,} to fetch."
    if not interval:
        return listed
    rate, time = round(60 / interval, 1), duration(requests * interval)
    return f"{listed} At {rate:,g} a minute that takes about {time}."


def bulk_advice(selection: Selection, arguments: Mapping[str, str]) -> list[str]:
    """The `source=bulk` command for the same selection, or the nearest one that it can answer."""
    same = {
        name: value for name, value in arguments.items() if name not in ("source", "details", "run", "query")
    }
    given = {"date": "FIRST..LAST"} | same | {"source": "bulk"}
    command = " ".join(f"-a {name}={shlex.quote(value)}" for name, value in given.items())
    lines = [
        "The USPTO's weekly files take minutes a week. They need a free key in USPTO_API_KEY:",
        f"  scrapy crawl uspto {command}",
    ]
    return [*lines, f"  Mind {reason}"] if (reason := why_not_bulk(selection)) else lines


def closing_lines(summary: Summary, origin: str, model: TemplateModel, files: list[Path]) -> list[str]:
    if summary.error and not summary.listed:
        return [f"Error: {summary.error}"]
    lines = [_headline(summary, origin)]
    if summary.error:
        return [*lines, f"Error: {summary.error}"]
    lines += [f"  missing {gap.name}: {gap.words}" for gap in summary.missing[:SHOWN]]
    lines += ["  ... summary.json lists them all"] if len(summary.missing) > SHOWN else []
    templates = [
        f"{name} ({counted(pages, 'page')}, {_readers(model.templates.get(name))})"
        for name, pages in summary.templates.items()
    ]
    templates += [counted(summary.unknown, "unknown page")] if summary.unknown else []
    lines += [f"Templates, by the {summary.method} method: {', '.join(templates)}."] if templates else []
    for repair in summary.repairs:
        outcome = (
            f"learned {', '.join(repair['learned'])}" if repair["repaired"] else "no rules passed the check"
        )
        lines.append(
            f"The layout changed for {counted(repair['pages'], 'page')} ({repair['template']}): {outcome}."
        )
    if summary.partial:
        lines.append('The warnings of each partial record, after "partial:", say what it lacks.')
    if files:
        lines.append(f"Files: {files[0].parent}/ ({', '.join(file.name for file in files)})")
    return lines


def _readers(template: Template | None) -> str:
    """A later batch may have fitted the templates anew."""
    return (template and " and ".join(filter(None, [template.extractor, template.taught]))) or "no extractor"


def _headline(summary: Summary, origin: str) -> str:
    records = counted(summary.extracted, "record")
    if summary.expected is not None:
        records = f"{summary.extracted:,} of {counted(summary.expected, 'record')}"
    counts = {
        "newly stored" if summary.source == "pages" else "fetched": summary.fetched,
        "reused": summary.reused,
        "duplicate": summary.duplicates,
        "skipped": summary.skipped,
        "withdrawn": len(summary.withdrawn),
        "only as scans": len(summary.scans),
        "partial": summary.partial,
        "misprinted values": summary.misprints,
        "missing": len(summary.missing),
    }
    detail = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    if summary.limited:
        records += ", as limited,"
    line = f"{summary.verdict.capitalize()}: {records} from {origin}"
    return f"{line}: {detail}." if detail else f"{line}."


def duration(seconds: float) -> str:
    """
    >>> [duration(seconds) for seconds in (12, 819 * 3, 5835 * 3)]
    ['12 seconds', '41 minutes', '4.9 hours']
    """
    if seconds < 120:
        return f"{max(seconds, 2):.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 2 * 3600 else f"{seconds / 3600:.1f} hours"
