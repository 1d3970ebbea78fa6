import subprocess
import sys
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from usptotempl.rules.learning.spellings import learned_type
from usptotempl.rules.value_types import ValueType


def date_of(text, *conventions):
    found = ValueType("date", conventions, years=(2012,)).value_of(text)
    return found and date.fromisoformat(found)


def number_of(text):
    return ValueType("number", units=("°c",)).value_of(text)


@pytest.mark.parametrize(
    "text",
    [
        "Aug 18, 2012",
        "Saturday, August 18th 2012 at 10:15",
        "18 Aug. 2012",
        "the 18th of August, 2012",
        "18-Aug-12",
        "Aug 18, '12",
        "Sat Aug 18 10:15:00 UTC 2012",
        "2012-08-18T10:15:00+02:00",
        "10:15 - 18/08/2012",
        "8/18/2012",
        "18. 8. 2012",
        "18.\xa0August\xa02012",
        "18 de agosto de 2012",
        "le 18 août 2012",
        "18 sierpnia 2012 r.",
        "18 августа 2012 г.",
        "Σάββατο 18 ΑΥΓΟΥΣΤΟΥ 2012",
        "2012. augusztus 18.",
        "2012年08月18日 10:15",
        "2012년 8월 18일",
        "18 अगस्त 2012",
        "١٨ أغسطس ٢٠١٢",
    ],
)
def test_a_date_is_read_however_it_is_spelt(text):
    assert date_of(text) == date(2012, 8, 18)


@pytest.mark.parametrize(
    "text",
    [
        "03/07/1979",
        "August 2012",
        "Aug 18",
        "2 days ago",
        "31 June 2012",
        "12-18 August 2012",
        "du 12 au 18 août 2012",
        "17./18. August 2012",
        "17 & 18 August 2012",
        "2012年8月17日-18日",
        "18 Aug 12 PM",
        "30 July to 18 August 2012",
        "1 May 2012 – 3 May 2012",
        "1 May 2012, updated 3 May 2012",
        "10.1.12.4",
        "18 items 2012",
    ],
)
def test_a_date_in_doubt_is_none(text):
    assert date_of(text) is None


def test_a_language_settles_a_month_that_differs_between_languages():
    assert [date_of("5 listopada 2012", language) for language in ("pl", "hr", "")] == [
        date(2012, 11, 5),
        date(2012, 10, 5),
        None,
    ]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("$1,299.50", "1299.5"),
        ("1.299,50 €", "1299.5"),
        ("1\u202f299,50 zł", "1299.5"),
        ("CHF 1'299.50", "1299.5"),
        ("₹1,29,950", "129950"),
        ("Rs. 450", "450"),
        ("12,-", "12"),
        ("0,125", "0.125"),
        ("$.99", "0.99"),
        ("−3.5 °C", "-3.5"),
        ("-$4.00", "-4"),
        ("In stock (22 available)", "22"),
    ],
)
def test_a_number_is_read_however_it_is_spelt(text, number):
    assert number_of(text) == float(number)


@pytest.mark.parametrize(
    "text",
    ["1,299", "1.299", "$26.00 – $33.00", "<5", "5-7", "5 to 7", "1.2k", "3 million", "1.2.3", "1½", "none"],
)
def test_a_number_in_doubt_is_none(text):
    assert number_of(text) is None


@pytest.mark.parametrize(
    ("name", "texts", "first"),
    [
        ("number", ["1,299", "4.50", "12"], 1299),
        ("number", ["1,299", "4,50"], 1.299),
        ("number", ["1,299", "12"], None),
        ("number", ["1,299", "4.50", "4,50"], None),
        ("date", ["03/07/1979", "12/25/1980", "5 May 1981"], "1979-03-07"),
        ("date", ["03/07/1979", "12/25/1980", "25/12/1980"], None),
    ],
)
def test_the_values_of_a_field_settle_its_convention(name, texts, first):
    example = ("7", 7) if name == "number" else ("04/04/1980", date(1980, 4, 4))
    assert learned_type(name, [example], texts).value_of(texts[0]) == first


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dates(date(1800, 1, 1), date(2200, 1, 1)), st.decimals(0, 10**9, places=2))
def test_what_is_printed_is_read_back(day, amount):
    for form, convention in (("%d/%m/%Y", "dmy"), ("%m-%d-%Y", "mdy"), ("%b %d, %Y", ""), ("%Y.%m.%d", "")):
        assert date_of(f"{day:{form}}", convention) == day
    assert number_of(f"${amount:,}") == float(amount)
    assert number_of(f"{amount:,} €".translate(str.maketrans(",.", ".,"))) == float(amount)


def test_english_dates_and_numbers_import_no_library():
    code = (
        "import sys; from usptotempl import learn;"
        "learn([('<p>May 1, 1978</p><b>$5</b>', {'day': '1978-05-01', 'price': 5})]);"
        "assert 'dateparser' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
