"""The readers on the real samples. Expected values are found in the raw text, without the readers."""

import html
import io
import json
import re
import zipfile
from dataclasses import replace
from functools import cache

import pytest

from tests.data import DATA, needs_data
from tests.extractors.samples import party, real, rows
from usptotempl.page import Page
from usptotempl.patents.extractors import ppubs_json
from usptotempl.patents.extractors.bulk import read_document
from usptotempl.patents.record import CONTENT_KEYS, is_partial
from usptotempl.patents.sources.bulk.number_list import read_list
from usptotempl.patents.sources.bulk.weekly_file import documents, number_in

pytestmark = needs_data

FORMATS = {"aps": "aps", "st32": "st32", "xml4": "xml4", "app4": "xml4", "pap": "pap"}
MARKUP = ("st32", "xml4", "app4", "pap")
ROOT = rb"(?m)^PATN\s*$|<(?:PATDOC|us-patent-grant|us-patent-application|patent-application-publication)[ >]"


@cache
def read(folder):
    """Each document of a folder, with its record."""
    files = sorted((DATA / "bulk" / folder).iterdir())
    found = [document for file in files for document in documents(io.BytesIO(file.read_bytes()))]
    return [(document, read_document(document.body, document.format)) for document in found]


def record(folder, number):
    return next(patent for _, patent in read(folder) if patent.number == number)


def bib(ending):
    with zipfile.ZipFile(DATA / "bulk/bib/ipgb20221025_wk43.zip") as archive:
        return archive.read(next(name for name in archive.namelist() if name.endswith(ending)))


def letters(text):
    return re.sub(r"[^A-Za-z]", "", re.sub(r"\.su[bp]\.|##STR", "", text))


@pytest.mark.parametrize("folder", FORMATS)
def test_every_document_gives_a_whole_record(folder):
    roots = sum(len(re.findall(ROOT, file.read_bytes())) for file in (DATA / "bulk" / folder).iterdir())
    assert len(read(folder)) == roots
    for document, patent in read(folder):
        assert not is_partial(patent), (patent.number, patent.warnings)
        assert (patent.extractor, patent.number) == (f"bulk-{FORMATS[folder]}", number_in(document))
        assert (patent.template, patent.features) == (None, None)


@pytest.mark.parametrize("folder", MARKUP)
def test_claims_and_citations_are_as_many_as_the_markup_has(folder):
    for document, patent in read(folder):
        claims = re.findall(r"<(?:claim|CLM)[ >].*?</(?:claim|CLM)>", document.body.decode(), re.DOTALL)
        ranges = re.findall(r"<b>(\d+)</b>\.?-<b>(\d+)</b>\. \([Cc]ancel", "".join(claims))
        assert len(patent.claims) == len(claims) + sum(int(last) - int(first) for first, last in ranges)
        cited = len(patent.us_citations) + len(patent.foreign_citations) + len(patent.other_references)
        assert cited == len(re.findall(rb"<(?:patcit|nplcit|PCIT|NCIT)[ >]", document.body))


def test_aps_claims_agree_with_the_text():
    counts = {patent.number: len(patent.claims) for _, patent in read("aps")}
    assert counts == {"3932709": 17, "3937375": 3, "4347903": 3, "RE28671": 18, "RE28672": 26}


def test_a_claim_depends_on_those_that_its_markup_links_to():
    for document, patent in read("xml4"):
        claims = re.findall(rb"<claim .*?</claim>", document.body, re.DOTALL)
        for markup, claim in zip(claims, patent.claims, strict=True):
            linked = set(map(int, re.findall(rb"<claim-ref [^>]*>\s*[Cc]laims? (\d+)", markup)))
            assert linked - {claim["number"]} <= set(claim["depends_on"]), (patent.number, claim)


@pytest.mark.parametrize("folder", MARKUP)
def test_the_description_has_every_letter_of_its_markup(folder):
    for document, patent in read(folder):
        markup = re.search(r"(?s)<(description|SDODE|subdoc-description)[ >].*</\1>", document.body.decode())
        text = html.unescape(re.sub(r"<[^>]*>|&\w+;", "", markup[0]))
        assert letters(patent.description) == letters(text), patent.number


def test_an_aps_description_has_every_word_of_its_lines():
    for document, patent in read("aps"):
        part = re.search(r"(?s)\n(?:GOVT|PARN|BSUM)\n(.*)\nCLMS\n", document.body.decode())[1]
        assert patent.description.split() == " ".join(line[5:] for line in part.splitlines()).split()


def test_an_aps_front_page():
    patent = record("aps", "4347903")
    assert (patent.issue_date, patent.filing_date) == ("1982-09-07", "1980-03-10")
    assert (patent.application_number, patent.kind) == ("06/192529", None)
    assert patent.inventors[0] == party("Yano; Shozo", "Kyoto", None, "JP")
    assert patent.ipc == ["G01G19/04", "G01G23/10", "G06F7/28"]
    assert rows(patent.priority_claims) == [("JP", "53/84696", "1978-07-10")]
    assert rows([patent.pct]) == [("PCT/JP79/00178", "1979-07-05", "WO80/00272", "1980-02-21")]
    assert rows(patent.us_citations)[0] == ("4102421", "1978-07", "Ozaki et al.", None)
    reissue = record("aps", "RE28671")
    assert (reissue.application_number, reissue.uspc[0]) == ("05/500649", "9/8R")
    assert rows(reissue.related_applications) == [("reissue", "151269", "1971-06-09", "3701175")]


def test_a_sir_a_plant_and_a_design():
    sir, plant, design = record("xml4", "H2140"), record("xml4", "PP18398"), record("st32", "D435854")
    assert (sir.type, sir.kind) == ("statutory invention registration", "H")
    assert (plant.type, plant.uspc) == ("plant", ["PLT/263"])
    assert (design.ipc, design.uspc, design.us_citations[0]["number"]) == (["1402"], ["D14/480"], "D271298")


def test_front_pages_are_whole_without_text():
    patents = [
        read_document(each.body, each.format, front=True) for each in documents(io.BytesIO(bib("xml")))
    ]
    assert len(patents) == 11
    assert {patent.type for patent in patents} == {"utility", "design", "plant", "reissue"}
    assert not any(patent.warnings or patent.claims or patent.description for patent in patents)


def test_the_list_of_a_week():
    listed = read_list(bib("lst.txt"), bib("rpt.html"))
    assert (len(listed.numbers), len(listed.withdrawn), listed.date) == (6498, 59, "2022-10-25")
    assert {"D967598", "PP34678", "RE49257", "11477929"} <= listed.numbers


def differences(one, other):
    return {key for key in CONTENT_KEYS if getattr(one, key) != getattr(other, key)}


def test_10000000_agrees_with_the_json_of_patent_public_search():
    exchange = json.loads((DATA / "ppubs/exchanges-2024/002-document-200-US-10000000-B2.json").read_bytes())
    body = exchange["response_body"]
    theirs = ppubs_json.read_document(Page((body if isinstance(body, str) else json.dumps(body)).encode()))
    ours = record("xml4", "10000000")
    assert differences(ours, theirs) == {"family_id", "cpc", "ipc", "description", "terminal_disclaimer"}
    assert set(ours.cpc) ^ set(theirs.cpc) == {"G01S13/89", "G01S17/894"}  # reclassified since
    assert set(ours.ipc) == set(theirs.ipc)
    unnumbered = re.sub("(?m)^\\(\\d+\\) |[\u2061\u2062]", "", theirs.description)
    markup = (DATA / "bulk/xml4/10000000.xml").read_bytes().partition(b"</claims>")[0]
    formula = r"I \( t \) = .*? , (?=where)"  # the JSON's formulae lose their roots and indices
    words = [re.sub(formula, "", " ".join(text.split())) for text in (ours.description, unnumbered)]
    assert (words[0], ours.description.count("√(")) == (words[1], markup.count(b"<msqrt>"))


def test_10000000_agrees_with_patft():
    ours, theirs = record("xml4", "10000000"), real("patft/grants/10000000.html")
    absent_from_one, in_ascii = {"kind", "family_id", "field_of_search"}, {"other_references", "description"}
    absent_from_one |= {key for key in CONTENT_KEYS[-8:] if getattr(ours, key) is not None}
    assert [getattr(theirs, key) for key in CONTENT_KEYS[-8:]] == [None] * 8
    for key, part in (("assignees", "type"), ("us_citations", "cited_by"), ("foreign_citations", "cited_by")):
        ours = replace(ours, **{key: [each | {part: None} for each in getattr(ours, key)]})
    assert differences(ours, theirs) == {"cpc", "ipc", *absent_from_one, *in_ascii}
    assert list(map(letters, ours.other_references)) == list(map(letters, theirs.other_references))
    pairs = list(zip(ours.description.split("\n\n"), theirs.description.split("\n\n"), strict=True))
    assert all(one == other for one, other in pairs if one.isascii())
