"""What `learn` makes of examples: links, refusals, warnings, and rules of the released format."""

import json

import pytest

from tests.data import DATA, needs_data
from usptotempl.common.errors import UnreadableFile
from usptotempl.page import Page
from usptotempl.rules import DoubtfulExample, Rules, ValueNotOnPage, learn

LINKS = "<h1>Shop</h1><ul><li><a href='{}'>Kite</a></li><li><a href='{}'>Oar</a></li></ul>".format


@pytest.mark.parametrize("url", [None, "https://shop.example/all/"])
def test_a_link_taught_in_absolute_form_comes_back_absolute_where_the_url_is_known(url):
    links = [{"link": f"https://shop.example/p/{n}"} for n in (1, 2)]
    rules = learn([(Page(LINKS("../p/1", "/p/2").encode(), url=url), {"items": links})])
    other = LINKS("3.html", "//cdn.example/4")
    absolute = [{"link": "https://shop.example/new/3.html"}, {"link": "https://cdn.example/4"}]
    assert rules.extract(other, "https://shop.example/new/") == {"items": absolute}
    assert rules.extract(f"<base href='https://shop.example/new/'>{other}") == {"items": absolute}
    assert rules.extract(other, "file:///saved/1.html")["items"][0] == {"link": "3.html"}


def test_a_link_taught_as_written_comes_back_as_written():
    rules = learn([(LINKS("../p/1", "/p/2"), {"links": ["../p/1", "/p/2"]})])
    assert rules.extract(LINKS("3.html", "?a=1&amp;b"), "https://shop.example/") == {
        "links": ["3.html", "?a=1&b"]
    }


def test_items_that_also_stand_apart_in_the_title_and_the_heading():
    page = "<title>{0}</title><h1>{1}</h1><ul><li>{0}</li><li>{1}</li>{2}</ul>".format
    rules = learn([(page("Pork", "Thai", ""), {"tags": ["Pork", "Thai"]})])
    assert rules.extract(page("Beef", "Lao", "<li>Hot</li>")) == {"tags": ["Beef", "Lao", "Hot"]}


@needs_data
def test_the_tags_of_all_the_questions_of_a_real_page():
    example, other = (
        Page(p.read_bytes())
        for p in sorted((DATA / "sites/stackoverflow/newest-questions").glob("01[56].html"))
    )

    def tags(page):
        return [
            "".join(a.itertext())
            for a in page.root.xpath("//*[@id='questions']//a[contains(@class, 'post-tag')]")
        ]

    assert len(tags(example)) == 39
    assert learn([(example, {"tags": tags(example)})]).extract(other) == {"tags": tags(other)}


@pytest.mark.parametrize(
    "layout",
    [
        "<h1>{}</h1><p><b>{}:</b> ${}</p>",
        "<div><h1>{}</h1><span>{}</span><span>${}</span></div>",
        "<h1>{}</h1><table><tr><th>{}</th><td>${}</td></tr></table>",
        "<h1>{}</h1><dl><dt>{}</dt><dd>${}</dd></dl>",
        "<h1>{}</h1><div class='label'>{}</div><div>${}</div>",
    ],
)
@pytest.mark.parametrize("others", [0, 6])
def test_a_renamed_label_leaves_the_other_fields_alone(layout, others):
    pages = [layout.format(f"Kite {'x' * n}", "Price", n + 10) for n in range(1 + others)]
    rules = learn([(pages[0], {"title": "Kite", "price": "$10"})], pages)
    assert rules.extract(layout.format("Oar", "Cost", 7))["title"] == "Oar"


def test_every_field_that_is_not_on_its_page_is_named():
    values = {"title": "Shoq", "price": "$9", "items": [{"name": "Kite"}, {"name": "Oat"}], "first": "Kite"}
    with pytest.raises(ValueNotOnPage, match=r"(?s)'Shoq'.*'\$9'.*'Oat'") as refusal:
        learn([(LINKS("a", "b"), values)])
    assert refusal.value.fields == ("title", "price", "items.name")


def test_values_that_have_changed_are_passed_over_unless_strict():
    page = "<h1>{}</h1><p>Price: {}</p>".format
    examples = [
        (page("Kite", "$5"), {"title": "Kite", "price": "$4", "by": "Ann"}),
        (page("Oar", "$7"), {"title": "Oar", "price": "$7", "by": "Cy"}),
    ]
    assert learn(examples, strict=False).extract(page("Peg", "$1")) == {
        "title": "Peg",
        "price": "$1",
        "by": None,
    }


def test_two_fields_that_read_one_place_are_warned_of():
    with pytest.warns(DoubtfulExample, match="'name' and 'title' read the same place"):
        learn([("<h1>Kite</h1>", {"name": "Kite", "title": "Kite"})])


def test_a_field_that_no_example_has_is_warned_of():
    with pytest.warns(DoubtfulExample, match="'price' has a value in no example"):
        learn([(LINKS("a", "b"), {"items": [{"name": "Kite", "price": None}, {"name": "Oar"}]})])


def test_equal_values_that_no_label_tells_apart_are_taken_in_order_with_a_warning():
    page = "<dl><dt>Kamers</dt><dd>{}</dd><dt>Douches</dt><dd>{}</dd></dl>".format
    with pytest.warns(DoubtfulExample, match="in the page's order"):
        rules = learn([(page(2, 2), {"beds": "2", "baths": "2"})])
    assert rules.extract(page(4, 1)) == {"beds": "4", "baths": "1"}


def test_a_longer_list_that_is_given_in_part_is_warned_of():
    page = "<ul><li>Oak</li><li>Elm</li><li>Ash</li><li>Fir</li><li>Yew</li></ul>"
    with pytest.warns(DoubtfulExample, match="3 items were given, and example 1 has 5"):
        assert len(learn([(page, {"woods": ["Oak", "Elm", "Ash"]})]).extract(page)["woods"]) == 5


def test_records_whose_values_stand_apart_are_refused():
    page = "<ul><li>Oak</li><li>Elm</li></ul><ol><li>$1</li><li>$2</li></ol>"
    with pytest.raises(ValueError, match="not each record's in a card"):
        learn([(page, {"woods": [{"name": "Oak", "price": "$1"}, {"name": "Elm", "price": "$2"}]})])


def test_rules_of_version_1_read_as_they_did():
    """They may have been taught on hidden text, or on the nesting that an open `div` gives."""
    steps = [{"axis": "descendant", "match": {"tag": "li"}}, {"axis": "descendant", "match": {"tag": "b"}}]
    layout = {"usual_fields": [], "usual_traits": "", "other_traits": "", "least_likeness": 0}
    saved = {
        "kind": "fields",
        "version": 1,
        "fields": {"sku": {"rules": [{"steps": steps}]}},
        "layout": layout,
    }
    assert Rules.from_json(saved).extract("<ul><li><div>a</li></ul><b hidden>S1</b>") == {"sku": "S1"}


def test_rules_of_version_2_keep_their_dialect_when_they_are_saved_again():
    steps = [{"axis": "descendant", "match": {"tag": "li"}}]
    layout = {"usual_fields": [], "usual_traits": "", "other_traits": "", "least_likeness": 0}
    fields = {"all": {"rules": [{"steps": steps}]}, "seen": {"rules": [{"steps": steps, "as_seen": True}]}}
    saved = {"kind": "fields", "version": 2, "closes_divs": True, "fields": fields, "layout": layout}
    rules = Rules.from_json(Rules.from_json(saved).to_json())
    page = "<ul><li><div>Oak <b hidden>S1</b></li></ul><p>Elm</p>"
    assert rules.extract(page) == {"all": "Oak S1", "seen": "Oak"}


def test_a_field_whose_listing_is_gone_is_refused():
    saved = learn([(LINKS("a", "b"), {"items": [{"name": "Kite"}, {"name": "Oar"}]})]).to_json()
    assert saved["version"] == 3
    assert "Kite" not in json.dumps(saved)
    with pytest.raises(UnreadableFile, match="has no listing"):
        Rules.from_json(saved | {"listings": {}})
