import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.data import needs_data
from tests.templates.corpora import files
from usptotempl.page import Page, PageRefused
from usptotempl.templates import dom_features

trees = st.recursive(
    st.sampled_from(["", "text", "<br>", "<!-- note -->"]),
    lambda inner: st.tuples(st.integers(1, 6), st.lists(inner, max_size=4)).map(
        lambda part: "<div>" * part[0] + "".join(part[1]) + "</div>" * part[0]
    ),
)


def counted_slowly(page):
    elements = list(page.root.iter())
    branches = [element for element in elements if len(element) or element.text]
    depth = max(len(list(element.iterancestors())) for element in elements) + 1
    return len(elements), len(set(branches) - {page.root}), len(elements) - 1, depth, len(branches)


def test_a_page_counted_by_hand():
    html = "<html><head><title>T</title></head><body><p>a<br><b>b</b></p><hr><!-- c --></body></html>"
    assert dom_features(html)._asdict() == {
        "nodes": 8,
        "internal_nodes": 5,
        "edges": 7,
        "depth": 4,
        "branch_nodes": 6,
    }


@pytest.mark.parametrize("html", [b"", " ", "<!-- nothing -->"])
def test_an_empty_page_is_one_node(html):
    assert dom_features(html) == (1, 0, 0, 1, 0)


@given(trees)
def test_any_tree_agrees_with_a_plain_walk(html):
    assert dom_features(html) == counted_slowly(Page.of(html))


@needs_data
def test_real_pages_agree_with_a_plain_walk():
    for path, _ in files("patents")[::20] + files("swde")[::20]:
        page = Page(path.read_bytes())
        assert dom_features(page) == counted_slowly(page), path


def test_deep_pages_are_counted_whole_or_refused():
    assert dom_features("<div>" * 2000).depth == 2002
    with pytest.raises(PageRefused):
        dom_features("<div>" * 3000)
