"""A record against its search row and its JSON document."""

import json
from dataclasses import replace
from datetime import date
from functools import cache

import pytest

from tests.data import DATA, needs_data
from tests.extractors.samples import paths, real
from usptotempl.demo import FolderCatalogue, SampleCatalogue, render_document, render_page
from usptotempl.page import Page
from usptotempl.patents.extractors import extract
from usptotempl.patents.extractors.ppubs_json import read_document
from usptotempl.patents.extractors.witness import conflicts, document_witness, row_witness
from usptotempl.patents.record import Patent

CATALOGUE = SampleCatalogue(per_week=40)


def accounts(sample):
    document = read_document(Page(json.dumps(render_document(sample)).encode()))
    return row_witness(CATALOGUE.row(sample.entry)), document_witness(document)


@cache
def rich():
    samples = CATALOGUE.issued_on(date(2020, 1, 7))
    sample = next(
        each
        for each in samples
        if len(each.inventors) > 1 and each.assignees and each.us_citations and each.priority_claims
    )
    return extract(render_page(sample)), *accounts(sample)


@pytest.mark.parametrize("day", [date(1979, 7, 3), date(2005, 3, 1), date(2020, 1, 7)])
def test_the_demo_agrees_with_itself(day):
    for sample in CATALOGUE.issued_on(day):
        for witness in accounts(sample):
            assert {"title", "filing_date"} <= json.loads(json.dumps(witness)).keys()
            assert conflicts(extract(render_page(sample)), witness) == []


@pytest.mark.parametrize(
    ("key", "change"),
    [
        ("number", lambda _: "4000001"),
        ("title", lambda _: "Patent details"),
        ("title", lambda title: title.rsplit(maxsplit=1)[0]),
        ("filing_date", lambda day: f"{day[:4]}-{day[8:]}-{day[5:7]}"),
        ("issue_date", lambda _: None),
        ("inventors", lambda people: people[:1]),
        ("inventors", lambda people: people[1:]),
        ("primary_examiner", lambda _: "Else; Someone"),
        *((key, lambda _: []) for key in ("assignees", "cpc", "ipc", "priority_claims")),
        ("us_citations", lambda cited: cited[:-1]),
    ],
)
def test_either_witness_names_the_wrong_field(key, change):
    record, *witnesses = rich()
    for witness in witnesses:
        (flaw,) = conflicts(replace(record, **{key: change(getattr(record, key))}), witness)
        assert (flaw.keys, flaw.words.split()[0]) == ((key,), key)


@pytest.mark.parametrize("key", ["claims", "description"])
def test_only_the_document_knows_the_long_texts(key):
    record, row, document = rich()
    value = getattr(record, key)
    halved = replace(record, **{key: value[: len(value) // 2]})
    assert conflicts(halved, row) == []
    assert [flaw.keys for flaw in conflicts(halved, document)] == [(key,)]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Int'l Pots & Lids, Inc.", "INTERNATIONAL POTS AND LIDS INCORPORATED"),
        ("Müller; Jörg", "Joerg Muller"),
        (".beta.-Lactam of H.sub.2 O", "β-lactam of H2O"),
        ("L.E.D. colour lamp", "LED color lamp"),
    ],
)
def test_spelling_does_not_count(ours, theirs):
    record = Patent(number="4000001", title=ours, attorney=ours, primary_examiner=ours)
    assert conflicts(record, {"primary_examiner" if ";" in ours else "title": theirs}) == []


@pytest.mark.parametrize("row", [{}, {"guid": [None]}, {"guid": "US-3857398-A", "type": "USOCR"}])
def test_a_row_that_knows_nothing_raises_no_conflict(row):
    assert conflicts(rich()[0], row_witness(row)) == []


def replies(kind):
    for path in sorted(DATA.glob(f"ppubs/exchanges*/*-{kind}-200-*")):
        body = json.loads(path.read_bytes())["response_body"]
        yield json.loads(body) if isinstance(body, str) else body


@needs_data
def test_real_accounts_of_one_patent_agree():
    rows = {
        each["number"]: each for reply in replies("search") for each in map(row_witness, reply["patents"])
    }
    documents = [read_document(Page(json.dumps(body).encode())) for body in replies("document")]
    twins = [real(name) for name in paths("patft/same-patent-in-ppubs")]
    numbers = {each.number for each in twins}
    names = paths("patft/grants", "patft/applications")
    pages = [real(name) for name in names if any(number[-6:] in name for number in numbers)]
    pairs = [(each, rows[each.number]) for each in documents + pages if each.number in rows]
    pairs += [
        (page, document_witness(each)) for page in pages for each in twins if each.number == page.number
    ]
    assert len(pairs) > 40
    assert [
        (record.number, found) for record, witness in pairs if (found := conflicts(record, witness))
    ] == []


@needs_data
def test_real_pages_agree_with_the_rows_that_the_demo_makes_of_them():
    catalogue = FolderCatalogue(DATA / "ppubs/html")
    for record in map(real, paths("ppubs/html")):
        witness = row_witness(catalogue.row(catalogue.find(record.number)))
        assert {"title", "filing_date", "first_inventor"} <= witness.keys()
        assert conflicts(record, witness) == []
