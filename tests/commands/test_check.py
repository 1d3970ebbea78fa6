"""`check`: a user's regression test of the saved rules."""

import json

import pytest

from tests.commands import shop
from tests.routing.shop import book, shelf


def write(cli, examples):
    (cli.folder / "examples.json").write_text(json.dumps(examples))


@pytest.fixture
def taught(cli):
    shop.save(cli.folder / "saved")
    write(cli, [{"page": "saved/book1.html", **shop.book(1)[1]}])
    assert cli("learn", "examples.json", "--name", "book").status == 0
    return cli


def test_right_values_pass_and_no_file_changes(taught):
    write(taught, [{"page": f"saved/book{n}.html", **shop.book(n)[1]} for n in range(12)])
    before = {path: path.read_bytes() for path in taught.output.iterdir()}
    result = taught("check", "examples.json", "--name", "book")
    assert (result.status, result.text) == (0, "36 values on 12 pages: 0 differences.\n")
    assert {path: path.read_bytes() for path in taught.output.iterdir()} == before


def test_each_difference_is_printed(taught):
    wrong = {"title": "Tales", "authors": ["Author 2-0"], "price": None, "isbn": "1"}
    write(taught, [{"page": "saved/book2.html", **wrong}, {"page": "saved/shelf1.html", "title": "Shelf 1"}])
    result = taught("check", "examples.json", "--name", "book")
    assert result.status == 3
    assert [line.partition(".html: ")[2] for line in result.text.splitlines()[:-1]] == [
        'title: expected "Tales", found "Tales, volume 2"',
        "authors: expected 1 item, found 3",
        'price: expected null, found "£5.50"',
        "isbn: no such field has been taught",
        "no rules take it, and it should be book",
    ]


def test_a_name_that_was_never_taught_is_refused(taught):
    result = taught("check", "examples.json", "--name", "toy")
    assert (result.status, "which has book" in result.text) == (2, True)


def test_a_model_that_is_not_there_is_refused(cli):
    result = cli("check", "examples.json")
    assert (result.status, "Nothing has been taught" in result.text) == (2, True)


def test_a_card_that_gives_no_record_is_a_difference(cli):
    def card(n):
        if n == 4:
            return '<li class="tile"><h3><a href="/books/{n}">{title}</a></h3><p><i>{price}</i></p></li>'
        return '<li class="card"><a class="to" href="/books/{n}">{title}</a><b class="sum">{price}</b></li>'

    first = [{"title": book(n)["title"], "price": book(n)["price"]} for n in range(2)]
    write(cli, [{"page": "shelf.html", "books": first}])
    (cli.folder / "shelf.html").write_text(shelf(range(6)), "utf-8")
    assert cli("learn", "examples.json", "--name", "shelf").status == 0
    (cli.folder / "shelf.html").write_text(shelf(range(6), card), "utf-8")
    result = cli("check", "examples.json", "--name", "shelf")
    assert (result.status, "books: some records are in a markup" in result.text) == (3, True)
