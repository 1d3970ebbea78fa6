"""Stored pages are parsed once, and again whenever they would give another record."""

import gc
import shutil
from contextlib import closing

import pytest

from tests.cli import Cli
from usptotempl import TemplateModel, connect
from usptotempl.common.output import Output
from usptotempl.demo import Portal, SampleCatalogue
from usptotempl.patents.records.cache import RecordCache
from usptotempl.patents.records.reading import PATENTS
from usptotempl.patents.records.stored import StoredRecords
from usptotempl.patents.records.weeks import WeekRecords
from usptotempl.patents.store.copies import best_copies
from usptotempl.patents.store.store import Store
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.router import Router

PAGES = 12


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("crawled"))
    cli.output.mkdir()
    (cli.output / "aliases.csv").write_text("only one cell")
    with Portal(SampleCatalogue(per_week=PAGES)) as portal:
        return cli.crawl(portal.url)


@pytest.fixture
def output(crawled, tmp_path):
    ignored = shutil.ignore_patterns("aliases.csv")
    return Output(shutil.copytree(crawled.folder.parent, tmp_path / "output", ignore=ignored))


@pytest.fixture
def parsed(monkeypatch):
    pages, read = [], Router.read
    monkeypatch.setattr(Router, "read", lambda self, page: pages.append(page) or read(self, page))
    return pages


def records(output):
    with closing(Store(output.store, create=False)) as store:
        router = Router(ModelFile(output.model), PATENTS)
        stored = StoredRecords(store, router, WeekRecords(RecordCache(output)))
        return list(stored.patents(list(best_copies(store)), []))


def test_bad_aliases_cost_a_crawl_only_a_warning(crawled):
    assert crawled.status == 0
    assert "The report uses no aliases" in crawled.summary["warnings"][-1]


def test_a_query_and_an_export_after_a_crawl_parse_nothing(crawled, output, parsed):
    titles = connect(output.folder).sql("select number, title from patents").fetchall()
    assert titles == [(record["number"], record["title"]) for record in crawled.records]
    cached = records(output)
    assert parsed == []
    gc.collect()  # which closes the cache
    (output.cache / "records.sqlite").write_bytes(b"damaged" * 999)
    assert records(output) == cached
    assert len(parsed) == len(titles)


def test_a_change_of_the_model_counts_only_if_it_changes_a_route(output, parsed):
    sql = "select distinct routed_by from patents"
    assert connect(output.folder).sql(sql).fetchall() == [("model",)]
    parsed.clear()
    files = list(output.cache.glob("tables/patents/*"))
    model = TemplateModel.load(output.model)
    model.last_id += 1
    model.save(output.model)
    connect(output.folder)
    assert (parsed, list(output.cache.glob("tables/patents/*"))) == ([], files)
    for template in model.templates.values():
        template.extractor = None
    model.save(output.model)
    assert connect(output.folder).sql(sql).fetchall() == [("probe",)]


def test_a_new_witness_counts(output):
    connect(output.folder)
    with closing(Store(output.store)) as store:
        store.add_to_witnesses([next(best_copies(store)).page], {"title": "Something else altogether"})
    with pytest.warns(UserWarning, match="Partial records: 1"):
        connect(output.folder)


def test_a_damaged_page_is_told(output):
    with closing(Store(output.store)) as store, store.transaction():
        number, page, *_ = next(best_copies(store))
        store.execute("UPDATE bodies SET zstd = x'00' WHERE page = ?", [page])
    with pytest.warns(UserWarning, match=f"{number}: Its page is damaged"):
        assert connect(output.folder).sql(f"from patents where number = '{number}'").fetchall() == []
