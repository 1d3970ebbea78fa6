"""Every page and record that looks like a kind's is read or counted, and a repair makes nothing worse."""

import json
import shutil

import pytest

from tests.routing import shop
from tests.routing.shop import book, books, classic, jobs, shelf
from tests.routing.user import crawl, teach, unpacked

KNOWN = range(24)
SHELVES = {f"/shelves/{n}": range(6 * n, 6 * n + 6) for n in range(8)}


def cards(numbers):
    return [{"title": book(n)["title"], "price": book(n)["price"]} for n in numbers]


@pytest.fixture(scope="module")
def crawled_once(tmp_path_factory):
    model = tmp_path_factory.mktemp("shop") / "model.json"
    teach(model, [(classic(book(0)), book(0))], name="book")
    teach(model, [(shelf(range(6)), {"books": cards(range(2))})], name="shelf")
    shelves = {path: shelf(numbers) for path, numbers in SHELVES.items()}
    assert not crawl(model, shelves | books(classic, KNOWN) | jobs()).alarms
    return model


@pytest.fixture
def model(crawled_once, tmp_path):
    return shutil.copytree(crawled_once.parent, tmp_path / "shop") / "model.json"


def test_one_new_page_that_cannot_be_read_is_counted(model):
    result = crawl(model, books(classic, KNOWN) | books(shop.rebuilt, [100]))
    [alarm] = result.alarms
    assert (alarm.untaken, alarm.url.endswith("/books/100"), result.values["/books/100"]) == (1, True, None)


def test_a_redesign_is_repaired_though_every_url_has_a_new_token(tmp_path):
    def site(design, token):
        return {f"{path}?token={token}": html for path, html in books(design, KNOWN).items()}

    teach(model := tmp_path / "model.json", [(classic(book(0)), book(0))], name="book")
    crawl(model, site(classic, "a81f"))
    result = crawl(model, site(shop.new_tags, "77c0"))
    assert (list(result.values.values()), len(result.alarms)) == (list(map(book, KNOWN)), 1)


def test_any_status_of_success_is_read(model):
    result = crawl(model, books(classic, KNOWN), status=203)
    assert (list(result.values.values()), result.alarms) == (list(map(book, KNOWN)), [])


def test_a_card_that_is_passed_over_is_a_loss(model):
    def card(n):
        if n % 6 in (2, 4):
            return '<li class="tile"><h3><a href="/books/{n}">{title}</a></h3><p><i>{price}</i></p></li>'
        return '<li class="card"><a class="to" href="/books/{n}">{title}</a><b class="sum">{price}</b></li>'

    result = crawl(model, {path: shelf([n + 60 for n in numbers], card) for path, numbers in SHELVES.items()})
    [alarm] = result.alarms
    assert (alarm.passed_over, alarm.is_repaired) == ({"books": 8}, False)


def test_a_listing_that_is_rightly_empty_is_no_loss(model):
    shelves = SHELVES | {"/shelves/2": [], "/shelves/5": []}
    result = crawl(model, {path: shelf(numbers) for path, numbers in shelves.items()})
    assert (result.values, result.alarms) == ({path: {"books": cards(n)} for path, n in shelves.items()}, [])


def test_an_unchanged_site_changes_no_rule_and_keeps_its_order(tmp_path):
    links = [{"title": book(n)["title"], "link": f"http://shop.test/books/{n}"} for n in range(2)]
    example = shelf(range(6)).replace("<head>", '<head><base href="http://shop.test/shelves/0">')
    teach(model := tmp_path / "model.json", [(example, {"books": links})], name="shelf")
    taught = model.with_name("model.taught.json").read_text()
    site = dict(
        sorted(({path: shelf(n) for path, n in SHELVES.items()} | jobs()).items(), key=lambda e: e[0][-1])
    )
    for _ in range(2):
        result = crawl(model, site)
        found = [
            [card["link"].rpartition("/")[2] for card in result.values[path]["books"]] for path in SHELVES
        ]
        assert (found, result.alarms) == ([list(map(str, numbers)) for numbers in SHELVES.values()], [])
        assert (result.order, model.with_name("model.taught.json").read_text()) == (list(site), taught)


def instalment_in_the_old_place(values):
    return classic(
        values | {"price": f"£{int(values['price'][1:3]) // 4}.25</p><p class='total'>{values['price']}"}
    )


def old_price_beside_the_new(values):
    return shop.rebuilt(
        values | {"price": f"£{int(values['price'][1:3]) - 5}.25</span><span>RRP {values['price']}"}
    )


def test_a_price_on_which_the_witnesses_disagree_is_null(model):
    for _ in ("this crawl", "and the next"):
        result = crawl(model, books(instalment_in_the_old_place, KNOWN))
        [alarm] = result.alarms
        assert list(result.values.values()) == [book(n) | {"price": None} for n in KNOWN]
        assert (alarm.lost, alarm.disputed, alarm.repaired) == ({"price": 24}, {"price": 24}, {})


def test_a_former_price_that_the_page_names_so_is_not_followed(model):
    result = crawl(model, books(old_price_beside_the_new, KNOWN))
    assert [each["price"] for each in result.values.values()] == [f"£{5 + n}.25" for n in KNOWN]


def test_a_match_names_the_fields_that_repaired_rules_gave(model):
    for _ in ("the crawl that repairs", "the next"):
        result = crawl(model, books(shop.new_label, KNOWN) | jobs())
        assert result.repaired == {path: ["author"] if "books" in path else [] for path in result.values}


@pytest.mark.parametrize("suffix", [" (updated)", " revised"])
def test_a_few_edited_teachers_do_not_sink_a_field(model, suffix):
    now = {n: book(n) | {"title": book(n)["title"] + suffix * (n in (1, 7))} for n in KNOWN}
    result = crawl(model, {f"/books/{n}": shop.rebuilt(values) for n, values in now.items()})
    assert list(result.values.values()) == list(now.values())


def test_a_value_that_left_the_site_is_not_taken_from_a_quotation(model):
    def without_author(values):
        quoted = f"<pre><code>author: {values['author']}</code></pre>" * (values == book(2))
        return shop.rebuilt(values | {"author": None}).replace("</section>", f"{quoted}</section>")

    result = crawl(model, books(without_author, KNOWN))
    [alarm] = result.alarms
    assert list(result.values.values()) == [book(n) | {"author": None} for n in KNOWN]
    assert (list(alarm.lost), "author" in alarm.repaired) == (["author"], False)


def test_nothing_private_is_kept(tmp_path):
    secrets = ["s3cr3t-t0ken", "csrf-9f8e7d", "ada@example.org"]

    def signed_in(values):
        html = classic(values).replace("<head>", f'<head><meta name="csrf-token" content="{secrets[1]}">')
        return html.replace("</header>", f'<p class="me">Signed in as: <b>{secrets[2]}</b></p></header>')

    teach(model := tmp_path / "model.json", [(signed_in(book(0)), book(0))], name="book")
    for _ in range(2):
        crawl(model, {f"{path}?token={secrets[0]}": html for path, html in books(signed_in, KNOWN).items()})
    kept = "".join(unpacked(path.read_text()) for path in tmp_path.glob("*.json"))
    assert ("<table" in kept, book(5)["isbn"] in kept) == (True, True)
    assert [secret for secret in secrets if secret in kept] == []
    assert json.loads(model.with_name("model.memory.json").read_text())["format"] == 2


def test_a_field_that_is_gone_is_missed_with_the_taught_file_alone(model):
    for path in set(model.parent.iterdir()) - {model.with_name("model.taught.json")}:
        path.unlink()
    for _ in range(2):
        [alarm] = crawl(model, books(lambda values: classic(values | {"isbn": None}), KNOWN)).alarms
        assert alarm.lost == {"isbn": len(KNOWN)}


def test_a_page_that_is_taken_and_gives_nothing_is_counted(tmp_path):
    values = {"title": book(0)["title"], "price": book(0)["price"]}
    teach(
        model := tmp_path / "model.json",
        [(classic(book(0)), values)],
        name="book",
        options=["--url", "/books/"],
    )
    blank = classic(book(100) | {"title": "", "price": ""}).replace(" | Shop", "")
    [alarm] = crawl(model, books(classic, KNOWN) | {"/books/100": blank}).alarms
    assert (alarm.lost, alarm.url.endswith("/books/100")) == ({"title": 1, "price": 1}, True)


def test_an_amount_that_moved_into_a_sentence_is_disputed(model):
    def in_instalments(values):
        whole = f'<p class="whole">Or pay all of it today, which comes to {values["price"]} with tax</p>'
        part = f"£{float(values['price'][1:]) / 3:.2f}"
        return classic(values | {"price": part}).replace("<button", f"{whole}<button")

    result = crawl(model, books(in_instalments, KNOWN))
    [alarm] = result.alarms
    assert ({each["price"] for each in result.values.values()}, list(alarm.disputed)) == ({None}, ["price"])


def test_pages_that_a_repair_took_are_not_said_to_be_left(tmp_path):
    def on_offer(values):
        html = classic(values).replace('"offer"><p class="cost">', '"deal"><b>')
        return html.replace("</p><button", "</b><button")

    values = {"title": book(0)["title"], "price": book(0)["price"]}
    teach(model := tmp_path / "model.json", [(classic(book(0)), values)], name="book")
    crawl(model, books(classic, KNOWN))
    result = crawl(model, books(on_offer, range(100, 103)) | books(classic, KNOWN))
    assert (set(result.names.values()), [each for each in result.alarms if each.missed]) == ({"book"}, [])
