"""A record's flaws are data: they survive copying, and their words decide nothing."""

import copy
import json
import marshal
import pickle
from dataclasses import asdict, replace
from io import BytesIO

import pytest
from scrapy import exporters

from usptotempl import extract
from usptotempl.demo import SampleCatalogue, render_page
from usptotempl.page import Page
from usptotempl.patents.extractors import BUILT_IN
from usptotempl.patents.extractors.ppubs_json import merge_details
from usptotempl.patents.extractors.witness import mark_conflicts
from usptotempl.patents.flaws import FRONT_PAGE, Flaw, FlawKind, joined
from usptotempl.patents.record import (
    Patent,
    flaws_of,
    for_users,
    from_data,
    is_front_page,
    is_partial,
    losses,
    to_data,
)

LOSS = Flaw(FlawKind.RULES_MISS, "some words", ["cpc", "inventors.place"])


def flawed(*flaws, **values):
    return Patent(number="4159541", warnings=list(flaws), **values)


def parts(patent):
    return [(flaw.kind, flaw.keys, str(flaw)) for flaw in flaws_of(patent)]


@pytest.mark.parametrize(
    "again",
    [
        copy.copy,
        copy.deepcopy,
        lambda patent: replace(patent),
        lambda patent: pickle.loads(pickle.dumps(patent)),
        lambda patent: from_data(json.loads(json.dumps(to_data(patent)))),
    ],
)
def test_a_copy_keeps_kinds_and_keys(again):
    patent = flawed(LOSS, FRONT_PAGE, title="Kite", cpc=["A63H27/08"])
    assert again(patent) == patent
    assert parts(again(patent)) == [
        (FlawKind.RULES_MISS, ("cpc", "inventors.place"), "partial: some words"),
        (FlawKind.FRONT_PAGE, ("claims", "description"), FRONT_PAGE),
    ]


@pytest.mark.parametrize(
    ("warnings", "marks"), [([], (False, False)), ([LOSS], (True, False)), ([FRONT_PAGE], (False, True))]
)
def test_a_row_of_a_feed_makes_a_record_with_the_same_marks(warnings, marks):
    patent = Patent(**json.loads(json.dumps(asdict(flawed(*warnings)))))
    assert (is_partial(patent), is_front_page(patent)) == marks


def test_only_the_kind_makes_a_record_partial():
    assert not is_partial(flawed(Flaw(FlawKind.AS_PRINTED, "partial: a title that starts so")))
    assert is_front_page(flawed(Flaw(FlawKind.FRONT_PAGE, "other words")))


def test_one_warning_of_several_flaws_has_all_their_keys():
    flaw = joined([Flaw(FlawKind.ABSENT, "no title", ["title"]), LOSS])
    assert parts(flawed(flaw)) == [
        (FlawKind.RULES_MISS, ("title", "cpc", "inventors.place"), "partial: no title; some words")
    ]


def test_a_witness_repeats_no_loss_by_its_keys_and_not_by_its_words():
    record = flawed(Flaw(FlawKind.ABSENT, "the title is fine", ["filing_date"]))
    conflict = mark_conflicts(record, {"title": "Kite", "filing_date": "1978-03-04"})
    assert (conflict.kind, conflict.keys) == (FlawKind.CONFLICT, ("title",))


@pytest.mark.parametrize(
    ("doubt", "keys"),
    [(["in_doubt", "why", ["abstract"]], ("abstract",)), ("why", ())],
    ids=["data", "91d5cbe"],
)
def test_a_stored_doubt_stands_against_the_record(doubt, keys):
    mark_conflicts(record := flawed(), {"doubt": doubt})
    assert parts(record) == [(FlawKind.IN_DOUBT, keys, "partial: why")]


def test_a_document_settles_flaws_whatever_their_words():
    document = BUILT_IN["ppubs"](Page.of(sample_page()))
    flaws = [Flaw(FlawKind.FALSE_DATES, "a"), Flaw(FlawKind.NOT_LEARNED, "b", ["title"]), LOSS]
    kept = Flaw(FlawKind.GARBLED, "not learned, and so left empty: title")
    merged = merge_details(replace(document, title=None, warnings=[*flaws, kept]), document)
    assert merged.warnings[0] == kept
    assert not {*flaws} & {*merged.warnings}


def sample_page():
    return render_page(SampleCatalogue().get("4160000"))


def test_an_extractor_names_the_key_that_it_lost():
    page = Page.of(sample_page().replace("Filed:", "Lodged:"))
    found = {flaw.kind: flaw.keys for flaw in losses(BUILT_IN["ppubs"](page))}
    assert found == {FlawKind.LEFT_OVER: (), FlawKind.ABSENT: ("filing_date",)}


def test_users_get_plain_strings():
    warnings = extract(sample_page().replace("Filed:", "Lodged:")).warnings
    assert {type(warning) for warning in warnings} == {str}


@pytest.mark.parametrize("name", sorted({*exporters.__all__} - {"BaseItemExporter", "PythonItemExporter"}))
def test_every_exporter_of_scrapy_takes_them(name):
    exporter = getattr(exporters, name)(file := BytesIO())
    exporter.start_exporting()
    exporter.export_item(for_users(flawed(LOSS)))
    exporter.finish_exporting()
    assert b"partial: some words" in file.getvalue()
    assert b"Flaw" not in file.getvalue()


def test_a_crawl_hands_plain_strings_to_its_feeds(cli):
    arguments = ("-a", "date=1979-07-03", "-a", "source=demo", "-a", "limit=12")
    assert cli("crawl", "uspto", *arguments, "-O", "feed.marshal").status == 0
    with (cli.folder / "feed.marshal").open("rb") as file:
        assert all(marshal.load(file)["warnings"][0].startswith("sample: ") for _ in range(12))
