import json
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.data import DATA, needs_data
from tests.extractors.samples import invented, invented_document, party, paths, real, rows
from usptotempl.page import Page
from usptotempl.patents.extractors.ppubs import read_page
from usptotempl.patents.extractors.ppubs_json import merge_details, read_document
from usptotempl.patents.record import NotAPatentPage, is_partial

SAME_KEYS = (
    *("number", "type", "title", "issue_date", "publication_date", "filing_date", "application_number"),
    *("inventors", "applicants", "assignees", "primary_examiner", "assistant_examiner", "attorney"),
    *("family_id", "us_citations", "foreign_citations", "priority_claims", "prior_publications", "pct"),
)


def page_record(html):
    return read_page(Page.of(html))


def test_a_document():
    patent = invented_document()
    assert (patent.number, patent.title, patent.extractor) == ("9990001", "Self-warming teapot", "ppubs-json")
    assert rows(patent.inventors)[:2] == [
        ("Quill; Ada", "Austin", "TX", "US"),
        ("Marsh, Jr.; Ben", "Haifa", None, "IL"),
    ]
    assert patent.assignees == [party("Pots & Lids, Inc.", None, None, None) | {"type": None}]
    assert "0<t/r<1 throughout.\n\n(3)" in patent.description
    assert patent.warnings == []


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"{}", "no patent number"),
        (b"[1]", "no patent number"),
        (b'{ "message": "Too many requests" }', "Too many requests"),
        (b'{"guid": "US-9990001-B2", "invention', "cut off"),
        (b"unauthorized", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'{"guid": "US-3990001-A", "type": "USOCR"}', "3990001 exists only as a scan"),
    ],
    ids=range(7),
)
def test_refusals(body, reason):
    with pytest.raises(NotAPatentPage, match=reason):
        read_document(Page(body))


VALUES = st.recursive(
    st.none() | st.integers() | st.text(st.characters(), max_size=9), st.lists, max_leaves=4
)


@given(
    st.dictionaries(
        st.sampled_from(sorted(json.loads(invented("ppubs.json")).keys() - {"guid", "type"})), VALUES
    )
)
def test_values_of_any_type_give_a_record(changes):
    assert invented_document(**changes).number == "9990001"


def test_details_settle_countries_and_citation_dates():
    page, document = (
        page_record(invented("ppubs.html", "<p>A teapot keeps tea at 70° C.</p>", "")),
        invented_document(),
    )
    before = deepcopy((page, document))
    merged = merge_details(page, document)
    assert merged.inventors[1] == party("Marsh, Jr.; Ben", "Haifa", None, "IL")
    assert [citation["date"] for citation in merged.us_citations + merged.foreign_citations] == [
        "1961-09",
        "2005-01",
        "1990-03",
    ]
    assert merged.abstract == "A teapot keeps tea at 70° C."
    assert (merged.claims, merged.extractor, merged.warnings) == (page.claims, "ppubs", [])
    assert (page, document) == before


def test_a_stub_settles_nothing():
    page = page_record(invented("ppubs.html"))
    stub = invented_document(inventorsName=None, claimsHtml=None, usRefIssueDate=None, foreignRefPubDate=None)
    assert stub.warnings == ["partial: found no inventors, claims"]
    assert merge_details(page, stub) == page


def test_a_whole_document_completes_a_cut_page():
    html = invented("ppubs.html")
    merged = merge_details(page_record(html[: html.index("with a lid")]), invented_document())
    assert (len(merged.claims), merged.primary_examiner, merged.warnings) == (3, "Dale; Eve", [])


def test_the_document_of_another_patent_is_refused():
    with pytest.raises(NotAPatentPage, match="9990002"):
        merge_details(page_record(invented("ppubs.html")), invented_document(guid="US-9990002-B2"))


@needs_data
def test_real_documents():
    for name in paths("ppubs/bodies"):
        if "USOCR" in name:
            with pytest.raises(NotAPatentPage, match="only as a scan"):
                real(name)
        else:
            patent, count = real(name), json.loads((DATA / name).read_bytes())["numberOfClaims"]
            assert not is_partial(patent), name
            assert count is None or len(patent.claims) == int(count), name


def comparable(patent):
    """The sources order classes and related applications differently, and PatFT names few relations."""
    return {
        **{key: getattr(patent, key) for key in SAME_KEYS},
        **{key: set(getattr(patent, key)) for key in ("ipc", "uspc")},
        "assignees": [row[:-1] for row in rows(patent.assignees)],  # PatFT has no types, nor who cited
        **{
            key: [row[:-1] for row in rows(getattr(patent, key))]
            for key in ("us_citations", "foreign_citations")
        },
        "related_applications": {row[1:] for row in rows(patent.related_applications)},
    }


@needs_data
def test_a_patft_page_and_the_json_give_the_same_record():
    differences = set()
    for name in paths("patft/same-patent-in-ppubs"):
        document = real(name)
        page = real(
            f"patft/{'applications' if document.type == 'application' else 'grants'}/{document.number}.html"
        )
        if document.number == "7841958":  # a stub
            assert is_partial(document)
            assert (page.title, page.filing_date) == (document.title, document.filing_date)
            continue
        ours, theirs = comparable(page), comparable(document)
        differences |= {(page.number, key) for key in ours if ours[key] != theirs[key]}
        assert [row[::2] for row in rows(page.claims)] == [row[::2] for row in rows(document.claims)], name
        assert len(page.other_references) == len(document.other_references), name
    assert differences == {
        ("20170260839", "inventors"),  # AppFT cannot say whether CO is Colorado or Colombia
        ("6103599", "related_applications"),  # PatFT has no table for the provisional that the prose names
    }


@pytest.mark.parametrize("value", [{"p": "A teapot."}, [["A teapot."]], True, 1.5])
def test_a_value_of_an_unknown_form_is_not_taken_for_absent(value):
    patent = invented_document(abstractHtml=value)
    assert (patent.abstract, patent.warnings[-1]) == (
        None,
        "partial: values of an unknown form in abstractHtml",
    )
