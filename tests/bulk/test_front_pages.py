"""The whole front page of each real sample, by patterns that share nothing with the readers."""

import json
import re

import pytest

from tests.bulk.test_samples import FORMATS, read
from tests.cli import ROOT
from tests.data import DATA, needs_data
from tests.extractors.samples import paths, real
from usptotempl.page import Page
from usptotempl.patents.extractors import ppubs_json
from usptotempl.patents.extractors.bulk import read_document
from usptotempl.patents.record import NotAPatentPage

pytestmark = needs_data

XML = {
    "art_unit": r"<primary-examiner>.*?<department>(\w+)",
    "national_stage_date": r"<us-371c124?-date>\s*<date>(\d+)",
    "term_extension_days": r"<us-term-extension>(\d+)",
    "stated_claim_count": r"<number-of-claims>(\d+)",
    "figure_count": r"<number-of-figures>(\d+)",
    "drawing_sheet_count": r"<number-of-drawing-sheets>(\d+)",
}
TAGS = {
    "aps": ["ART", "PD1", "none", "NCL", "NFG", "NDR"],
    "st32": ["B748US", "B864US", "B474US", "B577", "B596", "B595"],
}
PATTERNS = {
    "aps": {key: rf"\n{code}  (\w+)" for key, code in zip(XML, TAGS["aps"], strict=True)},
    "st32": {key: rf"<{tag}>(?:\s*<\w+>)+(\w+)" for key, tag in zip(XML, TAGS["st32"], strict=True)},
    "xml4": XML,
    "app4": XML,
    "pap": dict.fromkeys(XML, "<none>()") | {"national_stage_date": r"<usc371-date>([\d-]+)"},
}
ASSIGNEE_TYPE = r"\nASSG\n(?:.{3} .*\n)*?COD  (\d+)|<(?:role|assignee-type|B732US>\s*<PDAT)>(\d+)"
STATEMENT = (
    r"(?s)\nGOVT\n(.*?)\n[A-Z]{4}\n|<\??(?:GOVINT|federal-research-statement)\b[^>]*>(.*?)<[/?](?:GOV|fed)"
)


def bare(value):
    return None if value is None else str(value).replace("-", "").lstrip("0")


@pytest.mark.parametrize("folder", FORMATS)
def test_the_lesser_keys_agree_with_the_markup(folder):
    for document, patent in read(folder):
        text = document.body.decode()
        for key, pattern in PATTERNS[folder].items():
            found = re.search(pattern, text, re.DOTALL)
            assert bare(getattr(patent, key)) == bare(found and found[1]), (patent.number, key)
        codes = [int(one or other) for one, other in re.findall(ASSIGNEE_TYPE, text)]
        assert [each["type"] for each in patent.assignees if each["type"]] == list(filter(None, codes))
        disclaimed = bool(re.search(r"<disclaimer>|<B473|\nDCD ", text))
        assert patent.terminal_disclaimer == (None if patent.type == "application" else disclaimed)


@pytest.mark.parametrize("folder", ["st32", "xml4"])
def test_who_cited_agrees_with_the_markup(folder):
    for document, patent in read(folder):
        marks = {True: [], False: [], None: []}
        for entry in re.findall(r"(?s)<((?:us-)?citation|B56[12])>(.*?)</\1>", document.body.decode()):
            is_us = (
                None
                if re.search("<nplcit|<NCIT", entry[1])
                else not re.search("<CTRY|try>(?!US)\\w", entry[1])
            )
            mark = re.search(r"(?:<category>cited by |<CITED-BY-)([\w ]+)", entry[1])
            marks[is_us].append(mark[1].strip().lower())
        assert [each["cited_by"] for each in patent.us_citations] == marks[True]
        assert [each["cited_by"] for each in patent.foreign_citations] == marks[False]
        assert [each.rpartition(" cited by ")[2] for each in patent.other_references] == marks[None]


def test_a_statement_of_government_interest_is_the_marked_text_without_its_heading():
    statements = 0
    for document, patent in (each for folder in FORMATS for each in read(folder)):
        found = re.search(STATEMENT, document.body.decode())
        text = (
            re.sub(
                r"(?s)<(heading|H|number)\b.*?</\1>|<[^>]*>|&\w+;|&#\w+;|PA[RL] ", "", found[1] or found[2]
            )
            if found
            else ""
        )
        words = re.sub("[^a-z]", "", text.lower())
        expected = "" if words in ("notapplicable", "none", "na") else words
        assert re.sub("[^a-z]", "", (patent.government_interest or "").lower()) == expected, patent.number
        statements += bool(expected)
    assert statements > 10


def test_the_keys_agree_with_the_json():
    names = ["examinerGroup", "pct371c124Date", "termOfExtension", "numberOfClaims", "numberOfFigures"]
    bodies = [json.loads(path.read_bytes()) for path in DATA.glob("ppubs/**/*.json")]
    bodies = [each.get("response_body", each) for each in bodies if isinstance(each, dict)]
    bodies = [json.loads(each) if str(each).startswith('{"') else each for each in bodies]
    documents = [each for each in bodies if isinstance(each, dict) and {"claimsHtml", "guid"} <= each.keys()]
    assert len(documents) >= 50
    for raw in (each for each in documents if each["type"] != "USOCR"):  # a scan gives no record
        patent = ppubs_json.read_document(Page(json.dumps(raw).encode()))
        for key, name in zip(XML, [*names, "numberOfDrawingSheets"], strict=True):
            value = raw.get(name) or None
            value = value[0] if isinstance(value, list) else value
            assert bare(getattr(patent, key)) == bare(value and str(value)[:10]), (patent.number, key)
        marks = re.findall(r"cited by (\w+)", " ".join(raw.get("usRefGroup") or []))
        assert [each["cited_by"] for each in patent.us_citations if each["cited_by"]] == marks
        codes = [int(each) for each in raw.get("assigneeTypeCode") or [] if each.isdigit() and int(each)]
        assert [each["type"] for each in patent.assignees if each["type"]] == codes, patent.number


def test_the_keys_agree_with_the_pages():
    seen = set()
    for path in paths("patft/grants", "ppubs/html"):
        text = " ".join(re.sub(r"<[^>]*>", " ", (DATA / path).read_text("latin-1")).split())
        patent, entered = real(path), re.search(r"371(?:\(c\)\S*)? Date: \w+ (\d+), (\d{4})", text)
        date = patent.national_stage_date
        assert (date and (int(date[8:]), date[:4])) == (entered and (int(entered[1]), entered[2])), path
        starred = re.search(r"\* ?\w+ \d+, \d{4}|terminal disclaimer|been disclaimed", text[:3000], re.I)
        assert patent.terminal_disclaimer == (True if starred else None), path
        assert "Government Interest" in text or not patent.government_interest, path
        seen |= {
            key
            for key in ("national_stage_date", "terminal_disclaimer", "government_interest")
            if getattr(patent, key)
        }
    assert len(seen) == 3


def texts_of(document):
    """The place of each text of a front page, with the tags around it, or its group and code."""
    body, opened = document.body, []
    if document.format == "aps":
        for line in re.finditer(rb"(?m)^(\w{4})$|^(\w{3})  (.+)", body.partition(b"\nABST")[0]):
            opened = [line[1]] if line[1] else opened
            if line[2]:
                yield (opened[0].decode(), line[2].decode()), line.span(3)
        return
    start, end = (each.start() for each in re.finditer(rb"</?(?:SDOBI|\w+-bibliographic-)", body))
    for tag in re.compile(rb"<(/?)([\w-]+)[^>]*?(/?)>\s*([^<]*)").finditer(body, start, end):
        if tag[1]:
            opened = opened[: len(opened) - 1 - opened[::-1].index(tag[2].decode())]
        elif not tag[3]:
            opened = [*opened, tag[2].decode()]
        if tag[4]:
            yield tuple(opened[1:]), tag.span(4)


def is_read(document, patent, span):
    changed = document.body[: span[0]] + b"71" + document.body[span[1] :]
    try:
        return read_document(changed, document.format) != patent
    except NotAPatentPage:
        return True


@pytest.mark.parametrize("folder", FORMATS)
def test_each_text_of_a_front_page_is_read_or_listed_as_left_out(folder):
    section = (
        (ROOT / "docs/record.md").read_text("utf-8").partition("### What a front page")[2].partition("\n#")[0]
    )
    listed = [name.split("/") for name in re.findall(r"`([^`]+)`", section)]
    unread, done = set(), set()
    for document, patent in sorted(read(folder), key=lambda each: len(each[0].body)):
        for tags, span in dict(texts_of(document)).items():
            if tags not in done and not any(set(name) <= set(tags) for name in listed):
                (done if is_read(document, patent, span) else unread).add(tags)
    assert (sorted(map("/".join, unread - done)), len(done) > 15) == ([], True)
