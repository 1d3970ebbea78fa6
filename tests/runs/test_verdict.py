import json
from contextlib import closing

import pytest

from usptotempl.common.output import Output
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.number_set import NumberSet
from usptotempl.patents.records.cache import RecordCache
from usptotempl.patents.records.weeks import WeekRecords
from usptotempl.patents.runs.history import Coverage, StoredRun, save_run
from usptotempl.patents.runs.stored.gaps import StoreGaps
from usptotempl.patents.store.store import Store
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


def test_an_alarm_that_was_not_repaired_keeps_the_store_incomplete(tmp_path):
    run = Summary(run="shop", source="pages", selection="", proven=True, finished_at="2026-01-01", alarms=1)
    output = Output(tmp_path)
    with closing(Store(output.store)) as store:
        save_run(store, StoredRun(run, Coverage()), NumberSet())
        missing, [warning] = StoreGaps(store, WeekRecords(RecordCache(output))).within(None)
    assert (missing, "Run shop" in warning) == ([], True)
