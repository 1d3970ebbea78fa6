"""Making an alarm known: a warning, counts in the stats, and a signal."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from usptotempl.common.errors import BadArgument
from usptotempl.repair import Alarm, Watch
from usptotempl.repair.watch import MOST_HELD
from usptotempl.routing.router import Router

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

logger = logging.getLogger(__package__)

STATS = "usptotempl"  # the prefix of every count in Scrapy's stats
CLOSE_REASON = "template_alarm"

template_alarm = object()  # the signal. Its arguments are `alarm` and `spider`.


class AlarmReporter:
    """Reports each template's alarm once in a crawl, and again only if more of it is lost later."""

    def __init__(self, crawler: Crawler, warn: Callable[[str], None] | None = None) -> None:
        self._crawler = crawler
        self._warn = warn or (lambda message: logger.warning("%s", message))
        self._reported: dict[str, set[str]] = {}
        self.closes_spider = _switch(crawler.settings, "TEMPLATE_ALARM_CLOSESPIDER", default=False)

    async def report(self, alarms: Iterable[Alarm]) -> None:
        crawler, news = self._crawler, []
        for alarm in alarms:  # the counts come first: other handlers of the close may read them
            troubles = {
                *alarm.lost,
                *alarm.changed,
                *([""] if alarm.untaken or alarm.mistaken or alarm.missed else []),
            }
            if alarm.template not in self._reported or not troubles <= self._reported[alarm.template]:
                self._reported.setdefault(alarm.template, set()).update(troubles)
                news.append(alarm)
            self._count(alarm)
        for alarm in news:
            self._warn(str(alarm))
        for alarm in news:
            await crawler.signals.send_catch_log_async(template_alarm, alarm=alarm, spider=crawler.spider)

    def _count(self, alarm: Alarm) -> None:
        stats, prefix = self._crawler.stats, f"{STATS}/alarm/{alarm.template}"
        stats.set_value(f"{STATS}/alarms", len(self._reported))
        stats.set_value(f"{STATS}/alarms/unrepaired", sum(map(bool, self._reported.values())))
        stats.set_value(f"{prefix}/pages", alarm.pages)
        for state, fields in (("repaired", alarm.repaired), ("lost", alarm.lost), ("changed", alarm.changed)):
            for name, pages in fields.items():
                stats.set_value(f"{prefix}/{state}/{name}", pages)


def watch_over(router: Router[Any], settings: BaseSettings) -> Watch:
    """The watch that the settings ask for."""
    most = str(settings.get("TEMPLATE_REPAIR_MAX_HELD", MOST_HELD))
    if not most.isdecimal() or not int(most):
        raise BadArgument(f"TEMPLATE_REPAIR_MAX_HELD: {most!r} is not a whole number of 1 or more.")
    return Watch(router, _switch(settings, "TEMPLATE_REPAIR_ENABLED", default=True), int(most))


def _switch(settings: BaseSettings, name: str, *, default: bool) -> bool:
    try:
        return settings.getbool(name, default)
    except ValueError:
        raise BadArgument(f"{name}: {settings[name]!r} is neither True nor False.") from None
