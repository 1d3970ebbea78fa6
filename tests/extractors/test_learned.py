"""What self-repair keeps, what it refuses, and what its records own up to."""

import json
from dataclasses import replace
from datetime import date
from functools import cache

import pytest

from tests.data import needs_data
from tests.extractors.test_learned_redesigns import inline_text, render, samples
from tests.rules.real_layouts import FOLDERS, records
from usptotempl.common.errors import UnreadableFile
from usptotempl.page import Page
from usptotempl.patents.extractors.learned import LearnedExtractor, teach
from usptotempl.patents.flaws import PARTIAL
from usptotempl.patents.record import NotAPatentPage, Patent, is_partial
from usptotempl.rules import Rules


def lessons(count=6):
    return [(render(inline_text, patent), truth) for patent, truth in samples()[:count]]


@cache
def extractor():
    return teach(lessons(), [])


def unseen_page():
    return inline_text(samples()[20][0])


def card(number, issued, extra=""):
    """An invented page with its record, whose date is printed day first."""
    title, name = f"Peg {'abcdefgh'[number]}", f"Bell; {'ABCDEFGH'[number]}nn"
    rows = {"No.": 4100000 + number, "Date": f"{issued:%d.%m.%Y}", "Inventor": name}
    cells = "".join(f"<dt>{label}</dt><dd>{value}</dd>" for label, value in rows.items())
    inventor = {"name": name, "city": None, "region": None, "country": None}
    patent = Patent(number=str(4100000 + number), title=title, issue_date=str(issued), inventors=[inventor])
    return Page.of(f"<html><h1>{title}</h1><dl>{cells}</dl>{extra}</html>"), patent


def test_one_teacher_leaves_nothing_to_check_on():
    assert teach(lessons(1), []) is None
    assert teach(lessons(1) * 3, []) is None


def test_a_required_field_that_is_wrong_on_one_teacher_stops_the_repair():
    *rest, (page, truth) = lessons()
    assert teach([*rest, (page, replace(truth, title="Something else"))], []) is None


def test_sign_in_pages_are_not_learned():
    assert teach([(Page.of("<h1>Sign in</h1>"), truth) for _, truth in lessons()], []) is None


def test_teachers_settle_the_order_of_day_and_month():
    learned = teach([card(n, date(1979, 7, 3)) for n in range(4)], [])
    assert learned(card(5, date(1980, 1, 8))[0]).issue_date == "1980-01-08"


def test_an_order_that_no_teacher_shows_is_not_guessed():
    learned = teach([card(n, date(1981, 5, 5)) for n in range(4)], [])
    doubtful = learned(card(5, date(1980, 1, 8))[0])
    assert doubtful.issue_date is None
    assert is_partial(doubtful)
    assert learned(card(5, date(1980, 1, 22))[0]).issue_date == "1980-01-22"


def test_a_field_that_only_one_teacher_holds_is_unchecked_and_makes_records_partial():
    taught = [card(n, date(1979, 7, 3)) for n in range(3)]
    page, patent = card(3, date(1979, 7, 3), "<p>Agent: Vale and Hill</p>")
    learned = teach([*taught, (page, replace(patent, attorney="Vale and Hill"))], [])
    assert learned.fields == ("number", "title", "issue_date", "inventors")
    assert learned.lacking == ("attorney",)
    record = learned(page)
    assert record.attorney is None
    assert any(warning.startswith(PARTIAL) and "attorney" in warning for warning in record.warnings)


def test_a_key_that_the_page_does_not_print_is_not_read_from_its_twin():
    def lesson(number):
        owner = {"name": f"Vale {'ABCDEFGH'[number]}x Ltd.", "city": None, "region": None, "country": None}
        page, patent = card(number, date(1979, 7, 3), f"<p>Owner: {owner['name']}</p>")
        return page, replace(patent, assignees=[owner], applicants=[owner])

    learned = teach([lesson(number) for number in range(4)], [])
    assert "assignees" in learned.fields
    assert "applicants" not in learned.fields + learned.lacking


def test_fields_that_the_pages_do_not_hold_are_named_but_leave_the_record_whole():
    record = extractor()(Page.of(unseen_page()))
    assert extractor().lacking == ()
    assert not is_partial(record)
    assert any(warning.startswith("not learned") and "cpc" in warning for warning in record.warnings)


def test_a_page_without_a_required_field_is_partial():
    record = extractor()(Page.of(unseen_page().replace("Inventors:", "Witnesses:")))
    assert record.inventors == []
    assert is_partial(record)


def test_a_page_that_is_cut_off_is_partial_and_gives_no_half_value():
    html = unseen_page()
    record = extractor()(Page.of(html[: html.index("<b>Description") - 30]))
    assert record.title
    assert record.claims == []
    assert is_partial(record)


@pytest.mark.parametrize("html", ["", "<html><h1>Sign in</h1><form></form></html>", "<div>" * 3000])
def test_other_pages_are_refused(html):
    with pytest.raises(NotAPatentPage):
        extractor()(Page.of(html))


def test_saved_rules_give_the_same_record():
    saved = json.loads(json.dumps(extractor().to_json()))
    assert saved["kind"] == "patent"
    page = Page.of(unseen_page())
    assert LearnedExtractor.from_json(saved)(page) == extractor()(page)
    with pytest.raises(UnreadableFile):
        Rules.from_json(saved)
    for damage in ({"version": 3}, {"spellings": {}}, {"spellings": saved["spellings"] | {"title": "runes"}}):
        with pytest.raises(UnreadableFile):
            LearnedExtractor.from_json(saved | damage)


@needs_data
@pytest.mark.parametrize("layout", FOLDERS)
@pytest.mark.slow
def test_real_layouts_can_be_taught(layout):
    pages = [(page, truth) for page, truth in records(layout, 3)[::2] if (truth.issue_date or "") > "2001"]
    short = sorted(pages, key=lambda pair: len(pair[0].body))
    learned = teach(short[4:9], [])
    right = 0
    for page, truth in pages:
        record = learned(page)
        assert record.number == truth.number
        assert record.filing_date in (None, truth.filing_date)
        names = [[party["name"] for party in patent.inventors] for patent in (record, truth)]
        assert names[0] in ([], names[1])
        right += (record.title, record.issue_date, names[0]) == (truth.title, truth.issue_date, names[1])
    assert right >= 0.98 * len(pages)


def test_a_kind_code_that_no_teacher_shows_does_not_hide_the_number():
    def lesson(number, kind="A"):
        page, patent = card(number, date(1979, 7, 17))
        return Page.of(page.text.replace(patent.number, f"US{patent.number}{kind}")), patent

    learned = teach([lesson(number) for number in range(4)], [])
    assert learned(lesson(5, "B1")[0]).number == "4100005"


@pytest.mark.parametrize("row", ["<tr><th>{}</th><td>{}</td></tr>", "<tr><td>{}: {}</td></tr>"])
def test_related_applications_are_tied_to_their_label(row):
    def lesson(number):
        rows = {"Class": f"Pegs of sort {number}", "Counsel": "Dunn & Fox"}
        if number % 2:
            rows = {"Parent cases": f"division parent-doc US 0580000{number} 19770104", **rows}
        table = (
            f"<table><caption>Particulars</caption>{''.join(row.format(*r) for r in rows.items())}</table>"
        )
        page, patent = card(number, date(1979, 7, 17), table)
        patent.related_applications = [parent(number)] * (number % 2)
        return page, patent

    def parent(number):
        serial = {"application_number": f"05/80000{number}", "filing_date": "1977-01-04"}
        return {"relation": "division", **serial, "patent_number": None}

    learned = teach([lesson(number) for number in range(6)], [])
    records = [learned(lesson(number)[0]) for number in (6, 7)]
    assert [record.related_applications for record in records] == [[], [parent(7)]]
    assert not any(map(is_partial, records))


def test_a_missed_field_that_would_be_left_over_marks_only_the_pages_that_hold_it():
    taught = [card(n, date(1979, 7, 3)) for n in range(5)]
    page, patent = taught[3]
    with_agent = Page.of(page.text.replace("<dt>Date", "<dt>Agent</dt><dd>Vale and Hill</dd><dt>Date"))
    learned = teach([*taught[:3], (with_agent, replace(patent, attorney="Vale and Hill"))], [])
    assert learned.lacking == ("attorney",)
    assert [is_partial(learned(each)) for each in (with_agent, taught[4][0])] == [True, False]
