"""The router, with a kind of record that is no patent."""

import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import pytest

from tests.commands import shop
from tests.templates.invented import member, story
from usptotempl import learn
from usptotempl.common.errors import NotMyPage
from usptotempl.page import Page
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.reading import Extractors
from usptotempl.routing.router import Router
from usptotempl.routing.teaching import Teaching


@dataclass
class Book:
    title: str


def read_book(page):
    if (title := page.root.findtext(".//h1")) is None:
        raise NotMyPage("it is no book")
    return Book(title)


def read_card(page):
    return Book(page.body.decode("ascii"))


BOOKS = Extractors(built_in={"book": read_book}, by_format={"card": read_card})


def book(n):
    return Page.of(shop.book(n)[0])


def shelf(n):
    return Page.of(shop.shelf(n))


@pytest.fixture
def router(tmp_path):
    """It has seen a crawl of books (t1) and shelves (t2)."""
    router = Router(ModelFile(tmp_path / "output/model.json"), BOOKS)
    for key, page in enumerate([*map(book, range(12)), *map(shelf, range(4))]):
        router.observe(page, key)
        router.read_by[key] = router.read(page).extractor
    router.update()
    return router


def teach(router, *examples):
    with router.editing():
        Teaching(router, [Page.of(page) for page, _ in examples], learn(list(examples))).apply()


def test_pages_are_probed_until_the_model_binds_their_template(router, tmp_path):
    fresh = Router(ModelFile(tmp_path / "none.json"), BOOKS)
    assert (fresh.read(book(20)).routed_by, router.read(book(20)).routed_by) == ("probe", "model")
    assert router.read(book(20)).record == Book("Tales, volume 20")
    refused = router.read(shelf(9))
    assert (refused.match.template, refused.reason, refused.failed) == ("t2", "it is no book", False)


def test_a_document_need_not_be_html(router):
    reading = router.read(Page(b"Kites", format="card"))
    assert (reading.record, reading.routed_by, reading.match) == (Book("Kites"), "format", None)


def test_a_crash_costs_one_document(router):
    reading = router.read(Page(b"\xff", format="card"))
    assert (reading.record, reading.failed) == (None, True)
    assert "UnicodeDecodeError" in reading.reason


def test_reading_needs_no_file_and_runs_in_another_process(router):
    teach(router, (book(1), {"price": "£4.50"}))
    shutil.rmtree(router.file.path.parent)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        reading = pool.submit(router.read, book(2)).result()
    assert (reading.record, reading.taught_values) == (Book("Tales, volume 2"), {"price": "£5.50"})
    assert not router.file.path.parent.exists()


def test_teaching_one_template_again_leaves_the_other_its_rules(router):
    both = [(book(1), {"heading": "Tales, volume 1"}), (shelf(1), {"heading": "Shelf 1"})]
    teach(router, *both)
    teach(router, (shelf(1), {"name": "Shelf 1"}))
    assert router.read(book(5)).taught_values == {"heading": "Tales, volume 5"}
    assert router.read(shelf(2)).taught_values == {"name": "Shelf 2"}
    teach(router, (book(1), {"title": "Tales, volume 1"}))
    assert len(router.model.rules) == 2  # the first rules have no template left


def test_taught_rules_leave_a_template_its_extractor(router):
    teach(router, (book(1), {"price": "£4.50"}))
    reading = Router(ModelFile(router.file.path), BOOKS).read(book(2))
    assert (reading.extractor, reading.routed_by, reading.misrouted) == ("book", "model", False)
    assert reading.taught_values == {"price": "£5.50"}


def test_taught_rules_read_no_new_kind_of_page_in_the_same_frame(tmp_path):
    router = Router(ModelFile(tmp_path / "model.json"))
    router.observe_all([Page.of(member(n)) for n in range(8)], [])
    router.update()
    teach(router, (member(2), {"name": "Firm 2", "town": "2", "staff": "9"}))
    other = router.read(Page.of(story(1).replace("h2", "h1")))
    assert (other.match.template, other.taught_values) == ("t1", None)
    assert router.read(Page.of(member(31))).taught_values == {"name": "Firm 31", "town": "31", "staff": "9"}
