from __future__ import annotations

import argparse
import asyncio
import gc
import re
from pathlib import Path

from scrapy.commands import BaseRunSpiderCommand
from scrapy.crawler import Crawler
from scrapy.spiderloader import get_spider_loader
from w3lib.url import file_uri_to_path

from usptotempl.base_commands.command import ProjectCommand, exit_status
from usptotempl.common.errors import COMPLETE, FAILED, BadArgument, UserError
from usptotempl.common.files import writing_to
from usptotempl.feeds.local_files import FAULT_STAT
from usptotempl.patents.runs.console import log_summary
from usptotempl.patents.sources.selection import spider_arguments
from usptotempl.patents.summary import Summary, judge
from usptotempl.spiders.pages import PagesSpider
from usptotempl.spiders.uspto import UsptoSpider

COLLECT_AFTER = 20_000  # new objects. Reading one page makes thousands, which are freed without the collector


class Command(ProjectCommand, BaseRunSpiderCommand):
    """Get patents from a service (spider uspto) or from saved pages (spider pages).

    Exit status: 0 complete, 1 failed, 2 bad argument, 3 incomplete.
    """

    requires_crawler_process = True

    def syntax(self) -> str:
        return "<spider> [-a NAME=VALUE]... [options]"

    def long_desc(self) -> str:
        spiders = (
            f"{spider.name}: {spider.__doc__}\n  Example: usptotempl crawl {spider.name} {spider.example}\n"
            + "".join(f"  -a {name + '=':10} {text}\n" for name, text in spider.arguments.items())
            for spider in (UsptoSpider, PagesSpider)
        )
        return "\n".join([super().long_desc() + "\n", *spiders])

    def add_own_options(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("spider", help="uspto or pages")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        opts.arguments = opts.spargs  # Scrapy keeps only the last of each name
        super().process_options(args, opts)

    def execute(self, opts: argparse.Namespace) -> int:
        try:
            crawler = self._crawl(opts.spider, spider_arguments(opts.arguments))
        except UserError as error:
            if self.settings["LOG_FILE"]:  # a Scrapyd job that never began still gives its summary line
                log_summary(
                    Summary(run="", source=opts.spargs.get("source", ""), selection="", error=str(error))
                )
            raise
        if not (run := getattr(crawler.spider, "current_run", None)):
            return COMPLETE
        if run.error:
            return exit_status(run.error)
        self._check_feeds_written(crawler)
        return judge(run.summary) if run.is_published else FAILED

    def _crawl(self, spider: str, arguments: dict[str, str]) -> Crawler:
        spiders = get_spider_loader(self.settings).list()
        if spider not in spiders:
            raise BadArgument(f"There is no spider {spider!r}. Choose from {', '.join(spiders)}.")
        self._check_feeds_writable({"name": spider} | arguments)
        assert self.crawler_process
        crawler = self.crawler_process.create_crawler(spider)
        crawl = self.crawler_process.crawl(crawler, **arguments)
        gc.freeze()  # or each full collection walks all that the imports made
        gc.set_threshold(COLLECT_AFTER)
        self.crawler_process.start()
        if isinstance(crawl, asyncio.Task) and crawl.done():
            crawl.result()  # raises what stopped the spider from starting
        return crawler

    def _check_feeds_writable(self, arguments: dict[str, str]) -> None:
        """Scrapy would crawl on and exit 0, with a traceback for every record or an invalid file."""
        for uri, options in self.settings.getdict("FEEDS").items():
            if not (path := _local_path(str(uri), arguments)):
                continue
            with writing_to(path):
                existed = path.exists()
                path.parent.mkdir(parents=True, exist_ok=True)
                path.open("ab").close()
                is_added_to = path.stat().st_size and not options.get("overwrite")
                if not existed:
                    path.unlink()
            if is_added_to and options.get("format") in ("json", "xml"):
                raise BadArgument(
                    f"Adding to {path} would leave it invalid as {options['format'].upper()}. "
                    "Replace it with -O, or collect several crawls with -o FILE.jsonl or -o FILE.csv."
                )

    def _check_feeds_written(self, crawler: Crawler) -> None:
        stats = crawler.stats.get_stats()
        if fault := stats.get(FAULT_STAT):
            raise UserError(f"{fault} The run's own folder is whole.")
        written = sum(count for name, count in stats.items() if name.startswith("feedexport/success_count"))
        if written < len(self.settings.getdict("FEEDS")) and stats.get("item_scraped_count"):
            raise UserError(
                "A feed named by -o, -O or FEEDS could not be written. The run's own folder is whole."
            )


def _local_path(uri: str, arguments: dict[str, str]) -> Path | None:
    """None for a remote feed, and for one whose name is not known before the crawl."""
    uri = re.sub(r"%\((\w+)\)s", lambda name: arguments.get(name[1], name[0]), uri)
    if "%(" in uri or re.match(r"(?!file:)[a-z][a-z\d+.-]+:(//|$)", uri):
        return None
    return Path(file_uri_to_path(uri) if uri.startswith("file:") else uri)
