"""Our own process is interrupted, shares its folder, or meets a bad disk."""

import os
import random
import resource
import signal
import sqlite3
import time
from contextlib import closing

import pytest

from tests.cli import DAY, read_csv
from tests.demo.fault_injector import FaultyPortal
from tests.demo.faults import Failure, Faults
from usptotempl.demo import SampleCatalogue

SIGNALS = (signal.SIGKILL, signal.SIGINT, signal.SIGTERM)
IN_FLIGHT = 8
WEEK = 150


def files_of(cli):
    names = ("model.json", "run/patents.jsonl", "run/patents.csv")
    return {name: (cli.output / name).read_bytes() for name in names}


def assert_sound(cli):
    with closing(sqlite3.connect(cli.output / "store.sqlite")) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("USPTO_TEST_KILLS", "3"))))
def test_the_same_command_finishes_an_interrupted_job(cli, seed):
    # A moment is a number of requests, and then a little time. The last ones fall in the closing.
    moments = random.Random(seed)
    requests, delay = (
        moments.choice([moments.randrange(1, WEEK), WEEK + 4][: 1 + (seed > 1)]),
        moments.random() / 4,
    )
    with FaultyPortal(SampleCatalogue(per_week=WEEK), faults=Faults(latency=0.02)) as portal:
        process = cli.start(*cli.crawl_command(portal.url))
        while portal.requests.total() < requests and process.poll() is None:
            time.sleep(0.005)
        time.sleep(delay)
        process.send_signal(SIGNALS[seed % 3])
        stopped = cli.finish(process)
        assert stopped.status != 0 or len(stopped.records) == WEEK
        result = cli.crawl(portal.url)
        week = sorted(patent.number for patent in portal.catalogue.issued_on(DAY))
    assert (result.status, result.numbers) == (0, week), result.text
    assert sorted(row["number"] for row in read_csv(result.folder / "patents.csv")) == week
    assert portal.requests["page"] <= WEEK + (IN_FLIGHT if stopped.status < 0 else 0)
    assert_sound(cli)


def test_an_interrupt_does_not_wait_for_the_paced_queue(cli, small_portal):
    process = cli.start(*cli.crawl_command(small_portal.url, rate=60))
    while not small_portal.requests["page"] and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    result = cli.finish(process)
    assert (result.status, result.summary["complete"]) == (1, False)
    assert "interrupted" in result.text
    assert small_portal.requests["page"] <= 3
    assert not (cli.output / "model.json").exists()


def test_a_worse_run_keeps_the_good_feeds_and_model(cli, small_portal):
    cli.crawl(small_portal.url)
    good = files_of(cli)
    for faults, status in ((Faults(wall="firewall"), 1), (Faults(unlisted=small_portal.week[:5]), 3)):
        small_portal.faults = faults
        result = cli.crawl(small_portal.url)
        assert (result.status, result.summary["complete"]) == (status, False)
        assert files_of(cli) == good
        assert "still those of" in result.text
        report = (result.folder / "report.html").read_text("utf-8")
        assert report.count("The latest attempt failed" if status == 1 else "5 are unaccounted for") == 1
        assert small_portal.week[0] in report


def test_two_crawls_share_one_output_folder(cli, small_portal):
    dates = {"a": "1979-07-03..1979-07-10", "b": "1979-07-10..1979-07-17"}
    started = {
        run: cli.fork(*cli.crawl_command(small_portal.url, date=day, run=run)) for run, day in dates.items()
    }
    results = [cli.finish(process, run) for run, process in started.items()]
    assert [(result.status, len(result.records)) for result in results] == [(0, 80), (0, 80)]
    assert len(set(cli("export", folder="export").numbers)) == 120
    assert_sound(cli)


def test_a_full_disk_gives_a_clear_error_and_a_sound_store(cli, small_portal):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    result = cli(*cli.crawl_command(small_portal.url), preexec_fn=small_disk)
    assert result.status == 1
    assert "disk full" in result.text
    assert_sound(cli)
    again = cli.crawl(small_portal.url)
    assert (again.status, again.numbers) == (0, small_portal.week)
    assert again.summary["reused"]


@pytest.mark.parametrize("option", [("-s", "USPTO_OUTPUT_DIR=file/output"), ("-O", "file/x.json")])
def test_an_unwritable_place_is_named_before_any_request(cli, small_portal, option):
    (cli.folder / "file").touch()
    result = cli.crawl(small_portal.url, *option)
    assert (result.status, small_portal.requests.total()) == (1, 0)
    assert "Cannot write file/" in result.text


@pytest.mark.parametrize("name", ["model.json", "store.sqlite"])
def test_a_damaged_file_is_named_and_left_untouched(cli, small_portal, name):
    cli.output.mkdir()
    (cli.output / name).write_bytes(damaged := b'{"half a file' * 100)
    result = cli.crawl(small_portal.url)
    assert (result.status, small_portal.requests.total(), (cli.output / name).read_bytes()) == (1, 0, damaged)
    assert name in result.text


def test_an_extractors_crash_costs_one_page_which_is_kept(cli, small_portal):
    victim = small_portal.week[3]
    (cli.folder / "breaker.py").write_text(
        "from usptotempl.patents.extractors import BUILT_IN\n"
        "read = BUILT_IN['ppubs']\n"
        f"BUILT_IN['ppubs'] = lambda page: 1 / 0 if '{victim}' in page.url else read(page)\n"
        "class Addon: pass\n"
    )
    small_portal.faults = Faults(failures=[Failure("404", on="document")])
    result = cli.crawl(small_portal.url, "-s", 'ADDONS={"breaker.Addon": 0}')
    assert (result.status, len(result.records)) == (3, 39)
    assert "ZeroDivisionError" in result.missing[victim]
    with closing(sqlite3.connect(cli.output / "store.sqlite")) as store:
        assert store.execute("SELECT state FROM pages WHERE asked_for = ?", [victim]).fetchall() == [
            ("rejected",)
        ]


def test_a_hanging_download_does_not_hold_up_an_interrupt_and_a_kill_shows_in_an_export(cli, small_portal):
    small_portal.faults = Faults(failures=[Failure("hang", numbers=small_portal.week[-1:])], hang_seconds=600)
    for stop in (signal.SIGKILL, signal.SIGINT):
        asked = small_portal.requests["page"]
        process = cli.start(*cli.crawl_command(small_portal.url, "-s", "DOWNLOAD_TIMEOUT=600"))
        while small_portal.requests["page"] < max(40, asked + 1) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
        assert cli.finish(process).status == (1 if stop == signal.SIGINT else -9)
        exported = cli("export", folder="export")
        assert (exported.status, exported.summary["complete"]) == (3, False)
