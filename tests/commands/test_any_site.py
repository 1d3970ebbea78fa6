"""`cluster` and `learn`, on pages that are not patents."""

import json
import re
import shutil

import pandas
import pytest

from tests.cli import read_csv, read_jsonl
from tests.commands import shop
from tests.data import DATA, needs_data
from tests.report.samples import read, rows, text
from tests.routing import shop as books
from usptotempl import TemplateModel
from usptotempl.common.errors import BadArgument
from usptotempl.saved.example_files import read_examples


@pytest.fixture(autouse=True)
def saved(cli):
    shop.save(cli.folder / "saved")


def test_cluster_prints_templates_and_changes_routing_only_with_save(cli):
    result = cli("cluster", "saved", "-o", "labels.csv", "--report", "site.html")
    labels = {(row["page"][:4], row["template"]) for row in read_csv(cli.folder / "labels.csv")}
    assert (result.status, labels) == (0, {("book", "t1"), ("shel", "t2")})
    assert "Price: 75%" in result.text
    assert not cli.output.exists()
    assert len(read(cli.folder / "site.html").xpath("//article//iframe")) == 2
    assert cli("cluster", "saved", "--method", "paper", "-k", "3", "--save").status == 0
    model = TemplateModel.load(cli.output / "model.json")
    assert (model.method, len(model.templates)) == ("paper", 3)


def test_learned_rules_are_routed_to_and_survive_a_change_of_method(cli):
    (cli.folder / "examples.json").write_text(json.dumps([{"page": "saved/book1.html", **shop.book(1)[1]}]))
    learned = cli("learn", "examples.json", "--pages", "saved")
    assert learned.status == 0, learned.text
    assert [line.split()[:2] for line in learned.text.splitlines() if line.startswith("price")] == [
        ["price", "75%"]
    ]
    expected = {f"book{n}.html": shop.book(n)[1] for n in range(12)}
    for method in ("structure", "paper"):
        result = cli.pages("saved", "-s", f"TEMPLATE_METHOD={method}")
        records = read_jsonl(result.folder / "records.jsonl")
        assert {
            r["page"]: {field: r[field] for field in ("title", "authors", "price")} for r in records
        } == expected
        assert (result.status, result.summary["extracted"], result.summary["skipped"]) == (0, 12, 4)
    assert read_csv(result.folder / "records.csv")[1]["authors"] == "Author 1-0 | Author 1-1"
    assert "Author 1-0, Author 1-1" in text(read(result.folder / "report.html").get_element_by_id("pages"))


def test_a_page_that_is_cut_off_gives_no_record(cli):
    (site := cli.folder / "site").mkdir()
    for n in range(8):
        html = books.classic(books.book(n))
        (site / f"{n}.html").write_text(html if n else html[: html.index("978-") + 6], "utf-8")
    (cli.folder / "examples.json").write_text(json.dumps([{"page": "site/3.html", **books.book(3)}]))
    assert cli("learn", "examples.json").status == 0
    result, exported = cli.pages("site"), cli("export", "-o", "again")
    assert (result.status, exported.status) == (3, 3)
    assert "0.html: it is cut off" in result.text
    for folder in (result.folder, cli.folder / "again"):
        assert [each["page"] for each in read_jsonl(folder / "records.jsonl")] == [
            f"{n}.html" for n in range(1, 8)
        ]


@pytest.mark.parametrize(("price", "odd"), [(None, "Save £2.00! £57.31"), (float, "£26.00 - £33.00")])
def test_a_price_that_cannot_be_read_is_null_with_a_warning(cli, price, odd):
    (site := cli.folder / "site").mkdir()
    for n, changed in enumerate([{"price": odd}, {"price": "Ask us"}, *[{}] * 10]):
        (site / f"{n}.html").write_text(books.classic(books.book(n) | changed), "utf-8")
    values = books.book(3)
    values["price"] = price(values["price"][1:]) if price else values["price"]
    (cli.folder / "examples.json").write_text(json.dumps([{"page": "site/3.html", **values}]))
    assert cli("learn", "examples.json").status == 0
    result = cli.pages("site")
    assert read_jsonl(result.folder / "records.jsonl")[0]["price"] is None
    assert re.search(r"price is null on 1 page .*/0.html", result.text), result.text


@needs_data
def test_a_page_with_the_markup_and_most_fields_is_not_skipped_in_silence(cli):
    site = DATA / "wild/fields/zyte-johnlewis"
    example = {"page": str(site / "001.html"), "price": "49.00", "sku": "4781720", "brand": "Google"}
    (cli.folder / "examples.json").write_text(json.dumps([example]))
    assert cli("learn", "examples.json", "--pages", str(site)).status == 0
    result = cli.pages(str(site))
    assert (result.status, "007.html" in result.text) == (3, True)


def test_other_kinds_are_skipped_where_the_rules_were_learned_on_one_kind(cli):
    def framed(html):
        menu = "".join(f"<div class='menu-{a}{b}'></div>" for a in "abcdef" for b in "abcdefgh")
        return html.replace("<main", f"{menu}<main")

    (cli.folder / "site/books").mkdir(parents=True)
    for n in range(12):
        html = framed(shop.book(n)[0])
        (cli.folder / f"site/books/{n}.html").write_text(html, encoding="utf-8")
        staff = f"<main class='staff'><h2>Clerk {n}</h2><dl><dt>Desk</dt><dd>{n}</dd></dl></main>"
        (cli.folder / f"site/staff{n}.html").write_text(re.sub("<main.*</main>", staff, html))
    (cli.folder / "examples.json").write_text(json.dumps([{"page": "site/books/1.html", **shop.book(1)[1]}]))
    assert cli("learn", "examples.json", "--pages", "site/books").status == 0
    result = cli.pages("site")
    assert (result.status, result.summary["extracted"], result.summary["skipped"]) == (0, 12, 12)
    assert "which no example has" in read_csv(result.folder / "files.csv")[-1]["reason"]


def test_the_report_of_an_untaught_site_has_its_templates(cli):
    for result in (cli.pages("saved"), cli("report", "--run", "run", folder="report")):
        page = read(result.folder / "report.html")
        assert [row[:2] for row in rows(page.get_element_by_id("template-list"))[1:]] == [
            ["t1", "12"],
            ["t2", "4"],
        ]
        assert len(page.xpath("//article//iframe")) == 2
        assert "0 records from 16 files" in text(page.body)
        assert "16 Pages that no extractor knows To get their fields" in text(page.body)


def test_a_value_that_is_not_on_its_page_is_named(cli):
    (cli.folder / "examples.csv").write_text("page,title\nsaved/book1.html,Tails volume 1\n")
    result = cli("learn", "examples.csv")
    assert result.status == 2
    assert all(words in result.text for words in ("title", "book1.html", "Tales, volume 1"))
    assert not cli.output.exists()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", b'page,title,authors\nsaved/book1.html,"Caf\xc3\xa9, 1",A | B\n'),
        (
            "a.csv",
            b"\xef\xbb\xbfMy examples;;\r\n;;\r\nPage;title;authors\r\n"
            + b"saved\\book1.html;Caf\xc3\xa9, 1;A | B\r\n" * 2,
        ),
        ("a.txt", "page\ttitle\tauthors\t\nsaved/book1.html\tCafé, 1\tA | B\t\n".encode("utf-16")),
        ("a.json", '\ufeff{"saved/book1.html": {"title": "Café, 1", "authors": ["A", "B"]}}'.encode()),
    ],
)
def test_examples_as_people_save_them(cli, name, data):
    (cli.folder / name).write_bytes(data)
    [(page, values)] = read_examples(cli.folder / name, [])
    assert (page.text, values) == (shop.book(1)[0], {"title": "Café, 1", "authors": ["A", "B"]})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("title,price\nx,y\n", "a column named 'page'"),
        ("page,title\nnowhere.html,x\n", "no page nowhere.html"),
        ("page,title\nsaved/book1.html,Tales, volume 1\n", "line 2: more cells"),
        ("page,title\nsaved/book1.html,a\nsaved/book1.html,b\n", "listed twice"),
        ('[{"page": "saved/book1.html"', "not valid JSON"),
    ],
)
def test_bad_examples_name_the_cause(cli, text, words):
    (cli.folder / "examples").write_text(text)
    with pytest.raises(BadArgument, match=words):
        read_examples(cli.folder / "examples", [])


def test_taught_records_export_like_patents(cli):
    (cli.folder / "examples.json").write_text(json.dumps([{"page": "saved/book1.html", **shop.book(1)[1]}]))
    cli("learn", "examples.json", "--pages", "saved")
    crawled = cli.pages("saved")
    shutil.rmtree(cli.folder / "saved")
    formats = [part for name in ("jsonl", "csv", "parquet", "xlsx") for part in ("--format", name)]
    exported = cli("export", "--run", "run", *formats, folder="export")
    assert (exported.status, exported.summary["extracted"]) == (0, 12), exported.text
    for name in ("records.jsonl", "records.csv"):
        assert (exported.folder / name).read_bytes() == (crawled.folder / name).read_bytes()
    titles = sorted(shop.book(n)[1]["title"] for n in range(12))
    assert sorted(pandas.read_parquet(exported.folder / "records.parquet")["title"]) == titles
    assert sorted(pandas.read_excel(exported.folder / "records.xlsx")["title"]) == titles

    for name in ("model.json", "model.taught.json"):
        (cli.output / name).unlink()
    without_rules = cli("export", folder="export")
    assert (without_rules.status, len(without_rules.missing)) == (3, 12), without_rules.text
