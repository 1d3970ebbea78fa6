"""Splitting a week, what damage costs, and the week's list of numbers."""

import io
import random
from contextlib import suppress
from functools import partial

import pytest

from tests.bulk import invented
from tests.bulk.invented import aps_patent, pap_application, st32_grant, week, xml4_grant
from usptotempl.patents.extractors.bulk import read_document
from usptotempl.patents.record import CONTENT_KEYS, NotAPatentPage, is_partial
from usptotempl.patents.sources.bulk import weekly_file
from usptotempl.patents.sources.bulk.number_list import read_list
from usptotempl.patents.sources.bulk.weekly_file import documents

DAY = "2001-07-03"
NUMBERS = ["6250001", "6250002", "6250003"]
BUILDERS = [aps_patent, st32_grant, partial(st32_grant, sgml=True), xml4_grant, pap_application]


def outcomes(content):
    """The record of each document, or None for one that is refused."""
    found = []
    for document in documents(io.BytesIO(content)):
        found.append(None)
        with suppress(NotAPatentPage):
            found[-1] = read_document(document.body, document.format)
    return found


def bodies(build):
    return [build(number, DAY) for number in NUMBERS]


@pytest.mark.parametrize("build", BUILDERS)
def test_a_week_gives_the_same_records_however_it_is_saved_or_read(build, monkeypatch):
    content = week(bodies(build))
    whole = outcomes(content)
    assert [patent.number for patent in whole] == NUMBERS
    assert outcomes(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n") + b"\x1a") == whole
    monkeypatch.setattr(weekly_file, "_SIGN_WITHIN", 400)
    for size in (1, 7, 513):
        monkeypatch.setattr(weekly_file, "_READ_SIZE", size)
        assert outcomes(content) == whole


def test_sequence_listings_are_skipped_and_documents_may_share_a_line():
    first, second, _ = bodies(xml4_grant)
    content = first.strip() + invented.sequence_listing(NUMBERS[0]).strip() + second
    assert [patent.number for patent in outcomes(content)] == NUMBERS[:2]


@pytest.mark.parametrize("build", BUILDERS)
def test_a_cut_anywhere_is_noticed_and_costs_one_document(build):
    first, second, third = bodies(build)
    whole = outcomes(week([first, second, third]))
    chance = random.Random(11)
    line_ends = [place + 1 for place, byte in enumerate(second[:-2]) if byte == ord("\n")]
    for end in line_ends + chance.sample(range(1, len(second) - 1), 150):
        before, *cut = outcomes(week([first, second[:end]]))
        assert before == whole[0] or is_partial(before), end
        assert any(patent is None or is_partial(patent) for patent in [before, *cut]), end
        assert outcomes(week([first, second[:end], third]))[-1] == whole[2], end


@pytest.mark.parametrize("build", BUILDERS)
def test_damage_is_never_silent(build):
    """Zeros, or a lost `<` or `>`. A changed letter is left to the CRC of the zip."""
    first, second, third = bodies(build)
    whole = outcomes(week([first, second, third]))
    chance = random.Random(12)
    brackets = [place for place, byte in enumerate(second) if byte in b"<>"]
    for _ in range(200):
        if brackets and chance.random() < 0.6:
            start, size, filling = chance.choice(brackets), 1, b""
        else:
            start, size = chance.randrange(len(second) - 40), chance.randint(1, 40)
            filling = bytes(size)
        damaged = second[:start] + filling + second[start + size :]
        found = outcomes(week([first, damaged, third]))
        assert found[-1] == whole[2], damaged
        if all(patent and not is_partial(patent) for patent in found):
            for ours, truth in zip(found, whole, strict=True):
                assert all(getattr(ours, key) == getattr(truth, key) for key in CONTENT_KEYS), damaged


def test_a_list_holds_its_withdrawn_numbers_and_its_date():
    lst, report = invented.number_list(["D967598", "11477929"], "2022-10-25", withdrawn=["11477930"])
    assert read_list(lst, report) == ({"D967598", "11477929", "11477930"}, {"11477930"}, "2022-10-25", None)
    assert read_list(lst.replace(b"\n", b"\r\n"), None).withdrawn == set()


@pytest.mark.parametrize(
    ("old", "new", "withdrawn", "doubt"),
    [
        (b"06250001\n", b"Numbers 06250001\n", {"6250004"}, "'Numbers', which is no patent number"),
        (b"<td>3</td>", b"<td>5</td>", {"6250004"}, "the report counts 5 documents"),
        (b"Total", b"Sum", {"6250004"}, "no total"),
        (b"following", b"next", set(), "counts 1 withdrawn numbers, and names 0"),
        (b"</body>", b"Long tables: 06250002", set(), "counts 1 withdrawn numbers, and names 2"),
    ],
)
def test_a_list_in_doubt_is_still_used(old, new, withdrawn, doubt):
    listed = read_list(*(each.replace(old, new) for each in invented.number_list(NUMBERS, DAY, ["6250004"])))
    assert (listed.numbers, listed.withdrawn) == ({*NUMBERS, "6250004"}, withdrawn)
    assert doubt in listed.doubt


def test_what_is_no_list_of_this_week_is_refused():
    lst, report = invented.number_list(NUMBERS, DAY)
    with pytest.raises(ValueError, match="the list is of 2001-07-10"):
        read_list(lst.replace(b"20010703", b"20010710"), report)
    with pytest.raises(ValueError, match="no patent number"):
        read_list(b"Not found, error 40401", report)
