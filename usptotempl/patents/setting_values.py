"""Scrapy's settings, read as this project's own objects."""

from __future__ import annotations

import logging
import math
import os
import re

from scrapy.settings import BaseSettings, get_settings_priority

from usptotempl.common.errors import BadArgument
from usptotempl.common.output import Output
from usptotempl.feeds import check_format
from usptotempl.patents.records.cache import RecordCache
from usptotempl.patents.records.weeks import WeekRecords
from usptotempl.patents.sources.pacing import LIVE_REQUESTS_PER_MINUTE
from usptotempl.patents.sources.ppubs import LIVE_URL

logger = logging.getLogger(__name__)


def api_key(settings: BaseSettings) -> str:
    return str(settings["USPTO_API_KEY"] or os.environ.get("USPTO_API_KEY", ""))


def processes(settings: BaseSettings) -> int | None:
    """None means one for each core."""
    count = str(settings["USPTO_PROCESSES"] or 0)
    if not count.isdecimal():
        raise BadArgument(f"USPTO_PROCESSES: {count!r} is not a whole number.")
    return int(count) or None


def run_feeds(settings: BaseSettings) -> list[str]:
    """The formats of a run's own feeds."""
    given = " ".join(map(str, settings.getlist("USPTO_RUN_FEEDS")))
    formats = list(dict.fromkeys(re.findall(r"[^\s,;\"']+", given.lower())))
    for name in formats:
        try:
            check_format(name)
        except BadArgument as error:
            raise BadArgument(f"USPTO_RUN_FEEDS: {error}, or leave it empty for no feeds.") from None
    return formats


def week_records(settings: BaseSettings, output: Output) -> WeekRecords:
    return WeekRecords(RecordCache(output), processes(settings))


def requests_per_minute(settings: BaseSettings, source: str) -> float:
    """0 means no pacing. Unless the user sets a rate, that is for the demo, and for bulk's own limits."""
    name = "USPTO_REQUESTS_PER_MINUTE"
    if source in ("demo", "bulk") and (settings.getpriority(name) or 0) <= get_settings_priority("project"):
        return 0
    try:
        rate = float(settings[name])
    except (TypeError, ValueError):
        rate = math.nan
    if not 0 <= rate < math.inf:
        raise BadArgument(f"{name}: {settings[name]!r} is not a number of 0 or more.")
    live = source not in ("demo", "bulk") and re.match(
        r"(?i)\s*\w+://([\w-]+\.)*uspto\.gov", settings["USPTO_BASE_URL"] or LIVE_URL
    )
    if live and not 0 < rate <= LIVE_REQUESTS_PER_MINUTE:
        logger.warning(
            "The USPTO allows %d requests a minute, and the crawl keeps to that.", LIVE_REQUESTS_PER_MINUTE
        )
        return LIVE_REQUESTS_PER_MINUTE
    return rate
