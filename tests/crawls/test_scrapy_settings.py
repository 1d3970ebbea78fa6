"""Whatever Scrapy's own settings are, `-o` has the run's records, or the exit status says otherwise."""

import json

import pytest

from tests.cli import read_jsonl

OWN = """
from scrapy.exceptions import IgnoreRequest
from scrapy.exporters import JsonLinesItemExporter

class Idle:
    pass

class OnlyHttp:
    def process_request(self, request):
        if not request.url.startswith("http"):
            raise IgnoreRequest

class Choosy(JsonLinesItemExporter):
    def export_item(self, item):
        if item.number.endswith(("0", "2", "4", "6", "8")):
            raise ValueError("an even number")
        super().export_item(item)
"""


@pytest.fixture
def crawl(cli, small_portal):
    (cli.folder / "own.py").write_text(OWN)
    return lambda name, value: cli.crawl(
        small_portal.url,
        "-O",
        "feed.jsonl",
        "-s",
        f"{name}={json.dumps(value)}",
        "-s",
        "CLOSESPIDER_TIMEOUT=30",
    )


def assert_whole(result, cli, portal):
    assert (result.status, result.numbers) == (0, portal.week), result.text
    assert read_jsonl(cli.folder / "feed.jsonl") == result.records
    assert {(record["extractor"], record["template"]) for record in result.records} == {("ppubs", "t1")}


def test_a_scraper_that_is_always_full_takes_every_record(crawl, cli, small_portal):
    assert_whole(crawl("SCRAPER_SLOT_MAX_ACTIVE_SIZE", 1), cli, small_portal)


def test_records_that_never_reach_scrapy_fail_the_run(crawl):
    result = crawl("DOWNLOADER_MIDDLEWARES", {"own.OnlyHttp": 10})
    assert (result.status, "could not be given to Scrapy's feeds" in result.text) == (1, True), result.text


def test_a_record_that_an_exporter_refuses_fails_the_command(crawl, small_portal):
    result = crawl("FEED_EXPORTERS", {"jsonl": "own.Choosy"})
    assert (result.status, "lacks records (ValueError: an even number)" in result.text) == (1, True)
    assert result.numbers == small_portal.week


@pytest.mark.parametrize(
    ("name", "value"),
    [("DOWNLOAD_HANDLERS", {"ftp": None})]
    + [
        (name, {"own.Idle": 300})
        for name in ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS")
    ],
)
def test_the_users_components_are_added_to_ours(crawl, cli, small_portal, name, value):
    assert_whole(crawl(name, value), cli, small_portal)


def test_a_job_folder_and_an_http_cache_are_not_used(cli, small_portal):
    settings = ("JOBDIR=job", "HTTPCACHE_ENABLED=1", f"HTTPCACHE_DIR={cli.folder / 'replies'}")
    result = cli.crawl(small_portal.url, *(word for each in settings for word in ("-s", each)), limit=3)
    assert result.status == 0
    assert not {"job", "replies"} & {path.name for path in cli.folder.iterdir()}
