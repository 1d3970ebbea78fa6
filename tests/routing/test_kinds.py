"""A name is a kind of page: it owns its rules, and any number of templates."""

import json
import re
import shutil

import pytest

from tests.cli import read_jsonl
from tests.routing import shop
from tests.routing.shop import book, books, classic, jobs
from tests.routing.user import crawl, teach
from usptotempl import TemplateModel, load_rules

NUMBERS = range(16)
JOB = [(shop.job(1), {"role": "Packer birch", "pay": "£21.00"})]
BOOK = [(classic(book(0)), book(0))]


def blocks(name, count):
    return "".join(
        f'<div class="{name}-{word}"><p class="{word}-{name}"></p></div>' for word in shop.WORDS[:count]
    )


def two_layouts(values):
    extra = blocks("gallery" if int(values["price"][1:3]) % 2 else "reviews", 9)
    return classic(values).replace("</article>", f"{extra}</article>")


def in_big_frame(site):
    return {path: html.replace("<main", blocks("menu", 15) * 3 + "<main") for path, html in site.items()}


def named(result, name):
    return {path: result.values[path] for path, own in result.names.items() if own == name}


def expected(numbers=NUMBERS):
    return {f"/books/{n}": book(n) for n in numbers}


@pytest.fixture
def model(tmp_path):
    return tmp_path / "model.json"


def test_one_example_takes_both_templates_of_its_kind(model):
    teach(model, [(two_layouts(book(0)), book(0))], name="book")
    for _ in ("first crawl", "second crawl"):
        result = crawl(model, jobs() | books(two_layouts, NUMBERS))
        assert (named(result, "book"), result.alarms) == (expected(), [])
    assert len(TemplateModel.load(model).templates) == 3


def test_saved_pages_of_both_templates_give_records(cli):
    (cli.folder / "saved").mkdir()
    for n, html in enumerate((books(two_layouts, NUMBERS) | jobs()).values()):
        (cli.folder / f"saved/{n}.html").write_text(html)
    (cli.folder / "examples.json").write_text(json.dumps([{"page": "saved/0.html", **book(0)}]))
    assert cli("learn", "examples.json").status == 0
    for result in (cli.pages("saved"), cli("export", folder="export")):
        titles = {row["page"]: row["title"] for row in read_jsonl(result.folder / "records.jsonl")}
        assert (result.status, titles) == (0, {f"{n}.html": book(n)["title"] for n in NUMBERS})


def test_a_second_name_leaves_the_first_its_pages(model):
    site = in_big_frame(books(classic, NUMBERS) | jobs())
    teach(model, [(site["/books/0"], book(0))], name="book")
    teach(model, [(site["/jobs/1"], JOB[0][1])], name="job")
    for _ in ("first crawl", "second crawl"):
        result = crawl(model, site)
        assert (named(result, "book"), list(named(result, "job")), result.alarms) == (
            expected(),
            [*jobs()],
            [],
        )


def test_a_second_name_for_the_same_layout_is_refused_until_urls_part_them(model, cli):
    teach(model, BOOK, name="book")
    (cli.folder / "gift.html").write_text(classic(book(0)))
    (cli.folder / "examples.json").write_text(json.dumps([{"page": "gift.html", "cost": book(0)["price"]}]))
    command, before = (
        ("learn", "examples.json", "--name", "gift", "-s", f"TEMPLATE_MODEL={model}"),
        model.read_text(),
    )
    refused = cli(*command)
    assert (refused.status, "--url" in refused.text, model.read_text()) == (2, True, before)
    assert cli(*command, "--url", r"/gifts/\d+", "--url", "/vouchers/").status == 0
    gifts = {"/gifts/1": classic(book(31)), "/vouchers/a": classic(book(32))}
    result = crawl(model, books(classic, NUMBERS) | gifts)
    assert named(result, "book") == expected()
    assert named(result, "gift") == {
        "/gifts/1": {"cost": book(31)["price"]},
        "/vouchers/a": {"cost": book(32)["price"]},
    }


def test_named_urls_keep_other_pages_out_and_account_for_their_own(model):
    teach(model, BOOK, name="book", options=["--url", r"/books/\d+"])
    odd = {"/drafts/1": classic(book(40)), "/books/99": shop.job(2)}
    result = crawl(model, books(classic, NUMBERS) | odd)
    [alarm] = result.alarms
    assert (result.names["/drafts/1"], result.values["/books/99"]) == (None, None)
    assert (alarm.untaken, alarm.url.endswith("/books/99")) == (1, True)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--url", "/p/"], "--name"),
        (["--name", "a", "--url", "("], "regular"),
        (["--name", "a", "--url", " "], "empty"),
    ],
)
def test_a_bad_url_pattern_is_refused(cli, options, words):
    result = cli("learn", "examples.json", *options)
    assert (result.status, words in result.text) == (2, True)


def test_one_title_on_every_page_does_not_make_them_one_kind(model):
    site = {"/": shop.shelf(NUMBERS)} | books(classic, NUMBERS)
    site = {path: re.sub("<title>.*</title>", "<title>Shop</title>", html) for path, html in site.items()}
    teach(model, [(site["/books/0"], book(0))], name="book")
    result = crawl(model, site)
    assert (named(result, "book"), result.alarms) == (expected(), [])


def test_teaching_again_changes_only_the_given_fields_unless_it_replaces(model):
    teach(model, BOOK, name="book")
    again = [(classic(book(1)), {"price": book(1)["price"][1:]})]
    teach(model, again, name="book")
    assert load_rules(model, "book").extract(classic(book(3))) == book(3) | {"price": book(3)["price"][1:]}
    teach(model, again, name="book", options=["--replace"])
    assert load_rules(model, "book").extract(classic(book(3))) == {"price": book(3)["price"][1:]}


def test_replace_renames_a_kind(model):
    teach(model, BOOK, name="book")
    assert "That name is gone" in teach(model, BOOK, name="novel", options=["--replace"]).text
    with pytest.raises(ValueError, match="which has novel"):
        load_rules(model, "book")


def test_the_taught_file_is_untouched_by_a_crawl_and_is_enough_for_one(model):
    teach(model, BOOK, name="book")
    teach(model, JOB, name="job")
    taught, site = model.with_name("model.taught.json"), books(classic, NUMBERS) | jobs()
    before = taught.read_bytes(), taught.stat().st_mtime_ns
    crawl(model, site)
    assert (taught.read_bytes(), taught.stat().st_mtime_ns) == before
    for path in set(model.parent.iterdir()) - {taught}:  # as in a fresh checkout
        path.unlink()
    result = crawl(model, site)
    assert (named(result, "book"), list(named(result, "job"))) == (expected(), [*jobs()])
    assert taught.read_bytes() == before[0]


def test_a_taught_file_that_a_colleague_changed_takes_effect(model, tmp_path):
    teach(model, BOOK, name="book")
    crawl(model, books(classic, NUMBERS))
    teach(
        theirs := tmp_path / "theirs/model.json",
        [(classic(book(0)), {"cost": book(0)["price"]})],
        name="book",
    )
    model.with_name("model.taught.json").write_bytes(theirs.with_name("model.taught.json").read_bytes())
    result = crawl(model, books(classic, NUMBERS))
    assert (named(result, "book"), result.alarms) == (
        {f"/books/{n}": {"cost": book(n)["price"]} for n in NUMBERS},
        [],
    )


def test_the_taught_file_wins_whatever_its_date(model, tmp_path):
    teach(
        theirs := tmp_path / "theirs/model.json",
        [(classic(book(0)), {"title": book(0)["title"]})],
        name="book",
    )
    teach(model, BOOK, name="book")
    shutil.copy2(theirs.with_name("model.taught.json"), model.parent)
    assert load_rules(model, "book").extract(classic(book(3))) == {"title": book(3)["title"]}


def test_a_field_that_a_colleague_corrected_is_not_held_to_its_old_values(model, tmp_path):
    teach(model, [(classic(book(0)), {"price": book(0)["price"][1:]})], name="book")
    crawl(model, books(classic, NUMBERS))
    theirs = tmp_path / "theirs/model.json"
    teach(theirs, [(classic(book(0)), {"price": book(0)["price"]})], name="book")
    shutil.copy(theirs.with_name("model.taught.json"), model.parent)
    result = crawl(model, books(classic, NUMBERS))
    assert (list(result.values.values()), result.alarms) == (
        [{"price": book(n)["price"]} for n in NUMBERS],
        [],
    )
