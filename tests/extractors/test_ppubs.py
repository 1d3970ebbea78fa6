import re

import pytest

from tests.data import needs_data
from tests.extractors.samples import invented, party, real, rows
from usptotempl.patents.extractors import extract
from usptotempl.patents.record import is_partial


def page(*replacements):
    return extract(invented("ppubs.html", *replacements))


def test_every_field():
    patent = page()
    assert (patent.number, patent.kind, patent.type, patent.extractor) == (
        "9990001",
        "B2",
        "utility",
        "ppubs",
    )
    assert (patent.title, patent.abstract) == ("Self-warming teapot", "A teapot keeps tea at 70° C.")
    assert (patent.issue_date, patent.publication_date, patent.filing_date) == (
        "2018-06-05",
        None,
        "2016-03-02",
    )
    assert (patent.application_number, patent.family_id) == ("15/000123", "11112222")
    assert patent.inventors == [
        party("Quill; Ada", "Austin", "TX", "US"),
        party("Marsh, Jr.; Ben", "Haifa", "IL", None),
        party("Ono; Chie", "Naka-ku, Nagoya", None, "JP"),
    ]
    assert rows(patent.applicants) == [
        ("Pots (Imaginary) Co., Ltd.", None, None, "JP"),
        ("Quill; Ada", "Austin", "TX", "US"),
    ]
    assert patent.assignees == [party("Pots & Lids, Inc.", None, None, None) | {"type": None}]
    assert (patent.cpc, patent.ipc, patent.uspc) == (["A47G19/14", "A47J36/2466"], ["A47G19/14"], ["99/281"])
    assert patent.field_of_search == ["A47G19/12", "99/279", "99/280", "219/438R"]
    assert rows(patent.priority_claims) == [("JP", "2015-000004", "2015-03-03"), ("CN", "2015", "2015-04-01")]
    assert rows(patent.related_applications) == [
        ("division", "14/000005", "2015-06-01", "9000006"),
        ("provisional", "62/000007", "2014-06-02", None),
    ]
    assert rows(patent.prior_publications) == [("20170000003", "2017-05-04")]
    assert rows([patent.pct]) == [("PCT/JP2016/000001", "2016-03-02", "WO2016/000002", "2016-09-09")]
    assert rows(patent.us_citations) == [
        ("3000008", None, "Ash", None),
        ("20050000009", None, "Birch et al.", None),
    ]
    assert rows(patent.foreign_citations) == [("0 000 010", None, "EP", None)]
    assert patent.other_references == [
        "Cedar, “On Tea”, 1999. cited by applicant",
        "Search report, 2 pages. cited by examiner",
    ]
    assert (patent.primary_examiner, patent.assistant_examiner, patent.attorney) == (
        "Dale; Eve",
        "Elm; Fay",
        "Fir & Gum LLP",
    )
    assert rows(patent.claims) == [
        (1, "A teapot whose wall satisfies:\n2.5<t<4.", []),
        (2, "The teapot of claim 1, with a lid.", [1]),
        (3, "The teapot of claim 1 or 2, with a spout.", [1, 2]),
    ]
    assert patent.description.split("\n\n") == [
        *("BACKGROUND", "(1) Tea goes cold.", "(2) FIG. 1 shows the pot.", "Claims", "(3) The wall is thin.")
    ]
    assert [warning.split()[0] for warning in patent.warnings] == ["citation", "IL"]


def test_citation_dates_are_kept_once_the_service_prints_real_months():
    patent = page("12/1960", "09/1961")
    assert [citation["date"] for citation in patent.us_citations] == ["1961-09", "2004-12"]
    assert not any("citation" in warning for warning in patent.warnings)


@pytest.mark.parametrize(
    "text",
    [
        "0<f1/f<30",
        "a<b and c>d",
        "the <hkl> plane",
        "x</=5",
        "0<i<n",
        "<html><title>A<script>b</html>",
        "x<?",
    ],
)
def test_a_raw_bracket_swallows_nothing(text):
    patent = page("shows the pot.", f"has {text} here.")
    assert f"has {text} here.\n\nClaims\n\n(3) The wall is thin." in patent.description
    assert len(patent.claims) == 3


def test_text_that_is_escaped_twice():
    assert page("70°", "&amp;lt;70°").abstract == "A teapot keeps tea at <70° C."


def test_an_image_in_the_text_is_reported():
    patent = page("The wall is thin", 't<img alt="custom character" img-content="character"/>0.5')
    assert patent.description.endswith("t 0.5.")
    assert any(warning.startswith("images in the text") for warning in patent.warnings)


def test_old_related_applications_are_prose():
    prose = "This is a continuation of Ser. No. 800,001, filed May 2, 1977, now abandoned."
    patent = extract(
        re.sub(r"division parent-doc.*?20140602", prose, invented("ppubs.html"), flags=re.DOTALL)
    )
    assert rows(patent.related_applications) == [("continuation", "800001", "1977-05-02", None)]
    assert patent.description.startswith(prose)


@pytest.mark.parametrize(
    ("number", "category", "classes", "claim", "expected"),
    [
        (
            "D0990003",
            "Design Patent",
            "0701",
            "The ornamental design for a teapot.",
            ("D990003", "design", ["0701"], None),
        ),
        (
            "PP09904",
            "Plant Patent",
            "A01H005/00",
            "A new tea plant.",
            ("PP9904", "plant", ["A01H5/00"], None),
        ),
        (
            "RE49905",
            "Reissued Patent",
            "A47G019/14",
            ".[.1. A teapot..].",
            ("RE49905", "reissue", ["A47G19/14"], 1),
        ),
    ],
)
def test_other_kinds_as_their_json_suggests(number, category, classes, claim, expected):
    html = invented(
        "ppubs.html",
        *(
            ">9990001<",
            f">{number}<",
            ">Patent<",
            f">{category}<",
            "11112222",
            "",
            "A teapot keeps tea at 70° C.",
            "",
        ),
        *("Int. Cl.:", "LOC Cl.:", "<strong>A47G19/14</strong> (20060101)", classes),
    )
    patent = extract(re.sub(r"(?<=<h3>Claims</h3><p>).*(?=</p>)", claim, html))
    (only,) = patent.claims
    assert (patent.number, patent.type, patent.ipc, only["number"]) == expected
    assert (patent.abstract, patent.family_id, patent.issue_date) == (None, None, "2018-06-05")
    assert not is_partial(patent)


@needs_data
def test_the_old_skeleton():
    patent = real("ppubs/html/US-4249805-A.html")
    assert (patent.type, patent.issue_date, patent.publication_date) == ("utility", "1981-02-10", None)
    assert (patent.application_number, patent.ipc, patent.applicants) == ("06/023591", ["G03B21/32"], [])
    assert patent.inventors[0] == party("Hilbert; Robert S.", "La Canada", "CA", None)
    assert patent.field_of_search == ["352/87", "352/85", "352/46", "352/70", "350/175TS", "350/46", "350/47"]


@needs_data
def test_real_raw_brackets():
    assert (
        "0<f1/f<30 0<f2/f<3.0 −3.0<f3/f<0 −100<f4/f<10" in real("ppubs/html/US-12578550-B2.html").description
    )
    assert (
        "15.0<Vi<50.0, wherein i=1, 2, 3, 4 or 5.\n\n[0018]"
        in real("ppubs/html/US-20260003159-A1.html").description
    )
