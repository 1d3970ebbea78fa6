"""Names, the alarm and self-repair of taught fields, in real crawls of an invented shop."""

import json
import shutil

import pytest

from tests.routing import shop
from tests.routing.shop import book, books, classic, jobs
from tests.routing.user import crawl, teach
from usptotempl import TemplateModel
from usptotempl.addon import row_sample
from usptotempl.common.errors import UnreadableFile
from usptotempl.page import Page
from usptotempl.repair import Address, Memory, Visit
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.router import Router

KNOWN, NEW = range(15), range(100, 112)
ALL = [*NEW, *KNOWN]


@pytest.fixture(scope="module")
def crawled_once(tmp_path_factory):
    model = tmp_path_factory.mktemp("shop") / "model.json"
    site = books(classic, KNOWN) | jobs()
    crawl(model, site)
    teach(model, [(classic(book(0)), book(0))], name="book")
    assert not crawl(model, site).alarms
    return model


@pytest.fixture
def model(crawled_once, tmp_path):
    return shutil.copytree(crawled_once.parent, tmp_path / "shop") / "model.json"


def found(result, numbers):
    return [result.values[f"/books/{number}"] for number in numbers]


def test_an_unchanged_site_raises_no_alarm_and_nothing_waits(model):
    result = crawl(model, books(classic, [*KNOWN, *NEW]) | jobs())
    assert (result.alarms, result.held, found(result, ALL)) == ([], 0, list(map(book, ALL)))


def test_new_pages_about_the_same_items_are_no_redesign(model):
    site = {f"/reviews/{n}": shop.reviews(book(n)) for n in KNOWN}
    result = crawl(model, site | books(classic, KNOWN))
    assert (result.alarms, {result.names[url] for url in site}) == ([], {None})


def test_kinds_that_look_alike_in_a_new_frame_keep_apart(model):
    menu = "".join(f'<div class="{a}"><p class="{b}"></p></div>' for a in shop.WORDS for b in shop.WORDS)
    site = {url: f"<body>{menu}{html}" for url, html in (books(shop.rebuilt, KNOWN) | jobs()).items()}
    assert list(crawl(model, site).names.values()) == ["book"] * 15 + [None] * 5


@pytest.mark.parametrize("design", [shop.new_label, shop.rebuilt])
@pytest.mark.parametrize("options", [{"TEMPLATE_METHOD": "paper"}, {"TEMPLATE_COUNT": 2}])
def test_repair_needs_no_template_of_its_own(model, options, design):
    assert not crawl(model, books(classic, KNOWN) | jobs(), **options).alarms
    for alarms in (1, 0):
        result = crawl(model, books(design, ALL) | jobs(), **options)
        assert (len(result.alarms), found(result, ALL)) == (alarms, list(map(book, ALL)))


def test_a_change_late_in_a_crawl_is_repaired(model):
    late = range(200, 212)
    result = crawl(model, books(classic, [*KNOWN, *NEW]) | books(shop.new_classes, late))
    [alarm] = result.alarms
    assert (found(result, late), alarm.pages, alarm.is_repaired) == (list(map(book, late)), 12, True)


def test_a_long_crawl_keeps_few_rows_and_its_rare_layouts(tmp_path, monkeypatch):
    monkeypatch.setattr(row_sample, "MOST_ROWS", 40)
    router = Router(ModelFile(tmp_path / "model.json"))
    rows = row_sample.RowSample(router)
    for path, html in (books(classic, range(50)) | jobs() | books(classic, range(50, 150))).items():
        page = Page.of(html)
        rows.offer(Visit(page, Address("", path), router.classify(page)))
    router.update()
    many, few = TemplateModel.load(tmp_path / "model.json").templates.values()
    assert (many.size <= 35, few.size) == (True, 5)


def test_new_values_are_no_redesign(model):
    def dearer(values):
        return classic(values | {"price": f"£99.99</p><s>{values['price']}</s><p>"})

    result = crawl(model, books(dearer, KNOWN))
    assert (result.alarms, {values["price"] for values in found(result, KNOWN)}) == ([], {"£99.99"})


@pytest.mark.parametrize("design", [shop.new_classes, shop.new_label, shop.new_tags, shop.rebuilt])
def test_a_redesign_is_repaired_in_the_same_crawl_and_both_layouts_are_read_after_it(model, design):
    truths = {n: book(n) | ({"price": "£1.50", "author": "Ann Other"} if n % 4 == 1 else {}) for n in ALL}
    site = {f"/books/{n}": design(values) for n, values in truths.items()} | jobs()
    result = crawl(model, site)
    [alarm] = result.alarms
    assert (alarm.template, alarm.is_repaired, len(ALL) in alarm.repaired.values()) == ("book", True, True)
    assert found(result, ALL) == list(truths.values())
    assert {url: name for url, name in result.names.items() if name != "book"} == dict.fromkeys(jobs())
    both = crawl(model, site | books(classic, range(200, 206)))
    assert (both.alarms, found(both, [*ALL, 200, 201])) == ([], [*truths.values(), book(200), book(201)])


@pytest.mark.parametrize("design", [shop.new_classes, shop.new_tags])
def test_structure_and_labels_vouch_when_no_url_comes_back(model, design):
    others = {url + "0": shop.with_new_classes(html) for url, html in jobs().items()}
    result = crawl(model, books(design, NEW) | others)
    assert found(result, NEW) == list(map(book, NEW))
    assert {result.names[url] for url in others} == {None}


def test_a_new_label_with_no_teacher_needs_a_like_word_or_the_fields_own_format(model):
    def relabelled(values):
        html = shop.new_label(values | {"author": f"Someone {values['title']}"})
        return html.replace(">ISBN", ">Code").replace(">Series", ">In the series")

    result = crawl(model, books(relabelled, NEW))
    assert found(result, NEW) == [book(n) | {"author": None} for n in NEW]
    assert [alarm.lost for alarm in result.alarms] == [{"author": len(NEW)}]


def test_a_page_built_anew_with_no_teacher_is_not_guessed_at_and_the_alarm_recurs(model):
    for _ in range(2):
        result = crawl(model, books(shop.rebuilt, NEW))
        [alarm] = result.alarms
        assert (alarm.untaken, set(alarm.lost), found(result, NEW)) == (12, set(book(0)), [None] * 12)
        assert "/books/1" in alarm.url


def test_a_field_that_another_has_replaced_is_null_until_it_returns(model):
    def replaced(values):
        return classic(values | {"author": "Press " + values["author"][::-1].lower()}).replace(
            ">Author", ">Printer"
        )

    for _ in range(2):
        result = crawl(model, books(replaced, ALL))
        assert [(alarm.lost, alarm.repaired) for alarm in result.alarms] == [({"author": len(ALL)}, {})]
        assert found(result, ALL) == [book(n) | {"author": None} for n in ALL]
    assert not crawl(model, books(classic, ALL)).alarms


def test_values_that_change_places_without_a_label_are_followed(tmp_path):
    def page(values, order):
        lines = "".join(f"<li>{values[name]}</li>" for name in order)
        return shop.FRAME.format(title=values["title"], content=f"<ul>{lines}</ul>")

    model, order = tmp_path / "model.json", ["title", "author"]
    teach(model, [(page(book(0), order), {"author": book(0)["author"]})])
    crawl(model, books(lambda values: page(values, order), KNOWN))
    result = crawl(model, books(lambda values: page(values, order[::-1]), ALL))
    assert found(result, ALL) == [{"author": book(n)["author"]} for n in ALL]
    assert [alarm.template for alarm in result.alarms] == ["t1"]


def test_a_new_shape_raises_the_alarm(model):
    result = crawl(model, books(lambda values: classic(values | {"isbn": "ask us"}), KNOWN))
    assert [{*alarm.changed, *alarm.lost} for alarm in result.alarms] == [{"isbn"}]


def on_sale(values):
    """The full price stays on the page, and is not marked as crossed out."""
    now = f'<p class="cost">£{len(values["title"])}.05</p><p class="full">{values["price"]}</p>'
    return classic(values).replace(f'<p class="cost">{values["price"]}</p>', now)


def sale_prices(number, is_on_sale):
    values = book(number)
    if is_on_sale:
        return {"price": f"£{len(values['title'])}.05", "full": values["price"]}
    return {"price": values["price"], "full": None}


def test_a_sale_that_moves_to_other_pages_is_no_redesign(tmp_path):
    model = tmp_path / "model.json"
    teach(model, [(on_sale(book(0)), sale_prices(0, True))], [classic(book(1)), on_sale(book(2))], "book")
    for turn in range(3):
        result = crawl(model, books(classic, KNOWN) | books(on_sale, KNOWN[turn::3]))
        assert (result.alarms, found(result, KNOWN)) == ([], [sale_prices(n, n % 3 == turn) for n in KNOWN])


@pytest.mark.parametrize(("first", "label"), [(0, "Was "), (3, "Was "), (0, "")])
def test_a_repair_does_not_follow_the_old_price_of_a_sale(model, first, label):
    site = books(classic, KNOWN) | books(on_sale, sale := KNOWN[first::4])
    labelled = {url: html.replace('"full">', f'"full">{label}') for url, html in site.items()}
    result = crawl(model, {url: shop.with_new_classes(html) for url, html in labelled.items()})
    prices = [sale_prices(n, n in sale)["price"] if label or n not in sale else None for n in KNOWN]
    assert [values["price"] for values in found(result, KNOWN)] == prices
    assert [alarm.disputed for alarm in result.alarms] == [{} if label else {"price": len(sale)}]


@pytest.mark.parametrize("numbers", [KNOWN, NEW])
def test_one_value_on_every_page_raises_the_alarm_in_each_crawl(model, numbers):
    for _ in range(2):
        [alarm] = crawl(model, books(lambda values: classic(values | {"price": "£0.00"}), numbers)).alarms
        assert (alarm.changed, "/books/" in alarm.url) == ({"price": len(numbers)}, True)


def test_a_crawl_of_one_page_misses_a_field_that_every_page_had(model):
    [alarm] = crawl(model, books(lambda values: classic(values | {"isbn": None}), [1])).alarms
    assert alarm.lost == {"isbn": 1}


def test_a_notice_that_only_names_the_item_does_not_get_its_name(model):
    notices = books(shop.reviews, [1, 2, 4])
    result = crawl(model, books(classic, KNOWN) | notices)
    assert ({result.names[url] for url in notices}, result.alarms[0].untaken) == ({None}, 3)


def test_a_wall_at_the_remembered_urls_teaches_nothing(model):
    before = json.loads(model.read_text())["rules"]
    result = crawl(model, books(lambda values: "<h1>Are you human?</h1><form><input></form>", KNOWN))
    assert ([alarm.untaken for alarm in result.alarms], set(result.names.values())) == ([15], {None})
    assert json.loads(model.read_text())["rules"] == before


def test_without_repair_the_alarm_recurs_and_a_later_repair_still_has_its_teachers(model):
    for design, field in ((shop.new_label, "author"), (shop.rebuilt, "title")):
        for _ in range(2):
            result = crawl(model, books(design, KNOWN), TEMPLATE_REPAIR_ENABLED=False)
            assert (result.held, [alarm.lost[field] for alarm in result.alarms]) == (0, [15])
    assert found(crawl(model, books(shop.rebuilt, ALL)), ALL) == list(map(book, ALL))


def test_teachers_that_come_one_at_a_time_add_up(model):
    result = crawl(model, books(shop.rebuilt, KNOWN), TEMPLATE_REPAIR_MAX_HELD=1)
    assert found(result, KNOWN[9:]) == list(map(book, KNOWN[9:]))
    assert all(
        value in (None, book(n)[k]) for n in KNOWN for k, value in (found(result, [n])[0] or {}).items()
    )


def test_a_name_with_no_fields_follows_its_pages(model):
    teach(model, [(shop.job(0), {})], name="job")
    assert TemplateModel.load(model).classify(shop.job(3)).name == "job"
    for method in ("structure", "paper", "paper", "structure"):
        crawl(model, jobs() | books(classic, KNOWN), TEMPLATE_METHOD=method)
    site = {url: shop.with_new_classes(html).replace("dl", "ol") for url, html in jobs().items()}
    result = crawl(model, site | books(classic, KNOWN))
    assert list(result.names.values()) == ["job"] * 5 + ["book"] * 15


def test_naming_keeps_the_fields_and_teaching_keeps_the_name(model):
    teach(model, [(classic(book(1)), {})], name="novel", options=["--replace"])
    result = crawl(model, books(classic, [2]))
    assert (list(result.names.values()), found(result, [2])) == (["novel"], [book(2)])
    teach(model, [(classic(book(1)), {"isbn": book(1)["isbn"]})])
    result = crawl(model, books(classic, [2]))
    assert (list(result.names.values()), found(result, [2])) == (["novel"], [{"isbn": book(2)["isbn"]}])


def test_the_memory_is_bounded_and_has_a_version(model):
    crawl(model, books(classic, range(100, 320)))
    path = model.with_name("model.memory.json")
    saved = json.loads(path.read_text())
    assert (saved["format"], len(saved["kinds"]["book"]["entries"])) == (2, 200)
    for text, message in (('{"format": 3}', "newer release"), ('{"format": 1, "kinds": 3}', "Delete it")):
        path.write_text(text)
        with pytest.raises(UnreadableFile, match=message):
            Memory(model, ())


def test_examples_chosen_for_an_optional_field_do_not_make_it_usual(tmp_path):
    def sparse(values):
        return classic(values if values in examples else values | {"series": None})

    examples, model = [book(n) for n in (0, 3, 6, 9)], tmp_path / "model.json"
    teach(model, [(classic(values), values) for values in examples], name="book")
    assert not crawl(model, books(sparse, range(80))).alarms
