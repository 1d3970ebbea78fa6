"""What a released version stored must open whole. The samples are beside the real pages, with a README."""

import csv
import gzip
import json
import re
import shutil

import pytest

from tests.cli import Cli, read_jsonl, serving
from tests.data import DATA, needs_data
from tests.routing.user import crawl, unpacked
from usptotempl.page import Page
from usptotempl.patents.nodes.journal import Journal

pytestmark = needs_data
every_release = pytest.mark.parametrize("release", ["bd03661", "91d5cbe"])


@pytest.fixture
def stored(tmp_path):
    """`stored("91d5cbe/bulk")` is the command line, in a copy of that sample."""

    def copy(name):
        folder = shutil.copytree(DATA.parent / "released" / name, tmp_path / name)
        for path in [folder, *folder.rglob("*")]:
            path.chmod(0o755)
        return Cli(folder)

    return copy


def header(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return next(csv.reader(file))


def assert_keeps(value, released):
    """New keys may follow the old ones, at any depth, and warnings may change."""
    if isinstance(released, dict):
        assert list(value)[: len(released)] == list(released)
        for key in released.keys() - {"warnings"}:
            assert_keeps(value[key], released[key])
    elif isinstance(released, list):
        for item, released_item in zip(value, released, strict=True):
            assert_keeps(item, released_item)
    else:
        assert value == released


@every_release
def test_the_store_and_repaired_rules_export_what_they_did(stored, release):
    cli = stored(f"{release}/demo")
    result = cli("export", "--demo", folder="demo/export")
    with gzip.open(cli.folder / "expected-patents.jsonl.gz", "rt", encoding="utf-8") as file:
        expected = [json.loads(line) for line in file]
    assert any(record["extractor"].startswith("learned:") for record in expected)
    assert_keeps(result.records, expected)
    columns = header(cli.folder / "expected-header.csv")
    assert header(result.folder / "patents.csv")[: len(columns)] == columns


def test_weekly_files_export_what_they_did_and_name_what_they_lack(stored):
    cli = stored("91d5cbe/bulk")
    result = cli("export", folder="export")
    assert result.status == 3, result.text
    assert_keeps(result.records, read_jsonl(cli.folder / "expected-patents.jsonl"))
    assert sorted(result.missing) == ["9027209", "9027210"]


@every_release
def test_taught_rules_give_what_they_did(stored, release):
    cli = stored(f"{release}/shop")
    for _ in ("from the released model", "from the model that this release saved"):
        result = cli.pages("pages")
        assert result.status == 0, result.text
        expected = read_jsonl(cli.folder / "expected-records.jsonl")
        assert read_jsonl(result.folder / "records.jsonl") == expected


@pytest.mark.parametrize("layout", ["before", "after"])
def test_a_repaired_spider_reads_both_layouts(stored, layout):
    cli = stored("91d5cbe/spider")

    def answer(request):
        page = cli.folder / layout / request.path.lstrip("/")
        return (200, {"Content-Type": "text/html"}, page.read_bytes()) if page.exists() else (404, {}, b"")

    with serving(answer) as site:
        result = cli.scrapy("runspider", "spider.py", "-a", f"base={site.url}", "-O", "items.jsonl")
    assert result.status == 0, result.text
    items = sorted(read_jsonl(cli.folder / "items.jsonl"), key=lambda item: item["page"])
    assert items == read_jsonl(cli.folder / "expected-items.jsonl")


def test_a_migrated_memory_keeps_the_values_and_loses_the_pages_text(stored):
    cli = stored("91d5cbe/spider")
    model, memory = cli.folder / "wares.json", cli.folder / "wares.memory.json"
    model.write_text(re.sub(r'("typical": "http[^"]*)', r"\1?token=s3cret", model.read_text()))
    footer = Page((cli.folder / "before/ware-0.html").read_bytes()).root.findtext(".//footer//*").strip()
    assert footer in unpacked(memory.read_text())
    crawl(model, {"/about": "<p>About us"})
    kept = unpacked(model.read_text() + memory.read_text())
    assert ("s3cret" in kept, footer in kept, json.loads(memory.read_text())["format"]) == (False, False, 2)
    assert all(item["name"] in kept for item in read_jsonl(cli.folder / "expected-items.jsonl"))


def test_the_schedule_keeps_its_jobs(stored):
    path = stored("bd03661").folder / "schedule.json"
    jobs = Journal(path, '["usptotempl", null, ["source", "demo"]]').jobs
    assert {day: (job.id[:4], job.complete, job.outcome) for day, job in jobs.items()} == {
        "1979-07-03": ("0123", True, "complete"),
        "1979-07-10": ("fedc", False, None),
    }
