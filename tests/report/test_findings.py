"""The top of the report: counts that add up, what is lacking, and what to do."""

import random
from urllib.request import urlopen

import pytest

from tests.report.samples import features, patent, read, rows, summary, text, write
from usptotempl.patents.flaws import FRONT_PAGE, Flaw, FlawKind
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.record import Patent
from usptotempl.patents.report import Report, note_attempt
from usptotempl.templates import Match

GONE = "page: HTTP 404; JSON document: HTTP 404"


def counts(page):
    [verdict] = page.find_class("verdict")
    return {text(pair[0]): text(pair[1]) for pair in verdict.findall(".//dl/div")}


def test_every_missing_number_is_named_in_order_with_its_own_advice(tmp_path):
    numbers = [*map(str, range(9_999_940, 10_000_060)), "D252199"]
    missing = [Gap(GapKind.NOT_SERVED, GONE, number) for number in random.Random(0).sample(numbers, 121)]
    missing += [Gap(GapKind.NO_SUCH_PATENT, "does not exist", "123")]
    lost, unreal = write(tmp_path, [], missing=missing).find_class("cause")
    assert text(lost).startswith("121 Listed by the service, which then did not serve them")
    assert text(lost.find_class("names")[0]).split(", ") == numbers
    assert text(unreal).startswith("1 No such patent Check each number")
    assert "again" not in text(unreal)


ADVICE = {
    GapKind.WITHDRAWN: "never issued",
    GapKind.NOT_A_US_NUMBER: "lines of your list",
    GapKind.NOT_IN_SELECTION: "without the other arguments",
    GapKind.NO_SUCH_PATENT: "a lost prefix",
    GapKind.ONLY_A_SCAN: "no text to fetch",
    GapKind.RUN_STOPPED: "same crawl again",
    GapKind.PAST_LIMIT: "will refuse them too",
    GapKind.EXTRACTOR_CRASHED: "a fault of usptotempl",
    GapKind.DAMAGED_IN_STORE: "replaces the stored copy",
    GapKind.RULES_FIND_NOTHING: "usptotempl learn",
    GapKind.NOT_IN_WEEKLY_FILE: "The file itself lacks them",
    GapKind.UNREADABLE_IN_WEEKLY_FILE: "same file will fail again",
    GapKind.WEEK_WITHOUT_CPC: "Leave out cpc",
    GapKind.WEEK_NOT_ON_PORTAL: "Try later",
    GapKind.WEEK_NOT_FETCHED: "is absent. Run the same crawl again",
    GapKind.SERVICE_FAILED: "Such faults pass",
    GapKind.CUT_OFF: "Such faults pass",
    GapKind.NOT_SERVED: "in a day or two",
}
# Words that name every cause but the true one must not sway the advice.
MISLEADING = "does not exist: HTTP 404, the run stopped; the learned rules miss what went into no field"


@pytest.mark.parametrize("kind", GapKind)
def test_the_kind_of_a_gap_chooses_the_advice(tmp_path, kind):
    page = write(tmp_path, [], missing=[Gap(kind, MISLEADING, "1")])
    assert ADVICE.get(kind, "weekly files may have them") in text(page.find_class("advice")[0])


def test_a_saved_file_gets_no_advice_about_a_service(tmp_path):
    page = write(tmp_path, [], source="pages", missing=[Gap(GapKind.CUT_OFF, "it is cut off", "a.html")])
    assert "Save it again" in text(page.find_class("advice")[0])


@pytest.mark.parametrize(
    ("kinds", "advice"),
    [
        ([FlawKind.ABSENT, FlawKind.RULES_MISS, FlawKind.LEFT_OVER], "too few examples"),
        ([FlawKind.CONFLICT, FlawKind.LEFT_OVER], "extractor does not know"),
        ([FlawKind.CONFLICT], "Do not rely"),
    ],
)
def test_the_kind_of_a_loss_chooses_the_advice(tmp_path, kinds, advice):
    page = write(tmp_path, [patent(0, warnings=[Flaw(kind, MISLEADING) for kind in kinds])], partial=1)
    assert advice in text(page.get_element_by_id("partial"))


def test_reasons_that_all_differ_get_a_line_each(tmp_path):
    page = write(tmp_path, [], missing=[Gap(GapKind.UNREAD, f"odd fault {n}", str(n)) for n in range(500)])
    assert page.find_class("lines")[0].text.splitlines() == [f"{n}: odd fault {n}" for n in range(500)]


def test_patents_that_were_counted_and_never_listed(tmp_path):
    page = write(tmp_path, [], expected=819, listed=817, extracted=817)
    assert "2 are unaccounted for" in text(page.get_element_by_id("verdict"))
    assert counts(page) == {
        "expected": "819",
        "whole records": "817",
        "partial": "0",
        "missing": "0",
        "unaccounted for": "2",
    }
    certificates = write(tmp_path, [], expected=819, extracted=817, duplicates=2, proven=True)
    assert "unaccounted" not in text(certificates.get_element_by_id("verdict"))


def test_an_alarm_is_the_reason_given_and_no_record_is_called_whole(tmp_path):
    page = write(tmp_path, [], source="pages", extracted=8, proven=True, alarms=1)
    assert "The pages of 1 taught template have changed" in text(page.find_class("verdict")[0])
    assert counts(page) == {"files": "8", "records to check": "8", "partial": "0", "failed": "0"}
    assert not page.find_class("good")


def test_a_report_on_the_store_counts_the_skipped_files_that_it_names(tmp_path):
    report = Report()
    report.set_aside("skipped", Gap(GapKind.NOT_A_PATENT, "not a patent page", "about.html"))
    report.write(tmp_path / "report.html", summary(source="pages", extracted=8, proven=True))
    found = counts(read(tmp_path / "report.html"))
    assert (found["files"], found["whole records"], found["skipped"]) == ("9", "8", "1")


def test_taught_values_past_the_search_are_owned_up_to(tmp_path):
    report, nowhere = Report(), Match(None, 1.0, frozenset())
    for length in (1_500, 2_500):
        report.add_page(f"{length}.html", nowhere, features(9, 4), values={"text": "x" * length})
    report.write(tmp_path / "report.html", summary(source="pages", extracted=2))
    assert "there are more on 1 page." in text(read(tmp_path / "report.html").get_element_by_id("pages"))


def test_every_partial_record_is_named_and_marked(tmp_path):
    lack = ["a doubt", Flaw(FlawKind.RULES_MISS, "the learned rules miss cpc, which such pages hold")]
    page = write(tmp_path, [patent(n, warnings=lack if n < 435 else []) for n in range(440)], partial=435)
    card, numbers = page.get_element_by_id("partial"), [str(4_000_000 + n) for n in range(435)]
    assert text(card).startswith("435 partial records")
    assert "The same crawl asks for those again" in text(card)
    assert text(card.find_class("names")[0]).split(", ") == numbers
    assert [text(row[0]) for row in page.find_class("marked")] == [f"{number} partial" for number in numbers]


def test_a_sentence_that_partial_records_share_is_said_once(tmp_path):
    flaws = [Flaw(FlawKind.LEFT_OVER, f"text that went into no field: 'line {n}'") for n in range(9)]
    page = write(tmp_path, [patent(n, warnings=[flaw]) for n, flaw in enumerate(flaws)], partial=9)
    card = text(page.get_element_by_id("partial"))
    assert (card.count("text that went into no field"), "4000008: 'line 8'" in card) == (1, True)


def test_a_week_that_lacks_thousands_is_to_be_fetched_again(tmp_path):
    numbers = [str(11_000_000 + n) for n in range(6430)]
    missing = [Gap(GapKind.NOT_IN_WEEKLY_FILE, "absent", each, date="2022-10-25") for each in numbers]
    missing += [Gap(GapKind.WEEK_NOT_FETCHED, "HTTP 503", date="2022-11-01")]
    weeks = [
        {"date": day, "file": "a.zip", "documents": 9, "listed": 9} for day in ("2022-11-08", "2022-10-25")
    ]
    patents = [patent(0, ipc=["A47J27/21"]), patent(1, number="D1", ipc=["0204"])]
    page = write(tmp_path, patents, source="bulk", missing=missing, weeks=weeks, warnings=["Try `limit`."])
    card = page.get_element_by_id("missing")
    assert "Get the week again" in text(card)
    assert urlopen(card.find(".//a[@download]").get("href")).read().decode().split() == numbers
    assert [row[0] for row in rows(page.get_element_by_id("weeks"))[1:]] == [
        "2022-10-25",
        "2022-11-01",
        "2022-11-08",
    ]
    assert [rows(page.get_element_by_id(each))[0][0] for each in ("ipc", "locarno")] == ["A47J", "0204"]
    assert text(page.get_element_by_id("warnings").find(".//code")) == "limit"


@pytest.mark.parametrize(
    ("source", "weeks", "advice"),
    [
        ("bulk", 1, "move its zip out of weekly-files/"),
        ("pages", 1, "download its file anew"),
        ("bulk", 25, "The file itself lacks them"),
    ],
)
def test_the_advice_suits_the_source_and_the_loss_of_each_week(tmp_path, source, weeks, advice):
    missing = [
        Gap(GapKind.NOT_IN_WEEKLY_FILE, "absent", str(11_000_000 + n), date=f"{1990 + n % weeks}-01-02")
        for n in range(150)
    ]
    page = write(tmp_path, [patent(0)], source=source, missing=missing)
    assert advice in text(page.get_element_by_id("missing"))


def test_what_else_needs_attention(tmp_path):
    patents = [patent(0), patent(1, template=None, variant=None), Patent(number="D1", extractor="ppubs-json")]
    repair = {"template": "t2", "pages": 40, "repaired": False, "learned": [], "lacking": []}
    page = write(
        tmp_path,
        patents,
        extracted=3,
        proven=True,
        repairs=[repair],
        changes=["t2 is new"],
        warnings=["Slow down"],
    )
    alerts = {alert.get("id"): text(alert) for alert in page.find_class("alert")}
    assert alerts["unknown"].startswith("1 unknown page ")
    assert alerts["unknown"].endswith(" 4000001")
    assert alerts["repairs"].startswith("The layout changed t2 (40 pages): no learned rules passed")
    assert "t2 is new" in alerts["changes"]
    assert "Slow down" in alerts["warnings"]
    assert "1 record read from a JSON document" in text(page.get_element_by_id("verdict"))


def test_a_failed_first_crawl_makes_no_claim_about_templates(tmp_path):
    page = write(tmp_path, [patent(0, template=None, variant=None)], error="A sign-in is needed.")
    assert "stopped before its 1 page could be clustered" in text(page.get_element_by_id("templates"))


def test_a_bulk_run_shows_its_weeks(tmp_path):
    page = write(
        tmp_path,
        [Patent(number="1", extractor="aps", warnings=[FRONT_PAGE])],
        source="bulk",
        expected=1,
        extracted=1,
        proven=True,
        weeks=[{"date": "1979-07-03", "file": "a.zip", "documents": 1, "listed": 2}],
        withdrawn=["2"],
        missing=[Gap(GapKind.WEEK_NOT_FETCHED, "HTTP 503", date="1979-07-10")],
    )
    assert page.xpath("//section/@id") == ["verdict", "weeks", "patents", "leaders"]
    assert sorted(rows(page.get_element_by_id("weeks"))[1:]) == [
        ["1979-07-03", "a.zip", "1", "2", "Confirmed by its list"],
        ["1979-07-10", "–", "–", "–", "Missing: HTTP 503"],
    ]
    top = text(page.get_element_by_id("verdict"))
    assert all(
        each in top for each in ("1 whole week missing", "front page only", "1 Withdrawn before issue")
    )
    assert "JSON document" not in top
    assert "unaccounted" not in top


def test_a_saved_weekly_file_shows_its_own_gaps(tmp_path):
    weeks = [{"date": "1979-07-03", "file": name, "documents": 1, "listed": 2} for name in ("a.zip", "b.zip")]
    missing = [
        Gap(GapKind.NOT_IN_WEEKLY_FILE, "it is only on the list", "2", file="b.zip"),
        Gap(GapKind.UNREAD, "it is cut off", "b.zip#1", file="b.zip"),
    ]
    page = write(tmp_path, [], source="pages", weeks=weeks, missing=missing)
    assert [row[-1] for row in rows(page.get_element_by_id("weeks"))[1:]] == [
        "Confirmed by its list",
        "2 missing",
    ]


RELEASED_REPORT = """<main><section id="verdict">
  <div class="card verdict complete">
    <p>Nothing is missing.</p><dl>
      <div><dt>new</dt></div></dl>
  </div>
</section><p>4000000</p></main>"""


@pytest.mark.parametrize("before", ["today's", "released", "deleted"])
def test_only_the_latest_attempt_is_told(tmp_path, before):
    report, facts = (
        tmp_path / "report.html",
        {"extracted": 1, "proven": True, "finished_at": "2026-01-01T10:00:00Z"},
    )
    if before == "today's":
        write(tmp_path, [patent(0)], **facts)
    elif before == "released":
        report.write_text(RELEASED_REPORT)
    for error in ("A firewall.", "A sign-in <!--/verdict--> page."):
        note_attempt(report, report, summary(error=error), summary(**facts))
    said = " ".join(map(text, read(report).xpath(".//main/*[not(self::nav)]")))
    assert said.startswith("The latest attempt failed A sign-in <!--/verdict--> page.")
    assert "firewall" not in said
    assert "Nothing is missing" not in said
    assert ("4000000" in said) == (before != "deleted")
