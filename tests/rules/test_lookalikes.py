"""Invented sites on which another value stands where the wanted one did, in the same markup."""

import pytest

from tests.rules.test_todays_web import (
    WOODS,
    check,
    day,
    ld,
    name,
    numbers,
    odd,
    on_odd,
    page,
    prose,
    thing,
    unless_odd,
)
from usptotempl.page.words import squeeze
from usptotempl.rules import DoubtfulExample, learn

SITES = []


def site(function):
    SITES.append(function)
    return function


@site
def links_that_differ_in_their_words(n):
    links = f"<a href='/d/m{n}'>Docs</a> " + on_odd(n, "", f"<a href='/d/{n}'>Source</a> ")
    return f"<div>{links}<a href='/d/i{n}'>Issues</a></div>", {"repo": unless_odd(n, f"/d/{n}")}


@site
def links_that_differ_in_their_site(n):
    links = [f"https://{host}.test/u{n}" for host in ("chirp", "forge")[odd(n) :]]
    body = "".join(f"<li><a href='{link}'><i class='icon'></i></a></li>" for link in links)
    return f"<ul class='social'>{body}</ul>", {"a": unless_odd(n, links[0]), "b": links[-1]}


@site
def picture_before_one_of_the_template(n):
    body = on_odd(n, "", f"<img src='/i/{n}.jpg'>") + f"<p>{prose(n)}</p><img src='/i/signature.png'>"
    return f"<div class='text'>{body}</div>", {"image": unless_odd(n, f"/i/{n}.jpg")}


@site
def numbers_with_units(n):
    facts = {"a": unless_odd(n, f"{n + 2} beds"), "b": f"{n % 3 + 2} baths", "c": f"{n + 900} sqft"}
    return f"<ul class='facts'>{''.join(f'<li>{x}</li>' for x in facts.values() if x)}</ul>", facts


@site
def cards_with_a_row_of_spans(n):
    records = [{"by": unless_odd(k, name(k)), "on": day(k), "time": f"{k + 2} min"} for k in numbers(n)]
    rows = ("".join(f"<span class='sm'>{x}</span>" for x in each.values() if x) for each in records)
    return "".join(f"<div class='card'>{row}</div>" for row in rows), {"first": records}


@site
def score_before_a_count_in_brackets(n):
    body = on_odd(n, "", f"<span>4.{n}</span>") + f"<span>({n + 10})</span>"
    return f"<div class='stars'>{body}</div>", {"score": unless_odd(n, f"4.{n}")}


@site
def optional_part_of_a_line(n):
    line = f"{day(n)} · {on_odd(n, '', f'{n + 2} min · ')}{name(n)}"
    return f"<p class='meta'>{line}</p>", {"time": unless_odd(n, f"{n + 2} min")}


@site
def brand_that_opens_the_title(n):
    brand = on_odd(n, "", f"<span class='brand'>Acme{'x' * n}</span>")
    return f"<h2 class='name'>{on_odd(n, 'Plain', 'Acme' + 'x' * n)} {WOODS[n]}</h2>{brand}", {
        "brand": unless_odd(n, "Acme" + "x" * n)
    }


@site
def cards_in_a_sidebar_and_among_favourites(n):
    def box(heading, ks):
        cards = "".join(f"<li class='card'><a>{thing(k)}</a><i>{name(k)}</i></li>" for k in ks)
        return f"<div class='box'><h2>{heading}</h2><ul class='cards'>{cards}</ul></div>"

    body = box("Latest", numbers(n)) + box("Most read", [90, 91]) * (n % 2 == 0)
    body += on_odd(n, f"<aside>{box('Latest', [92, 93])}</aside>")
    return body, {"first": [{"title": thing(k), "by": name(k)} for k in numbers(n)]}


@site
def amount_among_tags(n):
    records = [{"title": thing(k), "pay": unless_odd(k, f"${k + 40},000")} for k in numbers(n)]
    body = ""
    for k, record in zip(numbers(n), records, strict=True):
        tags = filter(None, (name(k), record["pay"], f"{k + 2} days ago"))
        body += f"<li><h2>{thing(k)}</h2>{''.join(f'<span class=tag>{x}</span>' for x in tags)}</li>"
    return f"<ul class='jobs'>{body}</ul>", {"first": records}


@site
def json_ld_value_that_a_menu_has(n):
    return ld({"@type": "Product", "category": WOODS[n]}), {"category": WOODS[n]}


@site
def json_ld_value_under_two_keys(n):
    data = {"@type": "Product", "review": {"ratingValue": "2" if n else "4.0"}}
    data |= {} if odd(n) else {"aggregateRating": {"ratingValue": f"4.{n}"}}
    return ld(data), {"aggregate_rating": unless_odd(n, f"4.{n}")}


@site
def advert_within_an_article(n):
    advert = on_odd(n, "<div class='ad-slot'>Advertisement</div>")
    body = f"<div class='story'><p>{prose(n)}</p>{advert}<p>{prose(n + 1)}</p></div>"
    return body, {"story": f"{prose(n)}\n\n{prose(n + 1)}"}


@site
def small_advert_that_is_the_value(n):
    text = " ".join([prose(n)] * on_odd(n, 1, 9))
    body = f"<div class='cost {on_odd(n, 'ad-paid')}'>${n + 5}</div><div class='ad-text'>{text}</div>"
    return body, {"cost": f"${n + 5}", "text": text}


@site
def list_in_groups_with_headings(n):
    items = [thing(k) for k in range(n, n + 4)]
    groups = on_odd(n, [("<h4>Top</h4>", items[:2]), ("<h4>Legs</h4>", items[2:])], [("", items)])
    item = "<li class='part'><span>{}</span> <span>{}</span></li>".format
    body = "".join(
        f"<div class='group'>{heading}<ul class='parts'>{''.join(item(*x.split()) for x in some)}</ul></div>"
        for heading, some in groups
    )
    return body, {"first": items}


@site
def equal_counts_with_their_labels_after(n):
    records = [{"votes": str(k // 2), "answers": str(k // 2 * 3), "title": thing(k)} for k in numbers(n)]
    card = (
        "<div class='q'><div class='stats'><div class='vote'><span class='vote-count'><b>{votes}</b></span>"
        "<div class='unit'>votes</div></div><div class='status'><b>{answers}</b>answers</div></div>"
        "<h3>{title}</h3></div>"
    )
    return "".join(map(card.format_map, records)), {"first": records}


@site
def cells_whose_neighbours_repeat_them(n):
    records = [{"name": thing(k), "link": f"/{k}.html", "text": prose(k)} for k in numbers(n)]
    cells = ""
    for k, record in zip(numbers(n), records, strict=True):
        link = "<a href='{link}'>{name}</a>".format_map(record)
        text = prose(k).replace(thing(k), link if k < 2 else thing(k))
        cells += f"<div class='first'>{link}</div><div class='last'><div>{text}</div></div>"
    return f"<div class='grid'>{cells}</div>", {"first": records}


@site
def tables_with_another_first_heading(n):
    records = [{"name": thing(k), "by": name(k)} for k in numbers(n)]
    rows = "".join(map("<tr><td>{name}</td><td>{by}</td></tr>".format_map, records))
    return f"<table><tr><th>{on_odd(n, 'Tool', 'Toy')}</th><th>Maker</th></tr>{rows}</table>", {
        "first": records
    }


@site
def rows_that_mostly_begin_alike(n):
    rows = "".join(
        f"<tr><td class='l'>{'folder' if k % 9 == 8 else 'file'}</td><td class='r'>{thing(k)}</td></tr>"
        for k in numbers(n)
    )
    return f"<table>{rows}</table>", {"first": [{"name": thing(k)} for k in numbers(n)]}


@site
def link_in_a_remark_or_the_next_cell(n):
    row = "<tr><td class='e'>{}</td><td class='e'><a class='el'>{}</a></td></tr>".format
    plain, linked = "<b>{}</b> (made by <a class='el'>{}</a>)".format, "<a class='el'>{}</a> (new)".format
    rows = "".join(row(on_odd(k, plain, linked)(thing(k), name(k)), name(k)) for k in numbers(n))
    records = [{"link": unless_odd(k, thing(k)), "by": name(k)} for k in numbers(n)]
    return f"<table>{rows}</table>", {"first": records}


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize("site", SITES)
def test_no_value_is_taken_from_a_lookalike(site, alone):
    check(site, alone=alone)


def test_a_value_that_only_a_menu_has_is_warned_of():
    with pytest.warns(DoubtfulExample, match="'wood' is read from a menu"):
        learn([(page(0, ""), {"wood": "Elm"})])


def test_a_field_that_only_the_given_records_have_is_warned_of():
    cards = "".join(
        f"<li class='c'><h3>{thing(k)}</h3>{f'<b>{name(k)}</b>' * (k < 2)}</li>" for k in range(9)
    )
    records = [{"title": thing(k), "by": name(k)} for k in range(2)]
    with pytest.warns(DoubtfulExample, match="'by' is in each record that was given, but in only 2 of 9"):
        learn([(page(0, f"<ul>{cards}</ul>"), {"all": records})])


def test_invisible_characters_and_wide_spaces_do_not_count():
    assert squeeze("caf\u00e9\u3000a\u00adu\u200b\u00a0la\ufeffit\u2009\ufb01n") == "cafe\u0301aulaitfin"
