from datetime import date

import pytest

from tests.extractors.samples import invented, invented_document
from tests.extractors.test_learned import card
from usptotempl.patents.extractors import extract
from usptotempl.patents.extractors.learned import teach
from usptotempl.patents.extractors.values.countries import current_code, update_countries
from usptotempl.patents.record import Patent


@pytest.mark.parametrize(
    ("code", "issued", "today"),
    [
        ("DT", "1976-01-06", "DE"),
        ("UK", "2005-01-04", "GB"),
        ("CL", "1977-12-27", "LK"),
        ("CL", "1980-01-01", "CL"),
        ("CE", "1976-01-06", "CL"),
        ("KS", "2005-01-04", "KS"),
        ("RU", None, "RU"),
        ("SU", "1976-01-06", "SU"),
        (None, "1976-01-06", None),
    ],
)
def test_a_code_is_read_by_the_date(code, issued, today):
    assert current_code(code, issued) == today


def test_every_country_of_a_record_is_updated_and_no_state():
    patent = Patent(
        number="3900001",
        issue_date="1976-01-06",
        inventors=[{"name": "Doe; Jo", "city": "Salina", "region": "KS", "country": "US"}],
        assignees=[{"name": "Peg Co.", "city": "Seoul", "region": None, "country": "KS"}],
        priority_claims=[{"country": "RU", "number": "1", "date": None}],
        foreign_citations=[{"country": "SW", "number": "2", "date": None}],
    )
    update_countries(patent)
    entries = patent.inventors + patent.assignees + patent.priority_claims + patent.foreign_citations
    assert [entry["country"] for entry in entries] == ["US", "KR", "RO", "SE"]
    assert patent.inventors[0]["region"] == "KS"


def test_pages_and_json_documents_give_todays_codes():
    page = invented("ppubs.html", "June 05, 2018", "June 01, 1976", "Nagoya, JP", "Nagoya, JA")
    document = invented_document(datePublished="1976-06-01T00:00:00Z", inventorCountry=["N/A", "RU", "JA"])
    assert extract(page).inventors[2]["country"] == "JP"
    assert [inventor["country"] for inventor in document.inventors] == ["US", "RO", "JP"]


def test_places_are_learned_from_pages_that_print_old_codes():
    places = [("Osaka", "JA", "JP"), ("Bonn", "DT", "DE"), ("Leeds", "UK", "GB"), ("Lund", "SW", "SE")]
    lessons = []
    for number, (city, printed, today) in enumerate([*places, ("Graz", "OE", "AT")]):
        page, patent = card(number, date(1976, 1, 13), f"<p>Place: <i>{city}, {printed}</i></p>")
        patent.inventors[0].update(city=city, country=today)
        lessons.append((page, patent))
    *taught, (page, patent) = lessons
    assert teach(taught, [])(page).inventors == patent.inventors
