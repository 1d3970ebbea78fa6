"""Invented sites on which a missing value has a neighbour that might be taken for it."""

import re

import pytest

from tests.rules.test_todays_web import WOODS, check, ld, name, numbers, odd, on_odd, price, thing, unless_odd


def links_that_some_titles_lack(n):
    rows = "".join(
        f"<li><h3>{on_odd(k, thing(k), f'<a href=/e/{k}>{thing(k)}</a>')}</h3>"
        f"<p><a href='/u/{k}'>{name(k)}</a></p></li>"
        for k in numbers(n)
    )
    records = [{"title": thing(k), "link": unless_odd(k, f"/e/{k}")} for k in numbers(n)]
    return f"<ul class='all'>{rows}</ul>", {"first": records}


def generated_class_names(n):
    cards = "".join(
        f"<div class='css-9f8e'><div class='css-2ab'>{thing(k)}</div>"
        f"{on_odd(k, '', f'<div class=css-7aa>{name(k)}</div>')}"
        f"<div class='css-5bb'>{WOODS[k % 11]} Hill</div></div>"
        for k in numbers(n)
    )
    return cards, {"first": [{"title": thing(k), "by": unless_odd(k, name(k))} for k in numbers(n)]}


def column_headed_by_a_sign(n):
    rows = "".join(f"<tr><td>{k + 1}<td>{thing(k)}<td>{k % 3 + 1}</tr>" for k in numbers(n))
    records = [{"rank": str(k + 1), "team": thing(k), "w": str(k % 3 + 1)} for k in numbers(n)]
    return f"<table><tr><th>#<th>Team<th>W</tr>{rows}</table>", {"first": records}


def regular_price_beside_a_reduced_one(n):
    body = f"<span class='price-regular'>{price(n + 9 * odd(n))}</span>"
    body += on_odd(n, f"<span class='price-sale'>{price(n)}</span>")
    return f"<div class='price'>{body}</div>", {"price": price(n)}


def products(ks):
    return "".join(f"<li class='product item'><h3>{thing(k)}</h3><p><b>{price(k)}</b></p></li>" for k in ks)


def product_records(n):
    return {"first": [{"title": thing(k), "price": price(k)} for k in numbers(n)]}


def offers_under_a_heading(n):
    offers = f"<section><h2>You may also like</h2><ul>{products([80, 81])}</ul></section>"
    return f"<section><ul>{products(numbers(n))}</ul></section>{offers}", product_records(n)


def offers_in_a_box_on_other_pages(n):
    offers = on_odd(n, f"<section class='related'><ul>{products([80, 81])}</ul></section>")
    return f"<section><ul>{products(numbers(n))}</ul></section>{offers}", product_records(n)


def categories_among_products(n):
    category = on_odd(n, "<li class='category product'><h3>Chairs</h3></li>")
    return f"<ul>{category}{products(numbers(n))}</ul>", product_records(n)


def details_printed_twice(n):
    tab = f"<div class='tab'><a href='/more'>More</a><p><b>Maker:</b> {name(n)}</p></div>"
    return tab + on_odd(n, tab), {"maker": name(n)}


def labelled_value_that_others_repeat(n):
    times = [("Soak", 15 + n % 2 * 5), *[("Bake", 20)] * (n != 5)]
    body = "".join(f"<div><h4>{label}: {minutes} minutes</h4></div>" for label, minutes in times)
    body += f"<p>{'Leave it for 20 minutes' if n == 0 else thing(n)}</p>"
    return body, {"time": None if n == 5 else "20 minutes"}


def headings_built_like_a_card(n):
    rows = [("Thing", "Maker"), *((thing(k), name(k)) for k in numbers(n))]
    body = "".join(
        f"<div class='row'><div class='a'>{a}</div><div class='b'>{b}</div></div>" for a, b in rows
    )
    return body, {"first": [{"title": a, "by": b} for a, b in rows[1:]]}


def headings_built_like_a_run(n):
    rows = [("Thing", "Maker"), *((thing(k), name(k)) for k in numbers(n))]
    body = "".join(f"<div class='a'>{a}</div><div class='b'>{b}</div>" for a, b in rows)
    return f"<div class='grid'>{body}</div>", {"first": [{"title": a, "by": b} for a, b in rows[1:]]}


def first_descriptions_that_repeat_their_terms(n):
    def about(k):
        return f"The <a>{thing(k)}</a> of {name(k)}" if k < 2 else f"Made by {name(k)}"

    body = "".join(f"<dt><a>{thing(k)}</a></dt><dd>{about(k)}</dd>" for k in numbers(n))
    records = [{"title": thing(k), "about": re.sub("</?a>", "", about(k))} for k in numbers(n)]
    return f"<dl>{body}</dl>", {"first": records}


def old_price_that_a_screen_reader_is_also_told(n):
    sale = f"<del>{price(n + 9)}</del><span class='sr-only'>Price was: {price(n + 9)}</span>"
    sale += f"<ins>{price(n)}</ins>"
    span = f"<b>{price(n)}</b><span class='sr-only'>Price range: {price(n)} through {price(n + 1)}</span>"
    return f"<p class='price'>{on_odd(n, span, sale)}</p>", {"old": unless_odd(n, price(n + 9))}


def old_price_marked_by_a_second_class(n):
    old = on_odd(n, f"<p class='price old'>{price(n + 9)}</p>")
    return f"{old}<p class='price'>{price(n)}</p>", {"price": price(n)}


def was_and_now_within_a_price(n):
    sale = f"<span class='was'>{price(n + 9)}</span> <span class='now'>{price(n)}</span>"
    return f"<p class='price'>{on_odd(n, sale, price(n))}</p>", {"price": price(n)}


def regular_price_beside_a_percentage(n):
    badge = on_odd(n, "<span class='sale'>20% off</span>")
    return f"<p class='price'><span class='regular'>{price(n)}</span>{badge}</p>", {"price": price(n)}


def category_that_a_subtitle_happens_to_mention(n):
    kind = ("stools", "trays", "shelves")[n % 3]
    subtitle = f"Simple {kind} in oak" if n == 0 else f"Made by {name(n)} at home"
    return f"<h2 class='subtitle'>{subtitle}</h2>{ld({'@type': 'Article', 'section': kind})}", {"kind": kind}


def remark_marked_up_like_an_item(n):
    people = [name(n + k) for k in range(2 + n % 2)]
    items = ", ".join(f"<b>{each}</b> (Ulm)" for each in people[:-1])
    return f"<p>Makers: {items}, <b>{people[-1]}</b> (Bern, <b>CH</b>)</p>", {"makers": people}


@pytest.mark.parametrize(
    "site",
    [
        links_that_some_titles_lack,
        generated_class_names,
        column_headed_by_a_sign,
        regular_price_beside_a_reduced_one,
        regular_price_beside_a_percentage,
        offers_under_a_heading,
        offers_in_a_box_on_other_pages,
        categories_among_products,
        details_printed_twice,
        remark_marked_up_like_an_item,
        old_price_that_a_screen_reader_is_also_told,
        category_that_a_subtitle_happens_to_mention,
        headings_built_like_a_card,
        headings_built_like_a_run,
        first_descriptions_that_repeat_their_terms,
        labelled_value_that_others_repeat,
    ],
)
def test_no_neighbour_is_taken(site):
    check(site)


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize("site", [old_price_marked_by_a_second_class, was_and_now_within_a_price])
def test_an_old_price_that_the_example_lacks_is_not_taken(site, alone):
    check(site, alone=alone)
