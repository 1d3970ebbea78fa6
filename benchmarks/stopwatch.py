"""What `benchmarks.crawl` loads into a crawl: a CPU stopwatch, and the bare spider to compare with."""

import sys
import time
from pathlib import Path

import scrapy
from scrapy import signals

MARK = "cpu seconds:"


class Stopwatch:
    """An add-on that times a crawl from its opening to its end, without start-up and without the report."""

    def __init__(self, crawler):
        self.began = self.reporting = 0.0
        crawler.signals.connect(self.start, signals.spider_opened)
        crawler.signals.connect(self.stop, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def start(self):
        if "usptotempl.spiders" in sys.modules:
            from usptotempl.patents.report import Report

            Report.add, Report.write = self.apart(Report.add), self.apart(Report.write)
        self.began = time.process_time()

    def apart(self, work):
        def timed(*arguments):
            began = time.process_time()
            work(*arguments)
            self.reporting += time.process_time() - began

        return timed

    def stop(self):
        print(MARK, time.process_time() - self.began - self.reporting, self.reporting)


class BareSpider(scrapy.Spider):
    """Downloads the pages and reads one selector."""

    name = "bare"
    allowed_domains = ["127.0.0.1"]

    async def start(self):
        for url in Path(self.urls).read_text().split():
            yield scrapy.Request(url)

    def parse(self, response):
        yield {"title": response.css("title::text").get()}
