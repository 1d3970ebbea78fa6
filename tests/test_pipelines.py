"""Each pipeline on its own, with the demo's invented pages."""

from collections import Counter
from types import SimpleNamespace

import pytest
from scrapy.exceptions import DropItem

from tests.cli import DAY
from usptotempl.common.output import Output
from usptotempl.demo import SampleCatalogue, render_page
from usptotempl.items import PageItem
from usptotempl.page import Page
from usptotempl.patents.records.reading import PATENTS
from usptotempl.patents.runs.ledger import Entry, Status
from usptotempl.patents.runs.service.service_run import ServiceRun
from usptotempl.patents.sources.ppubs import Ppubs
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.summary import Summary
from usptotempl.pipelines import ExtractionPipeline, FeaturePipeline
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.router import Router
from usptotempl.spiders.steps import PageSteps

PATENT = next(each for each in SampleCatalogue(per_week=20).issued_on(DAY) if each.assignees)


class Stats(Counter):
    def inc_value(self, key):
        self[key] += 1


@pytest.fixture
def run(tmp_path):
    router = Router(ModelFile(tmp_path / "model.json"), PATENTS)
    source = Ppubs("http://127.0.0.1:1", Selection.parse({"date": str(DAY)}), download=None)
    run = ServiceRun(
        Summary(run="run", source="ppubs", selection=""), Output(tmp_path), router, source, False
    )
    yield run
    run.publish()


def steps(run, stats):
    return PageSteps(SimpleNamespace(stats=stats), run)


def item(run, page):
    return PageItem(Entry(PATENT.number), run.store.put(run.origin, PATENT.number, page)[0], page)


def test_features_are_kept_for_html_only(run):
    pipeline = FeaturePipeline(steps(run, stats := Stats()))
    page = item(run, Page(b"<html><body><p><b>one</b></p></body></html>"))
    document = item(run, Page(b"{}", format="json"))
    for each in (page, document, {"title": "another spider's item"}):
        assert pipeline.process_item(each) is each
    assert list(run.router.rows) == [page.entry]
    assert run.router.rows[page.entry].features.edges == run.router.rows[page.entry].features.nodes - 1 > 0
    assert stats == {"usptotempl/feature_rows": 1}


def test_a_page_ends_in_the_pipeline_and_its_record_passes_later(run):
    page = item(run, Page.of(render_page(PATENT)))
    run.entries.append(page.entry)
    pipeline = ExtractionPipeline(steps(run, stats := Stats()))
    with pytest.raises(DropItem):
        pipeline.process_item(page)
    [patent] = map(pipeline.process_item, run.release())
    assert (patent.number, patent.title, page.entry.status) == (PATENT.number, PATENT.title, Status.EXTRACTED)
    assert stats == {"usptotempl/read/probe": 1}


def test_an_error_page_is_dropped_and_its_patent_stays_wanted(run):
    page = item(run, Page(b"<html><body>Try again later</body></html>"))
    with pytest.raises(DropItem):
        ExtractionPipeline(steps(run, stats := Stats())).process_item(page)
    assert (page.entry.status, stats) == (Status.WANTED, {"usptotempl/read/refused": 1})
