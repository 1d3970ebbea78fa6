"""Every text of a page is the template's or in a field. What is neither marks the record, and is quoted."""

import json
import re
from dataclasses import replace

import pytest

from tests.data import DATA, needs_data
from tests.extractors.mutations import GATEWAYS
from tests.extractors.samples import invented, invented_document, paths
from tests.extractors.test_learned_redesigns import bare_divs, render, samples
from usptotempl import extract
from usptotempl.common.errors import UnreadableFile
from usptotempl.demo import SampleCatalogue, render_page
from usptotempl.page import Page
from usptotempl.patents.extractors.learned import LearnedExtractor, Relabelled, teach
from usptotempl.patents.extractors.learned.relabelling import relabel
from usptotempl.patents.extractors.ppubs_json import merge_details
from usptotempl.patents.extractors.review import CUT_OFF, not_learned
from usptotempl.patents.flaws import PARTIAL
from usptotempl.patents.record import NotAPatentPage, is_partial

PPUBS, PATFT, APPFT = "ppubs.html", "patft.html", "appft.html"
INVENTORS = re.search("<strong>Quill.*?JP.", invented(PPUBS))[0]
PRIORITY = "<div>JP</div><div>2015-000004</div><div>Mar. 03, 2015</div>"
LAST_CLAIM = "<br /> 3. The teapot of claim 1 or 2, with a spout.</p>"


def marks(patent):
    return " ".join(warning for warning in patent.warnings if warning.startswith(PARTIAL))


@pytest.mark.parametrize(
    ("name", "label"),
    [
        *(
            (PPUBS, label)
            for label in ("Int. Cl.:", "U.S. Cl.:", "Field of Classification Search", "Kind Code")
        ),
        *((PPUBS, label) for label in ("Foreign Application Priority Data", "Related U.S. Application Data")),
        *((PPUBS, label) for label in ("FOREIGN PATENT DOCUMENTS", "OTHER PUBLICATIONS", "Patentee Name")),
        *((PPUBS, label) for label in ("Attorney, Agent or Firm:", "Background/Summary", "Abstract")),
        *((PATFT, label) for label in ("Current International Class:", "Foreign Application Priority Data")),
        *((PATFT, label) for label in ("Related U.S. Patent Documents", "Foreign Patent Documents")),
        *((PATFT, label) for label in ("Other References", "Attorney, Agent or Firm:", "Primary Examiner:")),
        *((PATFT, label) for label in ("Parent Case Text", "Abstract", "City", "PCT Filed:")),
        *((APPFT, label) for label in ("Foreign Application Data", "Class at Publication:", "Assignee:")),
    ],
)
def test_a_renamed_label_is_quoted(name, label):
    assert "Renamed" in marks(extract(invented(name, label, "Renamed")))


@pytest.mark.parametrize(
    ("name", "old", "new", "quote"),
    [
        (PPUBS, "<h2>", "<h2>Patent details</h2><h2>", "Patent details"),
        (PATFT, '<FONT size="+1">', '<h2>Patent details</h2><FONT size="+1">', "Patent details"),
        (PPUBS, INVENTORS, "Quill; Ada, Marsh; Ben, Ono; Chie", "Quill; Ada, Marsh"),
        (PPUBS, INVENTORS, "Ada Quill and Ben Marsh (Haifa, IL)", "Ada Quill and"),
        (PPUBS, INVENTORS, "Ada Quill, Ben Marsh (Haifa, IL)", "et al."),
        (PPUBS, INVENTORS, "<b>Quill; Ada (Austin, TX), Ono; Chie (Nagoya, JP)</b>", "Quill; Ada (Austin"),
        (PPUBS, "(Austin, TX), <strong>Marsh", "of Austin and <strong>Marsh", "of Austin"),
        (PPUBS, PRIORITY, "<div>Japan</div><div>2015-000004</div><div>2015-03-03</div>", "Japan"),
        (
            PPUBS,
            "<span>3000008</span><span>12/1960</span>",
            "<span>12/1960</span><span>3000008</span>",
            "3000008",
        ),
        (PATFT, "Jun., 1994</TD><TD>5000371", "5000371</TD><TD>Jun., 1994", "5000371"),
        (PATFT, "<TD>14014</TD>", "<TD>( 1 of 291 )</TD>", "1 of 291"),
        (PATFT, "Jan 1989", "Winter of 89", "Winter"),
        (PPUBS, "<strong>A47G19/14</strong> (2006", "A47G19-14 (2006", "A47G19-14"),
        (PPUBS, "11112222", "Teapots", "Teapots"),
        (PPUBS, LAST_CLAIM, "</p><button>Show all</button>", "Show all"),
        (PPUBS, LAST_CLAIM, "<a href='#'>Show all 3 claims</a></p>", "Show all"),
        (PPUBS, LAST_CLAIM, "</p><p><a href='#'>Alle anzeigen</a></p>", "Alle anzeigen"),
        (PPUBS, LAST_CLAIM, "</p><nav>Page 1 of 2</nav>", "Page 1 of 2"),
        (PATFT, "1 that folds.", "1 that folds.<button>More</button>", "More"),
        (PPUBS, "</div>\n</body>", "<section><h3>Fees</h3><p>Paid</p></section></div></body>", "Fees"),
        (PPUBS, "<p>CPC</p><p><strong>A47G19/14</strong>", "<p><strong>A47G19/14</strong>", "A47G19/14"),
        (PPUBS, "Fir &amp; Gum LLP", "", "Attorney"),
        (PPUBS, "<b>1</b>. A teapot", "2. A lid.<br />1. A teapot", "1. A teapot"),
        (PPUBS, "<h2>", "<h2>Title: ", "Title:"),
        (PPUBS, "<br /> 2. The teapot of claim 1, with a lid.", "", "found no claim 2"),
        (PPUBS, "a spout.", "a spAn error occurred while processing this directive.", "directive"),
        (PPUBS, "<p>A teapot keeps tea at 70° C.</p>", "<nav><p>A teapot keeps tea.</p></nav>", "Abstract"),
        (PPUBS, "a spout.", "a 502 Bad Gateway.", "Bad Gateway"),
        (PPUBS, "a spout.", "a\nupstream connect error: 111", "upstream"),
        (PPUBS, "</h2>", " <span>Expired</span></h2>", "Expired"),
        (PPUBS, "</h2>", " <a href='a.pdf'>PDF</a></h2>", "PDF"),
        (PPUBS, INVENTORS, "<b>Ash; Al</b> (Kobe, Japan), <b>Elm; Ed</b> (JP, Nara)", "Kobe"),
        (PPUBS, "Dale; Eve", "Dale; Eve (Art Unit 2872)", "Art Unit"),
        (PPUBS, "Dale; Eve", "Dale; Eve <a href='#'>Contact</a>", "Contact"),
        (PPUBS, "March 02, 2016", "02/03/2016", "02/03/2016"),
        (PPUBS, "Apr. 01, 2015", "01/04/2015", "01/04/2015"),
        (PPUBS, "keeps tea at 70° C.", "keeps te…", "keeps te…"),
        (PPUBS, "keeps tea at 70° C.", "keeps <a href='#'>more</a>", "more"),
        (PPUBS, "A teapot keeps tea at 70° C.", "Loading...", "Loading"),
        (PPUBS, LAST_CLAIM, "<br />[truncated]</p>", "truncated"),
        (PPUBS, LAST_CLAIM, "</p><input type='button' value='Show all'>", "Show all"),
        (PPUBS, LAST_CLAIM, "</p><button aria-label='Expand'><i></i></button>", "Expand"),
        (PPUBS, LAST_CLAIM, "</p><a href='#'><img alt='Show all'></a>", "Show all"),
        (PPUBS, LAST_CLAIM, "</p><nav><a href='?page=2'>Next</a></nav>", "Next"),
        (PPUBS, LAST_CLAIM, "</p><div class='toolbar'><button>All claims</button></div>", "All claims"),
        (PPUBS, LAST_CLAIM, "</p><template>3. The teapot, with a spout.</template>", "spout"),
        (PPUBS, LAST_CLAIM, "</p><iframe src='rest'></iframe>", "iframe"),
        (PPUBS, "<section>\n  <p><em>Primary", "<section class='footer'><p>By Oak</p><p><em>Primary", "Oak"),
    ],
)
def test_text_without_a_field_or_without_its_shape_is_quoted(name, old, new, quote):
    assert quote in marks(extract(invented(name, old, new)))


@pytest.mark.parametrize("end", ["where n=1, 2, ...", "of tin, lead, etc...", "of size 2 or more", ". . ."])
def test_a_text_may_end_in_a_series(end):
    assert not is_partial(extract(invented(PPUBS, "with a spout.", end)))


@pytest.mark.parametrize("end", ["where 0.2<R9/R1<1.3", "of ##STR1## or its salt", "that logs an error."])
def test_a_last_claim_may_end_in_a_formula_or_speak_of_errors(end):
    assert not is_partial(extract(invented(PPUBS, "with a spout.", end)))


def test_a_section_that_moves_into_a_menu_is_missed():
    html = invented(PPUBS)
    sections = re.findall(r"(?s)<section.*?</section>", html)
    assert len(sections) > 5
    for section in sections:
        assert is_partial(extract(html.replace(section, f"<nav>{section}</nav>"))), section


def test_a_second_heading_is_not_taken_for_the_title():
    assert extract(invented(PPUBS, "<h2>", "<h2>Patent details</h2><h2>")).title is None


def test_priority_columns_are_read_in_any_order():
    html = re.sub(r"(<div>[A-Z]{2}</div>)(<div>.*?</div>)(<div>.*?</div>)", r"\3\2\1", invented(PPUBS))
    assert html != invented(PPUBS)
    assert extract(html) == extract(invented(PPUBS))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (PPUBS, "</div>\n</body>", "<footer><h3>Claims</h3><p>1. Write to us.</p></footer></div></body>"),
        (PPUBS, "</header>", "</header><div class='cookie-note'>We use cookies <button>OK</button></div>"),
        (PPUBS, "</header>", "</header><nav><a href='#'>Claims</a> <a href='#'>Show all</a></nav>"),
        (PPUBS, "</header>", "</header><aside><ul><li><a href='#a'>Abstract</a></li></ul></aside>"),
        (PPUBS, "</header>", "</header><div role='alert'>Closed tonight</div>"),
        (PPUBS, "</div>\n</body>", "<dialog>Take our survey</dialog><nav>More</nav></div></body>"),
        (PPUBS, "<body>", "<body><p>United States Patent and Trademark Office</p><p>2026</p>"),
        (PPUBS, "LLP</p>", "LLP</p><p>Term:</p><p>14 Years</p>"),
        (PPUBS, "Int. Cl.:", "LOC (14) Cl.:"),
        (
            PATFT,
            "<TR><TH>Family",
            "<TR><TH>[*] Notice:</TH><TD>Part of the term is disclaimed.</TD></TR><TR><TH>Family",
        ),
        (PATFT, "<TR><TH>Family", "<TR><TH>&sect; 102(e) Date:</TH><TD>May 2, 1997</TD></TR><TR><TH>Family"),
        (PATFT, "<BODY>", "<BODY><h1>Archived copy</h1><p>Description: a mirror</p>"),
    ],
)
def test_frames_and_rare_notes_change_nothing(name, old, new):
    assert extract(invented(name, old, new)) == extract(invented(name))


@pytest.mark.parametrize("listing", ["<html><body>Hi</body></html>", "<html>", "<section>"])
def test_a_program_listing_is_no_cut(listing):
    assert (
        CUT_OFF
        not in extract(invented(PPUBS, "The wall is thin.", f"It prints {listing} and ends.")).warnings
    )


@pytest.mark.parametrize("gateway", [*GATEWAYS[1:], "<h1>502</h1></body></html>"])
@pytest.mark.parametrize("name", [PPUBS, PATFT, APPFT, pytest.param("real", marks=needs_data)])
def test_a_gateways_page_does_not_end_a_broken_body(name, gateway):
    sources = (
        [(DATA / path).read_text("utf-8") for path in paths("ppubs/html")[::40]]
        if name == "real"
        else [invented(name)]
    )
    for html in sources:
        assert CUT_OFF in extract(html[: html.rindex(">Claims<") + 70] + gateway).warnings


def test_a_defensive_publication_is_whole_without_claims():
    page = re.sub(r"(?s)<section><h3>Background.*</section>", "", invented(PPUBS))
    assert "claims" in marks(extract(page))
    assert not is_partial(extract(page.replace("9990001", "T990001")))
    assert not is_partial(invented_document(guid="US-T990001-I4", claimsHtml=None))


def test_a_key_that_the_document_fills_is_not_said_to_be_empty():
    document = invented_document()
    page = replace(document, abstract=None, warnings=[not_learned(["abstract", "inventors.place"])])
    assert merge_details(page, document).warnings == document.warnings
    # A document that is partial, or that has fewer entries, cannot vouch for what the entries lack.
    for poorer in (
        replace(document, inventors=document.inventors[1:]),
        replace(document, warnings=[CUT_OFF]),
    ):
        merged = merge_details(page, poorer)
        assert merged.inventors == page.inventors
        assert merged.warnings[0] == "not learned, and so left empty: the places of inventors"


def renamed(patent):
    html = render_page(patent)
    for old, new in (
        ("LOC Cl.:", "IPC"),
        ("Background/Summary", "Background"),
        ("Attorney, Agent or Firm:", "Counsel:"),
    ):
        html = html.replace(old, new)
    return Page.of(html)


def test_new_labels_are_learned_and_give_the_whole_record():
    taught = teach([(renamed(patent), truth) for patent, truth in samples()[:6]], [])
    assert taught.labels == {"IPC": "ipc", "Background": "background", "Counsel:": "attorney"}
    saved = json.loads(json.dumps(taught.to_json()))
    for patent, _ in samples()[6:]:
        assert Relabelled.from_json(saved)(renamed(patent)) == extract(render_page(patent))
    with pytest.raises(NotAPatentPage):
        taught(Page.of(invented(PATFT)))
    with pytest.raises(UnreadableFile):
        Relabelled.from_json(saved | {"layout": "runes"})


def test_a_label_over_an_unknown_value_is_not_explained_away():
    def with_fees(patent):
        return Page.of(
            render_page(patent).replace("<h3>Publication", "<h3>Fees</h3><p>Paid</p><h3>Publication")
        )

    assert relabel([(with_fees(patent), truth) for patent, truth in samples()[:4]]) is None


def test_learned_rules_own_up_to_what_no_teacher_showed():
    plain = [pair for pair in samples(count=60) if not pair[0].pct and len(pair[0].priority_claims) < 2]
    taught = teach([(render("tables", patent), truth) for patent, truth in plain[:10]], [])
    taught = LearnedExtractor.from_json(taught.to_json())._replace(lacking=())
    patents = [SampleCatalogue().get(str(number)) for number in range(4161520, 4161573)]
    records = [(patent, taught(render("tables", patent))) for patent in patents]
    assert any(patent.pct for patent in patents)
    assert any(len(patent.priority_claims) > 1 for patent in patents)
    for patent, record in records:
        if patent.pct:
            assert patent.pct.number in marks(record)
        if len(record.priority_claims) != len(patent.priority_claims):
            assert is_partial(record)
    assert sum(not is_partial(record) for _, record in records) > len(records) / 2


def test_learned_rules_see_a_button_and_a_gateways_page():
    taught = teach([(render(bare_divs, patent), truth) for patent, truth in samples()[:6]], [])
    html = bare_divs(samples()[20][0])
    assert not is_partial(taught(Page.of(html.replace("</body>", "<p>Printed in 2026</p></body>"))))
    assert "Show all" in marks(taught(Page.of(html.replace("</body>", "<button>Show all</button></body>"))))
    assert CUT_OFF in taught(Page.of(html[:-80] + GATEWAYS[1])).warnings
