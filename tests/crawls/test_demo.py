"""The main job, on the demo portal."""

import fcntl
import json
import os
import pty
import re
import struct
import termios
from contextlib import suppress
from xml.etree import ElementTree

from tests.cli import DAY, DEMO, read_csv, read_jsonl
from tests.demo.faults import Failure, Faults
from usptotempl import TemplateModel
from usptotempl.demo import SampleCatalogue
from usptotempl.patents.record import KEYS


def test_the_demo_gives_819_whole_records_and_a_second_run_routes_by_the_model(cli, first_demo):
    first = first_demo
    truth = {patent.number: patent for patent in SampleCatalogue().issued_on(DAY)}
    records = first.records
    assert (first.status, len(records), len(truth)) == (0, 819, 819), first.text
    for record in records:
        patent = SampleCatalogue().get(record["number"])
        assert list(record) == list(KEYS)
        assert (record["title"], record["issue_date"]) == (patent.title, "1979-07-03")
        assert [party["name"] for party in record["inventors"]] == [party.name for party in patent.inventors]
        assert [party["name"] for party in record["assignees"]] == [party.name for party in patent.assignees]
        assert len(record["claims"]) == len(patent.claims)
        assert (record["source"], record["routed_by"]) == ("demo", "probe")
        assert record["warnings"][0].startswith("sample")
        assert record["template"]
        assert record["features"]["edges"] == record["features"]["nodes"] - 1
    assert [row["number"] for row in read_csv(first.folder / "patents.csv")] == [r["number"] for r in records]
    counts = {
        key: first.summary[key] for key in ("complete", "expected", "fetched", "reused", "new", "missing")
    }
    assert counts == {
        "complete": True,
        "expected": 819,
        "fetched": 819,
        "reused": 0,
        "new": 819,
        "missing": [],
    }
    assert "invented samples" in first.text
    assert len(first.text.splitlines()) < 10
    assert not (cli.output / "store.sqlite").exists()

    second = cli(*DEMO, folder="demo/1979-07-03")
    assert (second.status, second.summary["fetched"], second.summary["reused"]) == (0, 0, 819)
    assert {record["routed_by"] for record in second.records} == {"model"}
    assert [record["template"] for record in second.records] == [record["template"] for record in records]


def test_the_papers_method_makes_five_templates_and_a_rerun_asks_for_no_page(cli, small_portal):
    first = cli.crawl(small_portal.url, "-s", "TEMPLATE_METHOD=paper")
    model = TemplateModel.load(cli.output / "model.json")
    assert (first.status, model.method, len(first.summary["templates"])) == (0, "paper", 5)
    assert small_portal.requests["page"] == 40

    second = cli.crawl(small_portal.url)
    assert (small_portal.requests["page"], small_portal.requests["document"]) == (40, 5 + 1)  # audits
    assert {record["routed_by"] for record in second.records} == {"model"}
    assert (second.summary["method"], second.summary["new"]) == ("paper", 0)

    changed = cli.crawl(small_portal.url, "-s", "TEMPLATE_METHOD=structure", limit=2)
    [template] = TemplateModel.load(cli.output / "model.json").templates.values()
    assert (changed.summary["limited"], changed.status, template.size) == (True, 0, 40)


def test_a_new_count_takes_effect_even_in_a_small_crawl(cli, small_portal):
    assert cli.crawl(small_portal.url, "-s", "TEMPLATE_METHOD=paper").status == 0
    assert cli.crawl(small_portal.url, "-s", "TEMPLATE_COUNT=4", limit=2).status == 0
    sizes = [each.size for each in TemplateModel.load(cli.output / "model.json").templates.values()]
    assert (len(sizes), sum(sizes)) == (4, 40)


def test_extra_feeds_have_clean_values(cli, small_portal):
    feeds = [part for name in ("json", "jsonl", "csv", "xml") for part in ("-O", f"x.{name}")]
    result = cli.crawl(small_portal.url, *feeds)
    assert result.status == 0
    assert (result.numbers, {record["template"] for record in result.records}) == (small_portal.week, {"t1"})
    assert (
        json.loads((cli.folder / "x.json").read_text())
        == read_jsonl(cli.folder / "x.jsonl")
        == result.records
    )
    assert (cli.folder / "x.csv").read_bytes() == (result.folder / "patents.csv").read_bytes()
    rows = read_csv(cli.folder / "x.csv")
    assert sorted(row["number"] for row in rows) == small_portal.week
    assert not any("{'" in cell or cell == "None" for row in rows for cell in row.values())
    assert (
        sorted(node.text for node in ElementTree.parse(cli.folder / "x.xml").findall("*/number"))
        == small_portal.week
    )


def test_details_settle_countries_and_citation_dates(cli, small_portal):
    assert any(
        citation["date"] is None
        for r in cli.crawl(small_portal.url).records
        for citation in r["us_citations"]
    )
    result = cli.crawl(small_portal.url, details="json")
    assert (result.status, small_portal.requests["page"], small_portal.requests["document"]) == (0, 40, 40)
    for record in result.records:
        patent = small_portal.catalogue.get(record["number"])
        assert [party["country"] for party in record["inventors"]] == [
            party.country for party in patent.inventors
        ]
        assert [c["date"][:7] for c in record["us_citations"]] == [
            f"{c.date:%Y-%m}" for c in patent.us_citations
        ]
        assert record["extractor"] == "ppubs"


def test_the_json_document_stands_in_for_an_absent_page_until_it_is_back(cli, small_portal):
    absent = small_portal.week[:2]
    small_portal.faults = Faults(failures=[Failure("404", numbers=absent)])
    result = cli.crawl(small_portal.url)
    assert (result.status, result.numbers) == (0, small_portal.week)
    assert [r["number"] for r in result.records if r["extractor"] == "ppubs-json"] == absent
    small_portal.faults = Faults()
    assert {record["extractor"] for record in cli.crawl(small_portal.url).records} == {"ppubs"}
    assert small_portal.requests["page"] == 42


def test_arguments_combine(cli, small_portal):
    week = [small_portal.catalogue.get(number) for number in small_portal.week]
    wanted = [
        p.number for p in week if any("Wilson" in party.name for party in p.assignees) and "ennis" in p.title
    ]
    result = cli.crawl(small_portal.url, date="July 3, 1979", assignee="Wilson", query='"tennis".ti.')
    assert wanted
    assert (result.status, result.numbers) == (0, wanted)


def test_numbers_that_have_no_text_are_missing_with_the_reason(cli):
    numbers = "numbers=4,159,541,Des. 252,199,PP04435,RE28436,4160700"
    result = cli("crawl", "uspto", "-a", numbers, "-a", "source=demo", "-a", "run=run", folder="demo/run")
    assert (result.status, result.numbers) == (3, ["4159541", "D252199", "PP4435"])
    assert "only as a scan" in result.missing["RE28436"]
    assert "does not exist" in result.missing["4160700"]


def test_a_terminal_gets_a_progress_bar_with_the_time_left(cli, small_portal):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 100, 0, 0))
    process = cli.start(*cli.crawl_command(small_portal.url, rate=2400), stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    assert cli.finish(process).status == 0
    assert re.search(rb"\d+/40 \[\d\d:\d\d<\d\d:\d\d", shown)
