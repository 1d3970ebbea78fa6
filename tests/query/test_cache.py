"""The views are true to the store, whatever has happened to the cache."""

import os
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from tests.query.shelf import NEXT_WEEK, WEEK, Shelf, citing
from usptotempl import connect
from usptotempl.patents.query import refresh
from usptotempl.patents.records import weeks
from usptotempl.patents.store.store import Store

COUNT = "select count(*) from patents"


def test_the_views(shelf):
    later = {"more": citing("11865001", "11865001", "9000000"), "cpc": "A63B51/02", "assignee": "Other"}
    shelf.add_week(NEXT_WEEK, {"11870001": later, "11870002": {"more": citing("11865001", "11865002")}})
    names = ("assignees", "citations", "claims", "classes", "inventors", "patents", "related_applications")
    assert shelf.ask("show tables") == [(name,) for name in names]
    assert shelf.ask("select number, cited_by_count from patents where cited_by_count > 0 order by 1") == [
        ("11865001", 2),
        ("11865002", 1),
    ]
    assert shelf.ask(
        "select issue_date, year(filing_date), first_assignee, first_class, description, section, subclass"
        " from patents join classes using (number) where number = '11870001'"
    ) == [(date(2024, 1, 16), 2000, "Other", "A63B51/02", "The peg has two legs and a hinge.", "A", "A63B")]
    assert shelf.ask("select organization, count(distinct name) from assignees group by 1 order by 1") == [
        ("Other", 1),
        ("Peg Works, Inc.", 2),
    ]
    assert len(pd.read_parquet(shelf.cache / "tables/patents", partitioning=None)) == 5


def test_a_new_week_leaves_the_others_and_a_correction_replaces_its_own(shelf):
    shelf.ask(COUNT)
    first = shelf.files()
    shelf.add_week(NEXT_WEEK, {"11870001": {}})
    assert shelf.ask(COUNT) == [(4,)]
    assert len(first) == 7
    assert first.items() < shelf.files().items()
    # One patent is retitled, and one moves to another date.
    shelf.add_week(WEEK, {"11865001": {"title": "Corrected"}, "11870001": {}}, revision=1)
    assert shelf.ask("select count(*), min(title), max(issue_date) from patents") == [
        (4, "Corrected", date(2024, 1, 9))
    ]
    assert len(shelf.files()) == 7


def test_the_store_is_passed_over_only_while_nothing_has_changed(shelf, monkeypatch):
    monkeypatch.setattr(refresh, "SETTLED_SECONDS", 0)
    shelf.ask(COUNT)
    with monkeypatch.context() as patch:
        patch.setattr(refresh, "Store", None)
        assert shelf.ask(COUNT) == [(3,)]
    with closing(Store(shelf.store)):  # as in a crawl, whose changes are still in the log
        shelf.add_week(NEXT_WEEK, {"11870001": {}})
        assert shelf.ask(COUNT) == [(4,)]
    before = shelf.files()
    for module in (refresh, weeks):
        monkeypatch.setattr(module, "code_version", lambda *_: "another")
    monkeypatch.setattr(weeks, "key_of", weeks.key_of.__wrapped__)
    assert shelf.ask(COUNT) == [(4,)]
    assert not before.keys() & shelf.files().keys()
    assert len(list(shelf.cache.glob("parquet/week-*"))) == 2


def test_another_store_under_the_same_cache(shelf, tmp_path):
    shelf.ask(COUNT)
    other = Shelf(tmp_path / "other")
    other.add_week(WEEK, {f"1186500{n}": {"title": "Other"} for n in (1, 2, 3)})
    shutil.copytree(shelf.cache, other.cache)
    assert other.ask("select distinct title from patents") == [("Other",)]


@pytest.mark.parametrize(
    ("pattern", "harm"),
    [
        ("claims/*", lambda data: None),
        ("claims/*", lambda data: data[::-1]),
        ("organizations/*", lambda data: data[:-9]),
        ("manifest.json", lambda data: data[:-9]),
    ],
)
def test_a_harmed_file_is_made_again(shelf, pattern, harm, monkeypatch):
    monkeypatch.setattr(refresh, "SETTLED_SECONDS", 0)
    sql = "select * from claims join assignees using (number) order by all"
    before = shelf.ask(sql)
    [path] = shelf.cache.glob(f"tables/{pattern}")
    if data := harm(path.read_bytes()):
        path.write_bytes(data)
        os.utime(path, (1, 1))
    else:
        path.unlink()
    assert shelf.ask(sql) == before


def test_a_stop_half_way_keeps_the_dates_that_were_done(shelf, monkeypatch):
    shelf.add_week(NEXT_WEEK, {"11870001": {}, "11870002": {}})
    read = weeks.record_of

    def stopping(document, *origin):
        if b"11870002" in document.body:
            raise KeyboardInterrupt
        return read(document, *origin)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(weeks, "record_of", stopping)
        connect(shelf.folder)
    done = {path: path.stat().st_mtime_ns for path in shelf.cache.glob("parquet/*/claims.parquet")}
    assert shelf.ask(COUNT) == [(5,)]
    assert [path.stat().st_mtime_ns == then for path, then in done.items()] == [True]


def test_a_read_only_cache_is_used_and_left_alone(shelf, monkeypatch):
    shelf.ask(COUNT)
    shelf.add_week(NEXT_WEEK, {"11870001": {}})
    before = shelf.files()
    monkeypatch.setattr(os, "access", lambda path, _: not str(path).startswith(str(shelf.folder)))
    assert shelf.ask(COUNT) == [(4,)]
    assert shelf.files() == before


def test_what_is_lacking_is_told(shelf):
    shelf.add_week(NEXT_WEEK, {"11870001": {}}, missing=["11870002"])
    file = shelf.add_week("2024-01-23", {"11880001": {}})
    shelf.add_week("2024-01-30", {"11890001": {}, "11890002": {}}, whole=False)
    whole = file.read_bytes()
    file.write_bytes(whole[:50])
    with pytest.warns(UserWarning, match="3 of 4: 2024-01-16, 2024-01-23, 2024-01-30") as told:
        assert connect(shelf.folder).sql(COUNT).fetchall() == [(5,)]
    message = str(told.pop(UserWarning).message)
    assert "11870002: it was cut off" in message
    assert "Cannot read 1 patent in the store:\n  11880001" in message
    file.write_bytes(whole)
    with pytest.warns(UserWarning, match="2 of 4"):
        assert connect(shelf.folder).sql(COUNT).fetchall() == [(6,)]


def test_an_empty_store_has_empty_views(shelf):
    shelf.ask(COUNT)
    with closing(sqlite3.connect(shelf.store)) as database, database:
        database.execute("DELETE FROM documents")
    with pytest.warns(UserWarning, match="holds no patents"):
        connection = connect(shelf.folder)
    sql = "select year(issue_date), organization, cited_by_count from patents join assignees using (number)"
    assert (connection.sql(sql).fetchall(), shelf.files()) == ([], {})


def test_a_record_lost_from_the_cache_and_the_disk_is_named(shelf):
    shelf.ask(COUNT)
    shutil.rmtree(shelf.cache / "parquet")
    shutil.rmtree(shelf.weekly_files)
    with pytest.warns(UserWarning, match="Cannot read 3 patents"):
        assert connect(shelf.folder).sql(COUNT).fetchall() == [(0,)]


def test_a_whole_week_is_on_disk_once(shelf):
    shelf.ask(COUNT)
    [link], [file] = (shelf.cache.glob(each) for each in ("tables/claims/*", "parquet/*/claims.parquet"))
    assert link.samefile(file)


def test_an_open_connection_outlives_every_change_and_then_its_files_go(shelf):
    shelf.add_week(WEEK, {"11865001": {"title": "Second"}}, revision=1)
    sql = "select title, organization from patents join assignees using (number) where number = '11865001'"
    first = connect(shelf.folder)
    before, sets = first.sql(sql).fetchall(), set(shelf.cache.glob("parquet/[2o]*"))
    shelf.add_week(WEEK, {"11865001": {"title": "Third"}}, revision=2)
    (shelf.folder / "aliases.csv").write_text("Peg Works,Laundry Holdings\n")
    assert shelf.ask(sql) == [("Third", "Laundry Holdings")]
    assert (first.sql(sql).fetchall(), len(sets)) == (before, 2)
    del first
    shelf.add_week(NEXT_WEEK, {"11870001": {}})
    shelf.ask(COUNT)
    assert not any(map(Path.exists, sets))
