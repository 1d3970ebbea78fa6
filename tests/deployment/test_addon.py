"""The add-on, in the separate project of docs/deployment.md, crawling real pages over loopback."""

import csv
import json
import re
import subprocess
import sys

from scrapy.settings import Settings

from tests.cli import ENVIRONMENT, ROOT, read_jsonl, serving
from tests.data import DATA, needs_data
from usptotempl.addon import TemplateAddon

NO_LISTENERS = ("-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0")


def write_the_manuals_project(folder):
    files = re.findall(r"```\w+\n# (\S+)\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)
    assert [name for name, _ in files] == ["scrapy.cfg", "settings.py", "shop_spider.py"]
    for name, text in files:
        (folder / name).write_text(text)


def crawl(folder, url):
    command = [sys.executable, "-m", "scrapy", "crawl", "shop", "-a", f"start_url={url}", "-O", "items.jsonl"]
    done = subprocess.run(
        [*command, "-L", "INFO", *NO_LISTENERS], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True
    )
    assert "ERROR" not in done.stderr, done.stderr
    return read_jsonl(folder / "items.jsonl")


@needs_data
def test_another_project_gets_templates_callbacks_and_learned_fields(cli):
    books = sorted((DATA / "sites/books_toscrape/product").iterdir())
    others = sorted((DATA / "sites/javadoc_jsoup/package-tree").iterdir())
    pages = {f"/{n}.html": file for n, file in enumerate(books + others)}
    with (DATA / "sites/fields.tsv").open(encoding="utf-8") as file:
        rows = [
            row
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            if row["field"] == "title"
        ]
    titles = {DATA / "sites" / row["path"]: json.loads(row["values_json"]) for row in rows}

    def answer(request):
        if request.path == "/":
            return (
                200,
                {"Content-Type": "text/html"},
                "".join(f'<a href="{path}">.</a>' for path in pages).encode(),
            )
        return (
            (200, {"Content-Type": "text/html"}, pages[request.path].read_bytes())
            if request.path in pages
            else (404, {}, b"")
        )

    write_the_manuals_project(cli.folder)
    with serving(answer) as site:
        assert {item["template"] for item in crawl(cli.folder, site.url)} == {None}
        (cli.folder / "examples.json").write_text(
            json.dumps([{"page": str(books[0]), "title": titles[books[0]][0]}])
        )
        assert cli("learn", "examples.json", "-s", "TEMPLATE_MODEL=.scrapy/templates/shop.json").status == 0
        items = {pages.get(item["url"].removeprefix(site.url)): item for item in crawl(cli.folder, site.url)}
    assert all(items[book]["title"] in titles[book] for book in books)
    assert {items[other]["template"] for other in others} == {"t2"}


def test_it_changes_no_other_setting():
    settings = Settings({"EXTENSIONS": {"scrapy.extensions.periodic_log.PeriodicLog": 5}})
    before = settings.copy_to_dict()
    TemplateAddon().update_settings(settings)
    changed = {name for name, value in settings.copy_to_dict().items() if value != before[name]}
    assert (changed, settings["EXTENSIONS"]["scrapy.extensions.periodic_log.PeriodicLog"]) == (
        {"EXTENSIONS", "SPIDER_MIDDLEWARES"},
        5,
    )
