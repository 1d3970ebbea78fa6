"""The templates side by side."""

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from tests.report.samples import shop, text, write_site
from usptotempl.page import Page
from usptotempl.report.sketch import Sketch

DRAWN = {
    "div",
    "span",
    "p",
    "u",
    "b",
    "s",
    "samp",
    "kbd",
    "nav",
    "table",
    "tbody",
    "tr",
    "td",
    "pre",
    "body",
    "html",
}
PIECES = [
    *(
        "<script>alert(1)</script>",
        "<img src=//a.invalid/x onerror=alert(1)>",
        "<a href=javascript:alert(1)>",
    ),
    *("<style>@import url(//a.invalid)</style>", "<p style='background:url(//a.invalid)'>", "<svg onload=x>"),
    *("<meta http-equiv=refresh content=0>", "<iframe src=//a.invalid>", "<form action=x>", "<base href=x>"),
    *(
        "<table>",
        "<td colspan='2 onclick=x'>",
        "<td colspan=2>",
        "<pre>",
        "<xmp>",
        "<textarea>",
        "<noscript>",
    ),
    *("&lt;script&gt;", "&lt;img src=x&gt;", '"', "</div>", "<div class='a\"><img src=x>'>", "text", "<x:y>"),
]


def facts(card):
    return {text(term): text(term.getnext()) for term in card.iter("dt")}


def test_each_template_has_a_sketch_and_what_sets_it_apart(tmp_path):
    item, listing, news = write_site(tmp_path / "report.html", shop()).iter("article")
    assert text(item.find(".//h3")).startswith("t1 9 pages")
    assert [facts(card)["Shown"].split("/")[0] for card in (item, listing, news)] == ["item", "list", "news"]
    assert facts(item)["Nearest"].startswith("t2,")
    assert facts(item)["Only here"].startswith("Price: Stock: a table some")
    assert facts(item)["Only in t2"] == facts(listing)["Only here"] == "a numbered list Nib new"

    sketch = html.document_fromstring(listing.find(".//iframe").get("srcdoc"))
    assert text(sketch.find(".//nav")).startswith("Aisle 0 · Aisle 1")
    assert [text(each) for each in sketch.find(".//ol")] == [*["Nib new"] * 5, "and 35 more"]
    assert f".{sketch.find('.//ol//b').get('class')}" in sketch.findall(".//style")[-1].text


def test_a_redirect_is_called_one(tmp_path):
    moved = {f"old/{n}": f"<meta http-equiv=Refresh content='0; url=/new/{n}'>" for n in range(4)}
    card = write_site(tmp_path / "report.html", shop() | moved).xpath(
        "//article[.//dd[starts-with(., 'old')]]"
    )[0]
    assert facts(card)["Only here"] == "a redirect"
    assert "only redirects, to /new/" in card.find(".//iframe").get("srcdoc")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_nothing_of_a_page_but_its_text_reaches_a_sketch(pieces):
    sketch = html.document_fromstring(Sketch(Page.of("".join(pieces)).root, {}, ()).html)
    assert {element.tag for element in sketch.iter()} <= DRAWN
    assert {pair for element in sketch.iter() for pair in element.items()} <= {("colspan", "2")}


def test_a_sketch_is_small_whatever_the_page():
    for page in ("<div>a" * 2000, "<p>a<h2>b</h2>" * 5000, "a<br>" * 5000, "<p>" + "a" * 10**6):
        assert len(Sketch(Page.of(page).root, {}, ()).html) < 10_000
