"""What people really type."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from usptotempl.common.errors import BadArgument
from usptotempl.common.output import Output
from usptotempl.patents.sources.date_ranges import DateRange, issue_dates
from usptotempl.patents.sources.given_numbers import parse_numbers
from usptotempl.patents.sources.ppubs.query_syntax import build_query, refuse_patft_syntax
from usptotempl.patents.sources.selection import Selection

DAY = date(1979, 7, 3)
THREE = ["4159541", "D252199", "RE28436"]


@pytest.mark.parametrize(
    "text",
    [
        "1979-07-03",
        "19790703",
        "July 3, 1979",
        "3 Jul 1979",
        "7/3/1979",
        "1979/7/3",
        "Tuesday, 3rd July 1979",
    ],
)
def test_dates_are_read_and_echoed_in_words(text):
    assert str(Selection.parse({"date": text})) == "patents issued on Tuesday 3 July 1979"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1979-07-04", "the nearest are 1979-07-03 and 1979-07-10"),
        ("3/7/1979", "Wednesday 7 March 1979"),
        ("1979-07-04..1979-07-08", "issued on Tuesdays"),
        ("1975-12-30", "before 1976"),
        ("2999-01-01", "in the future"),
        ("1979-08-03..1979-07-03", "reversed"),
        ("1979-02-30", "not a date"),
        ("03.07.1979", "not a date"),
        ("7/3/79", "not a date"),
        ("..1979-07-03", "needs a first day"),
    ],
)
def test_bad_dates_have_their_own_message(text, words):
    with pytest.raises(BadArgument, match=words):
        issue_dates(text)


def test_a_range_stops_at_the_latest_issue_and_keeps_its_name():
    for text in ("2020-01-01..", "2020-01-01..2999-01-01"):
        last = issue_dates(text).last
        assert (last.weekday(), date.today() - last < timedelta(days=7)) == (1, True)
    weekly = Selection.parse({"date": "2020-01-01.."})
    assert (weekly.run_name, str(weekly)) == (
        "2020-01-01_to_latest",
        "patents issued on or after Wednesday 1 January 2020",
    )


@given(st.dates(date(1976, 1, 1), date(2030, 1, 1)), st.integers(14, 4000))
def test_halves_leave_no_day_out(first, days):
    whole = DateRange(first, first + timedelta(days))
    early, late = whole.halves()
    assert (early.first, early.last + timedelta(1), late.last) == (whole.first, late.first, whole.last)
    assert early.issues()
    assert early.issues() + late.issues() == [
        d for n in range(days + 1) if (d := first + timedelta(n)).weekday() == 1
    ]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("4,159,541", ["4159541"]),
        ("US4159541A, US 4159541 A, 04159541", ["4159541"]),
        ("4,159,541,10,000,000", ["4159541", "10000000"]),
        ("4159541 4159542", ["4159541", "4159542"]),
        ("D0668832,Des. 252,199", ["D668832", "D252199"]),
        ("RE28,436;Re. 28436;PP03823", ["RE28436", "PP3823"]),
        ("US 2015/0342550 A1", ["20150342550"]),
    ],
)
def test_numbers(text, numbers):
    assert parse_numbers(text).numbers == numbers


@pytest.mark.parametrize(
    "data",
    [
        b"4,159,541\r\n\r\nDes. 252,199\r\nRE28,436\r\n4159541\r\n",
        b"\xef\xbb\xbfnumber\n4159541\nD252199\nRE28436",
        "Patents\n4159541\nD252199\nRE28436\n".encode("utf-16"),
        b"Wanted in 2026;;\n;;\nRow;Patent No.;Filed\n1;4,159,541;19770301\n;;\n2;D252199;\n3;RE28436",
        b'id,title,us\n1,"Racket, strung",4159541\n2,Chair,"D252,199"\n3,Pump,RE28436\n',
        b"application number\tpatent number\n5774123\t4159541.0\n5774124\tD252199\n5774125\tRE28436\n",
        b"4159541,D252199,RE28436\n",
        b"sep=;\nnumber;note\n4.159.541;M\xfcller\nD252199;\nRE28436;\nTotal;3\n",
    ],
)
def test_files_of_numbers_as_spreadsheets_save_them(tmp_path, data):
    (tmp_path / "wanted.csv").write_bytes(data)
    assert parse_numbers(str(tmp_path / "wanted.csv")).numbers == THREE


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"EP1234567\n", "line 1: 'EP1234567'"),
        (b"a,b,c\nx,4159541,5774123\n", "several columns"),
        (b"PK\x03\x04", "Save it as CSV"),
        (b"", "holds no patent number"),
    ],
)
def test_a_doubtful_file_of_numbers_is_refused(tmp_path, data, words):
    (tmp_path / "wanted.csv").write_bytes(data)
    with pytest.raises(BadArgument, match=words):
        parse_numbers(str(tmp_path / "wanted.csv"))


@pytest.mark.parametrize(
    ("patft", "ppubs"),
    [
        ("TTL/tennis", '"tennis".ti.'),
        ('an/"Wilson Sporting" AND ISD/7/3/1979', '"Wilson Sporting".asnm. AND @PD="19790703"'),
        ("(ABST/aspirin AND APD/20100101->20100227)", '("aspirin".ab. AND @APD>=20100101<=20100227)'),
    ],
)
def test_patft_syntax_is_refused_with_its_ppubs_spelling(patft, ppubs):
    with pytest.raises(BadArgument) as refusal:
        refuse_patft_syntax(patft)
    assert str(refusal.value).endswith(ppubs)
    refuse_patft_syntax(f'{ppubs} AND "TTL/x".ab. AND in/out.ti. AND "B60N2/5628".cpc.')


@given(st.text(st.characters(exclude_characters="|", codec="utf-8"), min_size=1))
def test_a_name_stays_one_phrase_and_names_a_safe_folder(tmp_path_factory, text):
    selection = Selection.parse({"assignee": "x" + text})
    query = build_query(selection, None)
    assert (query[0], query.count('"'), query[-7:], "\\" in query) == ('"', 2, '".asnm.', False)
    output = Output(tmp_path_factory.getbasetemp())
    assert output.run(selection.run_name).parent == output.folder


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["dat=1979-07-03"], "Did you mean date?"),
        (["date=1979-07-04"], "1979-07-03 and 1979-07-10"),
        (["date=1979-07-03", "source=patft"], "PatFT closed in September 2022"),
        (["query=TTL/tennis", "source=demo"], '"tennis".ti.'),
        (["date=1979-07-03", "source=demo", "run=../x"], "cannot name a folder"),
        (["date=1979-07-03", "date=1979-07-10", "source=demo"], "date: it takes one value"),
        (["source=demo"], "Say which patents"),
    ],
)
def test_a_bad_argument_exits_2_and_touches_nothing(cli, arguments, words):
    (cli.folder / "x.json").write_text("kept")
    result = cli("crawl", "uspto", *(f"-a{argument}" for argument in arguments), "-O", "x.json")
    assert (result.status, words in result.text) == (2, True), result.text
    assert [(file.name, file.read_text()) for file in cli.folder.iterdir()] == [("x.json", "kept")]


def test_no_hits_warns_and_shows_the_query_sent(cli, small_portal):
    result = cli.crawl(small_portal.url, date="1979-07-03", query='@PD="1979-07-03"')
    assert (result.status, result.records) == (0, [])
    assert 'The query sent was: @PD="19790703" AND (@PD="1979-07-03")' in result.text


def test_an_inventor_is_searched_with_the_surname_first_too():
    def query(name):
        return build_query(Selection.parse({"inventor": name}), None)

    assert query("Ann Bell") == '("Ann Bell".in. OR "Bell Ann".in.)'
    assert '"Bell, Jr. Ann".in.' in query("Ann Bell, Jr.")
    assert query("Bell; Ann") == '"Bell; Ann".in.'
