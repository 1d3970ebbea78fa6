"""Kinds of page that differ in a few elements, inside a large frame. The pages are invented."""

import pytest

from tests.templates.invented import archive, framed, member, product, rows, story
from usptotempl.page import Page
from usptotempl.templates import TemplateModel, merging, row_of, structure
from usptotempl.templates.profiles import Profile, ProfileIndex


def site(menus):
    kinds = [(story, 20), (member, 12), (archive, 8)]
    return [kind(number, menus) for kind, count in kinds for number in range(count)]


KINDS = ["t1"] * 20 + ["t2"] * 12 + ["t3"] * 8


@pytest.mark.parametrize("menus", [0, 50, 500])
def test_the_size_of_the_frame_does_not_matter(menus):
    assert TemplateModel.fit(site(menus)).labels == KINDS


@pytest.mark.parametrize("menus", [50, 500])
def test_optional_sections_stay_whole_under_a_frame(menus):
    products = [framed(product(n).partition("<body>")[2], "Shop", menus) for n in range(24)]
    archives = [archive(n, menus) for n in range(8)]
    assert TemplateModel.fit(products + archives).labels == ["t1"] * 24 + ["t2"] * 8


def panel(name, tag):
    items = "".join(f'<div class="{name}-{part}"><p class="{part}-{name}"></p></div>' for part in "abcdefgh")
    return f'<{tag} class="widget">{items}</{tag}>'


@pytest.mark.parametrize(
    "variant",
    [
        lambda html, side: html.replace("</title>", f'</title><body class="archive {"paged" * side}">'),
        lambda html, side: html + panel(["tags", "calendar"][side], "div"),
        lambda html, side: html.replace("</main>", panel(["tags", "calendar"][side], "aside") + "</main>"),
    ],
    ids=["a class of body", "a widget of the frame", "a side panel"],
)
def test_a_difference_outside_the_content_makes_no_template(variant):
    pages = [variant(html, number // 2 % 2) for number, html in enumerate(site(20))]
    assert TemplateModel.fit(pages).labels == KINDS


def test_a_given_k_parts_the_merged_kinds_and_not_the_largest(monkeypatch):
    for module in (merging, structure):
        monkeypatch.setattr(module, "SEPARATION", 0.2)  # so that kinds do merge
    products = [framed(product(n).partition("<body>")[2], "Shop", 200) for n in range(64)]
    pages = products + site(200)
    assert len(TemplateModel.fit(pages).templates) < 4
    assert TemplateModel.fit(pages, k=4).labels == ["t1"] * 64 + ["t2"] * 20 + ["t3"] * 12 + ["t4"] * 8


def test_a_rare_kind_after_the_first_batch_is_found():
    def titled(number):
        word = "".join(chr(ord("a") + int(digit)) for digit in f"{number:04}")
        return story(number, 40).replace("News", f"News {word}")

    rare = [row_of(Page.of(kind(n, 40)), "structure") for kind in (member, archive) for n in range(4)]
    last = [row._replace(key=2**48 - 1 - n) for n, row in enumerate(rare)]  # pages are taken in order of key
    model = TemplateModel.fit_rows(rows(titled, 600) + last, "structure")
    assert [each.size for each in model.templates.values()] == [600, 4, 4]


def test_a_kind_that_the_model_has_not_seen_is_not_typical():
    model = TemplateModel.fit(member(n, 50) for n in range(8))
    assert model.is_typical(member(21, 50))
    assert not model.is_typical(story(1, 50))


def test_an_outlier_leads_its_like_to_its_own_template(tmp_path):
    model = TemplateModel.fit(site(50))
    stories, odd = model.templates["t1"].centre, row_of(Page.of(member(0, 50) + "<aside>"), "structure")
    assert ProfileIndex([stories, model.templates["t2"].centre])([odd.signature])[0] == [1]
    model.templates["t1"].centre = Profile(**vars(stories) | {"outliers": (odd.signature,)})
    model.save(tmp_path / "model.json")
    loaded = TemplateModel.load(tmp_path / "model.json")
    assert (loaded.classify_row(odd).template, loaded.classify(member(0, 50)).template) == ("t1", "t2")
