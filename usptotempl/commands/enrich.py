from __future__ import annotations

import argparse
import asyncio
import sys
from contextlib import closing

from usptotempl.base_commands.command import ProjectCommand
from usptotempl.common.errors import COMPLETE, INCOMPLETE, UserError
from usptotempl.common.output import Output, output_of
from usptotempl.patents.query import check_installed
from usptotempl.patents.runs.job import Job
from usptotempl.patents.setting_values import api_key, week_records
from usptotempl.patents.sources.bulk.data_portal import LIVE_URL
from usptotempl.patents.sources.patentsview import TABLES
from usptotempl.spiders.patentsview import PatentsViewSpider


class Command(ProjectCommand):
    """Add PatentsView's ids of inventors and assignees, and today's CPC codes, to what `query` answers.

    It fetches three tables from the USPTO's portal, with the key in USPTO_API_KEY. Without a key, it takes
    the zips that you have put into output/patentsview/.

    Example: usptotempl enrich
    """

    requires_crawler_process = True

    def execute(self, opts: argparse.Namespace) -> int:
        check_installed()
        from usptotempl.patents.query.patentsview import PatentsView

        output, faults = output_of(self.settings), []
        if api_key(self.settings) or not any(table.file_in(output) for table in TABLES):
            faults = self._fetch(output)
        converted = PatentsView(week_records(self.settings, output))
        absent = [table.zip_name for table in TABLES if table.name not in converted.tables]
        faults += [f"{output.patentsview} lacks {', '.join(absent)}."] if absent else []
        if converted.tables:
            print(f"Ready for queries: {', '.join(converted.tables)}, up to patent {converted.last_number}.")
        print(*(f"{fault}\n" for fault in faults), sep="", end="", file=sys.stderr)
        return INCOMPLETE if faults else COMPLETE

    def _fetch(self, output: Output) -> list[str]:
        assert self.crawler_process
        settings, job = self.settings, Job(output)
        crawler = self.crawler_process.create_crawler(PatentsViewSpider)
        portal = settings["USPTO_BASE_URL"] or LIVE_URL, api_key(settings), settings.getint("RETRY_TIMES")
        with closing(job.store):
            crawl = self.crawler_process.crawl(crawler, job, *portal)
            self.crawler_process.start()
        if isinstance(crawl, asyncio.Task) and crawl.done():
            crawl.result()  # raises what stopped the spider from starting
        spider = crawler.spider
        assert isinstance(spider, PatentsViewSpider)
        if job.error or not spider.is_done:
            raise job.error or UserError("The download stopped early. Run the same command to go on.")
        print(*(f"{outcome}\n" for outcome in spider.outcomes), sep="", end="")
        return spider.faults
