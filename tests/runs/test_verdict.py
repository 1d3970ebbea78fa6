import json

import pytest

from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.runs.history import Coverage, StoredRun
from usptotempl.patents.runs.stored.gaps import inherit_gaps
from usptotempl.patents.summary import Summary, judge

FACTS = {"run": "run", "source": "ppubs", "selection": "patents", "proven": True}


@pytest.mark.parametrize(
    ("facts", "verdict", "status"),
    [
        ({}, "complete", 0),
        ({"limited": True}, "complete", 0),
        ({"proven": False}, "incomplete", 3),
        ({"partial": 1}, "incomplete", 3),
        ({"missing": [Gap(GapKind.NOT_SERVED, "HTTP 404", "4159541")]}, "incomplete", 3),
        ({"error": "The disk is full.", "partial": 1}, "failed", 1),
    ],
)
def test_the_counts_decide(facts, verdict, status):
    summary = Summary(**FACTS | {"complete": status != 0} | facts)
    assert (judge(summary), summary.verdict, summary.complete) == (status, verdict, status == 0)


def test_a_stored_summary_may_have_keys_of_a_later_release():
    assert Summary.from_stored(json.dumps(FACTS | {"weather": "fine"})) == Summary(**FACTS)


def test_an_alarm_that_was_not_repaired_keeps_the_store_incomplete():
    run = Summary(run="shop", source="pages", selection="", proven=True, finished_at="2026-01-01", alarms=1)
    whole_store = Summary(run="store", source="ppubs", selection="")
    inherit_gaps(whole_store, None, [StoredRun(run, Coverage())], None)
    assert (judge(whole_store), "Run shop" in whole_store.warnings[0]) == (3, True)
