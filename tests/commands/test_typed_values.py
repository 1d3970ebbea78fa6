"""Types, from an examples file to every feed and through a repair."""

import json
from datetime import date, datetime

import openpyxl
import pyarrow.parquet as pq
import pytest

from tests.cli import read_csv, read_jsonl
from tests.routing.user import crawl, teach

NUMBERS = range(14)


def toy(n):
    return {
        "title": f"Toy {'abcdefghijklmn'[n] * 3}",
        "price": 1299.5 + n,
        "stock": 7 * ((n + 1) % 4),
        "added": f"2012-08-{n + 8:02}",
        "on_sale": n % 3 == 0,
    }


def classic(values):
    badge, day = "<em class=onsale>Sale!</em>" * values["on_sale"], date.fromisoformat(values["added"])
    return (
        f"<html><body><main class='toy'><h1>{values['title']}</h1>{badge}"
        f"<p class='price'>${values['price']:,.2f}</p><p>In stock: {values['stock']}</p>"
        f"<p class='added'>{day:%b %d, %Y}</p></main></body></html>"
    )


def rebuilt(values):
    badge, day = "<div class=ribbon>Sale</div>" * values["on_sale"], date.fromisoformat(values["added"])
    amount = f"{values['price']:,.2f}".translate(str.maketrans(",.", ".,"))
    return (
        f"<html><body><section id='app'><div class='hero'><h2>{values['title']}</h2></div>"
        f"<dl><dt>Left</dt><dd>{values['stock']}</dd><dt>Since</dt><dd>{day:%d/%m/%Y}</dd>"
        f"<dt>Cost</dt><dd>{amount} $</dd></dl>{badge}</section></body></html>"
    )


@pytest.fixture
def saved(cli):
    (cli.folder / "saved").mkdir()
    for n in NUMBERS:
        (cli.folder / f"saved/{n:02}.html").write_text(classic(toy(n)))
    return cli


def without_provenance(rows):
    return [{key: value for key, value in row.items() if key not in ("page", "template")} for row in rows]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps([{"page": "saved/00.html", **toy(0)}])),
        (
            "a.csv",
            "page,title,price,stock:number,added,on_sale\nsaved/00.html,Toy aaa,1299.5,7,2012-08-08,TRUE\n",
        ),
        (
            "a.csv",
            "page;title;price;stock: Number;added;on_sale\r\n"
            "saved/00.html;Toy aaa;1299,5;7;2012-08-08;true\r\n",
        ),
    ],
)
def test_an_examples_file_gives_types(saved, name, text):
    (saved.folder / name).write_text(text)
    learned = saved("learn", name, "--pages", "saved")
    assert (learned.status, "Warning" in learned.text, saved("check", name).status) == (0, False, 0), (
        learned.text
    )
    result = saved.pages("saved")
    rows = without_provenance(read_jsonl(result.folder / "records.jsonl"))
    assert (result.status, json.dumps(rows)) == (0, json.dumps(list(map(toy, NUMBERS))))


def test_a_cell_that_its_page_prints_stays_text_and_a_bad_one_is_named(saved):
    (saved.folder / "a.csv").write_text("page,stock\nsaved/00.html,7\n")
    assert saved("learn", "a.csv").status == 0
    assert read_jsonl(saved.pages("saved").folder / "records.jsonl")[1]["stock"] == "14"
    (saved.folder / "a.csv").write_text("page,stock:number\nsaved/00.html,seven\n")
    refused = saved("learn", "a.csv")
    assert (refused.status, "'seven' will not do" in refused.text) == (2, True)


def test_types_reach_every_format(saved):
    (saved.folder / "a.json").write_text(json.dumps([{"page": "saved/00.html", **toy(0)}]))
    saved("learn", "a.json")
    saved.pages("saved")
    folder = saved(
        "export", "--format", "parquet", "--format", "xlsx", "--format", "csv", folder="export"
    ).folder
    expected = toy(3) | {"added": date(2012, 8, 11)}
    table = pq.read_table(folder / "records.parquet")
    assert list(map(str, table.schema.types[2:6])) == ["double", "int64", "date32[day]", "bool"]
    assert without_provenance(table.to_pylist())[3] == expected
    row = list(openpyxl.load_workbook(folder / "records.xlsx").active.values)[4]
    assert (row[1:5], row[5] is True) == (("Toy ddd", 1302.5, 0, datetime(2012, 8, 11)), True)
    assert list(read_csv(folder / "records.csv")[3].values())[2:6] == ["1302.5", "0", "2012-08-11", "true"]


def test_a_page_past_the_limit_on_cells_costs_only_itself(cli):
    def table(rows, spans=""):
        cells = "".join(f"<tr><td {spans}>Part {k}</td><td>{k}.50</td></tr>" for k in range(rows))
        return f"<table><tr><th>Name</th><th>Cost</th></tr>{cells}</table>"

    (cli.folder / "saved").mkdir()
    (cli.folder / "saved/plain.html").write_text(table(4))
    (cli.folder / "saved/huge.html").write_text(table(600, "rowspan=60000 colspan=1000"))
    parts = [{"name": "Part 0"}, {"name": "Part 1"}]
    (cli.folder / "a.json").write_text(json.dumps([{"page": "saved/plain.html", "parts": parts}]))
    cli("learn", "a.json")
    result = cli.pages("saved")
    assert (result.status, list(result.missing), result.summary["extracted"]) == (3, ["huge.html"], 1)


def test_a_repair_keeps_the_types_and_learns_the_new_spellings(tmp_path):
    def site(design):
        return {f"/toys/{n}": design(toy(n)) for n in NUMBERS}

    teach(model := tmp_path / "model.json", [(classic(toy(0)), toy(0))], name="toy")
    for design, alarms in ((classic, []), (classic, []), (rebuilt, [True]), (rebuilt, [])):
        result = crawl(model, site(design))
        assert json.dumps(list(result.values.values())) == json.dumps(list(map(toy, NUMBERS)))
        assert [alarm.is_repaired for alarm in result.alarms] == alarms
