"""A long crawl goes part by part, and saved pages are read on all cores. Neither changes a result."""

import pytest

from tests.cli import content, read_jsonl
from tests.demo.fault_injector import FaultyPortal
from tests.demo.faults import Failure, Faults
from usptotempl.demo import SampleCatalogue, render_page

DATES = "1979-07-03..1979-07-17"


@pytest.fixture
def in_small_pieces(tmp_path):
    """The script, with a part of one week, and one page as a batch for another process."""
    (tmp_path / "small_pieces.py").write_text(
        "from usptotempl.__main__ import main\n"
        "from usptotempl.common import parallel\n"
        "from usptotempl.patents.sources.ppubs import lister\n"
        "parallel.BATCH_BYTES, lister.PART, lister.PAGE_SIZE = 1, 10, 20\n"
        "main()\n"
    )
    return "small_pieces"


def test_parts_add_up_to_the_whole(cli, in_small_pieces):
    with FaultyPortal(SampleCatalogue(per_week=20)) as portal:
        whole = cli.crawl(portal.url, "-s", "USPTO_OUTPUT_DIR=whole", date=DATES)
        records = read_jsonl(cli.folder / "whole/run/patents.jsonl")
        lost, unlisted = records[0]["number"], records[1]["number"]
        failures = [Failure("404", on, [lost]) for on in ("page", "document")]
        portal.faults = Faults(failures=failures, unlisted=[unlisted])
        command = cli.crawl_command(portal.url, date=DATES)
        short = cli(*command, program=in_small_pieces)
        assert (whole.status, short.status, list(short.missing)) == (0, 3, [lost])
        assert [short.summary[key] for key in ("expected", "listed", "extracted", "proven")] == [
            60,
            59,
            58,
            False,
        ]
        assert "at most 59 to fetch" in short.text
        portal.faults = Faults()
        mended = cli(*command, program=in_small_pieces)
    assert [mended.status, *(mended.summary[key] for key in ("fetched", "reused", "new"))] == [0, 2, 58, 2]
    assert content(mended.records) == content(records)
    assert [each["issue_date"] for each in mended.records] == sorted(each["issue_date"] for each in records)
    assert mended.summary["templates"] == {"t1": 60}
    assert content(cli("export", "--run", "run", folder="export").records) == content(records)


def test_two_processes_give_what_one_does(cli, small_portal, in_small_pieces):
    (folder := cli.folder / "saved").mkdir()
    for number in small_portal.week:
        (folder / f"{number}.html").write_text(render_page(small_portal.catalogue.get(number)), "utf-8")
    (folder / "other.html").write_text("<html><title>US 4159000 A</title><p>Closed</p></html>")
    results = []
    for processes in (1, 2):
        settings = ["-s", f"USPTO_PROCESSES={processes}", "-s", f"USPTO_OUTPUT_DIR=out{processes}"]
        assert (
            cli(
                "crawl", "pages", "-a", "path=saved", "-a", "run=run", *settings, program=in_small_pieces
            ).status
            == 3
        )
        run = cli.folder / f"out{processes}/run"
        results.append([(run / name).read_bytes() for name in ("patents.jsonl", "patents.csv", "files.csv")])
    assert results[0] == results[1]
    assert results[0][0].count(b"\n") == 40
