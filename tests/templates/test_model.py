import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.templates.invented import article, blocks_of, listing, product, reskinned, rows
from usptotempl.common.errors import BadArgument
from usptotempl.templates import METHODS, TemplateModel

SHOP = [product(n) for n in range(24)] + [listing(n) for n in range(12)]
SHOP_LABELS = ["t1"] * 24 + ["t2"] * 12


def test_layouts_part_and_optional_blocks_do_not():
    model = TemplateModel.fit(iter(SHOP))
    assert model.labels == SHOP_LABELS
    assert [(each.id, each.size) for each in model.templates.values()] == [("t1", 24), ("t2", 12)]


def test_blocks_are_the_optional_labels_and_never_values():
    model = TemplateModel.fit(SHOP)
    assert model.templates["t1"].blocks == {"Maker:": 0.5, "Reviews": 0.5, "Shipping": 0.5}
    for number in range(100, 108):
        assert model.classify(product(number)).blocks == blocks_of(number)
    assert model.classify(product(3)).variant == "Maker: + Reviews"
    assert model.classify(product(8)).variant == "plain"


@pytest.mark.parametrize("html", [article(1), reskinned(1), "", b"\x00\xff\xfe"])
def test_other_layouts_are_unknown(html):
    match = TemplateModel.fit(SHOP).classify(html)
    assert (match.template, match.variant, match.blocks) == (None, None, set())


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_a_handful_of_pages_make_one_usable_template(count):
    model = TemplateModel.fit(product(n) for n in range(1, 1 + count))
    assert {model.classify(product(n)).template for n in range(40)} == {"t1"}
    assert model.classify(reskinned(1)).template is None


def test_three_odd_pages_among_thousands():
    model = TemplateModel.fit_rows(rows(product, 2000) + rows(listing, 3), "structure")
    assert model.labels == ["t1"] * 2000 + ["t2"] * 3


def test_the_tbody_that_a_browser_adds_makes_no_template():
    saved = [product(n).replace("<tr>", "<tbody><tr>", 1) for n in range(20)]
    assert set(TemplateModel.fit(SHOP[:20] + saved).labels) == {"t1"}


@pytest.mark.parametrize("method", METHODS)
def test_every_method_agrees_with_itself_in_any_order(method):
    pages = [*SHOP, SHOP[0]]
    model = TemplateModel.fit(pages, method)
    assert [model.classify(html).template for html in pages] == model.labels
    assert sum(each.size for each in model.templates.values()) == len(SHOP)
    order = random.Random(0).sample(range(len(pages)), len(pages))
    assert TemplateModel.fit([pages[n] for n in order], method).labels == [model.labels[n] for n in order]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("k", [1, 2, 4])
def test_k_is_obeyed(method, k):
    assert len(set(TemplateModel.fit(SHOP, method, k).labels)) == k


@pytest.mark.parametrize("method", METHODS)
def test_k_is_cut_to_the_distinct_pages(method):
    assert TemplateModel.fit([article(1)] * 3, method, k=5).labels == ["t1"] * 3


def test_the_papers_method_finds_five_and_the_nearest_always_wins():
    model = TemplateModel.fit(SHOP, "paper")
    assert [each.radius for each in model.templates.values()] == [None] * 5
    # The median of one page is that page: (3, 2, 2, 3, 3) here, against (4, 2, 3, 4, 3).
    match = TemplateModel.fit(["<p>a"], "paper").classify("<p>a<br>")
    assert (match.template, match.distance) == ("t1", 3)


def test_the_typical_page_is_one_of_its_own():
    model = TemplateModel.fit_rows(rows(product, 9) + rows(listing, 4), "structure")
    assert [each.typical.split("/")[0] for each in model.templates.values()] == ["product", "listing"]


def test_a_model_of_no_pages():
    assert TemplateModel.fit_rows([], "paper").classify(product(1)).template is None
    with pytest.raises(ValueError, match="no pages"):
        TemplateModel.fit([])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "magic"}, "choose from structure"),
        *(({"k": k}, "at least 1") for k in (0, -1, 2.5, "3", True)),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(BadArgument, match=message):
        TemplateModel.fit(SHOP, **arguments)


def test_one_page_is_not_a_collection():
    with pytest.raises(TypeError, match="not one page"):
        TemplateModel.fit(product(1))


@settings(max_examples=30)
@given(
    st.lists(
        st.lists(st.sampled_from(["<div>", "</div>", "<p class=a>", "<h2>A", "<b>B:", "<li>", "<title>abc"]))
    ),
    st.sampled_from(METHODS),
    st.none() | st.integers(1, 4),
)
def test_every_fitted_page_has_the_template_that_classify_gives(parts, method, k):
    pages = ["", *map("".join, parts)]
    model = TemplateModel.fit(pages, method, k)
    assert set(model.labels) == model.templates.keys()
    assert [model.classify(html).template for html in pages] == model.labels
    assert k is None or len(model.templates) <= k
