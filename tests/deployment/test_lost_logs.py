"""Scrapyd deletes all but its newest logs whenever it starts a job."""

import json
import logging
from urllib.parse import parse_qs

import pytest

from tests.cli import serving
from usptotempl.patents.nodes import scheduler
from usptotempl.patents.nodes.journal import Journal
from usptotempl.patents.nodes.node import Node
from usptotempl.patents.runs.console import log_summary, logged_summary
from usptotempl.patents.summary import Summary

WHOLE = Summary(run="r", source="demo", selection="", complete=True, expected=2, extracted=2)


def test_a_job_whose_log_was_deleted_still_leaves_its_summary(tmp_path):
    handler = logging.FileHandler(log := tmp_path / "job.log")
    handler.setFormatter(logging.Formatter("%(levelname)s: %(message)s"))
    logging.root.addHandler(handler)
    try:
        log.unlink()
        log_summary(WHOLE)
    finally:
        logging.root.removeHandler(handler)
        handler.close()
    assert logged_summary(log.read_text())["complete"] is True


@pytest.mark.parametrize(
    ("lost", "jobs", "outcome"), [(0, 1, "complete"), (1, 2, "complete"), (9, 3, "not known")]
)
def test_a_date_whose_log_is_gone_is_run_again(tmp_path, monkeypatch, lost, jobs, outcome):
    monkeypatch.setattr(scheduler, "POLL_SECONDS", 0)
    started = []

    def answer(request):
        if request.path.startswith("/logs/"):
            return (
                (404, {}, b"")
                if len(started) <= lost
                else (200, {}, f"NOTICE: summary: {WHOLE.to_json()}".encode())
            )
        if request.path == "/schedule.json":
            started.append(parse_qs(request.body.decode()))
        return 200, {}, json.dumps({"status": "ok", "jobid": "x", "pending": [], "running": []}).encode()

    with serving(answer) as server:
        journal = Journal(tmp_path / "schedule.json", "")
        schedule = scheduler.Schedule(["1979-07-03"], [Node(server.url, "p")], journal, [], 20, 1, print)
        schedule.run()
    assert schedule.outcome("1979-07-03").startswith(outcome)
    assert [job["setting"] for job in started] == [["USPTO_REQUESTS_PER_MINUTE=20.0"]] * jobs
