"""A run's gaps are data, in the store too. Users see them as they always did."""

import json

import pytest

from usptotempl.page import JSON, Page
from usptotempl.patents.gaps import Gap, GapKind, gap_of_reading, gap_of_several, gap_of_status
from usptotempl.patents.records.reading import PATENTS
from usptotempl.patents.summary import Summary
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.router import Router

FACTS = {"run": "run", "source": "bulk", "selection": "patents"}
DAY = "1979-07-03"
GAPS = [
    Gap(GapKind.WEEK_WITHOUT_CPC, "a", date=DAY),
    Gap(GapKind.UNREADABLE_IN_WEEKLY_FILE, "b", "4159541", DAY, "a.zip", ("cpc",)),
    Gap(GapKind.WITHDRAWN, "c", "4159542"),
]


def test_the_store_keeps_all_of_a_gap():
    summary = Summary(**FACTS, missing=GAPS)
    assert Summary.from_stored(summary.to_stored()) == summary


def test_summary_json_has_a_number_a_reason_and_perhaps_a_date():
    assert json.loads(Summary(**FACTS, missing=GAPS).to_json())["missing"] == [
        {"number": f"the week of {DAY}", "reason": "a", "date": DAY},
        {"number": "4159541", "reason": "b", "date": DAY},
        {"number": "4159542", "reason": "c"},
    ]


WEEK = {"number": f"the week of {DAY}", "date": DAY}
LISTED = "it is on the USPTO's list for the week, but not in b.zip"


@pytest.mark.parametrize(
    ("entry", "reason", "kind", "file"),
    [
        ({}, "does not exist: it was withdrawn", "withdrawn", None),
        ({}, "does not exist as a US patent: it is European", "not_a_us_number", None),
        ({}, "does not exist, or does not match the rest of the selection", "not_in_selection", None),
        ({}, "does not exist: PatFT has no patent with this number", "no_such_patent", None),
        ({}, "exists only as a scan, with no full text", "only_a_scan", None),
        ({}, "the run stopped before it was read", "run_stopped", None),
        ({}, "the page is larger than the limit of 50 MB", "past_limit", None),
        ({}, "the extractor crashed (KeyError: 1); the page is kept", "extractor_crashed", None),
        ({}, "it has template t1, whose learned rules find nothing on it", "rules_find_nothing", None),
        ({}, "page: HTTP 404; JSON document: HTTP 404", "not_served", None),
        ({}, "page: HTTP 404; JSON document: HTTP 503", "service_failed", None),
        ({}, "it belongs to patent 2", "unread", None),
        ({}, LISTED, "not_in_weekly_file", "b.zip"),
        ({}, f"{LISTED}. It may have been withdrawn: no report says so", "not_in_weekly_file", "b.zip"),
        ({"number": "b.zip#1"}, "the document is cut off before </PATDOC>", "cut_off", "b.zip"),
        ({"date": DAY}, "document 7 of a.zip: it is cut off", "unreadable_in_weekly_file", None),
        (WEEK, "a.zip has no CPC classes, so the filter cannot be applied", "week_without_cpc", None),
        (WEEK, "the portal lists no file for it", "week_not_on_portal", None),
        (WEEK, "a.zip did not come whole in 3 tries: HTTP 503", "week_not_fetched", None),
    ],
)
def test_a_sentence_that_a_release_stored_gets_its_kind(entry, reason, kind, file):
    old = {"number": "1", "reason": reason} | entry
    [gap] = Summary.from_stored(json.dumps(FACTS | {"missing": [old]})).missing
    assert (gap.kind, gap.file, gap.is_week, gap.shown()) == (kind, file, entry is WEEK, old)


@pytest.mark.parametrize(
    ("page", "kind"),
    [
        (Page.of("<title>Pens</title><p>Ink"), GapKind.UNKNOWN_LAYOUT),
        (Page.of("<title>Not Found</title>"), GapKind.NOT_A_PATENT),
        (Page.of("<p>Date of Patent</p>"), GapKind.CUT_OFF),
        (Page.of("<div>" * 3000), GapKind.PAST_LIMIT),
        (Page(b'{"guid": "US-1234567-A", "type": "USOCR"}', format=JSON), GapKind.ONLY_A_SCAN),
        (Page(b'{"message": "it exists only as a scan"}', format=JSON), GapKind.UNREAD),
        (Page(b"", format="a format with no extractor"), GapKind.EXTRACTOR_CRASHED),
    ],
)
def test_the_routers_refusal_gives_the_kind(tmp_path, page, kind):
    router = Router(ModelFile(tmp_path / "model.json"), PATENTS)
    assert gap_of_reading(router.read(page)).kind is kind


@pytest.mark.parametrize(
    ("statuses", "kind"),
    [((404, 410), "not_served"), ((404, 503), "service_failed"), ((429, 404), "service_failed")],
)
def test_a_fault_that_may_pass_decides_for_a_page_and_its_document(statuses, kind):
    assert gap_of_several([*map(gap_of_status, statuses)], "both").kind == kind
