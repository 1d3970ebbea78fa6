"""What `discover` proposes for pages of one kind."""

import random
import re

import pytest

from tests.data import DATA, needs_data
from tests.discovery import shop
from usptotempl import discover, extract


@pytest.fixture(scope="module")
def rules():
    return discover(map(shop.product, range(14)))


@pytest.mark.parametrize("number", [0, 20, 22, 34])
def test_a_page_gives_its_own_values_once_each_and_no_noise(rules, number):
    found, truth = rules.extract(shop.product(number)), shop.toy(number)
    reviews = [{"author": each["author"], "words": each["text"]} for each in truth["reviews"]]
    assert found == truth | {"reviews": reviews}


def test_the_most_useful_fields_come_first(rules):
    assert list(rules.fields)[:2] == ["title", "price"]


def test_a_listing_gives_its_records_even_from_one_page():
    toys = {number: shop.toy(number) for number in range(54, 60)}
    truth = [
        {"title": each["title"], "price": each["price"], "link": f"/toys/{n}"} for n, each in toys.items()
    ]
    for count in (1, 4):
        assert discover(map(shop.shelf, range(count))).extract(shop.shelf(9)) == {"items": truth}


def test_records_with_no_element_of_their_own():
    def news(first):
        story = '<a href="/news/{0}">{title}</a><h6>2020-03-{0}</h6>{text}<br><br>'
        truth = [
            {"title": shop.toy(n)["title"], "text": shop.sentence(random.Random(n), 20)}
            for n in range(first, first + 4)
        ]
        stories = "".join(story.format(n, **each) for n, each in enumerate(truth, first))
        dated = [each | {"date": f"2020-03-{n}", "link": f"/news/{n}"} for n, each in enumerate(truth, first)]
        return shop.framed("News", f"<div>{stories}</div>"), dated

    page, truth = news(26)
    assert discover(news(first)[0] for first in (10, 14, 18)).extract(page) == {"items": truth}


def test_a_listing_is_one_though_most_of_its_pages_have_one_record():
    def tag(number, count):
        return shop.framed("Tag", f"<ul>{shop.cards(4 * number, count)}</ul>")

    rules = discover(tag(number, count) for number, count in enumerate([1, 1, 4, 1, 1]))
    assert [each["price"] for each in rules.extract(tag(9, 2))["items"]] == [
        shop.toy(n)["price"] for n in (36, 37)
    ]


def test_a_page_is_no_listing_for_a_long_text_that_ends_in_a_link():
    def book(n, tabs):
        text = f"<p>{f'All about the {shop.WORDS[n]}, at length. ' * 12}</p><b>Shelf {n}</b>"
        tab = f"<div class=tab>{text}<a href=/mail/{n}>Mail this to a friend</a></div>"
        return shop.framed("Book", f"<h1>The {shop.WORDS[n]}</h1><div>{tab * tabs}</div>")

    rules = discover(book(n, tabs) for n, tabs in enumerate([1, 1, 3, 1, 1]))
    assert rules.extract(book(7, 1))["title"] == f"The {shop.WORDS[7]}"


def test_a_byline_is_parted_at_its_fixed_words():
    def post(n):
        author, date = f"Ann {shop.WORDS[n].title()}", f"{n + 1} May 2020"
        page = f"<h1>{shop.toy(n)['title']}</h1><p class='line'>Posted on {date} by {author}</p>"
        return page, {"title": shop.toy(n)["title"], "date": date, "author": author}

    assert discover(post(n)[0] for n in range(8)).extract(post(12)[0]) == post(12)[1]


def test_a_table_is_named_by_its_headings():
    def table(first):
        rows = [
            {"part_no": f"P{n}x", "colour": shop.WORDS[n], "weight": f"{n} g"}
            for n in range(first, first + 4)
        ]
        cells = "".join("<tr><td>{part_no}<td>{colour}<td>{weight}".format(**row) for row in rows)
        return f"<table><tr><th>Part No.<th>Colour<th>Weight{cells}</table>", rows

    assert discover(table(first)[0] for first in (0, 3, 6)).extract(table(10)[0]) == {"items": table(10)[1]}


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_the_pages_changes_no_value(seed):
    numbers = random.Random(seed).sample(range(40), 12)
    found, truth = discover(map(shop.product, numbers)).extract(shop.product(44)), shop.toy(44)
    assert {name: found[name] for name in truth if name != "reviews"} | {"reviews": truth["reviews"]} == truth


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        ([], "it takes 3 different pages"),
        ([shop.product(0), shop.product(5)], "it takes 3 different pages"),
        (shop.product(0), "a list of pages"),
        ([f"<p>Hello</p><!-- {n} -->" for n in range(5)], "nothing that could be read differs"),
    ],
)
def test_pages_that_cannot_be_compared_are_refused(pages, message):
    with pytest.raises(ValueError, match=message):
        discover(pages)


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("folder", ["patft/grants", "ppubs/html"])
def test_the_front_page_of_real_patents_is_found_and_named(folder):
    """The built-in extractors, which share no rule with discovery, say what each page has."""
    pages = [path.read_bytes() for path in sorted((DATA / folder).iterdir())[::4]]
    rules = discover(pages)
    names = {word: next(name for name in rules.fields if re.match(word, name)) for word in WANTED}
    readings = [(extract(page), rules.extract(page)) for page in pages]
    for word, truth in WANTED.items():
        pairs = [(truth(patent), found[names[word]]) for patent, found in readings]
        right = [letters(true) in letters(found) for true, found in pairs if true]
        assert sum(right) >= 0.95 * len(right) > 0, word


WANTED = {
    "title": lambda patent: patent.title,
    "abstract": lambda patent: (patent.abstract or "")[:60],
    "inventor": lambda patent: patent.inventors and patent.inventors[-1]["name"],
    "assignee": lambda patent: patent.assignees and patent.assignees[0]["name"],
    "filed|date_filed": lambda patent: str(patent.filing_date or "")[:4],
}


def letters(value):
    return re.sub(r"\W", "", "".join(value or "")).lower()


@needs_data
@pytest.mark.slow
def test_a_column_that_cannot_be_learned_does_not_cost_the_records():
    pages = [path.read_bytes() for path in sorted((DATA / "wild/templates/beeware/post_list").glob("*.html"))]
    rules = discover(pages)
    for page in pages:
        posts = rules.extract(page)["posts"]
        assert len(posts) == len(re.findall(rb"<article class=.md-post ", page))
        assert all(post["title"] and post["date"] and post["link"] for post in posts)


def test_a_wide_table_keeps_all_its_columns():
    chance = random.Random(0)
    rows = [{f"{word}_sales": str(chance.randrange(10**4)) for word in shop.WORDS} for _ in range(6)]
    head = "".join(f"<th>{word} sales</th>" for word in shop.WORDS)
    body = "".join(f"<tr><td>{'</td><td>'.join(row.values())}</td></tr>" for row in rows)
    page = f"<table><tr>{head}</tr>{body}</table>"
    assert discover([page]).extract(page) == {"items": rows}


def test_records_that_a_cart_in_the_frame_names_on_every_page():
    cart = "".join("<li><b>{title}</b><i>{price}</i></li>".format(**shop.toy(n)) for n in range(18))
    about = f"<p>{shop.sentence(random.Random(0), 200)}</p></main>"
    pages = [shop.shelf(n).replace("</nav>", f"</nav><ul>{cart}</ul>") for n in range(3)]
    pages = [page.replace("</main>", about) for page in pages]
    found = discover(pages).extract(pages[1])["items"]
    assert [each["title"] for each in found] == [shop.toy(n)["title"] for n in range(6, 12)]


def test_names_and_values_are_a_person_s():
    page = (
        '<h1>{0} keeper<a class="headerlink" href="#top">¶</a></h1><p><b>Salary:</b> €{1},000</p>'
        "<p><b>Published online:</b> 2024-02-{1}</p><p><b>Session:</b> 1{1}</p>"
        "<p><b>Users online:</b> {1}7</p>"
    ).format
    rules = discover(page(word, 10 + n) for n, word in enumerate(shop.WORDS[:6]))
    assert rules.extract(page("bee", 21)) == {
        "title": "bee keeper",
        "salary": "€21,000",
        "published_online_date": "2024-02-21",
        "session": "121",
    }


@pytest.mark.parametrize("row", ["<table><tr><th>{}<td>{}</table>", "<dl><dt>{}<dd>{}</dl>"])
def test_a_rare_row_is_not_read_as_the_usual_one_in_its_place(row):
    def book(n, label):
        facts = row.format(label, f"Ann {shop.WORDS[n].title()}")
        return f"<article class='book'><h1>{shop.toy(n)['title']}</h1>{facts}</article>"

    rules = discover(book(n, "Editor" if n == 7 else "Author") for n in range(12))
    assert rules.extract(book(13, "Editor")) == {"title": shop.toy(13)["title"], "author": None}
    assert rules.extract(book(13, "Author"))["author"] == f"Ann {shop.WORDS[13].title()}"
