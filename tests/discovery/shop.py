"""An invented toy shop, with the noise that real ones have. `toy` gives the truth of each page."""

import json
import random
import re

WORDS = "amber birch cedar delta ember fjord grove heath inlet juniper kelp larch moss nettle osier".split()  # noqa: SIM905
FRAME = (
    '<!DOCTYPE html><html><head><title>{title} | Toy shop</title><meta name="csrf-token" content="{token}">'
    '{head}</head><body><header class="top"><a href="/"><img class="brand" src="/logo.png"></a><nav>'
    '<a href="/shelf/0">Toys</a> <a href="/cart">Cart (0)</a> '
    '<a href="/account?do=x9">Sign out</a></nav></header>'
    '<main>{content}</main><div class="advert">Win a trip to {advert} today</div>'
    "<footer><p>Invented pages</p><p>Generated at 12:{clock:02}:07</p></footer></body></html>"
)


def sentence(chance, length):
    return " ".join(chance.choices(WORDS, k=length)).capitalize() + "."


def toy(number):
    chance = random.Random(number)
    name = f"{WORDS[number % 15].title()} {WORDS[number // 15 % 15]}"
    return {
        "title": f"{name} kite with {chance.choice(WORDS)} tail",
        "price": f"£{10 + number}.{chance.randrange(10, 99)}",
        "sku": f"K-{chance.randrange(10**4, 10**5)}",
        "material": None if number % 3 == 1 else chance.choice(["Silk", "Paper", "Nylon"]),
        "tags": chance.sample(WORDS, 1 + number % 3),
        "image": f"/pictures/{number}.jpg",
        "gtin13": str(chance.randrange(10**12, 10**13)),
        "body": "\n\n".join(sentence(chance, 40) for _ in range(2 + number % 2)),
        "reviews": [
            {"author": f"{chance.choice(WORDS).title()}son", "text": sentence(chance, 14)}
            for _ in range(number % 5)
        ],
    }


def framed(title, content, head=""):
    chance = random.Random(content)
    noise = {"token": chance.getrandbits(64), "advert": chance.choice(WORDS), "clock": chance.randrange(60)}
    return FRAME.format(title=title, content=content, head=head, **noise)


def product(number):
    values = toy(number)
    facts = (("SKU", values["sku"]), ("Material", values["material"]))
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts if value)
    tags = ", ".join(f'<a href="/tags/{tag}">{tag}</a>' for tag in values["tags"])
    text = "".join(f"<p>{each}</p>" for each in values["body"].split("\n\n"))
    review = '<li class="review"><b class="author">{author}</b><p class="words">{text}</p></li>'.format
    reviews = "".join(review(**each) for each in values["reviews"])
    data = {"@type": "Product", "name": values["title"], "sku": values["sku"], "gtin13": values["gtin13"]}
    content = (
        f'<article><h1>{values["title"]}</h1><img class="photo" src="{values["image"]}">'
        f'<p class="price">{values["price"]}</p><a class="button" href="/?add-to-cart={number}">Buy</a>'
        f'<table>{rows}</table><p class="filed"><b>Tags:</b> {tags}</p>'
        f'<div class="story">{text}</div></article><ol class="reviews">{reviews}</ol>'
        f'<section><h2>You may also like</h2><ul class="cards">{cards(number + 1, 3)}</ul></section>'
    )
    return framed(values["title"], content, f'<script type="application/ld+json">{json.dumps(data)}</script>')


def cards(first, count):
    card = '<li class="card"><h3><a href="/toys/{0}">{title}</a></h3><span class="cost">{price}</span></li>'
    return "".join(card.format(number, **toy(number)) for number in range(first, first + count))


def shelf(number):
    listing = f'<div class="shelf"><h1>All toys</h1><ul class="grid">{cards(6 * number, 6)}</ul>'
    return framed(
        "All toys", f'{listing}<div class="pager"><a href="/shelf/{number + 1}">Next</a></div></div>'
    )


def save(folder, toys=14, shelves=4):
    folder.mkdir(exist_ok=True)
    for name, count, page in (("toy", toys, product), ("shelf", shelves, shelf)):
        for number in range(count):
            (folder / f"{name}{number}.html").write_text(page(number), encoding="utf-8")


def answer(request):
    """A site of 8 shelves and 48 toys."""
    kind, number = re.match(r"/(\w*)/?(\d*)", request.path).groups()
    page = {"": shelf, "shelf": shelf, "toys": product}.get(kind)
    if page is None or int(number or 0) >= (48 if page is product else 8):
        return 404, {}, b""
    return 200, {"Content-Type": "text/html; charset=utf-8"}, page(int(number or 0)).encode()
