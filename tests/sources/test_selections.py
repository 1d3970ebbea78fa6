"""Periods, several values, cited patents, and the user's own lists. Every list here is invented."""

from datetime import date, datetime

import openpyxl
import pytest

from tests.cli import DAY, read_csv
from tests.feeds.samples import cite, full_patent, party
from usptotempl.common.errors import BadArgument
from usptotempl.demo import Portal, SampleCatalogue
from usptotempl.patents.sources import patft_mirror
from usptotempl.patents.sources.bulk.matching import matches
from usptotempl.patents.sources.date_ranges import parse_ends
from usptotempl.patents.sources.given_numbers import parse_numbers
from usptotempl.patents.sources.number_spellings import numbers_in
from usptotempl.patents.sources.ppubs.query_syntax import build_query, check_searchable
from usptotempl.patents.sources.selection import Selection, spider_arguments

CATALOGUE = SampleCatalogue(per_week=30)
WEEK = CATALOGUE.issued_on(DAY)


def select(*arguments):
    return Selection.parse(spider_arguments(list(arguments)))


@pytest.mark.parametrize(
    ("texts", "first", "last"),
    [
        (["1979-07", "July 1979", "7/1979", "1979/7"], "1979-07-01", "1979-07-31"),
        (["1980-02"], "1980-02-01", "1980-02-29"),
        (["1979", "1979Q1..1979-12"], "1979-01-01", "1979-12-31"),
        (["1979Q3", "1979-q3", "Q3 1979", "1979-07..1979-09"], "1979-07-01", "1979-09-30"),
        (["1979..latest", "1979.."], "1979-01-01", "None"),
    ],
)
def test_periods(texts, first, last):
    assert {tuple(map(str, parse_ends(text))) for text in texts} == {(first, last)}


@pytest.mark.parametrize(("documents", "weekday"), [("grants", 1), ("applications", 3)])
def test_latest_is_one_issue_and_the_run_is_named_for_it(documents, weekday):
    selection = select("date=Latest", f"documents={documents}")
    [day] = selection.dates.issues()
    assert (day.weekday(), 0 <= (date.today() - day).days < 7) == (weekday, True)
    assert selection.run_name.startswith(str(day))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["date=1979Q5"], "not a date"),
        (["date=1979-13"], "not a date"),
        (["date=1975"], "before 1976"),
        (["cpc=A63B,optics"], "'optics' is not a CPC code"),
        (["assignee=Wilson", "assignee="], "holds no name"),
        (["cites=EP1234567"], "cites: 'EP1234567'"),
        (["cites=4159541", "documents=applications"], "list no references"),
        (["cites=" + ",".join(map(str, range(4000001, 4000200)))], "199 search terms"),
        (["query=a.ti.", "query=b.ti."], "takes one value"),
        (["query=(AC/DC).ti. AND TTL/motor"], r'\(AC/DC\).ti. AND "motor".ti.'),
    ],
)
def test_refusals(arguments, words):
    with pytest.raises(BadArgument, match=words):
        check_searchable(select(*arguments))


@pytest.mark.parametrize("query", ["(AC/DC).ti.", "((in/out OR AC/DC) ADJ motor).ti,ab. AND x.clm."])
def test_a_slash_in_a_ppubs_field_is_not_patft_syntax(query):
    check_searchable(selection := select(f"query={query}"))
    assert build_query(selection, None) == query


def test_several_values_in_each_service_s_syntax():
    selection = select(
        "assignee=Acme, Inc.|Bolt", "assignee=Cog", "cpc=a63b, G02B 013/004", "cites=4,159,541;2015/0342550"
    )
    assert build_query(selection, None) == (
        '("Acme, Inc.".asnm. OR "Bolt".asnm. OR "Cog".asnm.) AND (A63B$.cpc. OR "G02B13/004".cpc.) AND '
        '("4159541".urpn. OR "20150342550".urpn. OR "2015/0342550".urpn.)'
    )
    assert patft_mirror.build_query(selection) == (
        '(AN/"Acme, Inc." OR AN/Bolt OR AN/Cog) AND (CPC/A63B$ OR CPC/G02B13/004) AND '
        "(REF/4159541 OR REF/20150342550)"
    )


def test_weekly_files_are_filtered_by_any_value_of_every_argument():
    facts = full_patent(
        assignees=[party("Bolt Co.")],
        inventors=[party("Bell; Ann")],
        cpc=["G02B13/004"],
        us_citations=[cite("4159541")],
    )
    fitting = ["assignee=Acme|Bolt", "inventor=Bob Roe|Ann Bell", "cpc=A63B,G02B", "cites=4000001,4159541"]
    assert matches(select(*fitting), facts)
    for at, other in enumerate(
        ["assignee=Acme|Cog", "inventor=Ann Roe|Bob Bell", "cpc=A63B,G03", "cites=415954"]
    ):
        assert not matches(select(*fitting[:at], other, *fitting[at + 1 :]), facts)


@pytest.mark.parametrize(
    ("number", "texts"),
    [
        (
            "4159541",
            [
                *("U.S. Patent No. 4,159,541", "US Patent 4159541", "United States Patent 4,159,541."),
                *("U.S. Pat. No. 4,159,541 A", "Patent #4159541", "#4159541", "# 4,159,541", "USPN 4159541"),
                *("1. US4159541", "• US‑4159541‑A", "\u200e4159541", "4159541  # for Bob"),
                "https://patents.google.com/patent/US4159541A/en?oq=US5000000",
                "patents.justia.com/patent/4159541",
                "https://www.freepatentsonline.com/4159541.html",
                "https://ppubs.uspto.gov/api/patents/html/US-4159541-A?source=USPAT",
                "https://image-ppubs.uspto.gov/dirsearch-public/print/downloadPdf/4159541",
                "http://patft.uspto.gov/netacgi/nph-Parser?d=PALL&s1=4,159,541.PN.&OS=PN%2F4159541",
                "https://worldwide.espacenet.com/patent/search/family/025326123/publication/US4159541A",
                '=HYPERLINK("https://patents.google.com/patent/US4159541","US4159541")',
            ],
        ),
        ("D252199", ["U.S. Design Patent No. 252,199", "US Patent D252,199", "USD252199S"]),
        ("RE2843", ["RE2843", "Reissue Patent No. 2,843", "U.S. Pat. No. Re. 2,843"]),
        ("PP3823", ["U.S. Plant Patent 3,823", "USPP3823P"]),
        ("20150342550", ["U.S. Patent Application Publication No. 2015/0342550 A1", "US Pub. 20150342550"]),
    ],
)
def test_spellings_are_read_even_on_a_file_s_first_line(tmp_path, number, texts):
    for text in texts:
        (tmp_path / "list.txt").write_text(f"{text}\n5000001\n", encoding="utf-8")
        assert parse_numbers(str(tmp_path / "list.txt")).numbers == [number, "5000001"], text


@pytest.mark.parametrize(
    "text",
    [
        *("JP4159541B2", "Japanese Patent No. 4159541", "4159541 (JP)", "US 05/862,033", "4.16E+06"),
        "US Patent Application No. 12345678",
        "https://patents.google.com/patent/JP4159541B2/en?oq=US4159541",
        "https://shop.example/item/4159541",
        "http://patft.uspto.gov/netacgi/nph-Parser?Query=ref/4159541",
    ],
)
def test_what_is_no_us_number_is_named_as_lost_wherever_it_stands(tmp_path, text):
    assert numbers_in(text) == []
    (tmp_path / "list.txt").write_text(f"{text}\n5000001\n{text}\n")
    given = parse_numbers(str(tmp_path / "list.txt"))
    assert given.numbers == ["5000001"]
    assert [line.place for line in given.lines if line.is_loss] == ["list.txt, line 1", "list.txt, line 3"]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Country,Number\nJP,4159542\nUS,4159541\nEP,1234567\n,4159543\n", ["4159541"]),
        ("Patent No.;Country code\n4159541;U.S.\n4159542;Brazil\nUS4159543;JP\n", ["4159541", "4159543"]),
        ("JP\t4159542\nUS\t4159541\n", ["4159541"]),
        ("Land;Nr\nDE;4159542\nUS;4159541\n", ["4159541"]),
        ("number,assignee country\n4159541,JP\n4159542,US\n", ["4159541", "4159542"]),
        ("Country,Number\nＵＳ,4.159541E+06\nJP,4159542\n", ["4159541"]),
        (
            "search:,https://patents.google.com/?q=a\nid,link\nUS-4159541-A,https://patents.google.com/patent/US4159541A/en\n",
            ["4159541"],
        ),
        ("Patent numbers\n4159541,4159542\n4159543\n", ["4159541", "4159542", "4159543"]),
        ("row,pages,number\n5,120,4159541\n", ["4159541"]),
    ],
)
def test_other_columns(tmp_path, text, numbers):
    (tmp_path / "list.csv").write_text(text)
    given = parse_numbers(str(tmp_path / "list.csv"))
    assert given.numbers == numbers
    assert all(line.numbers or line.is_loss for line in given.lines if line.cells)


def test_each_line_of_a_plain_list_is_read_or_named(tmp_path):
    lines = ["For Bob", "# 4159549 has expired", "4159541,4159542", "JP,4159543", "see above", "4159544 (JP)"]
    (tmp_path / "list.txt").write_text("\n".join(lines))
    given = parse_numbers(f"{tmp_path / 'list.txt'}|D252199")
    assert given.numbers == ["4159541", "4159542", "D252199"]
    named = {int(line.place[-1]): line.is_loss for line in given.lines if line.reason}
    assert named == {1: False, 2: False, 4: True, 5: False, 6: True}


def test_a_workbook_s_rows_come_back_beside_their_records_or_reasons(cli):
    first, second = WEEK[:2]
    book = openpyxl.Workbook()
    rows = [
        ["Wanted for matter 123456"],
        ["Country", "Patent No.", "Title", "Due"],
        ["US", f"U.S. Pat. No. {int(first.number):,}", "@ours", datetime(2026, 3, 1)],
        ["JP", int(WEEK[2].number), "theirs"],
        ["US", 17000001, "a typing error"],
        ["US", "n/a", "pending"],
        ["US", float(first.number), "again"],
        ["US", "=B7+1", "never worked out"],
    ]
    for row in rows:
        book.active.append(row)
    book.create_sheet("More").append([int(second.number)])
    book.save(cli.folder / "list.xlsx")
    with Portal(CATALOGUE) as portal:
        result = cli.crawl(portal.url, numbers="list.xlsx")
    assert (result.status, result.numbers) == (3, sorted([first.number, second.number]))
    assert set(result.missing) == {"17000001", "list.xlsx, Sheet, row 4", "list.xlsx, Sheet, row 8"}
    assert "Passed over list.xlsx, Sheet, row 6: 'n/a'" in result.text
    table = read_csv(result.folder / "numbers.csv")
    assert [(row["Title"], row["status"], row["uspto_title"]) for row in table] == [
        ("", "passed over", ""),
        ("'@ours", "found", first.title),
        ("theirs", "missing", ""),
        ("a typing error", "missing", ""),
        ("pending", "passed over", ""),
        ("again", "found", first.title),
        ("never worked out", "missing", ""),
        ("", "found", second.title),
    ]
    assert (table[1]["Patent No."], table[1]["Due"]) == (rows[2][1], "2026-03-01")
    assert table[1]["template"]
    assert {
        (row["number"], row["template"], row["variant"]) for row in table if row["status"] == "found"
    } == {(row["number"], row["template"], row["variant"]) for row in read_csv(result.folder / "patents.csv")}
    assert ("of JP" in table[2]["reason"], "does not exist" in table[3]["reason"]) == (True, True)
    assert openpyxl.load_workbook(result.folder / "numbers.xlsx").active.max_row == len(table) + 1


def test_a_month_s_patents_of_two_assignees_that_cite_either_of_two(cli):
    month = [patent for day in range(3, 32, 7) for patent in CATALOGUE.issued_on(date(1979, 7, day))]
    citing = [patent for patent in month if patent.assignees and patent.us_citations]
    first = citing[0]
    second = next(
        patent for patent in reversed(citing) if patent.assignees[0].name != first.assignees[0].name
    )
    names = [patent.assignees[0].name for patent in (first, second)]
    cited = [patent.us_citations[0].number for patent in (first, second)]
    expected = {
        patent.number
        for patent in citing
        if {a.name for a in patent.assignees} & set(names)
        and {c.number for c in patent.us_citations} & set(cited)
    }
    with Portal(CATALOGUE) as portal:
        result = cli.crawl(
            portal.url, *(f"-aassignee={n}" for n in names), date="1979-07", cites=",".join(cited)
        )
    assert (result.status, set(result.numbers)) == (0, expected), result.text
