import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from usptotempl import Patent
from usptotempl.errors import UnreadableFile
from usptotempl.page import Page
from usptotempl.store.database import FORMAT_VERSION
from usptotempl.store.store import Origin, Store

PPUBS = Origin("ppubs", "127.0.0.1")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with closing(Store(tmp_path_factory.mktemp("store") / "store.sqlite")) as opened:
        yield opened


@given(st.binary(), st.text())
def test_any_bytes_come_back_and_are_stored_once(store, body, name):
    page_id, _ = store.put(PPUBS, name, "html", Page(body, "url"))
    assert store.put(PPUBS, name, "html", Page(body)) == (page_id, False)
    assert (store.page(page_id).body, store.page(page_id).url) == (body, "url")


def test_a_bad_copy_never_displaces_an_accepted_one(store):
    good, _ = store.put(PPUBS, "4159541", "html", Page(b"good"))
    assert store.find(PPUBS, "4159541", "html", "accepted") is None
    store.accept(good, Patent(number="4159541", title="A sample"))
    store.reject(store.put(PPUBS, "4159541", "html", Page(b"bad"))[0], "an error page")
    assert store.find(PPUBS, "4159541", "html", "accepted") == good
    assert store.find(Origin("ppubs", "ppubs.uspto.gov"), "4159541", "html", "accepted") is None
    assert [holding.page for holding in store.holdings()] == [good]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (f"PRAGMA user_version = {FORMAT_VERSION + 1}", "newer release"),
        ("PRAGMA application_id = 7", "not a usptotempl"),
    ],
)
def test_a_newer_or_foreign_store_is_left_untouched(tmp_path, change, words):
    path = tmp_path / "store.sqlite"
    Store(path).close()
    with closing(sqlite3.connect(path)) as database:
        database.execute(change)
    before = path.read_bytes()
    with pytest.raises(UnreadableFile, match=words):
        Store(path)
    assert path.read_bytes() == before
