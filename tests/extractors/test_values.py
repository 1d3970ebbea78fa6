import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extractors.samples import rows
from usptotempl.patents.extractors.values.claims import read_claims
from usptotempl.patents.extractors.values.classes import cpc_codes, ipc_codes, uspc_codes
from usptotempl.patents.extractors.values.dates import iso_date
from usptotempl.patents.extractors.values.numbers import application_number, patent_number, patent_type
from usptotempl.patents.extractors.values.parties import from_columns
from usptotempl.patents.extractors.values.related import from_continuity


@pytest.mark.parametrize(
    ("number", "kind", "spellings"),
    [
        (
            "4159541",
            "utility",
            "4,159,541|US4159541A|US 4159541 A|04159541|us-4159541-a|U.S. Pat. No. 4,159,541",
        ),
        ("10000000", "utility", "10,000,000|US10000000B2| 10 000 000 "),
        ("D668832", "design", "D0668832|Des. 668,832|USD668832S1|US-D668832-S|d668,832"),
        ("RE28436", "reissue", "RE28,436|Re. 28436|US-RE28436-E|RE028436"),
        ("PP3823", "plant", "PP03823|US-PP03823-P|Plant 3,823"),
        ("H2067", "statutory invention registration", "H002067|US H2067 H"),
        ("T949002", "defensive publication", "T949002|US-T949002-I4"),
        ("20150342550", "application", "US 2015/0342550 A1|2015/0342550|US-20150342550-A1|US2015342550A1"),
    ],
)
def test_patent_numbers(number, kind, spellings):
    assert {patent_number(text) for text in spellings.split("|")} == {number}
    assert patent_type(number) == kind


@pytest.mark.parametrize(
    "text",
    [
        "",
        "0",
        "EP1234567",
        "4.16E+06",
        "19790703",
        "1979-07-03",
        "7/3/1979",
        "06/023591",
        "4,15,541",
        "Z123",
        "٤١٥",
    ],
)
def test_not_patent_numbers(text):
    assert patent_number(text) is None


@given(
    st.sampled_from(["", "D", "RE", "PP", "H", "T"]),
    st.integers(1, 13_000_000),
    st.sampled_from(["{:,}", "{:08}"]),
)
def test_a_prefix_is_never_dropped(prefix, value, form):
    assert patent_number(f"US {prefix}{form.format(value)} A".lower()) == f"{prefix}{value}"


def test_application_numbers():
    assert {application_number(text) for text in ("06/023591", "06/023,591", "06023591", "6/23,591")} == {
        "06/023591"
    }
    assert application_number("D/023,591", "1979-03-26") == "D/023591"
    assert application_number("PCT/US2014/043918") == "PCT/US2014/043918"
    assert application_number("pending") is None


@given(st.dates().filter(lambda day: 1790 <= day.year < 2100))
def test_dates(day):
    forms = ["%B %d, %Y", "%b. %d, %Y", "%Y%m%d", "%Y-%m-%dT00:00:00Z", "%m/%d/%Y", "%d %b %Y"]
    assert {iso_date(f"{day:{form}}") for form in forms} == {day.isoformat()}
    assert {iso_date(f"{day:{form}}") for form in ("%B %Y", "%b., %Y", "%Y%m00", "%m/%Y")} == {
        day.isoformat()[:7]
    }


@pytest.mark.parametrize("text", ["", "N/A", "Smarch 1999", "19790231", "13/1999", "00000000", "19790003"])
def test_not_dates(text):
    assert iso_date(text) is None


def test_class_codes():
    assert cpc_codes("A61K 000/31/.605 (); A61K 031/60 (); C07D 000/00 ()") == ["A61K31/60", "C07D"]
    assert cpc_codes("G02B (9/00-64); Y10S707/99952 20130101") == ["G02B9/00-64", "Y10S707/99952"]
    assert ipc_codes("1503") == ipc_codes("15-03") == ["1503"]
    assert uspc_codes(";D15/21,28 ;PLT/263; 707/E17.014") == ["D15/21", "D15/28", "PLT/263", "707/E17.014"]
    assert uspc_codes("None/None; 1/1") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1) A peg.|2) The peg of claim 1.", [(1, "A peg."), (2, "The peg of claim 1.")]),
        ("CLAIM The design for a peg, as shown.", [(None, "The design for a peg, as shown.")]),
        ("I claim the design for a peg.", [(None, "I claim the design for a peg.")]),
        (
            "What is claimed is:|A rose plant having:|red petals.",
            [(None, "A rose plant having:\nred petals.")],
        ),
        ("We claim:|A peg.|2. A hook.", [(1, "A peg."), (2, "A hook.")]),
        (
            "I claim: 1. A peg. 2. A hook as in FIG. 3. A rod",
            [(1, "A peg."), (2, "A hook as in FIG. 3. A rod")],
        ),
        ("1. A way:|1. cut;|2. glue.|2. A hook.", [(1, "A way:\n1. cut;\n2. glue."), (2, "A hook.")]),
        ("1. A way: 1) cut,|2) glue.|2. A hook.", [(1, "A way: 1) cut,\n2) glue."), (2, "A hook.")]),
        ("1. A mix comprising|2. A hook.", [(1, "A mix comprising"), (2, "A hook.")]),
        ("1.-2. (canceled)|3. A peg.", [(1, "(canceled)"), (2, "(canceled)"), (3, "A peg.")]),
        (
            "1, 2. (canceled)|3A peg.|4, The peg.",
            [(1, "(canceled)"), (2, "(canceled)"), (3, "A peg."), (4, "The peg.")],
        ),
        ("1. A peg.|4. A hook.", [(1, "A peg."), (4, "A hook.")]),
        (".[.1. A peg..].|.Iadd.2. A hook..Iaddend.", [(1, ".[.A peg..]."), (2, ".Iadd.A hook..Iaddend.")]),
    ],
)
def test_where_claims_start(text, expected):
    assert [row[:2] for row in rows(read_claims(text.split("|")))] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A peg as in any one of claims 1 to 3.", [1, 2, 3]),
        ("The peg of claims 1, 2, or 4-5.", [1, 2, 4, 5]),
        ("The peg of Claim 2 or claim 4.", [2, 4]),
        ("The peg of claim 1, 5% of which is tin.", [1]),
        ("The peg of claim 1, 20 of which form a set.", [1]),
        ("A peg as in any preceding claim.", [1, 2, 3, 4, 5]),
        ("A peg as in the preceding claim.", [5]),
        ("The peg of claim .[.1.]. .Iadd.3.Iaddend., in tin.", [3]),
        (".[.The peg of claim 1..].", [1]),
        ("The peg according to 2 wherein it is tin.", [2]),
        ("The peg of claim 16.", []),
        ("A way to settle an insurance claim in 2 days.", []),
        ("A way to rate a holder, comprising: counting any of the previous claims of the holder.", []),
        ("A system comprising: a store of previous claims, where one of the preceding claims is paid.", []),
        ("A method comprising: paying each claim 30 days after a first claim 2 is filed.", []),
        ("The method of claim 2, wherein the previous claims are summed.", [2]),
    ],
)
def test_what_a_claim_depends_on(text, expected):
    assert (
        read_claims([*(f"{number}. A peg." for number in range(1, 6)), f"6. {text}"])[5]["depends_on"]
        == expected
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "parent US continuation-in-part 10000001 00 20060802 PENDING child US 19000742",
            [("continuation-in-part", "10/000001", "2006-08-02", None)],
        ),
        (
            "continuation parent-doc US 18000002 US 12000003 20250204 "
            "WO PCT/IB2022/000004 20221108 child-doc US 19000742",
            [
                ("continuation", "18/000002", None, "12000003"),
                (None, "PCT/IB2022/000004", "2022-11-08", None),
            ],
        ),
        (
            "reissue parent-doc US 08000005 19960708 GRANTED US Re. 40006 child-doc US 12000007",
            [("reissue", "08/000005", "1996-07-08", "RE40006")],
        ),
        (
            "This is a division of application Ser. No. 700,008, filed June 1, 1976, "
            "now U.S. Pat. No. 4,000,371, which is a continuation in part of "
            "Ser. No. 05/500,009 filed on Aug. 2, 1974, now abandoned.",
            [
                ("division", "700008", "1976-06-01", "4000371"),
                ("continuation-in-part", "05/500009", "1974-08-02", None),
            ],
        ),
        (
            "A continuation of the application filed Aug. 26, 1999 and having Ser. No. 09/000,010.",
            [("continuation", "09/000010", "1999-08-26", None)],
        ),
        ("related-publication US 20120000011 A1 20120105", []),
    ],
)
def test_related_applications(line, expected):
    assert rows(from_continuity([line])[0]) == expected


def test_a_column_with_gaps_is_not_shifted_onto_the_wrong_name():
    found = from_columns(["Ono", "Quill"], ["Austin"], ["TX"], ["JP", "US"])
    assert rows(found) == [("Ono", None, None, "JP"), ("Quill", None, "TX", "US")]
