"""Pages that are not patents, or were cut, garbled, restyled or saved another way."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from tests.data import DATA, needs_data
from tests.extractors.samples import INVENTED, invented, paths
from usptotempl.page import Page, PageRefused
from usptotempl.patents.extractors import BUILT_IN, extract
from usptotempl.patents.record import NotAPatentPage, is_partial

REAL = (
    "ppubs/html/US-4249805-A.html",
    "ppubs/html/US-10725279-B2.html",
    "patft/grants/D645062.html",
    "patft/grants/9274766.html",
)
every_page = pytest.mark.parametrize(
    "name", [*INVENTED, *(pytest.param(name, marks=needs_data) for name in REAL)]
)


def source(name):
    return invented(name) if name in INVENTED else (DATA / name).read_text(encoding="utf-8")


def outcome(html):
    try:
        return extract(html)
    except NotAPatentPage:
        return None


@pytest.mark.parametrize(
    ("html", "what"),
    [
        (b"", "an empty page"),
        (b"%PDF-1.4 \xff\x00", "a PDF file"),
        (b'{"message": "Too many requests"}', "JSON"),
        (b"<title>Sign in</title><input type=password>", "a sign-in page"),
        (b"<title>503 Service Unavailable</title>", "an error page"),
        (b"<title>Tea &amp; kites</title><h3>Claims</h3>", "'Tea & kites'"),
        (b"<td>United States Patent</td><td>4,000,000</td><p>All new labels</p></html>", "cannot be read"),
    ],
)
def test_a_refusal_says_what_the_page_is(html, what):
    with pytest.raises(NotAPatentPage, match=what):
        extract(html)


@needs_data
def test_result_lists_and_error_pages_are_refused():
    for name in paths("patft/results", "patft/other"):
        what = "no known layout" if "home" in name else "error page" if "/error" in name else "search"
        with pytest.raises(NotAPatentPage, match=what):
            extract((DATA / name).read_bytes())


@pytest.mark.parametrize(
    ("layout", "name"), [("ppubs", "patft.html"), ("ppubs", "appft.html"), ("patft", "ppubs.html")]
)
def test_the_other_layout_is_refused_without_parsing(layout, name):
    page = Page.of(invented(name))
    with pytest.raises(NotAPatentPage, match="page, not a"):
        BUILT_IN[layout](page)
    assert "root" not in vars(page)


@pytest.mark.parametrize("layout", BUILT_IN)
def test_limits_are_named(layout):
    deep = invented(f"{layout}.html", "Primary Examiner", "<div>" * 3000)
    with pytest.raises(PageRefused):
        BUILT_IN[layout](Page.of(deep))
    for html, limit in ((deep, "2,048"), ("<div>" * 3000, "2,048"), (b" " * (51 << 20), "50 MB")):
        with pytest.raises(NotAPatentPage, match=limit):
            extract(html)


@every_page
def test_the_shared_tree_is_left_alone(name):
    page = Page.of(source(name))
    before = etree.tostring(page.root)
    extract(page)
    assert etree.tostring(page.root) == before


def rewritten(html):
    return etree.tostring(Page.of(html).root, method="html", encoding="unicode")


def reskinned(html):
    root = Page.of(html).root
    for element in list(
        root.find("body").iterdescendants("section", "article", "h2", "h3", "p", "table", "center")
    ):
        wrapper = etree.Element("div")
        wrapper.tail, element.tail = element.tail, None
        element.getparent().replace(element, wrapper)
        wrapper.append(element)
    for element in root.iter():
        element.attrib.clear()
        element.set("class", "new")
    root.find("body").insert(
        0, etree.HTML("<div><h2>Notice:</h2><ul><li>Claims<li>Abstract</ul></div>")[0][0]
    )
    root.find("body").append(
        etree.HTML("<footer><p>1. Contact us.</p><script>track()</script></footer>")[0][0]
    )
    return etree.tostring(root, method="html", encoding="unicode")


SAVERS = {
    "crlf": lambda html: html.replace("\n", "\r\n"),
    "utf-8": lambda html: html.encode(),
    "utf-8 bom": lambda html: html.encode("utf-8-sig"),
    "utf-16 bom": lambda html: html.encode("utf-16"),
    "windows-1252": lambda html: ('<meta charset="windows-1252">' + html.replace("charset=UTF-8", "")).encode(
        "cp1252", "xmlcharrefreplace"
    ),
    "browser": lambda html: "<!-- saved from url=(0014)about:internet -->\n" + rewritten(html),
    "after a whole banner page": lambda html: "<html><body>Archived copy</body></html>" + html,
    "before a long trailer": lambda html: html + "<!-- archived -->" * 20_000,
    "new skin": reskinned,
}


@every_page
@pytest.mark.parametrize("saver", SAVERS)
def test_the_way_of_saving_changes_nothing(name, saver):
    assert extract(SAVERS[saver](source(name))) == extract(source(name))


@every_page
@settings(max_examples=40)
@given(st.floats(0, 1), st.sampled_from(["", "<html>A banner</html>"]))
def test_a_cut_page_never_passes_as_whole(name, share, banner):
    html = source(name).rstrip()
    patent = outcome(banner + html[: int(share * (len(html) - 1))])
    assert patent is None or is_partial(patent)


def test_a_cut_page_that_a_browser_closed_is_partial():
    html = invented("patft.html")
    assert is_partial(extract(rewritten(html[: html.index("at an angle")])))


DEBRIS = st.sampled_from(
    ["<", ">", "</", "<!--", "<b>", "</table>", "<span>", "(", "\0", "\1", "&#2;", "</html>", "<tr>"]
)


@every_page
@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 200), DEBRIS | st.text(max_size=5)), min_size=1, max_size=8
    )
)
def test_a_garbled_page_is_refused_or_says_what_it_lacks(name, edits):
    html = source(name)
    for share, length, debris in edits:
        start = int(share * min(len(html), 15_000))
        html = html[:start] + debris + html[start + length :]
    if patent := outcome(html):
        assert is_partial(patent) or (
            patent.title and patent.inventors and patent.claims and patent.filing_date
        )
        assert not re.search(r"\\x0[123]", repr(patent))


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("March 02, 2016", "Marzo 02", "partial: filing_date could not be read from 'Marzo 02'"),
        ("<h2>Self-warming teapot</h2>", "", "partial: found no title"),
        ("<h3>Description", "<h3>Details", "partial: found no description"),
        ("<span>Ash</span>", "", "partial: us_citations could not be read"),
        ("September 09, 2016", "soon", "partial: pct could not be read"),
        ("Assignee:", "Owner:", "partial: text that went into no field: 'Owner:'"),
        (
            "Self-warming",
            "Self-w\ufffdrming",
            "characters that could not be decoded stand as U+FFFD in title",
        ),
        ("Haifa", "Ha\ufffdfa", "characters that could not be decoded stand as U+FFFD in inventors"),
        ("<br /> 2. The teapot of claim 1, with a lid.", "", "claim 3 stands where claim 2 should"),
    ],
)
def test_a_warning_names_the_field(old, new, warning):
    assert any(found.startswith(warning) for found in extract(invented("ppubs.html", old, new)).warnings)
