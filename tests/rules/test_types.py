"""An example says which type it wants, by giving it. The pages are invented."""

import warnings
from datetime import date, timedelta

import pytest

from usptotempl import learn
from usptotempl.common.errors import UserError
from usptotempl.page import PageRefused
from usptotempl.rules import DoubtfulExample, Rules

NAMES = ["Kite", "Oar", "Keel", "Top", "Drum", "Doll", "Ferry", "Yo-yo", "Flute"]


def page(n, body):
    menu = "<nav><a href='/'>Home</a> <a href='/sale'>Sale</a></nav>"
    return f"<title>{NAMES[n]}</title>{menu}<main><h1>{NAMES[n]}</h1>{body}</main><footer>© 2012</footer>"


def read(bodies, *given, alone=False):
    """What rules give on each page, once the first ones have taught them."""
    pages = [page(n, body) for n, body in enumerate(bodies)]
    with warnings.catch_warnings(action="ignore", category=DoubtfulExample):
        rules = learn(list(zip(pages, given, strict=False)), [] if alone else pages)
    return [Rules.from_json(rules.to_json()).extract(each) for each in pages]


def column(markup, texts, first, name="value"):
    return [each[name] for each in read(map(markup.format, texts), {name: first})]


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (
            ["$1,299.50", "$7.25", "$1,300", "$0.00", "$26.00 – $33.00", "Ask us"],
            [1299.5, 7.25, 1300.0, 0.0, None, None],
        ),
        (["1.299,50 €", "7,25 €", "1.300 €"], [1299.5, 7.25, 1300.0]),
        (["12", "1.300", "7,5"], [12, 1300, 7.5]),
        (["12", "1.300", "7"], [12, None, 7]),
        (["In stock (12 available)", "In stock (0 available)", "Ships in 3 weeks"], [12, 0, None]),
        (["$19<sup>50</sup>", "$1,204<sup>05</sup>", "$7"], [19.5, 1204.05, 7.0]),
        (["<i>£</i>4.50", "<s>£9.00</s> <i>£</i>6.00"], [4.5, 6.0]),
        (["7,215", "8,100<sup><a href='#n1'>1</a></sup>", "9,004<sup>[2]</sup>"], [7215, 8100, 9004]),
        (["610", "720<a href='#fn1' class='footnote-ref'>1</a>"], [610, 720]),
        (["–3.5 °C", "4.5 °C", "‑7.0 °C", "40.1 °F"], [-3.5, 4.5, -7.0, None]),
        (["$5.50", "-US$4.00", "$1.2m", "$3 bn", "99¢", "Save 20%"], [5.5, -4.0, None, None, None, None]),
        (["12", "10+", "7"], [12, None, 7]),
        (["2.5 kg", "500 g", "1 kg", "3.25 kg", "4 lbs"], [2.5, None, 1.0, 3.25, None]),
        (["<b>450</b>", "<b>2</b> million", "-<b>5</b>", "<b>70</b>"], [450, None, None, 70]),
        (["<b>$4.50</b>", "<b>$2.00</b> – <b>$3.00</b>", "<b>$6.00</b>"], [4.5, None, 6.0]),
        (["<b>$2.00</b> – <i>$3.00</i>", "<b>$6.00</b> – <i>$7.00</i>"], [2.0, 6.0]),
    ],
)
def test_a_number_gives_numbers(texts, numbers):
    found = column("<p class='value'>{}</p>", texts, numbers[0])
    assert (found, list(map(type, found))) == (numbers, list(map(type, numbers)))


@pytest.mark.parametrize(
    ("texts", "dates"),
    [
        (["Aug 08, 2012", "Sep 1, 2013", "Yesterday"], ["2012-08-08", "2013-09-01", None]),
        (["08/08/2012", "03/07/2012", "25/12/2012"], ["2012-08-08", "2012-07-03", "2012-12-25"]),
        (["08/08/2012", "03/07/2012"], ["2012-08-08", None]),
        (["03/07/2012", "01/02/2013"], ["2012-03-07", "2013-01-02"]),
        (["środa, 8 sierpnia 2012 10:15", "piątek, 2 listopada 2012 9:00"], ["2012-08-08", "2012-11-02"]),
        (["2012年8月8日 10:15 来源", "2013年12月1日 09:00 来源"], ["2012-08-08", "2013-12-01"]),
        (["Added on 8 May 2012 by Ann", "Added on 19 June 2013 by Cy Dunn"], ["2012-05-08", "2013-06-19"]),
    ],
)
def test_an_iso_date_gives_iso_dates(texts, dates):
    assert column("<p class='value'>{}</p>", texts, dates[0]) == dates


def test_what_the_page_holds_stays_text():
    markup = "<time datetime='{}'>Some day</time>"
    assert column(markup, ["2012-08-08", "2013"], "2012-08-08") == ["2012-08-08", "2013"]


def test_a_number_that_is_only_in_json_is_read_there():
    markup = '<script type="application/ld+json">{{"@type": "Offer", "price": "{}"}}</script>'
    assert column(markup, ["24.50", "1200"], 24.5, "price") == [24.5, 1200.0]


def test_a_count_is_told_from_a_day_with_the_same_digits():
    bodies = [f"<p>Added May {12 + n}, 2012</p><p>Stock: <b>{12 - n}</b></p>" for n in range(5)]
    assert read(bodies, {"stock": 12}) == [{"stock": 12 - n} for n in range(5)]


def test_a_unit_is_taken_from_the_numbers_own_line():
    markup = "<ul><li>May 1, 2012</li><li>{} read</li></ul>"
    assert column(markup, ["1 min", "5 min", "12 min", "7 min"], 1) == [1, 5, 12, 7]


def test_a_value_that_cannot_be_read_is_warned_of():
    pages = [page(n, f"<p class='price'>{text}</p>") for n, text in enumerate(["$5", "$6 to $9"])]
    with pytest.warns(DoubtfulExample, match=r"'price' is null for 1 text, such as '\$6 to \$9'"):
        learn([(pages[0], {"price": 5})], pages)


@pytest.mark.parametrize("value", [13, 4.6, "2012-08-09", float("nan"), [True]])
def test_a_typed_value_that_is_not_there_is_named(value):
    with pytest.raises(ValueError, match="field 'x'"):
        learn([(page(0, "<p>£4.50 since Aug 8, 2012</p>"), {"x": value})])


RELATED = "<div class='related'><a href='/x'>Sled</a><span class='onsale'>Sale!</span></div>"


@pytest.mark.parametrize("alone", [True, False])
@pytest.mark.parametrize(
    ("name", "yes", "no"),
    [
        ("on_sale", "<span class='onsale'>-20%</span>", RELATED),
        ("on_sale", "<span class='badge'>Sale</span>", "<span class='badge'>New</span>"),
        ("in_stock", "<p class='stock'>In stock (4 left)</p>", "<p class='stock'>Out of stock</p>"),
        ("is_vegan", "<i class='icon icon-vegan'></i>", "<i class='icon'></i>"),
        ("signed", "<dl><dt>Signed</dt><dd>Yes</dd></dl>", "<dl><dt>Signed</dt><dd>No</dd></dl>"),
        ("signed", "<p>Signed: yes</p>", "<p>Signed: no</p>"),
    ],
)
def test_a_flag_is_found_by_its_name(name, yes, no, alone):
    assert [each[name] for each in read([yes, no, "", yes], {name: True}, alone=alone)] == [
        True,
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("alone", [True, False])
def test_a_flag_is_found_by_an_example_without_it(alone):
    bodies = [f"{'<span class=ribbon>Pick</span>' * (n % 2 == 0)}<p class='cost'>£{n}</p>" for n in range(6)]
    assert read(bodies, {"x": True}, {"x": False}, alone=alone) == [{"x": n % 2 == 0} for n in range(6)]


def test_a_flag_that_may_be_either_of_two_things_is_null_where_they_differ():
    one, other = "<span class='ribbon'>Pick</span>", "<span class='fresh'>New</span>"
    found = read([one + other, "", one, other, one + other], {"x": True}, {"x": False})
    assert [each["x"] for each in found] == [True, False, None, None, True]


@pytest.mark.parametrize(
    ("name", "markup", "texts", "flags"),
    [
        ("signed", "<p>Signed: {}</p>", ["Yes", "No (stamped)", "✓", "Unknown"], [True, False, True, None]),
        ("garagem", "<p>Garagem: {}</p>", ["Sim", "Não", "Sim"], [True, False, True]),
        ("in_stock", "<p>Status: {}</p>", ["In stock", "Out of stock", "On order"], [True, False, None]),
        ("in_stock", "<p class='stock'>{}</p>", ["In stock", "Sold out", "3 in stock"], [True, False, None]),
    ],
)
def test_a_flag_is_null_for_an_answer_that_may_mean_either(name, markup, texts, flags):
    assert column(markup, texts, True, name) == flags


def test_a_second_example_shows_the_answer_that_means_no():
    found = read(map("<p>Parking: {}</p>".format, ["Kyllä", "Ei"] * 2), {"parking": True}, {"parking": False})
    assert [each["parking"] for each in found] == [True, False] * 2


def test_a_badge_that_may_be_another_items_makes_no_flag():
    badge = "<span class='onsale'>Sale!</span>"
    cards = "".join(
        f"<div class='card'><a href='/{k}'>{NAMES[k]}</a>{badge * (k == 5)}</div>" for k in (4, 5, 6)
    )
    bodies = [badge, cards, f"<aside>{badge}</aside>", badge + cards]
    assert column("{}", bodies, True, "on_sale") == [True, None, None, True]


def test_a_flag_that_nothing_shows_is_refused():
    with pytest.raises(ValueError, match="'x': nothing shows what makes it true"):
        learn([(page(0, "<span class='ribbon'>Pick</span>"), {"x": True})])


def test_records_and_lists_are_typed():
    def record(k):
        day = date(2012, 8, 13) + timedelta(k)
        return {"title": NAMES[k], "price": 1000.5 + k, "added": str(day), "sale": k % 3 == 0}

    def card(each):
        day, badge = date.fromisoformat(each["added"]), "<em class='sale'>-5%</em>" * each["sale"]
        facts = f"<b>${each['price']:,.2f}</b><i>{day:%d.%m.%Y}</i>"
        return f"<li class='c'><h3>{each['title']}</h3>{badge}{facts}</li>"

    shelves = [list(map(record, range(5))), list(map(record, range(5, 9)))]
    bodies = [f"<ul>{''.join(map(card, each))}</ul>" for each in shelves]
    assert read(bodies, {"toys": shelves[0][:2]}) == [{"toys": each} for each in shelves]
    prices = [{"prices": [each["price"] for each in shelf]} for shelf in shelves]
    assert read(bodies, {"prices": [1000.5, 1001.5]}) == prices


def test_a_count_in_a_record_is_told_from_a_price_with_its_digits():
    parts = [{"name": "Sled", "count": 5, "cost": 2.0}, {"name": "Ball", "count": 7, "cost": 5.0}]
    rows = "".join("<tr><td>{name}</td><td>{count}</td><td>${cost:.2f}</td></tr>".format(**p) for p in parts)
    assert read([f"<table>{rows}</table>"], {"parts": parts}) == [{"parts": parts}]


def article(n):
    return [
        f"Part {k} of the story of the {NAMES[n]} goes on for long enough to be prose." for k in range(3 + n)
    ]


@pytest.mark.parametrize("dots", [" … ", "...", " [...] "])
def test_a_long_text_is_given_by_its_ends(dots):
    def body(n):
        first, *rest = (f"<p>{each}</p>" for each in article(n))
        picture = "<figure><img src='a.jpg'><figcaption>Photo: Ann Bell</figcaption></figure>"
        return f"<div class='text'>{first}{picture}{''.join(rest)}</div><p class='more'>Part 0 of it</p>"

    found = read(map(body, range(4)), {"text": f"Part 0 of the story{dots}long enough to be prose."})
    assert found == [{"text": "\n\n".join(article(n))} for n in range(4)]


@pytest.mark.parametrize(
    ("markup", "texts"),
    [
        ("<h2>Response to the storm</h2>", ["Response to the storm"]),
        ("<blockquote><p>To be.</p><footer>Hamlet</footer></blockquote>", ["To be.", "Hamlet"]),
        ("<div>We won <img src='smile.png'> at last.</div>", ["We won at last."]),
    ],
)
def test_a_long_text_keeps_what_only_looks_like_an_insert(markup, texts):
    bodies = [
        f"<div class='text'><p>{first}</p>{markup * n}<p>{'</p><p>'.join(rest)}</p></div>"
        for n, (first, *rest) in enumerate(map(article, range(2)))
    ]
    found = read(bodies, {"text": "\n\n".join(article(0))}, alone=True)
    assert found[1]["text"].split("\n\n") == [article(1)[0], *texts, *article(1)[1:]]


def test_a_text_that_has_dots_of_its_own_is_itself():
    assert column("<p class='v'>{}</p>", ["Wait … for it", "Go"], "Wait … for it") == ["Wait … for it", "Go"]


def table(rows):
    cells = "".join(f"<tr><td>Part {k}</td><td>{k}.50</td></tr>" for k in range(rows))
    return f"<table><tr><th>Name</th><th>Cost</th></tr>{cells}</table>"


def test_a_long_table_is_learned_on_a_sample_and_read_whole():
    parts = [{"name": f"Part {k}", "cost": f"{k}.50"} for k in range(1000)]
    assert learn([(table(1000), {"parts": parts[:2]})]).extract(table(1000)) == {"parts": parts}


@pytest.mark.parametrize("row", [500, 995])
def test_a_value_deep_in_a_long_table_is_found(row):
    assert learn([(table(1000), {"cost": f"{row}.50"})]).extract(table(1000)) == {"cost": f"{row}.50"}


def test_a_table_past_the_limit_on_cells_is_refused():
    rules = learn([(table(3), {"parts": [{"name": "Part 0"}, {"name": "Part 1"}]})])
    spanning = table(600).replace("<td>", "<td rowspan=60000 colspan=1000>")
    for work in (lambda: rules.extract(spanning), lambda: learn([(spanning, {"cost": "1.50"})])):
        with pytest.raises(PageRefused, match="limit of 1,000,000 cells") as refusal:
            work()
        assert isinstance(refusal.value, UserError)  # which a command prints without a traceback


def test_an_unlabelled_page_past_the_limit_is_passed_over():
    spanning = table(600).replace("<td>", "<td rowspan=60000 colspan=1000>")
    parts = [{"name": "Part 0"}, {"name": "Part 1"}]
    assert learn([(table(2), {"parts": parts})], [spanning]).extract(table(2)) == {"parts": parts}


def test_a_year_of_two_digits_is_null_far_from_the_examples():
    texts = ["25 Mar 12", "14 Jul 95", "14 Jul 55", "14 Jul 70", "14 Jul 1955"]
    dates = ["2012-03-25", "1995-07-14", None, None, "1955-07-14"]
    assert column("<p class=born>{}</p>", texts, dates[0]) == dates
