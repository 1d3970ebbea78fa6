"""The spider for a patent service."""

from __future__ import annotations

import logging
import re
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals

from usptotempl.common.errors import BadArgument, UserError
from usptotempl.common.output import output_of
from usptotempl.patents.runs.console import bulk_advice
from usptotempl.patents.runs.files.bulk_run import BulkRun
from usptotempl.patents.runs.run import Run
from usptotempl.patents.runs.service.service_run import ServiceRun
from usptotempl.patents.setting_values import api_key, processes, requests_per_minute
from usptotempl.patents.sources.bulk import data_portal
from usptotempl.patents.sources.connection import Connection
from usptotempl.patents.sources.patft_mirror import Patft
from usptotempl.patents.sources.ppubs import LIVE_URL, Ppubs
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.sources.source import Refused, Source
from usptotempl.patents.summary import Summary
from usptotempl.spiders.base import RunSpider
from usptotempl.spiders.download import download
from usptotempl.spiders.listed_pages import PageCrawl
from usptotempl.spiders.weeks import WeekCrawl

if TYPE_CHECKING:
    from scrapy.http import Response
    from scrapy.robotstxt import RobotParser

logger = logging.getLogger(__name__)

RUN_SUFFIXES = {"patft": "_patft", "bulk": "_bulk"}


class UsptoSpider(RunSpider):
    """Gets every patent of a selection. The arguments combine."""

    name = "uspto"
    example = "-a date=1979-07-03 -a source=demo"
    arguments = {
        "date": "1979-07-03, 1979-07, 1979Q3, 1979 or latest; or a range: 1979-07-03..1979-08, 2026..",
        "assignee": "a name as printed at grant; for several, repeat it or put | between them",
        "inventor": "a name or several, likewise",
        "cpc": "CPC codes or their starts: G02B13/004,A63B",
        "cites": "the patents that cite any of these: 4159541,D252199",
        "query": "a search in the source's own syntax: '\"tennis\".ti.'",
        "numbers": "4159541,D252199 or the path of a text, CSV or xlsx file",
        "limit": "get only this many, for a trial",
        "run": "the name of the run's folder",
        "source": "ppubs (the default), bulk (weekly files; needs USPTO_API_KEY), patft (a mirror) or demo",
        "documents": "grants (the default) or applications, which are published on Thursdays",
        "parts": "front: with source=bulk, take the small files that have no claims or description",
        "details": "json: also fetch each JSON document, for countries and true citation dates",
    }
    custom_settings = {
        "DOWNLOAD_HANDLERS": dict.fromkeys(("http", "https"), "usptotempl.handlers.SigningHandler")
    }
    _crawl: PageCrawl | WeekCrawl

    @classmethod
    def checked(cls, given: dict[str, Any]) -> dict[str, str]:
        arguments = super().checked(given)
        source = arguments["source"] = arguments.get("source", "ppubs").lower()
        if source not in ("ppubs", "bulk", "patft", "demo"):
            raise BadArgument(f"source: {source!r} is not one of ppubs, bulk, patft and demo.")
        if "details" in arguments and (arguments["details"].lower() != "json" or source in ("patft", "bulk")):
            raise BadArgument("details: the only value is json, and only ppubs and demo have JSON documents.")
        parts = arguments.get("parts", "all").lower()
        if parts != "all" and (parts, source) != ("front", "bulk"):
            raise BadArgument(
                "parts: the values are all and front, and only source=bulk has front pages apart."
            )
        if source in ("patft", "demo") and arguments.get("documents", "").lower() == "applications":
            raise BadArgument(
                f"documents: source={source} has no search for applications. Use ppubs or bulk."
            )
        return arguments

    def open_run(self, arguments: dict[str, str]) -> Run:
        self._arguments, self.selection = arguments, (selection := Selection.parse(arguments))
        source, front = self._open_source(arguments["source"]), arguments.get("parts", "").lower() == "front"
        self.origin = str(source)
        rate = requests_per_minute(self.settings, source.name)
        self.connection = Connection(source, 60 / rate if rate else 0, self.settings.getint("RETRY_TIMES"))
        self.crawler.signals.connect(self._obey_crawl_delay, signals.robots_parsed)
        output = output_of(self.settings).demo if source.name == "demo" else output_of(self.settings)
        name = selection.run_name + RUN_SUFFIXES.get(source.name, "") + ("_front" if front else "")
        words = f"the front pages of {selection}" if front else str(selection)
        summary = Summary(
            run=arguments.get("run", name),
            source=source.name,
            selection=words,
            documents=selection.series.name,
            parts="front" if front else "all",
        )
        cores, router = processes(self.settings), self.open_router(output)
        if isinstance(source, Source):
            run = ServiceRun(summary, output, router, source, "details" in arguments)
            run.given = selection.given
            self._crawl = PageCrawl(run, source, self, self.connection, self._suggest_bulk)
            return run
        bulk_run = BulkRun(summary, output, router, cores, selection)
        bulk_run.given = selection.given
        self._crawl = WeekCrawl(bulk_run, source, front, self)
        return bulk_run

    async def crawl(self) -> None:
        if self.connection.source.name == "demo":
            logger.warning("source=demo: these patents are invented samples, not USPTO data.")
        self.say(f"Getting {self.selection} from {self.origin}.")
        await self._crawl.crawl()

    def publish(self, fault: UserError | None) -> None:
        super().publish(fault)
        if isinstance(self.current_run.error, Refused):
            self._suggest_bulk()
        elif not (self.current_run.error or self.current_run.summary.listed):
            names = (*self.selection.assignees, *self.selection.inventors)
            if name := next((name for name in names if re.search("(?i)[,;]| or ", name)), None):
                self.say(f"{name!r} was searched as one name. For several, put | between them.")

    def _suggest_bulk(self) -> None:
        if self.connection.source.name == "ppubs":
            self.say(*bulk_advice(self.selection, self._arguments))

    def _open_source(self, name: str) -> Source | data_portal.DataPortal:
        base_url = self.settings["USPTO_BASE_URL"]
        if name == "ppubs":
            return Ppubs(base_url or LIVE_URL, self.selection, self._download)
        if name == "bulk":
            if reason := data_portal.why_not_bulk(self.selection):
                raise BadArgument(reason)
            return data_portal.DataPortal(
                base_url or data_portal.LIVE_URL, self.selection, self._download, api_key(self.settings)
            )
        if name == "patft":
            if not base_url:
                raise BadArgument(
                    "PatFT closed in September 2022. Point -s USPTO_BASE_URL at a mirror or a replay server, "
                    "read saved pages with the spider `pages`, or use the default source, ppubs."
                )
            return Patft(base_url, self.selection, self._download)
        from usptotempl.patents.sources.demo import Demo

        return Demo(self.selection, self._download, self.settings["USPTO_DEMO_REDESIGN"])

    def _obey_crawl_delay(self, robotparser: RobotParser) -> None:
        """Scrapy reads it but does not apply it."""
        delay = robotparser.crawl_delay(self.settings["USER_AGENT"]) or 0
        self.connection.interval = max(self.connection.interval, delay)

    async def _download(self, request: Request) -> Response:
        return await download(self.crawler, self.current_run, request)

    def closed(self, reason: str) -> None:
        self.connection.source.close()
