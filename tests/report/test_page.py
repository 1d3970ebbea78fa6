import csv
import io
import re
from urllib.request import urlopen

import pytest
from lxml import html

from tests.feeds.samples import party
from tests.report.samples import features, patent, report_of, rows, summary, text, write
from usptotempl.page import Page
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.organizations import Spelling
from usptotempl.patents.record import Patent
from usptotempl.patents.report import Report
from usptotempl.templates import Match, TemplateModel

SCRIPT = "\"><script>alert(1)</script><img src=x onerror='alert(1)'>{{ 7 * 7 }}"


@pytest.mark.parametrize(
    ("facts", "verdict"),
    [
        ({"proven": True, "expected": 1200, "extracted": 1200}, "Complete 1,200 of 1,200 expected records"),
        (
            {"proven": True, "limited": True, "expected": 9, "extracted": 1},
            "Complete, up to the limit 1 of 9",
        ),
        (
            {"expected": 3, "extracted": 3, "partial": 1},
            "Incomplete 3 of 3 expected records extracted. 1 read",
        ),
        ({"extracted": 2}, "Incomplete 2 records extracted. The list of what to fetch is not proven whole."),
        ({"error": "A sign-in is needed."}, "Failed A sign-in is needed."),
    ],
)
def test_the_verdict_comes_first(tmp_path, facts, verdict):
    first = text(write(tmp_path, [], **facts).find(".//main")[0])
    assert first.startswith(verdict)
    assert ("Nothing is missing" in first) == verdict.startswith("Complete 1,200")


@pytest.mark.parametrize("source", ["demo", "ppubs"])
def test_invented_samples_say_so_at_the_top(tmp_path, source):
    assert text(write(tmp_path, [], source=source).body).startswith("Invented samples") == (source == "demo")


def test_blocks_and_variants(tmp_path):
    block_sets = [{"Inventor:", "Assignee:"}] * 2 + [{"Inventor:", "Assignee:", "Priority"}, {"Inventor:"}]
    patents = [patent(0, variant=Match("t1", 0, blocks).variant) for blocks in block_sets]
    page = write(tmp_path, [*patents, patent(0, template="t2", variant=Match("t2", 0, set()).variant)])
    [card] = page.xpath("//details[starts-with(@id, 'blocks-')]")
    assert rows(card)[1:] == [
        ["Block", "Pages", "", "2", "1", "1"],
        ["Assignee:", "75%", "", "●", "●", "·"],
        ["Priority", "25%", "", "·", "●", "·"],
    ]
    assert text(card).endswith("On all of these pages: Inventor:")
    assert [row[:6] for row in rows(page.get_element_by_id("template-list"))[1:]] == [
        ["t1", "4", "", "4", "ppubs", "3"],
        ["t2", "1", "", "1", "ppubs", "1"],
    ]


def test_the_typical_page_goes_by_its_patent_number(tmp_path):
    model = TemplateModel.fit([Page(b"<p>one</p>", url="https://a.invalid/1")])
    patents = [patent(n, url=f"https://a.invalid/{n}", template=model.labels[0]) for n in range(3)]
    assert rows(write(tmp_path, patents, model).get_element_by_id("template-list"))[1][-1] == "4000001"


def test_fill_rates_never_round_away_an_exception(tmp_path):
    page = write(tmp_path, [patent(0)], fill_rates={"t1": {"title": 0.999, "pct": 0}, "t2": {"title": 1}})
    assert rows(page.get_element_by_id("fill-rates")) == [
        ["", "title", "pct"],
        ["t1", ">99", "0"],
        ["t2", "100", "–"],
    ]


def test_the_top_assignees_are_organizations(tmp_path):
    names = [["Peg Co.", "PEG COMPANY"], ["Peg Co."], ["Old Peg"], ["Other"]]
    report = report_of(Patent(number="1", assignees=list(map(party, each))) for each in names)
    aliases = {Spelling.of("Old Peg"): "Peg Co.", Spelling.of("Peg Co."): "Peg Co."}
    report.write(tmp_path / "report.html", summary(), aliases)
    page = html.parse(tmp_path / "report.html").getroot()
    assert rows(page.get_element_by_id("assignees")) == [["Peg Co.", "", "3"], ["Other", "", "1"]]


def test_a_patent_counts_once_for_an_assignee_or_a_class(tmp_path):
    first = Patent(
        number="1", assignees=[party("B"), party("B")], cpc=["G02B13/004", "G02B9/62"], uspc=["2/1"]
    )
    second = Patent(number="2", assignees=[party("A"), party("B")], cpc=["H04N23/55", "G02B1/04"])
    page = write(tmp_path, [first, second])
    assert rows(page.get_element_by_id("assignees")) == [["B", "", "2"], ["A", "", "1"]]
    assert rows(page.get_element_by_id("cpc")) == [["G02B", "", "2"], ["H04N", "", "1"]]
    assert rows(page.get_element_by_id("uspc")) == [["2", "", "1"]]


@pytest.mark.parametrize(
    ("patents", "panels"),
    [
        ([], []),
        ([patent(0)], ["k = 1"]),
        ([patent(0)] * 30, ["k = 1"]),
        ([patent(0), patent(1)], ["k = 2"]),
        ([patent(n) for n in range(3)], ["k = 3"]),
        ([patent(0, features=features(1, 0, 1)), patent(1, features=features(900_000, 5000))], ["k = 2"]),
    ],
)
def test_few_or_identical_pages(tmp_path, patents, panels):
    page = write(tmp_path, patents)
    assert [text(caption) for caption in page.xpath("//*[@id='figure3']//figcaption")] == panels
    assert not {"nan", "inf", "None"} & set(re.findall(r"[a-zA-Z]+", html.tostring(page, encoding="unicode")))
    assert all(page.get_element_by_id(link[1:]) is not None for link in page.xpath("//nav/a/@href"))


def test_a_large_run_says_what_it_leaves_out(tmp_path, monkeypatch):
    monkeypatch.setattr("usptotempl.report.search_table.SEARCHED_ROWS", 1500)
    monkeypatch.setattr("usptotempl.report.tally.CLUSTERED_PAGES", 1200)
    page = write(tmp_path, (patent(n) for n in range(2000)))
    listed = rows(page.get_element_by_id("patents"))[1:]
    assert [row[0] for row in listed] == [str(4_000_000 + n) for n in range(1000)]
    assert listed[7][1:4] == ["Sample kettle with 7 spouts", "1979-07-03", "Roe; Ann +1"]
    assert "The first 1,000 of 2,000 patents" in text(page.body)
    assert "The search covers the first 1,500 of 2,000 patents" in text(page.body)
    assert "on a random 1,200 of this run’s 2,000 pages" in text(page.body)
    assert len(page.xpath("//template[@data-rows]")) == 3
    for legend in page.find_class("legend"):
        assert sum(int(key[0].tail.replace(",", "")) for key in legend) == 1200
    assert len(page.find_class("legend")) == 4
    assert (tmp_path / "report.html").stat().st_size < 500_000


def test_text_from_pages_stays_text(tmp_path):
    model = TemplateModel.fit(["<p>one</p>"])
    [template] = model.templates.values()
    hostile = patent(
        0,
        number=SCRIPT,
        title=SCRIPT,
        url="javascript:alert(2)",
        inventors=[party(SCRIPT)],
        assignees=[party(SCRIPT)],
        uspc=[SCRIPT],
        template=template.id,
        variant=SCRIPT,
        warnings=[f"partial: {SCRIPT}"],
    )
    page = write(
        tmp_path,
        [
            hostile,
            patent(1, template=template.id),
            patent(2, number=f"https://a.invalid/{SCRIPT}", template=None),
        ],
        model,
        **dict.fromkeys(["run", "source", "selection", "error", "finished_at"], SCRIPT),
        missing=[Gap(GapKind.UNREAD, SCRIPT, "javascript:alert(1)")],
        changes=[SCRIPT],
        fill_rates={SCRIPT: {SCRIPT: 1}},
    )
    assert rows(page.get_element_by_id("patents"))[1][1] == SCRIPT
    assert not page.xpath("//script[contains(., 'alert(')] | //img | //link | //@src | //@onerror")
    links = {link for link in page.xpath("//@href") if not link.startswith(("#", "data:text/csv;"))}
    assert links == set()


def test_pages_that_are_not_patents(tmp_path):
    report = Report()
    report.add_page("a.html", Match("t1", 0), features(20, 10))
    report.add_page("b\udcff.html", Match("t1", 0), features(30, 15))
    report.write(tmp_path / "report.html", summary())
    page = html.document_fromstring((tmp_path / "report.html").read_text("utf-8"))
    assert page.xpath("//section/@id") == ["verdict", "templates", "pages", "paper"]
    assert rows(page.get_element_by_id("table1"))[1:] == [
        ["a.html", "20", "10", "19", "9", "11"],
        ["b?.html", "30", "15", "29", "9", "16"],
    ]


def test_the_download_links_hold_the_same_tables_as_the_files(tmp_path):
    patents = [patent(0, number="=1+1"), patent(1)]
    report_of(patents).write_tables(tmp_path / "tables")
    links = write(tmp_path, patents).find_class("download")
    saved = {link.get("download"): urlopen(link.get("href")).read() for link in links}
    assert saved == {path.name: path.read_bytes() for path in (tmp_path / "tables").iterdir()}
    first = next(csv.DictReader(io.StringIO(saved["table1-features.csv"].decode("utf-8-sig"))))
    assert first["page"] == "'=1+1"
