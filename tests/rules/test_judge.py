"""The other pages as the judge of a rule and of each value. The pages are invented."""

import warnings

import pytest

from tests.rules.test_todays_web import check, day, name, odd, page, price, thing
from usptotempl import learn
from usptotempl.page import Page
from usptotempl.routing.kinds import Trial
from usptotempl.rules import DoubtfulExample

SITES, ALSO_ALONE = [], []


def site(function):
    SITES.append(function)
    return function


def also_alone(function):
    ALSO_ALONE.append(function)
    return site(function)


@site
def copy_in_a_side_column(n):
    links = "".join(f"<div class='e'><a href='/{k}'>{thing(k)}</a></div>" for k in (0, 4, 6))
    heading = f"<meta property='og:title' content='{thing(n)}'><div class='s{n % 3}'>{thing(n)}</div>"
    return f"<div><b>Also today:</b>{links}</div><div>{heading}<p>Text</p></div>", {"headline": thing(n)}


@also_alone
def code_with_hyphens(n):
    code = f"{n}:2{n}-pl-00{n}18"
    return f"<h2>Case {code}{['-NW-AB', '', '-NW'][n % 3]}</h2>", {"case": code}


@also_alone
def label_in_other_styling(n):
    label, value = ("<i>Lodged:</i>", day(n)) if n else ("<b><font>Lodged:</font></b>", f"<b>{day(n)}</b>")
    return f"<table><tr><td>{label}<td>{value}<tr><td><i>Decided:</i><td>{day(n + 20)}</table>", {
        "lodged": day(n)
    }


@also_alone
def inline_label_in_other_styling(n):
    label = "<em>Lodged:</em>" if n else "<strong>Lodged:</strong>"
    return f"<p>{label} {day(n)}<br><em>Decided:</em> {day(n + 20)}</p>", {"lodged": day(n)}


@site
def common_value_before_the_value(n):
    main = f"<tr><td><b>Main:</b><td>{'Scan' if n in (2, 5) else 'Text'}<td>{n + 3}.1 KB"
    return f"<table>{main}<tr><td>Annex<td>Text<td>{n + 40}.5 KB</table>", {"size": f"{n + 3}.1 KB"}


@also_alone
def absent_subtitle(n):
    subtitle = None if odd(n) else f"On the {thing(n)}"
    lines = f"{f'<p>{subtitle}</p>' if subtitle else ''}<p><b>Author</b> {name(n)}</p>"
    return f"<figure>{lines}</figure>", {"subtitle": subtitle}


@site
def absent_line_with_no_label(n):
    subtitle = None if n % 3 else f"A long tale of the {thing(n)}"
    lines = "".join(f"<p>{each}</p>" for each in (subtitle, f"Von {name(n)}", f"Band {n + 1}") if each)
    return f"<header>{lines}</header>", {"subtitle": subtitle, "writer": name(n)}


@site
def bare_badge(n):
    return f"<div class='item'>{'<span>Sale</span>' * odd(n)}<span>{thing(n)}</span></div>", {"toy": thing(n)}


@also_alone
def lists_with_equal_ends(n):
    lists = {"groups": [thing(n), "Gifts"][: 2 - odd(n)], "tags": [name(k) for k in range(n + 1)] + ["Gifts"]}
    rows = (f"<p>{key}: {', '.join(f'<a>{item}</a>' for item in items)}</p>" for key, items in lists.items())
    return "".join(rows) + "<p>See Gifts</p>", lists


@also_alone
def list_printed_twice(n):
    items = [thing(n + k) for k in range(4 - n % 3)]
    line = ", ".join(items)
    return f"<div><span>Sorts:</span> {line}</div><ul><li><b>Sorts</b> <span>{line}</span></ul>", {
        "first": items
    }


@also_alone
def json_of_a_recommended_product(n):
    def script(title, cost):
        offer = f', "offers": {{"price": "{cost}"}}' if cost else ""
        return f'<script type="application/ld+json">{{"@type": "Product", "name": "{title}"{offer}}}</script>'

    cost = None if n == 3 else f"{n + 2}.40"
    return script("Wax flute", "9.90") * odd(n) + script(thing(n), cost) + f"<h1>{thing(n)}</h1>", {
        "price": cost
    }


@also_alone
def usual_notice(n):
    toys = [] if n == 2 else [thing(n + k) for k in range(1 if n == 3 else 3)]
    items = "".join(f"<li>{each}</li>" for each in toys or ["No results"])
    return f"<ul>{items}</ul>", {"first": [{"toy": each} for each in toys]}


@site
def notice_in_the_sites_own_words(n):
    toys = [] if n in (2, 5) else [thing(n + k) for k in range(1 if n == 3 else 3)]
    items = "".join(f"<li>{each}</li>" for each in toys or ["Come back soon"])
    return f"<ul>{items}</ul>", {"first": [{"toy": each} for each in toys]}


@also_alone
def comments_after_the_text(n):
    text = [
        f"Lay the {thing(n)} flat, and look it over for a tear.",
        "Tape both sides, and let it rest overnight.",
    ]
    comments = "<h2>3 Comments</h2><p>Mine still rattles.</p>" * odd(n)
    return f"<div>{''.join(f'<p>{each}</p>' for each in text)}{comments}</div>", {"body": "\n\n".join(text)}


@also_alone
def rows_whose_class_is_a_state(n):
    rows = [{"bug": thing(n + k), "cost": price(n + k)} for k in range(4)]
    cells = "".join(f"<tr class='level{3 + n}'><td>{row['bug']}<td>{row['cost']}" for row in rows)
    return f"<table><tr><th>Bug<th>Cost{cells}</table>", {"first": rows}


@site
def title_that_is_a_number(n):
    title = thing(n) if n else "1984"
    return f"<h2 class='book'>{title}</h2>", {"book": title}


@pytest.mark.parametrize("site", SITES)
def test_the_other_pages_settle_each_value(site):
    check(site)


@pytest.mark.parametrize("site", ALSO_ALONE)
def test_one_page_is_enough(site):
    check(site, alone=True)


def twins(n):
    rows = f"<p><b>Autor:</b> {name(n)}</p><p><b>Wydawca:</b> {name(n + 5 * (n in (2, 4)))}</p>"
    return Page(page(n, rows).encode(), url=f"{n}.html")


def test_a_value_with_two_equal_claims_is_null_where_they_differ_and_learn_says_so():
    pages = list(map(twins, range(8)))
    with pytest.warns(DoubtfulExample, match=r"in doubt: 'writer' \(2 pages\).*, 2.html would teach most"):
        rules = learn([(pages[0], {"writer": name(0)})], pages)
    assert [rules.extract(each)["writer"] for each in pages] == [
        None if n in (2, 4) else name(n) for n in range(8)
    ]
    with warnings.catch_warnings(action="error"):
        rules = learn([(pages[n], {"writer": name(n)}) for n in (0, 2)], pages)
    assert [rules.extract(each)["writer"] for each in pages] == list(map(name, range(8)))


def test_a_badge_that_no_page_has_shown_is_not_taken_for_the_value():
    item = "<div class='item'>{}<span>{}</span><b>9.50</b></div>".format
    rules = learn([(item("", "Kite"), {"toy": "Kite"})])
    assert [rules.extract(item(badge, "Oar"))["toy"] for badge in ("", "<span>New</span>")] == ["Oar", None]


def story(n):
    return [f"Part {k} of the story of the {thing(n)} goes on for long enough to be prose." for k in range(6)]


def test_a_main_text_is_found_in_the_sites_other_layout():
    def layout(n):
        text = "".join(f"<p>{each}</p>" for each in story(n))
        if n < 4:
            return page(n, f"<div class='story'>{text}</div>")
        return f"<body><center><table><tr><td class='old'>{text}<td><font>Links</font></table></center>"

    pages = list(map(layout, range(6)))
    rules = learn([(pages[0], {"body": "\n\n".join(story(0))})], pages)
    assert [rules.extract(each)["body"] for each in pages] == ["\n\n".join(story(n)) for n in range(6)]


@pytest.mark.parametrize("card", ["<li class='shut'><a>{}</a> <b>£1</b></li>", "<div><a>{}</a></div>"])
def test_a_listing_whose_cards_cannot_be_read_is_not_rightly_empty(card):
    def shelf(markup):
        return Page.of(
            page(0, f"<div class='all'><ul>{''.join(markup.format(thing(k)) for k in range(4))}</ul></div>")
        )

    known = shelf("<li class='open'><a>{}</a> <b>£1</b></li>")
    rules = learn([(known, {"toys": [{"name": thing(k)} for k in range(2)]})])
    trial = Trial("", rules, shelf(card))
    assert (trial.values, trial.is_empty) == ({"toys": []}, False)
