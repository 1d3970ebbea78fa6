"""An invented shop, with books and jobs, in several designs."""

import random
import re

WORDS = "amber birch cedar delta ember fjord grove heath inlet juniper kelp larch moss nettle osier".split()  # noqa: SIM905
FRAME = (
    '<html><head><title>{title} | Shop</title></head><body><header class="top">'
    '<a class="logo" href="/">Shop</a></header><main class="page">{content}</main>'
    '<footer class="foot"><p>Invented pages</p></footer></body></html>'
)


def book(number):
    chance = random.Random(number)
    return {
        "title": f"The {chance.choice(WORDS)} of {WORDS[number % 15]} {WORDS[number // 15 % 15]}",
        "price": f"£{10 + number}.{chance.randrange(10, 99)}",
        "author": f"{chance.choice(WORDS).title()} {chance.choice(WORDS).title()}son",
        "isbn": f"978-{chance.randrange(10**8, 10**9)}",
        "series": None if number % 3 else f"{chance.choice(WORDS).title()} tales",
    }


def classic(values):
    rows = "".join(
        f"<tr><th>{label}</th><td>{values[name]}</td></tr>"
        for name, label in (("series", "Series"), ("author", "Author"), ("isbn", "ISBN"))
        if values[name]
    )
    content = (
        f'<article class="book"><h1 class="name">{values["title"]}</h1><div class="offer">'
        f'<p class="cost">{values["price"]}</p><button class="buy">Buy</button></div>'
        f'<table class="facts">{rows}</table></article>'
    )
    return FRAME.format(title=values["title"], content=content)


def new_classes(values):
    return with_new_classes(classic(values))


def with_new_classes(html):
    return re.sub(r'class="(\w+)"', lambda name: f'class="x{name[1][::-1]}"', html)


def new_label(values):
    return classic(values).replace("<th>Author", "<th>Penned by")


def new_tags(values):
    html = classic(values)
    for tag in ("table", "tr", "th", "td"):
        html = html.replace(f"</{tag}>", "</div>").replace(f"<{tag}>", f'<div class="{tag}x">')
    return html.replace("<table", "<div")


def rebuilt(values):
    facts = "".join(
        f'<li class="f"><em>{label}</em><span>{values[name]}</span></li>'
        for name, label in (("isbn", "Code"), ("price", "Yours for"), ("series", "Part of"), ("author", "By"))
        if values[name]
    )
    return (
        f'<html><head><title>Store</title></head><body><div id="app">'
        f'<section class="s"><ul class="l">{facts}</ul>'
        f'<div class="hero"><h2>{values["title"]}</h2></div></section></div></body></html>'
    )


def job(number):
    content = (
        f'<section class="job"><h1 class="role">Packer {WORDS[number % 15]}</h1><dl class="terms">'
        f"<dt>Pay</dt><dd>£{20 + number}.00</dd><dt>Town</dt><dd>Ely</dd></dl>"
        '<form class="apply"><input></form></section>'
    )
    return FRAME.format(title=f"Job {number}", content=content)


def reviews(values):
    content = f'<div class="reviews"><h1>{values["title"]}</h1><ol><li><q>Good</q></li></ol></div>'
    return FRAME.format(title=values["title"], content=content)


def shelf(
    numbers,
    card='<li class="card"><a class="to" href="/books/{n}">{title}</a><b class="sum">{price}</b></li>',
):
    """`card` may also be a function that gives the markup for a number."""
    cards = "".join((card(n) if callable(card) else card).format(n=n, **book(n)) for n in numbers)
    listing = f'<ul class="cards">{cards}</ul>' if cards else '<p class="notice">Nothing here today.</p>'
    return FRAME.format(
        title="Shelf", content=f'<div class="shelf"><h1 class="aisle">Shelf</h1>{listing}</div>'
    )


def books(design, numbers):
    return {f"/books/{number}": design(book(number)) for number in numbers}


def jobs():
    return {f"/jobs/{number}": job(number) for number in range(5)}
