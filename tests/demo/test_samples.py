import re
from collections import Counter
from datetime import date, timedelta

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.data import DATA, needs_data
from usptotempl.common.errors import BadArgument
from usptotempl.demo import REDESIGNS, SampleCatalogue, render_document, render_page

CATALOGUE = SampleCatalogue()
OLD, MODERN = CATALOGUE.issued_on(date(1979, 7, 3)), CATALOGUE.issued_on(date(2024, 1, 2))
LABELS = (
    "Date of Patent",
    "Inventors:",
    "Appl. No.:",
    "Filed: ",
    "Primary Examiner",
    ">Abstract<",
    ">Claims<",
)


def test_the_papers_week_has_819_patents_of_every_type():
    assert len({patent.number for patent in OLD}) == 819
    assert {patent.type for patent in OLD} == {"utility", "design", "plant", "reissue"}
    assert SampleCatalogue().issued_on(date(1979, 7, 3)) == OLD


def test_only_past_tuesdays_since_1976_have_patents():
    today = date.today()
    latest = today - timedelta(days=(today.weekday() - 1) % 7)
    for day in (date(1976, 1, 6), latest):
        assert 700 <= len(list(CATALOGUE.entries(day))) <= 900
    for day in (date(1975, 12, 30), date(1979, 7, 4), latest + timedelta(weeks=1)):
        assert CATALOGUE.issued_on(day) == []


@given(st.integers(0, 2500), st.integers(0, 30) | st.sampled_from([1200, 1201, 3000]))
def test_numbers_are_unique_and_give_back_their_date(week, per_week):
    catalogue = SampleCatalogue(per_week)
    days = [date(1976, 1, 6) + timedelta(weeks=week + later) for later in (0, 1)]
    entries = [entry for day in days for entry in catalogue.entries(day)]
    assert len({entry.number for entry in entries}) == 2 * per_week
    assert [catalogue.find(entry.number) for entry in entries] == entries


def test_blocks_vary():
    assert {len(patent.assignees) for patent in OLD} == {0, 1, 2}
    optional = "priority_claims related_applications pct us_citations foreign_citations other_references"
    for name in [*optional.split(), "assistant_examiner", "attorney", "abstract"]:
        for week in (OLD, MODERN):
            assert {bool(getattr(patent, name)) for patent in week} == {True, False}, name
    assert {bool(patent.prior_publications) for patent in MODERN} == {True, False}
    assert all(patent.applicants for patent in MODERN)


def test_the_traps_of_the_real_pages_are_set():
    people = [party for patent in OLD for party in patent.inventors]
    assert {party.country for party in people if party.place.endswith(", IL")} == {"US", "IL"}
    assert not all(party.name.isascii() for party in people)
    pages = "".join(map(render_page, OLD))
    assert "0.2<d/D<0.8" in pages
    assert "comprising:<br />" in pages
    patent = OLD[0]
    cited = patent.us_citations[0].date
    assert f">12/{cited.year - 1}<" in render_page(patent)
    assert render_document(patent)["usRefIssueDate"][0] == f"{cited:%Y%m}00"


def test_rankings_have_leaders():
    for counts in (
        Counter(party.name for patent in OLD for party in patent.assignees),
        Counter(citation.number for patent in OLD for citation in patent.us_citations),
    ):
        ranked = sorted(counts.values(), reverse=True)
        assert ranked[0] > 8 * ranked[len(ranked) // 2]


@pytest.mark.parametrize("redesign", [None, *REDESIGNS])
def test_every_layout_shows_the_truth_and_says_that_it_is_invented(redesign):
    for patent in OLD[::40] + OLD[-8:] + MODERN[::40]:
        text = " ".join(" ".join(lxml.html.fromstring(render_page(patent, redesign)).itertext()).split())
        shown = [patent.entry.printed_number, patent.title, patent.application_number, patent.abstract or ""]
        shown += [party.name for party in patent.inventors + patent.assignees]
        shown += [claim.text.replace("\n", " ") for claim in patent.claims]
        shown += [patent.primary_examiner, *patent.cpc, *patent.other_references]
        assert [value for value in shown if value not in text] == []
        assert text.count("invented sample") == 2


def test_every_document_says_that_it_is_invented():
    for patent in OLD[::40] + OLD[-8:]:
        document = render_document(patent)
        assert (document["briefHtml"] or document["descriptionHtml"]).startswith("(1) This is an invented")


def test_only_the_skin_keeps_the_labels_and_it_keeps_no_class():
    def classes(page):
        return set(" ".join(re.findall(r'class="([^"]*)"', page)).split())

    for redesign in REDESIGNS:
        page = render_page(OLD[0], redesign)
        assert {label in page for label in LABELS} == {redesign == "skin"}, redesign
    assert not classes(render_page(OLD[0])) & classes(render_page(OLD[0], "skin"))


def test_an_unknown_redesign_is_refused_by_name():
    with pytest.raises(BadArgument, match="'table'; choose from classes"):
        render_page(OLD[0], "table")


def paths(html):
    """The tags and classes on the way to each element."""
    found = {None: ()}
    for element in lxml.html.fromstring(html).getroottree().iter("*"):
        found[element] = ((element.tag, element.get("class"), element.get("id")), *found[element.getparent()])
    return set(found.values()) - {()}


@needs_data
def test_pages_use_only_markup_that_real_pages_use():
    folder = DATA / "ppubs" / "html"
    real = set().union(*(paths(path.read_bytes()) for path in folder.glob("US-*-[AB]*.html")))
    old_skeleton = paths((folder / "US-4249805-A.html").read_bytes())
    # The one real page with the old skeleton has no PCT rows to compare with.
    for week in ([patent for patent in OLD if not patent.pct], MODERN):
        pages = [page for page in map(render_page, week[::5]) if "<d/D" not in page]
        ours = set().union(*map(paths, pages))
        assert {path[0][:2] for path in ours - real} == {("footer", None)}
    facts = {path for path in old_skeleton if path[0][1] == "grid-col-2 text-bold text-top"}
    assert facts <= paths(render_page(OLD[0]))
    assert not facts & paths(render_page(MODERN[0]))
