"""Whole crawls of real pages, over HTTP and from disk."""

import csv
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.cli import content, read_csv, serving
from tests.data import DATA, needs_data
from usptotempl.demo import FolderCatalogue, Portal

pytestmark = needs_data
VERAPAMIL = "((ttl/verapamil or abst/verapamil))"


@pytest.fixture(scope="module")
def index():
    with (DATA / "patft/index.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def replaying(index, overrides=lambda query: None):
    """PatFT as recorded, by URL, under the prefix /mirror."""
    files = {frozenset(parse_qsl(urlsplit(row["url"]).query)): row["file"] for row in index if row["url"]}

    def answer(request):
        url = urlsplit(request.path)
        file = overrides(dict(parse_qsl(url.query))) or files.get(frozenset(parse_qsl(url.query)))
        if url.path != "/mirror/netacgi/nph-Parser" or not file:
            return 404, {}, b""
        return 200, {"Content-Type": "text/html"}, (DATA / "patft" / file).read_bytes()

    return serving(answer)


def test_a_ppubs_crawl_of_the_real_pages_loses_nothing(cli):
    folder = DATA / "ppubs/html"
    numbers = sorted(file.name.split("-")[1] for file in folder.iterdir())
    (cli.folder / "numbers.txt").write_text("\n".join(numbers))
    with Portal(FolderCatalogue(folder)) as portal:
        grants = cli.crawl(portal.url, date="1976-01-01..")
        assert (grants.status, grants.numbers) == (0, [n for n in numbers if len(n) < 11]), grants.text
        everything = cli.crawl(portal.url, numbers="numbers.txt")
        assert (everything.status, everything.numbers) == (0, numbers), everything.text
        assert portal.requests["page"] == 213
        assert portal.requests["document"] <= 12  # each run tries the audit, since none can be had


def test_the_recorded_verapamil_search_loses_nothing(cli, index):
    hits = sorted(row["number"] for row in index if "verapamil" in row["url"] and row["page_type"] == "grant")
    with replaying(index) as mirror:
        first = cli.crawl(f"{mirror.url}/mirror", source="patft", query=VERAPAMIL)
        assert (first.status, first.numbers, len(hits)) == (0, hits, 72), first.text
        records = content(first.records)
        mirror.asked.clear()
        second = cli.crawl(f"{mirror.url}/mirror", source="patft", query=VERAPAMIL)
    assert content(second.records) == records
    assert not [path for path in mirror.asked if "f=G" in path]


def test_patft_error_pages_with_status_200_are_asked_for_again_or_reported(cli, index):
    errors = Counter({"3": 1, "5": 99, "0": 1})  # by rank; 0 is the list

    def overrides(query):
        errors[query.get("r")] -= 1
        return "other/error_process-terminated_32c7aac7.html" if errors[query.get("r")] >= 0 else None

    with replaying(index, overrides) as mirror:
        result = cli.crawl(f"{mirror.url}/mirror", source="patft", query=VERAPAMIL, limit=8)
    assert (result.status, len(result.records), list(result.missing)) == (3, 7, ["10144704"])


def test_patft_single_hit_no_hits_and_bad_query(cli, index):
    def overrides(query):
        if query.get("Query") == "TTL/":
            return "other/error_unparseable-query_16bebe43.html"
        tennis = query.get("f") == "G" and query.get("OS") == "TTL/tennis AND ISD/20100101->20100227"
        return next(row["file"] for row in index if row["number"] == "7658211") if tennis else None

    with replaying(index, overrides) as mirror:
        url = f"{mirror.url}/mirror"
        single = cli.crawl(url, source="patft", query="TTL/tennis AND ISD/20100101->20100227")
        assert (single.status, single.numbers) == (0, ["7658211"]), single.text
        assert sum("f=G" in path for path in mirror.asked) == 1
        none = cli.crawl(url, source="patft", query="CCL/379/56 AND APD/19700101->19950928", run="none")
        assert (none.status, none.records) == (0, [])
        assert "The query sent was: CCL/379/56" in none.text
        bad = cli.crawl(url, source="patft", query="TTL/", run="bad")
        assert bad.status == 2
        assert "unparseable" in bad.text


def test_every_saved_patft_file_is_accounted_for(cli, index):
    result = cli.pages(DATA / "patft")
    files = {row["file"]: row for row in read_csv(result.folder / "files.csv")}
    documents = {row["file"]: row["number"] for row in index if row["page_type"] in ("grant", "application")}
    assert (result.status, result.numbers) == (0, sorted(set(documents.values()))), result.text
    assert result.summary["reused"] == 0
    assert set(files) == {
        str(p.relative_to(DATA / "patft")) for p in (DATA / "patft").rglob("*") if p.is_file()
    }
    for name, row in files.items():
        assert row["status"] in (("extracted", "duplicate") if name in documents else ("skipped",)), row
