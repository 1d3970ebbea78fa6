"""Records of a listing, from the examples file to the feeds. The pages are invented."""

import json

import pandas

from tests.cli import ENVIRONMENT, read_csv, read_jsonl
from usptotempl.saved.example_files import read_examples


def books(n):
    return [{"title": f"Café {n}-{k}", "link": f"b{n}{k}.html", "price": f"{k}.50"} for k in range(2 + n)]


def save(folder):
    folder.mkdir()
    for n in range(3):
        cards = "".join(
            "<li class='book'><a href='{link}'>{title}</a><p>Coût: {price}</p></li>".format(**b)
            for b in books(n)
        )
        page = f"<html><meta charset='utf-8'><h1>Shelf {n}</h1><ul>{cards}</ul></html>"
        (folder / f"{n}.html").write_text(page, encoding="utf-8")


def test_records_are_nested_in_json_and_a_row_each_in_csv(cli):
    save(cli.folder / "saved")
    example = {"page": "saved/1.html", "title": "Shelf 1", "étagère": "Shelf 1", "books": books(1)[:2]}
    (cli.folder / "examples.json").write_text(json.dumps([example]))
    learned = cli(
        "learn", "examples.json", "--pages", "saved", env=ENVIRONMENT | {"PYTHONIOENCODING": "ascii"}
    )
    assert learned.status == 0, learned.text
    assert all(words in learned.text for words in ("9 records", "books.price", r"\xe9tag", "Warning: fields"))

    crawled = cli.pages("saved")
    assert [page["books"] for page in read_jsonl(crawled.folder / "records.jsonl")] == list(
        map(books, range(3))
    )
    rows = [
        (row["title"], row["books.title"], row["price"]) for row in read_csv(crawled.folder / "records.csv")
    ]
    assert rows == [(f"Shelf {n}", book["title"], book["price"]) for n in range(3) for book in books(n)]

    exported = cli("export", "--format", "parquet", "--format", "xlsx", folder="export")
    assert list(pandas.read_parquet(exported.folder / "records.parquet")["books"][2]) == books(2)
    assert len(pandas.read_excel(exported.folder / "records.xlsx")) == 9


def test_records_in_a_csv_file_of_examples(tmp_path):
    save(tmp_path / "saved")
    rows = "page,shelf,books.title,books.price\nsaved/0.html,A \\| B,Kite,0.50\nsaved/0.html,,Oar,\n"
    (tmp_path / "examples.csv").write_text(rows)
    [(_, values)] = read_examples(tmp_path / "examples.csv", [])
    assert values == {
        "shelf": "A | B",
        "books": [{"title": "Kite", "price": "0.50"}, {"title": "Oar", "price": None}],
    }


def test_a_bare_number_in_json_asks_for_a_number(tmp_path):
    save(tmp_path / "saved")
    (tmp_path / "examples.json").write_text('[{"page": "saved/0.html", "price": 0.50, "size": "0.50"}]')
    assert read_examples(tmp_path / "examples.json", [])[0][1] == {"price": 0.5, "size": "0.50"}
