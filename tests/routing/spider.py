"""A user's spider with the add-on. It fetches the URLs of urls.txt in order, and yields what it is told."""

import json
import time
from dataclasses import asdict
from pathlib import Path

import scrapy

from usptotempl.addon import template_alarm


class NoteHeld:
    """Runs after the add-on's middleware, which gives a response that it holds a callback of its own."""

    def process_spider_input(self, response):
        response.meta["was_held"] = response.request.callback is not None


class ListedSpider(scrapy.Spider):
    name = "listed"
    allowed_domains = ["127.0.0.1"]
    custom_settings = {
        "ADDONS": {"usptotempl.addon.TemplateAddon": 0},
        "SPIDER_MIDDLEWARES": {NoteHeld: 999},
        "CONCURRENT_REQUESTS": 1,  # what a repair can know depends on the order of the pages
        "METAREFRESH_ENABLED": False,  # a real page may point at its real site
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "LOG_LEVEL": "WARNING",
    }

    async def start(self):
        self.crawler.signals.connect(self.alarmed, template_alarm)
        self.crawler.signals.connect(self.stopped, scrapy.signals.engine_stopped)
        self.alarms, self.began = [], time.process_time()
        for url in Path("urls.txt").read_text().split():
            yield scrapy.Request(url)

    def parse(self, response):
        meta = response.meta
        match, values = meta["template_match"], meta["template_fields"]
        told = {"name": match.name, "repaired": match.repaired, "was_held": meta["was_held"]}
        yield {"url": response.url, "values": values, **told}

    def alarmed(self, alarm):
        self.alarms.append(asdict(alarm))

    def stopped(self):
        summary = {"alarms": self.alarms, "seconds": time.process_time() - self.began}
        Path("summary.json").write_text(json.dumps(summary))
