"""`usptotempl discover` on saved pages."""

import json
import shutil

import pytest

from tests.cli import read_csv, read_jsonl
from tests.data import DATA, needs_data
from tests.discovery import shop
from tests.report.samples import read, text
from usptotempl import load_rules
from usptotempl.discovery.kinds import kinds_of
from usptotempl.page import Page


@pytest.fixture
def saved(tmp_path):
    shop.save(tmp_path / "saved", toys=8)
    return tmp_path / "saved"


def test_each_kind_gets_a_table_examples_and_a_card(cli, saved, tmp_path):
    result, found = cli("discover", "saved/", "-o", "found/"), tmp_path / "found"
    assert result.status == 0, result.text
    assert "t1: 8 pages, such as toy" in result.text
    assert ["material", "62%"] in (line.split()[:2] for line in result.text.splitlines())
    toys = {row["page"]: row for row in read_jsonl(found / "t1.jsonl")}
    assert {page: row["sku"] for page, row in toys.items()} == {
        f"toy{n}.html": shop.toy(n)["sku"] for n in range(8)
    }
    assert [row["price"] for row in read_csv(found / "t1.csv")] == [row["price"] for row in toys.values()]
    assert [row["title"] for row in read_csv(found / "t2.csv")] == [shop.toy(n)["title"] for n in range(24)]

    card = read(found / "report.html").xpath("//article")[0]
    assert all(each in text(card) for each in ("sku", "62%", shop.toy(0)["sku"]))
    assert "sku" in card.find(".//iframe").get("srcdoc")

    examples = json.loads((found / "t1.examples.json").read_text(encoding="utf-8"))
    edited = [{"page": each["page"], "name": each["title"], "code": each["sku"]} for each in examples]
    (found / "t1.examples.json").write_text(json.dumps(edited), encoding="utf-8")
    assert cli("learn", "found/t1.examples.json", "--name", "product").status == 0
    assert "The rules fit 4 pages" in cli("learn", "found/t2.examples.json", "--name", "shelf").text
    taught = load_rules(tmp_path / "output/model.json", "product").extract(shop.product(30))
    assert taught == {"name": shop.toy(30)["title"], "code": shop.toy(30)["sku"]}

    again = cli("discover", "saved/", "-o", "found/")
    assert "kept as found/edited-1.t1.examples.json" in again.text
    assert json.loads((found / "edited-1.t1.examples.json").read_text()) == edited


def test_a_zip_gives_examples_that_outlive_it_and_a_bad_page_is_named(cli, saved, tmp_path):
    (saved / "zeros.html").write_bytes(bytes(99))
    archive = shutil.make_archive(tmp_path / "site", "zip", saved)
    result = cli("discover", archive)
    assert (result.status, "zeros.html: it is filled with zeros" in result.text) == (3, True)
    (tmp_path / "site.zip").unlink()
    assert cli("learn", "found/t1.examples.json", "--name", "product").status == 0


def test_templates_with_the_same_fields_are_one_kind():
    toys = [(f"t{1 + n % 2}", Page(shop.product(n).encode())) for n in range(12)]
    shelves = [("t3", Page(shop.shelf(n).encode())) for n in range(3)]
    assert [(kind.templates, kind.size) for kind in kinds_of(toys + shelves)] == [
        (["t1", "t2"], 12),
        (["t3"], 3),
    ]


@pytest.mark.parametrize(
    ("pages", "advice"),
    [
        ([], "Give a folder, zip or WARC of HTML pages"),
        ([shop.product(0), shop.product(5)], "Add more pages of this kind"),
        (['<meta http-equiv="refresh" content="0; url=/new">'] * 3, "only send the browser on"),
        (
            [f'<div id="app"></div><script src="/{n}.js"></script>' for n in range(5)],
            "Save them from a browser",
        ),
    ],
)
def test_pages_that_give_no_table_get_advice(cli, tmp_path, pages, advice):
    (tmp_path / "saved").mkdir()
    for number, page in enumerate(pages):
        (tmp_path / f"saved/{number}.html").write_text(page, encoding="utf-8")
    result = cli("discover", "saved")
    assert (result.status, advice in " ".join(result.text.split())) == (2, True), result.text


def test_a_page_s_text_stays_text(cli, tmp_path):
    (tmp_path / "saved").mkdir()
    for number, word in enumerate(shop.WORDS[:5]):
        page = f"<h1>=SUM({word})</h1><p><b>&lt;i&gt;Note:</b> &lt;script&gt;{word}&lt;/script&gt;</p>"
        (tmp_path / f"saved/{number}.html").write_text(page, encoding="utf-8")
    assert cli("discover", "saved").status == 0
    assert read_csv(tmp_path / "found/t1.csv")[0]["title"] == "'=SUM(amber)"
    assert "<script>amber</script>" in text(read(tmp_path / "found/report.html").xpath("//article")[0])


@pytest.mark.parametrize(("notes", "cause"), [("{", "cannot be read"), ('{"format": 99}', "newer release")])
def test_notes_that_cannot_be_read_are_left_alone(cli, saved, tmp_path, notes, cause):
    (tmp_path / "found").mkdir()
    (tmp_path / "found/discovery.json").write_text(notes)
    result = cli("discover", "saved")
    assert (result.status != 0, cause in result.text) == (True, True)
    assert (tmp_path / "found/discovery.json").read_text() == notes


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("kind", ["pypy/post", "rustsec/advisory"])
def test_the_taught_rules_give_the_table_s_values(cli, tmp_path, kind):
    saved = DATA / "wild/templates" / kind
    assert cli("discover", saved).status == 0
    assert cli("learn", "found/t1.examples.json", "--name", "kind").status == 0
    rules = load_rules(tmp_path / "output/model.json", "kind")
    for row in read_jsonl(tmp_path / "found/t1.jsonl"):
        assert rules.extract((saved / row.pop("page")).read_bytes()) == row


def test_a_page_that_gives_no_record_is_named(cli, tmp_path):
    shop.save(tmp_path / "saved", toys=0, shelves=8)
    other = shop.shelf(8).replace("<li", "<section").replace("</li", "</section").replace("card", "tile")
    (tmp_path / "saved/other.html").write_text(
        other.replace("h3", "p").replace("cost", "sum"), encoding="utf-8"
    )
    text = cli("discover", "saved").text
    assert "Nothing was found on 1 page, such as other.html." in text, text
