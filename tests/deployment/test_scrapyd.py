"""Real Scrapyd daemons, running the project from its zipped egg."""

import json

import pytest
import requests

from tests.cli import content, read_jsonl
from usptotempl.demo import Portal, SampleCatalogue


@pytest.fixture
def portal():
    with Portal(SampleCatalogue(per_week=12)) as portal:
        yield portal


def run_job(daemon, **arguments):
    data = {"project": "usptotempl", "spider": "uspto", **arguments}
    job_id = requests.post(f"{daemon.url}/schedule.json", data=data, timeout=60).json()["jobid"]
    [job] = daemon.wait_for(lambda: [job for job in daemon.jobs("finished") if job["id"] == job_id])
    log = requests.get(daemon.url + job["log_url"], timeout=30).text
    [line] = [line for line in log.splitlines() if " summary: " in line]
    return job, log, json.loads(line.partition(" summary: ")[2])


def test_a_job_gives_the_same_records_as_the_command_line(cli, daemons):
    [daemon] = daemons(1, installed=True)
    arguments = {"date": "1979-07-03", "source": "demo", "limit": 20, "run": "run"}
    local = cli.fork("crawl", "uspto", *(f"-a{name}={value}" for name, value in arguments.items()))
    settings = ["LOG_LEVEL=ERROR", "LOG_FORMAT=%(pathname)s %(message)s"]
    job, log, summary = run_job(daemon, **arguments, setting=settings)
    # A job must run the egg's code and not the installed package, or none of this shows anything.
    assert ".egg/usptotempl/" in log
    expected = content(cli.finish(local, "demo/run").records)
    folder = daemon.folder / "output/demo/run"
    assert (summary["complete"], summary["extracted"]) == (True, 20), log
    assert content(read_jsonl(folder / "patents.jsonl")) == expected
    items = requests.get(daemon.url + job["items_url"], timeout=30).content.decode().splitlines()
    assert content(map(json.loads, items)) == expected
    assert min(expected) in (folder / "report.html").read_text()

    _, _, refused = run_job(daemon, date="1979-07-04", source="demo")  # Scrapyd calls this one finished too
    assert (refused["complete"], "Tuesdays" in refused["error"]) == (False, True)


@pytest.mark.slow
def test_a_month_over_two_nodes_survives_the_death_of_one(cli, daemons, portal):
    doomed, survivor = daemons(2, compiled=True)
    month = ("-a", "date=1979-07-01..1979-07-31", "-s", f"USPTO_BASE_URL={portal.url}")
    schedule = (
        "schedule",
        *month,
        "-s",
        "USPTO_REQUESTS_PER_MINUTE=24000",
        "--node",
        doomed.url,
        "--node",
        survivor.url,
    )
    first = cli.fork(*schedule)
    doomed.wait_for(lambda: doomed.jobs("finished") and doomed.jobs("running"))
    doomed.kill()
    interrupted = cli.finish(first)
    assert interrupted.status == 3, interrupted.text
    assert "2 of 5 dates are not complete" in interrupted.text
    assert "At 12,000 a minute" in next(survivor.folder.glob("logs/*/*/*.log")).read_text()

    again = cli(*schedule)
    assert (again.status, "Scheduling 2 of 5 dates" in again.text) == (0, True), again.text
    assert "Leaving 12000 requests a minute" in again.text
    assert len(survivor.jobs("finished")) == 5
    assert "Scheduling 0 of 5 dates" in cli(*schedule).text

    alone = cli.fork(*cli.crawl_command(portal.url, date="1979-07-01..1979-07-31"))
    assert cli("merge", doomed.folder / "output", survivor.folder / "output", "-o", "merged").status == 0
    merged = cli("export", "-s", "USPTO_OUTPUT_DIR=merged", folder="../merged/export")
    single = cli.finish(alone)
    assert (merged.status, len(merged.records)) == (0, 5 * 12)
    assert list(content(merged.records).items()) == list(content(single.records).items())
    assert {record["routed_by"] for record in merged.records} == {"model"}
