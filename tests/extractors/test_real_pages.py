"""Every real page against its own source text, which is read here with regular expressions and no parser."""

import html
import re
from functools import cache

import pytest

from tests.data import DATA, needs_data
from tests.extractors.samples import paths, real, rows
from usptotempl.patents.record import is_partial

pytestmark = needs_data

LABELS = {
    "abstract": "Abstract",
    "applicants": "Applicant:",
    "assignees": "Assignee:",
    "inventors": "Inventors:",
    "family_id": "Family ID:",
    "application_number": "Appl. No.:",
    "cpc": "Current CPC Class:|CPC(?=</p>)",
    "ipc": "Int. Cl.:|LOC Cl.:|(?:Current )?International Class:",
    "pct": "PCT No.:|PCT NO:",
    "prior_publications": "Prior Publication Data",
    "priority_claims": "Foreign Application (?:Priority )?Data",
    "related_applications": "Related U.S. (?:Patent Documents|Application Data)",
    "us_citations": "U.S. Patent Documents|U.S. PATENT DOCUMENTS",
    "foreign_citations": "Foreign Patent Documents|FOREIGN PATENT DOCUMENTS",
    "other_references": "Other References|OTHER PUBLICATIONS",
    "primary_examiner": "Primary Examiner:",
    "assistant_examiner": "Assistant Examiner:",
    "attorney": "Attorney, Agent or Firm:",
}
ANY_LABEL = re.compile(rf">(?:{'|'.join(f'(?P<{key}>{label})' for key, label in LABELS.items())})\s*<")
MARKUP = re.compile(
    r"<annotation.*?</annotation>|<\?.*?\?>"
    r"|</?(?:a|b|br|center|chemistry|figref|hr|i|img|m[a-z]+|p|pre|sqnb|semantics|section|h3)(?:\s[^<>]*)?/?>",
    re.IGNORECASE | re.DOTALL,
)


@cache
def sources():
    names = paths("ppubs/html", "patft/grants", "patft/applications")
    texts = {name: (DATA / name).read_text(encoding="utf-8", errors="replace") for name in names}
    escaped_twice = re.compile("&amp;(?=lt;|gt;|amp;)")  # by Patent Public Search only
    return {name: escaped_twice.sub("&", text) if "ppubs" in name else text for name, text in texts.items()}


def between(source, start, end):
    begin = re.search(start, source)
    return source[begin.end() : re.compile(end).search(source, begin.end()).start()] if begin else ""


def squeezed(text):
    return "".join(text.split())


def printed(markup):
    return squeezed(html.unescape(MARKUP.sub("", markup)))


def test_no_whole_page_is_partial():
    assert len(sources()) > 600
    assert [name for name in sources() if is_partial(real(name))] == []


def test_a_field_is_filled_exactly_when_its_label_is_there():
    for name, source in sources().items():
        labelled = {match.lastgroup for match in ANY_LABEL.finditer(source)}
        assert {key for key in LABELS if getattr(real(name), key)} == labelled, name


def test_claims_are_whole_and_numbered_in_order():
    for name, source in sources().items():
        claims = real(name).claims
        section = printed(between(source, r">Claims</(?:h3>|(?s:.*?)<(?:hr|HR)/?>)", r"</section>|<hr|<HR"))
        numbers = [claim["number"] for claim in claims]
        assert numbers in ([None], list(range(1, len(claims) + 1))), name
        position = 0
        for claim in (claim for claim in claims if "cancel" not in claim["text"][:12]):
            text = squeezed(re.sub(r"^\.\[\.|^\.Iadd\.", "", claim["text"]))
            found = section.index(text, position)
            assert position == 0 or found - position < 15, (
                name,
                claim["number"],
            )  # only a number lies between
            position = found + len(text)
        assert position == len(section) or "cancel" in claims[-1]["text"], name


def test_descriptions_are_whole():
    for name, source in sources().items():
        if name.startswith("ppubs"):
            text = printed(
                between(source, "Background/Summary</h3>", "<h3>Claims").replace(">Description</h3>", ">")
            )
            assert squeezed(real(name).description) == text, name
        else:
            heading = r">\s*Description</(?s:.*?)<(?:hr|HR)/?>"
            text = printed(between(source, heading, r"\* \* \* \* \*</[bB]>"))
            description = squeezed(real(name).description or "")  # the parent case may come before the text
            assert (bool(description), description.endswith(text)) == (bool(text), True), name


def test_no_citation_is_lost_or_made_up():
    for name, source in sources().items():
        patent = real(name)
        if name.startswith("ppubs"):
            assert len(patent.us_citations + patent.foreign_citations) == len(
                re.findall(r">12/\d{4}</span>", source)
            )
        else:
            table = between(source, ">U.S. Patent Documents<", "(?i)</table>")
            assert len(patent.us_citations) == len(re.findall(r"(?i)<td[^<>]*>\s*[a-z]+ \d{4}\b", table)), (
                name
            )
            assert all(all(row[:-1]) for row in rows(patent.us_citations + patent.foreign_citations)), name


@pytest.mark.parametrize(
    ("key", "form"),
    [
        ("cpc", r"[A-HY]\d\d[A-Z][1-9]\d*/\d+"),
        ("ipc", r"[A-H]\d\d[A-Z][1-9]\d*/\d+|\d{4}"),
        ("uspc", r"(?!1/1$)D?[1-9]\d*/[\w.]+"),
    ],
)
def test_codes_have_one_spelling(key, form):
    for name in sources():
        codes = getattr(real(name), key)
        assert len(set(codes)) == len(codes), name
        assert all(re.fullmatch(form, code) for code in codes), name
