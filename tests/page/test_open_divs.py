"""Invented pages of one site, of which some leave a `div` open."""

import subprocess
import sys

import pytest
from lxml import etree

from usptotempl.page import Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.rules import learn

TABLES = {
    "no tbody": "<table>{}</table>",
    "tbody": "<table><tbody>{}</tbody></table>",
    "both": "<table><col><TBODY class=top><tr><td>Stock</td></tr></TBODY></table><table>{}</table>",
}


def page(n, table, *, is_open):
    items = "".join(f"<li><div>Part {n}-{k}{'' if is_open else '</div>'}</li>" for k in range(3))
    rows = f"<tr><td>Oak {n}</td><td>£{n}.50</td></tr><tr><td>Ash {n}</td><td>£{n}.75</td></tr>"
    return (
        '<html><head><noscript><a href="/on"><img src="/dot.gif"></a></noscript>'
        '<title>Wares</title><script>row = "<tr><p>"</script></head>'
        f'<body><ul>{items}</ul>{table.format(rows)}<p title="<p>">Made in hall {n}</p></body></html>'
    )


def values(n):
    woods = [{"wood": f"Oak {n}", "price": f"£{n}.50"}, {"wood": f"Ash {n}", "price": f"£{n}.75"}]
    return {"parts": [f"Part {n}-{k}" for k in range(3)], "second": f"£{n}.75", "woods": woods}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_the_tree_is_that_of_a_page_which_closes_its_divs(table):
    closed = with_divs_closed(Page.of(page(1, table, is_open=True)))
    assert etree.tostring(closed.root) == etree.tostring(Page.of(page(1, table, is_open=False)).root)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("is_open", [True, False])
def test_rules_read_both_sorts_of_page_whichever_they_were_learned_on(table, is_open):
    rules = learn([(page(1, table, is_open=is_open), values(1))])
    other = page(2, table, is_open=not is_open)
    assert rules.extract(other) == values(2)
    assert rules.recognises(other)


def test_formatting_that_is_left_open_in_the_div_ends_with_it():
    html = "<ul><li><div><b>Oak</li><li><div><a href=/ash>Ash</li></ul><p>Hall</p></p>"
    body = with_divs_closed(Page.of(html)).root.find("body")
    assert etree.tostring(body, encoding=str) == (
        '<body><ul><li><div><b>Oak</b></div></li><li><div><a href="/ash">Ash</a></div></li></ul>'
        "<p>Hall</p></body>"
    )


def test_a_page_that_leaves_only_another_tag_open_stays_as_it_is():
    bold = Page.of("<div><ul><li><b>Oak</li><li>Ash</li></ul></div>")
    assert with_divs_closed(bold) is bold


def test_the_second_parser_is_loaded_only_when_a_page_needs_it():
    code = "from usptotempl import learn; learn([('<h1>Oak', {'a': 'Oak'})])"
    code += "; import sys; print('selectolax' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
