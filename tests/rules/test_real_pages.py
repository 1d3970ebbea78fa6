import pytest

from tests.data import DATA, needs_data
from tests.rules.real_layouts import FOLDERS, accuracy, printed_values
from usptotempl.rules import learn

pytestmark = [needs_data, pytest.mark.slow]


@pytest.mark.parametrize("start", [0, 20])
@pytest.mark.parametrize("layout", FOLDERS)
def test_a_real_layout_is_learned_from_three_examples(layout, start):
    pages = printed_values(layout, step=3)
    shares = accuracy(pages[start:] + pages[:start])
    assert min(shares.values()) >= 0.98, shares


def test_one_page_is_enough_to_tell_its_layout_from_the_rest_of_the_site():
    pages = printed_values("PatFT", step=3)
    rules = learn(pages[:1])
    assert sum(rules.recognises(page) for page, _ in pages) >= 0.95 * len(pages)
    strangers = [
        *(DATA / "patft" / "other").glob("*.html"),
        *sorted((DATA / "patft" / "results").iterdir())[:10],
    ]
    strangers += sorted((DATA / "ppubs" / "html").iterdir())[:3]
    assert [path.name for path in strangers if rules.recognises(path.read_bytes())] == []


@pytest.mark.filterwarnings("error")
def test_a_plain_list_gets_no_warning_about_records():
    pages = [path.read_bytes() for path in sorted((DATA / "wild/fields/gagor-books").glob("*.html"))]
    tags = ["Technology", "Hacking"]
    assert learn([(pages[0], {"tags": tags})], pages).extract(pages[0])["tags"] == tags
