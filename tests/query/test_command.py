"""`query`, called in this process."""

import argparse
import json
import socket
import subprocess
import sys
from datetime import date, datetime

import openpyxl
import pyarrow.parquet as pq
import pytest
from scrapy.settings import Settings

from tests.cli import read_csv
from tests.query.shelf import NEXT_WEEK
from usptotempl.commands.query import Command
from usptotempl.common.errors import BadArgument

MIXED = """select '=1+1' as "=a", issue_date, 0.5 as half, sum(2) as two, 1 / 0 as far, ['x', 'y'] as two,
    null as nothing from patents group by all"""


@pytest.fixture
def query(shelf):
    command = Command()
    command.settings = Settings({"USPTO_OUTPUT_DIR": str(shelf.folder)})
    return lambda sql=None, output=None: command.execute(
        argparse.Namespace(sql=sql, output=output, demo=False)
    )


def test_the_table(query, capsys):
    assert (
        query("select name, count(*) as n, chr(27) || chr(10) as raw from assignees group by 1 order by 2")
        == 0
    )
    assert capsys.readouterr() == (
        "name                    n  raw\n"
        "----------------------  -  ---\n"
        "PEG WORKS INCORPORATED  1  \ufffd\n"
        "Peg Works, Inc.         2  \ufffd\n",
        "",
    )
    query("from range(2500)")
    assert capsys.readouterr().out.split()[2:] == [str(n) for n in range(2500)]


def test_the_files(query, tmp_path):
    for suffix in ("CSV", "jsonl", "parquet", "xlsx"):
        assert query(MIXED, tmp_path / f"new/x.{suffix}") == 0
    [row] = read_csv(tmp_path / "new/x.CSV")
    assert list(row) == ["'=a", "issue_date", "half", "two", "far", "two_1", "nothing"]
    assert list(row.values()) == ["'=1+1", "2024-01-09", "0.5", "6", "inf", "x | y", ""]
    row = json.loads((tmp_path / "new/x.jsonl").read_text())
    assert list(row.values()) == ["=1+1", "2024-01-09", 0.5, 6, "inf", ["x", "y"], None]
    assert pq.read_table(tmp_path / "new/x.parquet")["issue_date"].to_pylist() == [date(2024, 1, 9)]
    cells = openpyxl.load_workbook(tmp_path / "new/x.xlsx").active[2]
    assert [cell.value for cell in cells[:4]] == ["=1+1", datetime(2024, 1, 9), 0.5, 6]
    assert cells[0].data_type == "s"


@pytest.mark.parametrize(
    ("sql", "name", "said"),
    [
        ("select titel from patents", "x.csv", 'Binder Error.*"titel"'),
        ("selct 1", "x.csv", "Parser Error"),
        ("select title::int from patents", "x.csv", "Conversion Error"),
        ("select if(range < 300000, '', error('late')) from range(300001)", "x.parquet", "late"),
        ("select [interval 1 day]", "x.parquet", "Cast that column"),
        ("select * from sql", "x.csv", "Catalog Error"),
        ("load './some.duckdb_extension'", "x.csv", "Permission Error"),
        ("select '\udcff'", "x.csv", "not text"),
        (" ", "x.csv", "empty"),
        ("select 1", "x.txt", "ends in .jsonl, .csv"),
        (None, "x.csv", "needs SQL"),
    ],
)
def test_a_fault_leaves_the_earlier_file(query, tmp_path, sql, name, said):
    (tmp_path / name).write_text("earlier")
    with pytest.raises(BadArgument, match=said):
        query(sql, tmp_path / name)
    assert (tmp_path / name).read_text() == "earlier"


def test_no_progress_bar_is_drawn_among_the_rows():
    # In a process of its own, since DuckDB's default depends on how Python was started.
    code = (
        "from usptotempl.patents.query.duck import new_connection;"
        "print(new_connection().sql(\"select current_setting('enable_progress_bar')\").fetchall())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[(False,)]\n"


def test_no_extension_can_come_from_the_network(shelf):
    [(automatic, repository)] = shelf.ask(
        "select current_setting('autoinstall_known_extensions'),"
        " current_setting('custom_extension_repository')"
    )
    assert not automatic
    assert repository
    assert "://" not in repository


@pytest.mark.parametrize(
    "sql",
    [
        "install pegs from '{}'",
        "explain analyze install pegs from '{}'",
        "set custom_extension_repository = '{}'; set autoinstall_known_extensions = true; from read_xlsx('')",
    ],
)
def test_nor_can_the_sql_send_for_one(query, sql):
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        pytest.raises(BadArgument, match="Cannot download"),
    ):
        query(sql.format(f"http://127.0.0.1:{server.getsockname()[1]}"))


def test_a_file_of_the_users_can_be_joined(query, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text("number,note\n11865002,ours\n")
    query("select note, 7::bignum as big from 'mine.csv' join patents using (number)")
    assert capsys.readouterr().out.split()[-2:] == ["ours", "7"]


@pytest.mark.parametrize(("suffix", "is_cut"), [("csv", True), ("xlsx", True), ("jsonl", False)])
def test_a_cut_cell_is_told(query, tmp_path, capsys, suffix, is_cut):
    query("select repeat('x', 20000 * range) from range(4)", tmp_path / f"x.{suffix}")
    assert ("In 2 rows, a value was cut" in capsys.readouterr().err) == is_cut


def test_front_pages_make_no_complete_date(query, shelf, capsys):
    shelf.add_week(NEXT_WEEK, {"11870001": {"front": True}}, front=True)
    query()
    assert capsys.readouterr().out.endswith("2024-01-16        1  incomplete: 1 front page only\n")
    assert query("from claims") == 0
    assert "Front page only, with no claims or description: 1 patent." in capsys.readouterr().err


def test_the_overview_and_the_status(query, shelf, capsys):
    shelf.add_week(NEXT_WEEK, {"11870001": {}}, missing=["11870002"])
    assert query() == 0
    lines = capsys.readouterr().out.splitlines()
    assert "classes    number, position:bigint, scheme, code, section, subclass" in lines
    assert lines[-2:] == ["2024-01-09        3  complete", "2024-01-16        1  incomplete: 1 missing"]
    assert query("select 1") == 3
    assert "11870002" in capsys.readouterr().err
