"""What the add-on costs a spider: CPU time on real pages, and peak memory as a crawl grows."""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import scrapy

from benchmarks.stopwatch import MARK
from benchmarks.web import load
from tests.cli import ENVIRONMENT, ROOT, serving
from tests.data import DATA
from tests.routing import shop
from tests.routing.user import teach

ROUNDS = 5
TAUGHT = ("nothing", "names", "fields")
CRAWLS = ("first", "next")  # the next one starts from what the first saved
PEAK = "peak kB:"


class Spider(scrapy.Spider):
    """An ordinary spider, which reads seven selectors on each page.

    Given `fields`, a file with the selectors for each page of the cycle, it reads those fields alone.
    """

    name = "cost"
    allowed_domains = ["127.0.0.1"]
    fields = ""
    selectors = (
        "h1::text",
        "p::text",
        "img::attr(src)",
        "li a::text",
        "td::text",
        "time::text",
        "span::text",
    )

    async def start(self):
        self.by_page = json.loads(Path(self.fields).read_text()) if self.fields else None
        for number in range(int(self.pages)):
            while self.crawler.engine.needs_backout() or len(self.crawler.engine.scheduler) > 100:
                await self.crawler.signals.wait_for(scrapy.signals.scheduler_empty)
            yield scrapy.Request(f"{self.url}/items/{number}", dont_filter=True)

    def parse(self, response):
        if not self.by_page:
            item = {css: response.css(css).get() for css in self.selectors}
            yield item | (response.meta.get("template_fields") or {})
        elif "template_fields" in response.meta:
            yield dict(response.meta["template_fields"])
        else:
            own = self.by_page[int(response.url.rpartition("/")[2]) % len(self.by_page)]
            yield {name: " ".join(response.css(css).getall()) for name, css in own.items()}

    def closed(self, reason):
        print(PEAK, re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure(url, pages, model=None, fields=""):
    """CPU milliseconds for a page, without start-up, and peak megabytes."""
    addons = {"benchmarks.stopwatch.Stopwatch": 0} | ({"usptotempl.addon.TemplateAddon": 1} if model else {})
    settings = {"ADDONS": json.dumps(addons), "TEMPLATE_MODEL": model, "LOG_LEVEL": "WARNING"}
    settings |= {"TELNETCONSOLE_ENABLED": 0, "REMOTE_CONTROL_ENABLED": 0}
    command = [sys.executable, "-m", "scrapy", "runspider", __file__, f"-aurl={url}", f"-apages={pages}"]
    done = subprocess.run(
        [*command, f"-afields={fields}", *(f"-s{name}={value}" for name, value in settings.items())],
        cwd=tempfile.gettempdir(),
        env=ENVIRONMENT | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert not done.stderr, done.stderr
    seconds, peak = (float(re.search(rf"{mark} (\S+)", done.stdout)[1]) for mark in (MARK, PEAK))
    return 1000 * seconds / pages, peak / 1024


def site_of(page):
    return serving(
        lambda request: (200, {"Content-Type": "text/html"}, page(int(request.path.split("/")[2])))
    )


def by_hand(body, values):
    """For each field, the selector that a person would write: a tag with its class, or its parent's."""
    page, selectors = scrapy.Selector(body=body, encoding="utf-8"), {}

    def name_of(element):
        return ".".join([element.tag, *filter(str.isidentifier, element.get("class", "").split()[:1])])

    for name, value in values.items():
        text = " ".join((value[0] if isinstance(value, list) else value).split())
        holders = page.xpath("//body//*[contains(normalize-space(), $text)]", text=text)
        if holders:
            element, reading = holders[-1].root, " ::text"
        elif holders := page.xpath("//*[@*[contains(., $text)]]", text=text):
            element = holders[0].root
            reading = f"::attr({next(key for key, held in element.items() if text in held)})"
        else:  # in embedded JSON, or over several elements
            element, reading = page.css("script, p")[0].root, "::text"
        parent = "" if element.get("class") else f"{name_of(element.getparent())} > "
        selectors[name] = parent + name_of(element) + reading
    return selectors


def cpu(folder, pages):
    sites = [load(each) for each in sorted((DATA / "web/details").iterdir())]
    bodies = [body for site in sites for body, _ in site]
    (taught := folder / "taught").mkdir()
    for number, site in enumerate(sites):
        for name, values in (("names", {}), ("fields", site[0][1])):
            teach(
                taught / f"{name}.json", [(site[0][0], values)], [page for page, _ in site], f"site{number}"
            )
    selectors = [by_hand(site[0][0], {k: v for k, v in site[0][1].items() if v}) for site in sites]
    fields = folder / "selectors.json"
    fields.write_text(json.dumps([own for own, site in zip(selectors, sites, strict=True) for _ in site]))
    shutil.copytree(taught, taught / "alone")
    times = defaultdict(list)
    with site_of(lambda number: bodies[number % len(bodies)] + b" " * (number // len(bodies))) as server:
        for turn in range(ROUNDS):
            models = shutil.copytree(taught, folder / str(turn))
            for crawl in CRAWLS:
                times["without"].append(measure(server.url, pages)[0])
                for name in TAUGHT:
                    times[name, crawl].append(measure(server.url, pages, models / f"{name}.json")[0])
                times["by hand"].append(measure(server.url, pages, fields=fields)[0])
                times["alone", crawl].append(
                    measure(server.url, pages, models / "alone/fields.json", fields)[0]
                )
    without = statistics.median(times["without"])
    print(
        f"Without the add-on: {without:.2f} ms a page\n\n| Taught | First crawl | Next crawl |\n|---|---|---|"
    )
    for name in TAUGHT:
        ratios = (f"{statistics.median(times[name, crawl]) / without:.2f}" for crawl in CRAWLS)
        print(f"| {name} |", " | ".join(ratios), "|", flush=True)
    ratios = (
        statistics.median(times["alone", crawl]) / statistics.median(times["by hand"]) for crawl in CRAWLS
    )
    print(
        "| fields, against selectors for the same fields |", " | ".join(f"{each:.2f}" for each in ratios), "|"
    )


def memory(folder, sizes):
    print("\n| Pages | Peak MB without | With |\n|---|---|---|")

    def page(number):
        return (shop.classic(shop.book(number)) if number % 2 else shop.job(number)).encode()

    with site_of(page) as server:
        for pages in sizes:
            model = folder / f"{pages}.json"
            teach(model, [(page(3), shop.book(3))], map(page, range(1, 40, 2)), "book")
            peaks = (measure(server.url, pages, each)[1] for each in (None, model))
            print(f"| {pages:,} |", " | ".join(f"{peak:.0f}" for peak in peaks), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["cpu", "memory"], help="default: both")
    parser.add_argument("--pages", type=int, nargs="+", help="default: 1,500; for memory 6,000 and 18,000")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.part != "memory":
            cpu(Path(folder), (options.pages or [1500])[0])
        if options.part != "cpu":
            memory(Path(folder), options.pages or [6_000, 18_000])


if __name__ == "__main__":
    main()
