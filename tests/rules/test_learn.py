"""Learning from small invented pages."""

import json
import pickle
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from usptotempl.common.errors import BadArgument, UnreadableFile
from usptotempl.page import Page
from usptotempl.rules import Rules, ValueNotOnPage, learn

ROWS = {
    "table": ("<table>{}</table>", "<tr><th>{label}</th><td>{value}</td></tr>"),
    "dl": ("<dl>{}</dl>", "<dt>{label}</dt><dd>{value}</dd>"),
    "bold": ("<p>{}</p>", "<b>{label}:</b> {value}<br>"),
    "inline": ("<ul>{}</ul>", "<li>{label}: {value}</li>"),
    "lines": ("<p>{}</p>", "{label}: {value}<br>"),
    "divs": ("<div>{}</div>", "<div><div>{label}</div><div>{value}</div></div>"),
    "label last": ("<div>{}</div>", "<div><b>{value}</b><small>{label}</small></div>"),
}
BOOK = {"Author": "Ann Bell", "Editor": "Cy Dunn", "Binder": "Eve Fox", "Place": "Leeds"}


def book(style, rows, title="Oars"):
    frame, row = ROWS[style]
    body = "".join(row.format(label=label, value=escape(value)) for label, value in rows.items())
    return f"<html><body><h1>{title}</h1>{frame.format(body)}<footer>Invented</footer></body></html>"


def learned(template, example, values):
    rules = learn([(template.format(example), values)])
    return lambda content: rules.extract(template.format(content))


@pytest.mark.parametrize("style", ROWS)
def test_a_field_that_the_page_lacks_is_empty_and_not_its_neighbour(style):
    rules = learn([(book(style, BOOK), {"first": "Ann Bell", "second": "Cy Dunn"})])
    assert rules.extract(book(style, {"Author": "Gus Hay", "Binder": "Ida Jay", "Place": "York"})) == {
        "first": "Gus Hay",
        "second": None,
    }
    assert rules.extract(book(style, {"Printer": "Kit Lee", "Editor": "Mo Nash", "Place": "Hull"})) == {
        "first": None,
        "second": "Mo Nash",
    }


@pytest.mark.parametrize("style", ROWS)
def test_two_fields_with_the_same_value(style):
    rules = learn(
        [(book(style, BOOK | {"Editor": "Ann Bell"}), {"author": "Ann Bell", "editor": "Ann Bell"})]
    )
    assert rules.extract(book(style, BOOK)) == {"author": "Ann Bell", "editor": "Cy Dunn"}


@settings(max_examples=25)
@given(
    style=st.sampled_from(sorted(ROWS)),
    rows=st.dictionaries(
        st.sampled_from(sorted(BOOK)), st.from_regex(r"[A-Z][a-zé<&]{2,8} \d{1,3}", fullmatch=True)
    ),
)
def test_any_rows_in_any_order_are_read_by_their_labels(style, rows):
    rules = learn([(book(style, BOOK), {label.lower(): value for label, value in BOOK.items()})])
    assert rules.extract(book(style, rows)) == {label.lower(): rows.get(label) for label in BOOK}


@pytest.mark.parametrize(
    ("example", "other"),
    [
        ("<ul><li>Ann</li></ul>", "<ul><li>Bo</li><li>Cy</li></ul>"),
        ("<a>Ann</a>", "<a>Bo</a>, <a>Cy</a>"),
        ("<b>Ann</b> (Erie, PA)", "<b>Bo</b> (Ulm, <b>DE</b>)<b>, Cy</b> (Erie, PA)"),
        ("Ann", "Bo<br>Cy"),
        ("Ann (Erie, PA)", "Bo (Ulm, DE), Cy (Erie, PA)"),
    ],
)
def test_one_item_teaches_a_list(example, other):
    extract = learned("<h1>Oars</h1><dl><dt>Authors</dt><dd>{}</dd></dl>", example, {"authors": ["Ann"]})
    assert extract(other) == {"authors": ["Bo", "Cy"]}
    assert extract("") == {"authors": []}


def test_a_list_within_one_text_node():
    extract = learned(
        "<p>Authors: {}</p>", "Ann Bell, Cy Dunn and Eve Fox", {"by": ["Ann Bell", "Cy Dunn", "Eve Fox"]}
    )
    assert extract("Gus Hay, Jr. and Ida Jay") == {"by": ["Gus Hay, Jr.", "Ida Jay"]}


def test_a_list_whose_items_have_nothing_in_common():
    rules = learn([("<h1>Oars</h1><p>Shop</p><i>9 High St</i>", {"both": ["9 High St", "Oars"]})])
    assert rules.extract("<h1>Kites</h1><p>Shop</p><i>2 Low Rd</i>") == {"both": ["2 Low Rd", "Kites"]}


def test_long_text_keeps_its_paragraphs_and_leaves_out_what_the_example_did():
    page = "<h2>Story</h2>{}<h2>Notes</h2><p>None so far.</p>"
    example = "<p>The tide went out.</p><div class='ad'>Buy</div><p>It came <i>back</i> in.</p>"
    extract = learned(page, example, {"story": "The tide went out.\n\nIt came back in."})
    found = extract("<p>One.</p><p>Two.</p><div class='ad'>Sale</div><p>Three.</p>")
    assert found == {"story": "One.\n\nTwo.\n\nThree."}


def test_parts_of_one_text_node():
    extract = learned("<p><b>Print:</b> {}</p>", "Vale (May 2, 2010)", {"by": "Vale", "on": "May 2, 2010"})
    assert extract("Hill & Sons (June 30, 1999)") == {"by": "Hill & Sons", "on": "June 30, 1999"}


def test_a_heading_above_a_column_is_followed_when_columns_move():
    table = "<table><tr>{}</tr><tr>{}</tr></table>".format
    rules = learn([(table("<th>Born</th><th>Died</th>", "<td>1801</td><td>1870</td>"), {"end": "1870"})])
    assert rules.extract(table("<th>Died</th><th>Buried</th>", "<td>1900</td><td>1901</td>")) == {
        "end": "1900"
    }


def test_a_label_may_gain_a_plural_or_a_remark():
    rules = learn([(book("table", BOOK), {"author": "Ann Bell", "place": "Leeds"})])
    found = rules.extract(book("table", {"Authors": "Gus Hay", "Place (or region)": "Kent"}))
    assert found == {"author": "Gus Hay", "place": "Kent"}


def test_values_match_whatever_their_spaces_entities_and_unicode_forms():
    extract = learned("<h1>{}</h1>", "Caf&eacute;&nbsp;de\n la  ﬁn", {"name": "Cafe\u0301 de la&#32;fin"})
    assert extract("Bistro") == {"name": "Bistro"}


def test_an_empty_value_says_that_the_page_lacks_the_field():
    lacking = book("dl", {"Author": "Gus Hay", "Place": "York"})
    examples = [(lacking, {"editors": "", "isbn": None}), (book("dl", BOOK), {"editors": ["Cy Dunn"]})]
    with pytest.warns(UserWarning, match="'isbn' has a value in no example"):
        rules = learn(examples)
    assert rules.extract(lacking) == {"editors": [], "isbn": None}


def test_unlabelled_pages_are_sampled_and_show_which_occurrence_is_meant():
    page = "<ul><li>Oars</li><li>Kites</li></ul><div><p>{}</p><p>In stock</p></div>".format
    pages = (page(f"Item {'x' * (n % 9)}") if n % 50 else "<table><tr><td>Sign in" for n in range(5000))
    assert learn([(page("Oars"), {"name": "Oars"})], pages).extract(page("Pegs")) == {"name": "Pegs"}


def test_a_value_that_is_not_on_its_page_is_named_with_the_nearest_text():
    with pytest.raises(ValueNotOnPage, match=r"'editor': 'Cy Dunne' is not on example 1.*'Cy Dunn'"):
        learn([(book("dl", BOOK), {"editor": "Cy Dunne"})])
    with pytest.raises(ValueNotOnPage, match=r"is not on oars\.html"):
        learn([(Page(book("dl", BOOK).encode(), url="oars.html"), {"editor": ["Zed"]})])


@pytest.mark.parametrize(
    "examples", [[], [("<p>7</p>", {})], [("<p>7</p>", {"n": b"7"})], [("", {"n": "7"})]]
)
def test_unusable_examples_are_refused(examples):
    with pytest.raises(BadArgument):
        learn(examples)


def test_other_pages_are_not_recognised():
    rules = learn([(book("table", BOOK), {"title": "Oars", "author": "Ann Bell", "place": "Leeds"})])
    assert rules.recognises(book("table", {"Author": "Gus Hay", "Place": "York"}, "Kites"))
    assert not rules.recognises("<html><body><h1>Sign in</h1><form><input></form><footer>Invented</footer>")
    assert not rules.recognises(book("dl", BOOK))
    assert not rules.recognises(b"")


@pytest.mark.parametrize("style", ROWS)
def test_saved_rules_work_the_same_hold_no_values_and_show_as_xpath(style):
    page = Page.of(book(style, BOOK))
    before = etree.tostring(page.root)
    rules = learn([(page, {"title": "Oars", "editor": "Cy Dunn", "places": ["Leeds"]})])
    saved = json.dumps(rules.to_json())
    assert Rules.from_json(json.loads(saved)) == rules
    assert not [value for value in ("Oars", *BOOK.values()) if value in saved]
    assert all(page.root.xpath(xpath) for xpath in rules.xpaths().values())
    assert rules.xpaths().keys() == {"title", "editor", "places"}
    assert etree.tostring(page.root) == before


SAVED = json.dumps(learn([(book("lines", BOOK), {"title": "Oars", "editors": ["Cy Dunn"]})]).to_json())
JUNK = st.sampled_from([None, -3, 2.5, True, "", "(", "{", "a b", "//*", [], [[]], {}, {"x": 1}])


def test_rules_can_be_pickled():
    rules = Rules.from_json(json.loads(SAVED))
    assert pickle.loads(pickle.dumps(rules)) == rules


def test_newer_rules_are_refused():
    with pytest.raises(UnreadableFile, match="version 99"):
        Rules.from_json(json.loads(SAVED) | {"version": 99})


@settings(max_examples=200)
@given(st.data())
def test_damaged_rules_are_refused_or_harmless(data):
    holder = saved = json.loads(SAVED)
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (holder[key] and isinstance(holder[key], dict | list)) or not data.draw(st.integers(0, 9)):
            break
        holder = holder[key]
    holder[key] = data.draw(JUNK)
    try:
        rules = Rules.from_json(saved)
    except UnreadableFile:
        return
    assert rules.extract(book("lines", BOOK)).keys() <= {"title", "editors", "x"}
    assert all(etree.XPath(xpath) for xpath in rules.xpaths().values())
