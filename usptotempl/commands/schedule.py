from __future__ import annotations

import argparse
import json
from importlib.util import find_spec

from usptotempl.base_commands.command import ProjectCommand
from usptotempl.common.errors import COMPLETE, INCOMPLETE, BadArgument, UserError
from usptotempl.common.output import output_of
from usptotempl.patents.nodes.journal import Journal
from usptotempl.patents.setting_values import requests_per_minute
from usptotempl.patents.sources.bulk.data_portal import why_not_bulk
from usptotempl.patents.sources.selection import Selection, spider_arguments
from usptotempl.spiders.uspto import UsptoSpider

OWN_SETTINGS = ("USPTO_OUTPUT_DIR", "USPTO_REQUESTS_PER_MINUTE")  # the others go to every job


class Command(ProjectCommand):
    """Spread a range of dates over Scrapyd nodes, one job a date, and wait for them.

    Run again, it schedules only the dates that are not complete on a node that answers.
    The request rate is divided among the jobs that run at once.

    Example: usptotempl schedule -a date=1979-07-01..1979-07-31 -a source=demo --node http://a:6800
    """

    def syntax(self) -> str:
        return "-a date=RANGE --node URL... [options]"

    def add_own_options(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "-a",
            dest="arguments",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="as for `crawl uspto`",
        )
        parser.add_argument(
            "--node", action="append", required=True, metavar="URL", help="a Scrapyd; may be repeated"
        )
        parser.add_argument(
            "--slots", type=int, default=1, metavar="N", help="jobs at once on each node; default: 1"
        )
        parser.add_argument("--project", default="usptotempl", help="the name it was deployed under")

    def execute(self, opts: argparse.Namespace) -> int:
        if find_spec("scrapyd_client") is None:
            raise UserError(
                'This needs scrapyd-client. In your clone of usptotempl, run: pip install ".[deploy]"'
            )
        from usptotempl.patents.nodes.node import Node
        from usptotempl.patents.nodes.scheduler import Schedule

        if opts.slots < 1:
            raise BadArgument("--slots takes a number of 1 or more.")
        arguments = UsptoSpider.checked(spider_arguments(opts.arguments))
        dates = (selection := Selection.parse(arguments)).dates
        if arguments["source"] == "bulk" and (reason := why_not_bulk(selection)):
            raise BadArgument(reason)
        if any(text.startswith("USPTO_API_KEY=") for text in opts.set):
            raise BadArgument("Scrapyd shows a job's settings. Put USPTO_API_KEY in each node's environment.")
        if dates is None or "run" in arguments:
            raise BadArgument("schedule needs -a date=FIRST..LAST, and names each date's run itself.")
        if selection.cites:  # which may have come from a file
            arguments["cites"] = ",".join(selection.cites)
        shared = [(name, value) for name, value in sorted(arguments.items()) if name != "date"]
        settings = [("setting", text) for text in opts.set if text.partition("=")[0] not in OWN_SETTINGS]
        schedule = Schedule(
            dates=[str(day) for day in dates.issues()],
            nodes=list({node.url: node for node in (Node(url, opts.project) for url in opts.node)}.values()),
            journal=Journal(
                output_of(self.settings).schedule,
                json.dumps([opts.project, self.settings["USPTO_BASE_URL"], *shared]),
            ),
            arguments=shared + settings,
            requests_per_minute=requests_per_minute(self.settings, arguments["source"]),
            slots=opts.slots,
            say=lambda line: print(line, flush=True),
        )
        schedule.run()
        print(*(f"{day}  {schedule.outcome(day)}" for day in schedule.dates), sep="\n")
        left = sum(not schedule.is_complete(day) for day in schedule.dates)
        print(
            f"{left} of {len(schedule.dates)} dates are not complete. Run this again."
            if left
            else "All dates are complete."
        )
        return INCOMPLETE if left else COMPLETE
