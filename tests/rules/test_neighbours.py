"""A value stops where it should, whatever comes and goes around it. All pages are invented."""

import pytest

from usptotempl.rules import Rules, learn

NAMES = ["Ann Bell", "Cy Dunn", "Eve Fox", "Gus Hale", "Ivo Jones", "Kim Lee", "Max Noon"]
WORDS = ["oak", "elm", "ash", "fir", "yew", "box", "lime", "pine", "teak", "beech", "larch", "birch"]


def people(n):
    return [NAMES[(n + k) % 7] for k in range(1 + n % 3)]


def paragraphs(n):
    return [
        f"The {WORDS[n]} grows slowly by the river, and its {WORDS[k]} falls late." for k in range(1 + n % 3)
    ]


def each(tag, texts):
    return "".join(f"<{tag}>{text}</{tag}>" for text in texts)


def on_even(n, html):
    return "" if n % 2 else html


def list_before_optional_block(n):
    rest = on_even(n, f"<p><b>Price:</b> £{n}</p>") + f"<p><b>Editor:</b> {NAMES[n % 7 - 1]}</p>"
    return f"<ul class='by'>{each('li', people(n))}</ul>{rest}", people(n)


def text_before_optional_block(n):
    rest = on_even(n, f"<h3>Prizes</h3>{WORDS[n]}") + f"<div>Seen {n} times</div>"
    return f"<h2>Plot</h2>{each('p', paragraphs(n))}{rest}", "\n\n".join(paragraphs(n))


def text_before_block_that_the_example_lacks(n):
    rest = on_even(n + 1, f"<p>Funding: the {WORDS[n]} trust</p>")
    return f"<h2>Abstract</h2>{each('p', paragraphs(n))}{rest}", "\n\n".join(paragraphs(n))


def text_after_optional_block(n):
    figure = on_even(n, f"<figure>A {WORDS[n]}</figure>")
    return f"<p class='by'>{NAMES[n % 7]}</p>{figure}{each('p', paragraphs(n))}", "\n\n".join(paragraphs(n))


def text_before_a_plain_paragraph(n):
    rest = f"<table><tr><td>Week {n}</td></tr></table>" + on_even(n, f"<p>Taught in room {n}</p>")
    return each("p", paragraphs(n)) + rest, "\n\n".join(paragraphs(n))


def text_parted_by_line_breaks(n):
    return f"<hr>{'<br><br>'.join(paragraphs(n))}<p>Seen {n} times</p>", "\n\n".join(paragraphs(n))


def byline(n):
    return f"<p class='by'>By {' and '.join(', '.join(people(n)).rsplit(', ', 1))}</p>", people(n)


def last_part_of_a_line(n):
    return f"<p>Ref: R{n}, Wood: {WORDS[n]}{on_even(n + 1, ', Band: C')}</p>", WORDS[n]


def value_before_optional_label(n):
    return f"<p>Vol. {n} ({1990 + n}){on_even(n, f'. doi: 10.{n}/x')}</p>", str(1990 + n)


def icon_for_a_label(n):
    rows = on_even(n, f"<p><i class='host'></i><span>{NAMES[n % 7]}</span></p>")
    rows += f"<p><i class='guest'></i><span>{NAMES[n % 7 - 1]}</span></p>"
    return rows, on_even(n, NAMES[n % 7]) or None


def page(n, body):
    return f"<html><body><main><h1>Item {n}</h1>{body}</main><footer>Invented</footer></body></html>"


@pytest.mark.parametrize("example", [0, 2], ids=["one item", "three items"])
@pytest.mark.parametrize(
    "site",
    [
        list_before_optional_block,
        text_before_optional_block,
        text_before_block_that_the_example_lacks,
        text_after_optional_block,
        text_before_a_plain_paragraph,
        text_parted_by_line_breaks,
        byline,
        last_part_of_a_line,
        value_before_optional_label,
        icon_for_a_label,
    ],
)
def test_one_example_gives_the_whole_value_and_no_more(site, example):
    bodies, values = zip(*map(site, range(12)), strict=True)
    pages = [page(n, body) for n, body in enumerate(bodies)]
    rules = Rules.from_json(learn([(pages[example], {"value": values[example]})], pages).to_json())
    assert tuple(rules.extract(html)["value"] for html in pages) == values


def test_a_date_that_all_pages_share_is_not_the_templates():
    def notice(n, day="3 July 1979"):
        return page(n, f"<p>Granted {day} to {NAMES[n]}</p>")

    rules = learn([(notice(0), {"owner": NAMES[0]})], map(notice, range(6)))
    assert rules.extract(notice(6, "14 August 1980")) == {"owner": NAMES[6]}


def test_the_sentence_before_a_label_is_no_part_of_it():
    rules = learn([(page(0, "<p>An oak by the old mill. Photo: Ann Bell</p>"), {"credit": "Ann Bell"})])
    assert rules.extract(page(1, "<p>Elms in snow. Photo: Cy Dunn</p>")) == {"credit": "Cy Dunn"}
