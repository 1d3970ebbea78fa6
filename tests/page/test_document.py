import pytest

from usptotempl.page import MAX_PAGE_BYTES, Page, PageRefused


def test_nothing_after_an_early_end_tag_is_lost():
    page = Page.of("<html><body><p>a</p></body></html>b<p>c</p></html><p>d")
    assert list(page.root.find("body").itertext()) == ["a", "b", "c", "d"]


def test_depth_and_text_past_libxml2s_usual_limits_are_read_whole():
    page = Page.of("<div>" * 1000 + "x" * 11_000_000 + "<p>end")
    assert page.root.findtext(".//p") == "end"


@pytest.mark.parametrize(
    ("body", "limit"),
    [(b"<div>" * 2100, "2,048"), (b" " * (MAX_PAGE_BYTES + 1), "50 MB")],
    ids=["deep", "large"],
)
def test_a_page_past_a_limit_is_refused_by_name(body, limit):
    with pytest.raises(PageRefused, match=limit):
        _ = Page(body).root
