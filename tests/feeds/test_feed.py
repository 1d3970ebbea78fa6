import csv
import json
import sys
from dataclasses import asdict
from datetime import date, datetime

import openpyxl
import pyarrow.parquet as pq
import pytest

from tests.feeds.samples import cite, full_patent, party
from usptotempl.common.errors import BadArgument, UserError
from usptotempl.feeds import FORMATS, open_records, parquet, xlsx
from usptotempl.patents.record import KEYS, Patent
from usptotempl.patents.tables import open_feed


@pytest.fixture
def feed(tmp_path):
    def write(suffix, *patents):
        path = tmp_path / f"patents.{suffix}"
        with open_feed(path, suffix) as add:
            for patent in patents:
                add(patent)
        return path

    return write


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_sheet(sheet):
    header, *rows = sheet.iter_rows()
    return [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in rows]


def test_json_lines_hold_the_whole_record_on_one_line_for_any_reader(feed):
    patents = [full_patent(title="a\u2028b\u2029c\x85d\x0be µ"), Patent(number="D1")]
    text = feed("jsonl", *patents).read_text("utf-8")
    records = [json.loads(line) for line in text.splitlines()]
    assert records == [asdict(patent) for patent in patents]
    assert tuple(records[1]) == KEYS
    assert "µ" in text


def test_csv_row(feed):
    path = feed("csv", full_patent(), Patent(number="D1"))
    assert path.read_bytes().startswith(b"\xef\xbb\xbfnumber,kind,type,title,")
    full, bare = read_csv(path)
    assert full["abstract"] == 'First paragraph, with "quotes".\n\nSecond paragraph.'
    assert full["inventors"] == "Roe; Ann | Doe; Bo | Ito; Ken"
    assert full["inventor_countries"].split(" | ") == ["US", "", "JP"]
    assert full["cpc"] == "A47J27/21 | A47J31/06"
    assert full["other_references"] == r"Kettles \| Pots, p. 4"
    assert (full["pct"], full["claim_count"], full["depth"]) == ("PCT/JP77/1", "2", "9")
    assert set(KEYS) - set(full) == {"claims", "description", "features"}
    assert {name: cell for name, cell in bare.items() if cell} == {"number": "D1"}


def test_a_long_list_is_cut_between_items_and_its_parallel_columns_with_it(feed):
    patent = full_patent(
        us_citations=[cite(str(3_000_000 + n), "1961-09", f"Inventor number {n}") for n in range(5000)],
        warnings=["earlier"],
    )
    [row] = read_csv(feed("csv", patent))
    numbers, dates, names = (row[f"us_citation{end}"].split(" | ") for end in ("s", "_dates", "_names"))
    assert 1000 < len(numbers) == len(dates) == len(names) < 5000
    assert names[-1] == f"Inventor number {len(names) - 1}"
    assert f"us_citations: only the first {len(names)} of 5000 fit" in row["warnings"]
    assert row["warnings"].count("only the first") == 1
    assert row["warnings"].endswith("earlier")
    assert (len(patent.us_citations), patent.warnings) == (5000, ["earlier"])


def test_parquet_gives_the_records_back(feed):
    patents = [Patent(number="0000001"), full_patent(filing_date="1977-11-30")]
    rows = pq.read_table(feed("parquet", *patents)).to_pylist()
    assert json.loads(json.dumps(rows, default=str)) == [asdict(patent) for patent in patents]


def test_parquet_has_whole_dates_as_dates_and_guesses_no_day(feed):
    [row] = pq.read_table(feed("parquet", full_patent(filing_date="1977-11"))).to_pylist()
    assert (row["issue_date"], row["filing_date"]) == (date(1979, 7, 3), None)
    assert row["warnings"] == ["filing_date is known only as 1977-11"]
    assert row["us_citations"][1]["date"] == "1961-09"


def test_parquet_has_one_schema_whatever_the_data(feed):
    assert pq.read_schema(feed("parquet")) == pq.read_schema(feed("parquet", full_patent()))


def test_parquet_is_written_in_row_groups(feed, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_BYTES", 1000)
    file = pq.ParquetFile(feed("parquet", *(Patent(number=str(n)) for n in range(450))))
    assert file.num_row_groups == 3
    assert file.read()["number"].to_pylist() == [str(n) for n in range(450)]


def test_xlsx_cells_are_typed(feed):
    sheet = openpyxl.load_workbook(
        feed("xlsx", full_patent(publication_date="1899-12-26", terminal_disclaimer=False))
    )["patents"]
    [row] = read_sheet(sheet)
    assert row["terminal_disclaimer"].value is False
    assert row["issue_date"].value == datetime(1979, 7, 3)
    assert [row[name].value for name in ("filing_date", "publication_date")] == ["1977-11", "1899-12-26"]
    assert [row[name].value for name in ("number", "family_id", "claim_count")] == ["4000001", "00123", 2]
    assert row["url"].hyperlink is None
    assert sheet.freeze_panes == "B2"


@pytest.mark.parametrize("title", ["=1+1", "{=A1}", "<r>a & <b></r>", "1979-07-03", "12"])
def test_xlsx_text_stays_text(feed, title):
    [row] = read_sheet(openpyxl.load_workbook(feed("xlsx", full_patent(title=title))).active)
    assert (row["title"].data_type, row["title"].value) == ("s", title)


def test_xlsx_goes_on_in_another_sheet_when_one_is_full(feed, monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 3)
    book = openpyxl.load_workbook(feed("xlsx", *(Patent(number=number) for number in "abcde")))
    found = {sheet.title: "".join(row["number"].value for row in read_sheet(sheet)) for sheet in book}
    assert found == {"patents": "ab", "patents 2": "cd", "patents 3": "e"}


def test_no_records_still_give_a_header(feed):
    assert feed("jsonl").read_bytes() == b""
    assert feed("csv").read_text("utf-8-sig").startswith("number,kind,")
    assert pq.read_table(feed("parquet")).shape == (0, len(KEYS))
    assert openpyxl.load_workbook(feed("xlsx")).active["A1"].value == "number"


@pytest.mark.parametrize("suffix", FORMATS)
def test_half_a_surrogate_pair_loses_no_record(feed, suffix):
    path = feed(suffix, full_patent(inventors=[party("a\ud800b")]))
    read = {
        "jsonl": lambda: json.loads(path.read_bytes())["inventors"][0]["name"],
        "csv": lambda: read_csv(path)[0]["inventors"],
        "parquet": lambda: pq.read_table(path).to_pylist()[0]["inventors"][0]["name"],
        "xlsx": lambda: read_sheet(openpyxl.load_workbook(path).active)[0]["inventors"].value,
    }
    assert read[suffix]() == "a?b"


def test_a_missing_extra_says_how_to_install_it(feed, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "xlsxwriter", None)
    with pytest.raises(UserError, match=r'pip install "\.\[xlsx\]"'):
        feed("xlsx")
    assert not list(tmp_path.iterdir())


def test_unknown_formats_are_named(feed, tmp_path):
    with pytest.raises(BadArgument, match=r"'ods'.*jsonl, csv, parquet, xlsx"):
        feed("ods")
    with pytest.raises(BadArgument, match="'ods'"), open_records(tmp_path / "x", "ods", ["a"]):
        pass


def test_plain_records(tmp_path):
    fields = ["=name", "tags", "features", "absent"]
    for suffix in ("csv", "jsonl"):
        with open_records(tmp_path / suffix, suffix, fields) as write:
            write({"tags": ["a", "b"], "=name": "@x", "features": {"depth": 9}, "other": 1})
    assert read_csv(tmp_path / "csv") == [
        {"'=name": "'@x", "tags": "a | b", "features": '{"depth": 9}', "absent": ""}
    ]
    assert (tmp_path / "jsonl").read_text() == (
        '{"=name": "@x", "tags": ["a", "b"], "features": {"depth": 9}, "absent": null}\n'
    )
