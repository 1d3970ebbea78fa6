"""The add-on, in the separate project of docs/addon.md, crawling an invented shop over loopback."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass

import pytest
from scrapy.settings import Settings

from tests.cli import ENVIRONMENT, ROOT, Cli, read_jsonl, serving
from tests.routing import shop
from tests.routing.shop import book
from usptotempl.addon import TemplateAddon

BOOKS = range(12)
QUIET = "TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False\nLOG_LEVEL = 'INFO'\n"
PARSING = ("--spider=shop", "-oparsed.jsonl", "-LERROR")  # `parse` sets off a deprecation warning of Scrapy's
LISTENING = """
    @classmethod
    def from_crawler(cls, crawler, **arguments):
        from usptotempl.addon import template_alarm

        spider = super().from_crawler(crawler, **arguments)
        crawler.signals.connect(spider.alarmed, template_alarm)
        return spider

    def alarmed(self, alarm):
        self.logger.info("heard of %s, repaired: %s", alarm.template, alarm.is_repaired)
"""
CRAWL_SPIDER = """
from scrapy.spiders import CrawlSpider, Rule

class ShopSpider(CrawlSpider):
    name, rules = "shop", [Rule()]
    template_callbacks = {"book": "parse_book", "boook": "parse_book"}

    async def start(self):
        yield scrapy.Request(self.start_url)

    async def parse_book(self, response):
        yield {"url": response.url, **response.meta["template_fields"]}
"""


def files_in(page):
    return dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))


@dataclass
class Shop:
    design: object = shop.classic
    url: str = ""
    links: str = "".join(f'<a href="/{kind}/{n}"></a>' for n in BOOKS for kind in ("books", "jobs"))
    everywhere: bool = False

    def __call__(self, request):
        kind, _, number = request.path.strip("/").partition("/")
        html = self.design(book(int(number))) if kind == "books" else shop.job(int(number)) if kind else ""
        html = html.replace("</body>", f"{self.links}</body>") if self.everywhere else html
        return 200, {"Content-Type": "text/html; charset=utf-8"}, (html or self.links).encode()


@pytest.fixture(scope="module")
def server():
    site = Shop()
    with serving(site) as running:
        site.url = running.url
        yield site


@pytest.fixture
def site(server):
    server.design, server.everywhere, server.links = shop.classic, False, Shop.links
    return server


def scrapy(folder, *arguments, env=ENVIRONMENT, module="scrapy"):
    cli = Cli(folder)
    if module == "scrapy":
        text = cli(*arguments, program=module, env=env).text
    else:  # an egg must be the first to import its modules
        text = cli.finish(cli.start(*arguments, program=module, env=env)).text
    assert not re.search("ERROR|Traceback|DeprecationWarning", text), text
    return text


def crawl(folder, url, *settings, **options):
    """The books by number, and the log."""
    log = scrapy(
        folder,
        "crawl",
        "shop",
        f"-astart_url={url}",
        "-Oitems.jsonl",
        *(f"-s{s}" for s in settings),
        **options,
    )
    items = read_jsonl(folder / "items.jsonl")
    return {int(item.pop("url").rpartition("/")[2]): item for item in items}, log


@pytest.fixture(scope="module")
def taught(tmp_path_factory, server):
    folder = tmp_path_factory.mktemp("project")
    (folder / "shop").mkdir()
    files = files_in("addon.md") | {"shop/__init__.py": "", "book.html": shop.classic(book(0))}
    files["shop/settings.py"] += QUIET + files_in("deployment.md")["shop/settings.py"]
    files["shop/spider.py"] += LISTENING
    files["examples.json"] = json.dumps([{"page": "book.html", **book(0)}])
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    learned = Cli(folder)("learn", "examples.json", "--name", "book")
    assert (learned.status, "Now run: scrapy crawl shop" in learned.text) == (0, True), learned.text
    items, log = crawl(folder, server.url)
    assert (items, "WARNING" in log) == ({n: book(n) for n in BOOKS}, False), log
    return folder


@pytest.fixture
def project(taught, tmp_path):
    return shutil.copytree(taught, tmp_path / "project")


def test_a_site_built_anew_gives_the_same_items_and_one_warning(project, site):
    site.design = shop.rebuilt
    items, log = crawl(project, site.url)
    [warning] = re.findall("WARNING.*", log)
    assert items == {n: book(n) for n in BOOKS}
    assert re.search(rf"template book .* price \(12 pages\).* {site.url}/books/", warning)
    assert "'usptotempl/alarm/book/repaired/price': 12" in log
    assert "heard of book, repaired: True" in log
    assert "'response_received_count': 25" in log


def test_a_spider_that_closes_early_still_gets_its_held_responses(project, site):
    site.design = shop.new_label
    items, log = crawl(project, site.url, "CLOSESPIDER_PAGECOUNT=14", "CONCURRENT_REQUESTS=1")
    assert (len(items) >= 6, items) == (True, {n: book(n) for n in items}), log


def test_settings_turn_repair_off_and_close_the_spider(project, site):
    site.design = shop.new_label
    items, log = crawl(project, site.url, "TEMPLATE_REPAIR_ENABLED=0", "TEMPLATE_ALARM_CLOSESPIDER=1")
    assert {item["author"] for item in items.values()} == {None}
    assert ("'finish_reason': 'template_alarm'" in log, log.count("Now null: author")) == (True, 1), log


def test_a_crawl_spider_follows_the_links_of_pages_that_match(project, site):
    site.design, site.everywhere = shop.new_classes, True
    (project / "shop/spider.py").write_text("import scrapy\n" + CRAWL_SPIDER)
    items, log = crawl(project, f"{site.url}/books/0")
    assert len(items) == len(BOOKS), log
    assert (items, "'boook' matches no template" in log) == ({n: book(n) for n in BOOKS}, True)


def files_of(project):
    return {path: path.read_bytes() for path in project.rglob("*.json")}


@pytest.mark.parametrize("spider", [[], ["--spider=shop"]])
def test_the_shell_shows_the_template_and_its_fields(project, site, spider):
    before, code = files_of(project), "response.meta['template_match'].name, response.meta['template_fields']"
    result = Cli(project).scrapy("shell", f"{site.url}/books/3", "-c", code, *spider)
    assert (result.status, f"\n{('book', book(3))}\n" in result.text) == (0, True), result.text
    assert "response.meta['template_fields'] = {" in result.text
    assert files_of(project) == before


@pytest.mark.parametrize(
    ("spider", "options", "books"),
    [
        (None, ["/books/3"], 1),
        (None, ["/", "--depth=2"], len(BOOKS)),
        (CRAWL_SPIDER, ["/books/3", "--rules"], 1),
    ],
)
def test_parse_follows_the_callbacks_and_saves_nothing(project, site, spider, options, books):
    if spider:
        (project / "shop/spider.py").write_text("import scrapy\n" + spider)
    before = files_of(project)
    scrapy(project, "parse", site.url + options[0], *options[1:], *PARSING)
    items = {int(item.pop("url").rpartition("/")[2]): item for item in read_jsonl(project / "parsed.jsonl")}
    assert (len(items), items, files_of(project)) == (books, {n: book(n) for n in items}, before)


def test_a_callback_that_parse_is_told_wins(project, site):
    with (project / "shop/spider.py").open("a") as spider:
        spider.write("\n    def other(self, response):\n        yield {'by': 'other'}\n")
    scrapy(project, "parse", f"{site.url}/books/3", "-cother", *PARSING)
    assert read_jsonl(project / "parsed.jsonl") == [{"by": "other"}]


def test_fetch_saves_nothing(project, site):
    before, site.design = files_of(project), shop.rebuilt
    assert book(3)["title"] in scrapy(project, "fetch", "--nolog", f"{site.url}/books/3")
    assert files_of(project) == before


@pytest.mark.parametrize(
    "command", [["crawl", "shop"], ["crawl", "shop", "-sFORCE_CRAWLER_PROCESS=1"], ["shell"]]
)
def test_a_damaged_model_is_named_with_no_traceback(project, command):
    model = project / "shop/templates/shop.json"
    model.write_text("{")
    result = Cli(project).scrapy(*command, *(["-c", "1"] if command == ["shell"] else []))
    assert (result.status > 0, result.text.count(model.name), model.read_text()) == (True, 1, "{"), (
        result.text
    )


@pytest.mark.parametrize("limit", ["CLOSESPIDER_ITEMCOUNT=2", "CLOSESPIDER_PAGECOUNT_NO_ITEM=30"])
def test_holding_defeats_no_limit_of_the_crawl(project, site, limit):
    site.links = "".join(f'<a href="/books/{n}"></a>' for n in range(60))
    crawl(project, site.url)
    site.design = shop.rebuilt
    items, log = crawl(project, site.url, limit, "CONCURRENT_REQUESTS=2")
    assert items == {n: book(n) for n in items}
    assert 2 <= len(items) <= 25 if "ITEMCOUNT" in limit else len(items) == 60, log


def test_scrapy_itself_has_the_commands_once_usptotempl_is_installed(project, tmp_path):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    record = tmp_path / "installed" / "commands-1.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: commands\nVersion: 1\n")
    lines = (f"{name} = {target}\n" for name, target in declared["scrapy.commands"].items())
    (record / "entry_points.txt").write_text("[scrapy.commands]\n" + "".join(lines))
    listed = scrapy(project, "cluster", env=ENVIRONMENT | {"PYTHONPATH": f"{ROOT}:{record.parent}"})
    assert re.search(r"\nt1 +12 .*\(named book\)", listed), listed


def test_a_model_ships_in_an_egg_and_its_repairs_outlive_the_job(project, site, tmp_path):
    (project / "setup.py").write_text(files_in("deployment.md")["setup.py"])
    server, build = tmp_path / "server", [sys.executable, "setup.py", "bdist_egg", "-d"]
    subprocess.run([*build, server / "eggs/shop"], cwd=project, capture_output=True, check=True)
    next(server.glob("eggs/shop/*")).rename(server / "eggs/shop/1.egg")
    site.design = shop.rebuilt
    as_a_job = {"module": "usptotempl.scrapyd_runner", "env": ENVIRONMENT | {"SCRAPY_PROJECT": "shop"}}
    for warnings in (1, 0):
        items, log = crawl(server, site.url, **as_a_job)
        assert (items, log.count("WARNING")) == ({n: book(n) for n in BOOKS}, warnings), log


def test_it_changes_no_other_setting():
    settings = Settings({"EXTENSIONS": {"scrapy.extensions.periodic_log.PeriodicLog": 5}})
    before = settings.copy_to_dict()
    TemplateAddon().update_settings(settings)
    changed = {name for name, value in settings.copy_to_dict().items() if value != before[name]}
    assert (changed, settings["EXTENSIONS"]["scrapy.extensions.periodic_log.PeriodicLog"]) == (
        {"EXTENSIONS", "SPIDER_MIDDLEWARES"},
        5,
    )
