"""Invented pages of a few layouts. A page's number settles its content and its optional blocks."""

import random

from usptotempl.page import Page
from usptotempl.templates import row_of

WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath", "inlet", "juniper", "kelp"]
MAKERS = ["Acme Tools", "Borealis Works", "Cobalt and Sons"]


def blocks_of(number):
    return {label for bit, label in enumerate(["Maker:", "Reviews", "Shipping"]) if number >> bit & 1}


def product(number, skin=""):
    rng, blocks = random.Random(number), blocks_of(number)
    name = " ".join(rng.sample(WORDS[:4], 2)).title()
    maker = f"<tr><th>Maker:</th><td><b>{rng.choice(MAKERS)}</b></td></tr>" * ("Maker:" in blocks)
    reviews = f"<h3>Reviews</h3><ol>{'<li><q>Good</q></li>' * rng.randint(1, 30)}</ol>" * (
        "Reviews" in blocks
    )
    shipping = "<p><b>Shipping</b></p><address>Depot</address>" * ("Shipping" in blocks)
    return (
        f"<html><head><title>{' '.join(rng.sample(WORDS, 6))}</title></head><body>"
        f'<div class="{skin}top"><a class="{skin}logo">Shop</a></div><div class="{skin}item"><h1>{name}</h1>'
        f'<table class="{skin}facts"><tr><th>Price:</th><td>{number}</td></tr>{maker}</table>'
        f"<h3>About</h3>{'<p>Fine.<br>Very fine.</p>' * rng.randint(1, 40)}{reviews}{shipping}</div>"
    )


def reskinned(number):
    return product(number, skin="new-")


def listing(number):
    items = '<li class="hit"><a class="name">Item</a><span class="price">1</span></li>' * (1 + number % 20)
    return (
        f'<html><head><title>Results</title></head><body><div class="top"><a class="logo">Shop</a></div>'
        f'<div class="results"><ul class="hits">{items}</ul><nav class="pager">{number}</nav></div>'
    )


def article(number):
    return f"<main><article><header><time>{number}</time></header><pre><code>x</code></pre></article></main>"


def rows(layout, numbers, method="structure"):
    numbers = range(numbers) if isinstance(numbers, int) else numbers
    return [row_of(Page(layout(n).encode(), url=f"{layout.__name__}/{n}"), method) for n in numbers]
