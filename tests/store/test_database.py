import sqlite3
from contextlib import closing, suppress

import pytest
from filelock import FileLock, Timeout
from hypothesis import given
from hypothesis import strategies as st

from usptotempl.common.errors import UnreadableFile
from usptotempl.page import Page
from usptotempl.patents.store.copies import best_copies
from usptotempl.patents.store.database import APPLICATION_ID, FORMAT_1, FORMAT_VERSION
from usptotempl.patents.store.store import Origin, Store

PPUBS = Origin("ppubs", "127.0.0.1")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with closing(Store(tmp_path_factory.mktemp("store") / "store.sqlite")) as opened:
        yield opened


@given(st.binary(), st.text())
def test_any_bytes_come_back_and_are_stored_once(store, body, name):
    page_id, _ = store.put(PPUBS, name, Page(body, "url"))
    assert store.put(PPUBS, name, Page(body)) == (page_id, False)
    assert (store.page(page_id).body, store.page(page_id).url) == (body, "url")


def test_pages_put_within_a_transaction_are_kept_or_lost_together(tmp_path):
    path = tmp_path / "store.sqlite"
    with closing(Store(path)) as store, closing(Store(path, create=False)) as reader:
        with suppress(KeyboardInterrupt), store.transaction():
            store.put(PPUBS, "1", Page(b"lost"))
            raise KeyboardInterrupt
        with store.transaction():
            store.put(PPUBS, "2", Page(b"first"))
            store.put(PPUBS, "3", Page(b"second"))
            assert reader.page_ids() == []
        assert [page.body for page in reader.pages()] == [b"first", b"second"]


def test_a_bad_copy_never_displaces_an_accepted_one(store):
    good, _ = store.put(PPUBS, "4159541", Page(b"good"))
    assert store.find(PPUBS, "4159541", "html", "accepted") is None
    store.accept(good, "4159541", "1979-07-03", fullness=1)
    store.reject(store.put(PPUBS, "4159541", Page(b"bad"))[0], "an error page")
    assert store.find(PPUBS, "4159541", "html", "accepted") == good
    assert store.find(Origin("ppubs", "ppubs.uspto.gov"), "4159541", "html", "accepted") is None
    assert [copy.page for copy in best_copies(store)] == [good]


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


def test_format_1_is_read_as_it_is_and_migrated_by_a_crawl(tmp_path):
    path = tmp_path / "store.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            f"{FORMAT_1} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1;"
            "INSERT INTO pages (source, host, asked_for, format, digest, url)"
            " VALUES ('pages', '', '', 'html', x'01', 'saved/1.html');"
        )
    for create, version in ((False, 1), (True, FORMAT_VERSION)):
        with closing(Store(path, create)) as store:
            assert store.named_files(None) == [("saved/1.html", 1, False)]
            assert store.rows("PRAGMA user_version") == [(version,)]


def test_a_write_waits_for_every_other_writer(tmp_path):
    path = tmp_path / "store.sqlite"
    with closing(Store(path)) as store:
        with store.transaction(), pytest.raises(Timeout):
            FileLock(tmp_path / ".store.sqlite.lock").acquire(blocking=False)
        with FileLock(tmp_path / ".store.sqlite.lock", blocking=False):
            assert list(best_copies(store)) == []


def test_a_store_in_a_read_only_folder_is_read_without_a_write(tmp_path, monkeypatch):
    path = tmp_path / "a folder #1?" / "store.sqlite"
    with closing(Store(path)) as store:
        page_id, _ = store.put(PPUBS, "4159541", Page(b"kept"))
    before = set(path.parent.iterdir())
    monkeypatch.setattr("os.access", lambda *_: False)  # permissions do not bind the superuser
    with closing(Store(path, create=False)) as store:
        assert (store.page(page_id).body, set(path.parent.iterdir())) == (b"kept", before)
