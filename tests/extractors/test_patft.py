import csv
import html
import json
import re

import pytest

from tests.data import DATA, needs_data
from tests.extractors.samples import invented, party, paths, real, rows
from usptotempl.patents.extractors import extract
from usptotempl.patents.record import is_partial


def test_every_field_of_a_grant():
    patent = extract(invented("patft.html"))
    assert (patent.number, patent.kind, patent.type, patent.extractor) == (
        "5990002",
        None,
        "utility",
        "patft",
    )
    assert (patent.title, patent.abstract) == ("Folding kite frame", "A kite folds flat.")
    assert (patent.issue_date, patent.filing_date) == ("1999-11-23", "1997-06-07")
    assert (patent.application_number, patent.family_id) == ("08/000011", "33334444")
    assert patent.inventors == [
        party("Quill; Ada", "Fresno", "CA", "US"),
        party("Marsh, deceased; Ben", "Kirkland, Quebec", None, "CA"),
        party("Ono; Chie", "Leeds", None, "GB"),
    ]
    assert rows(patent.applicants) == [
        ("Quill; Ada", "Fresno", "CA", "US"),
        ("Ono; Chie", "Leeds", None, "GB"),
    ]
    assert rows(patent.assignees) == [
        ("Kites, Inc.", None, "OH", "US", None),
        ("Drachen (Imaginary) GmbH", None, None, "DE", None),
    ]
    assert (patent.cpc, patent.ipc, patent.uspc) == (["A63H27/08"], ["B64C31/06"], ["244/153R"])
    assert patent.field_of_search == ["244/153R", "244/154", "446/34"]
    assert rows(patent.priority_claims) == [("GB", "9500015", "1995-01-10")]
    assert rows(patent.related_applications) == [("continuation", "08/014014", "1994-06", "5000371")]
    assert rows([patent.pct]) == [("PCT/GB96/00012", "1996-01-09", "WO96/00013", "1996-07-18")]
    assert rows(patent.us_citations) == [("D200016", "1965-03", "Ash et al.", None)]
    assert rows(patent.foreign_citations) == [("0 000 017", "1989-01", "EP", None)]
    assert patent.other_references == ["Birch, Kites, 1980.", "Cedar, More Kites, 1981."]
    assert (patent.primary_examiner, patent.assistant_examiner, patent.attorney) == (
        "Dale; Eve",
        None,
        "Fir, Gum & Holly",
    )
    assert rows(patent.claims) == [
        (1, "A kite frame comprising:\ntwo spars.", []),
        (2, "A frame as in claim 1 that folds.", [1]),
    ]
    assert patent.description.startswith("This is a continuation")
    assert patent.description.split("\n\n")[1:] == ["Filed:", "The spars meet at an angle .alpha.."]
    assert patent.warnings == []


def test_every_field_of_an_application():
    patent = extract(invented("appft.html"))
    assert (patent.number, patent.kind, patent.type, patent.title) == (
        "20150000018",
        "A1",
        "application",
        "QUIET DRUM",
    )
    assert (patent.issue_date, patent.publication_date, patent.filing_date) == (
        None,
        "2015-01-01",
        "2014-08-06",
    )
    assert rows(patent.inventors) == [
        ("QUILL; Ada", "Suwon-si", None, "KR"),
        ("MARSH; Ben", "Erie", "CO", None),
    ]
    assert rows(patent.assignees) == [
        ("Drums, Ltd.", "Suwon-si", None, "KR", None),
        ("Sticks LLC", "Houston", "TX", "US", None),
    ]
    assert rows(patent.related_applications) == [(None, "13/000020", "2013-06-12", None)]
    assert rows(patent.priority_claims) == [("KR", "10-2012-0000021", "2012-06-20")]
    assert (patent.ipc, patent.uspc) == (["G10D13/02"], ["84/411R"])
    assert rows(patent.claims)[1:] == [
        (2, "(canceled)", []),
        (3, "A drum.", []),
        (4, "The drum of claim 3, muffled.", [3]),
    ]
    assert not is_partial(patent)


def test_a_heading_that_a_saver_moved_past_its_table():
    heading = "<BR><CENTER><b>Other References</b></CENTER>"
    moved = invented(
        "patft.html", heading, "", "1981.</TD></TR></TABLE>", f"1981.</TD></TR></TABLE>{heading}"
    )
    assert extract(moved) == extract(invented("patft.html"))


def test_an_inventor_without_a_place():
    patent = extract(invented("patft.html", " (Kirkland, Quebec, <B>CA</B>)", ""))
    assert rows(patent.inventors)[1:] == [
        ("Marsh, deceased; Ben", None, None, None),
        ("Ono; Chie", "Leeds", None, "GB"),
    ]


@needs_data
def test_numbers_and_dates_equal_the_index():
    with (DATA / "patft/index.tsv").open(encoding="utf-8") as file:
        listed = [
            row
            for row in csv.DictReader(file, delimiter="\t")
            if row["page_type"] in ("grant", "application")
        ]
    assert len(listed) > 390
    for row in listed:
        patent = real(f"patft/{row['file']}")
        assert (patent.number, patent.issue_date or patent.publication_date) == (
            row["number"],
            row["issue_date"],
        )


@needs_data
def test_against_the_independent_truth():
    truths = [
        json.loads(line) for line in (DATA / "patft/truth.jsonl").read_text(encoding="utf-8").splitlines()
    ]
    assignees = abstracts = 0
    for truth in truths:
        patent = real(f"patft/{truth['file']}")
        assert (patent.title, patent.filing_date) == (" ".join(truth["title"].split()), truth["filing_date"])
        if truth["first_assignee"]:
            assert patent.assignees[0]["name"] == " ".join(truth["first_assignee"].split())
            assignees += 1
        abstracts += (patent.abstract or "").split() == (truth["abstract"] or "").split()
    assert (len(truths), assignees) == (70, 68)
    assert abstracts >= 69  # the truth's notes say that about 1% differ


@needs_data
def test_a_design_has_its_claim_before_its_inventors():
    patent = real("patft/grants/D645062.html")
    assert rows(patent.claims) == [
        (None, "The ornamental design for a gripping arm, as shown and described.", [])
    ]
    assert (patent.abstract, patent.application_number, patent.ipc, len(patent.inventors)) == (
        None,
        "29/380046",
        ["1503"],
        4,
    )


@needs_data
def test_a_reissue_keeps_its_deleted_claims():
    patent = real("patft/grants/RE43633.html")
    assert [claim["number"] for claim in patent.claims] == list(range(1, 185))
    assert sum(claim["text"].startswith(".[.") for claim in patent.claims) == 16
    assert ("reissue", "08/676890", "1996-07-08", "5822720") in rows(patent.related_applications)


@needs_data
def test_a_patent_without_full_text_is_whole():
    patent = real("patft/grants/3113620.html")
    assert (patent.issue_date, patent.title, patent.uspc[0]) == ("1963-12-10", None, "166/257")
    (warning,) = patent.warnings
    assert warning.startswith("the full text is not available")


@needs_data
def test_the_page_that_the_site_garbled():
    patent = real("patft/grants/7022487.html")
    assert (patent.application_number, patent.pct["publication_number"]) == ("497838", "WO03/061581")
    assert any("garbled" in warning for warning in patent.warnings)


@needs_data
@pytest.mark.parametrize(
    "key", ["title", "inventors", "assignees", "us_citations", "other_references", "claims"]
)
def test_copies_of_a_patent_agree_however_they_were_saved(key):
    copies = sorted(DATA.glob("patft/*/*[0-9]_[0-9].html"))
    assert len(copies) > 20
    for copy in copies:
        name = str(copy.relative_to(DATA))
        assert getattr(real(name), key) == getattr(real(name[:-7] + ".html"), key), name


@needs_data
def test_applicants_equal_the_comment_that_repeats_them():
    checked = 0
    for name in paths("patft/grants", "patft/applications"):
        source = (DATA / name).read_text(encoding="utf-8", errors="replace")
        source = re.sub(
            r"(?i)</?[abi]\b[^<>]*>", "", source
        )  # search terms are highlighted in the comment too
        names, countries = (re.findall(rf"~{field}\s+([^~<]*)", source) for field in ("AANM", "AACO"))
        expected = [
            (" ".join(html.unescape(who).split()), code.strip())
            for who, code in zip(names, countries, strict=True)
        ]
        assert [(entry["name"], entry["country"] or "N/A") for entry in real(name).applicants] == expected, (
            name
        )
        checked += len(expected)
    assert checked > 160
