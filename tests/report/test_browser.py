"""The report in a real browser. `probe.html` does the clicking and typing, once for all these tests."""

import json
import os
import queue
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.cli import Cli, rewriting, serving
from tests.demo.fault_injector import FaultyPortal
from tests.demo.faults import Faults
from tests.feeds.samples import party
from tests.report.samples import patent, shop, write, write_site
from usptotempl.demo import SampleCatalogue
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.record import CONTENT_KEYS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
SCRIPT, UNBROKEN = "</script><script>document.body.remove()</script>", "W" * 150
LOADS = "<img src=/loaded><link rel=stylesheet href=/loaded><script>fetch('/loaded')</script>"
SOUGHT = patent(
    159_541,
    title="Racket grip of T6 alloy",
    abstract=SCRIPT,
    inventors=[party("Roe; Ann"), {"name": "Müller; Zoë", "city": "Bonn", "region": None, "country": "DE"}],
    assignees=[party("O'Hara & Jørgensen"), party("Second Owner GmbH")],
    cpc=["A63B51/02"],
    claims=[{"number": n, "text": f"Claim {n}.", "depends_on": []} for n in (1, 2)],
)
FINDING_IT = ["4,159,541", "US 4,159,541 A", "second owner", "zoe muller", "A63B 51/02", "GRIP racket"]
FINDING_IT += ["jorgensen", "O’Hara", "T6", "t6 alloy", "t1 racket", "4,159,541 racket", "grip US 4,159,541"]
QUERIES = [*FINDING_IT, "Des. 252,199", "4,200,000", "zebra", "kettle"]

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not installed")


def reports(folder):
    first = patent(0, title=SCRIPT, assignees=[party(UNBROKEN)], warnings=["partial: found no claims"])
    write(
        folder,
        [first, *map(patent, range(1, 1100)), SOUGHT, patent(1, number="D252199")],
        run=UNBROKEN,
        selection=UNBROKEN,
        missing=[Gap(GapKind.UNREAD, UNBROKEN, UNBROKEN), Gap(GapKind.NOT_SERVED, "HTTP 404", "4200000")],
        fill_rates={"t1": dict.fromkeys(CONTENT_KEYS, 0.5)},
    )
    write_site(folder / "shop.html", shop(LOADS))
    with FaultyPortal(SampleCatalogue(per_week=5)) as portal:
        assert Cli(folder).crawl(portal.url).status == 0
        portal.faults = Faults(wall="sign-in")
        rerun = Cli(folder).crawl(portal.url)
    assert rerun.status == 1
    return {
        "/patents": folder / "report.html",
        "/shop": folder / "shop.html",
        "/rerun": rerun.folder / "report.html",
        **redesigned(folder / "redesigned"),
    }


def redesigned(folder):
    """The reports of a limited crawl whose rules miss fields: with few JSON documents, and with all."""
    folder.mkdir()
    cli, reports, served = Cli(folder), {}, []

    def keep(name, result, status, path="output/run"):
        assert result.status == status, result.text
        reports[name] = shutil.copy(folder / path / "report.html", folder / f"{name[1:]}.html")

    def teachers_only(path, body):
        served.extend([path] * ("/highlight/" in path))
        return (404, b"") if "/highlight/" in path and path not in served[:11] else body

    with FaultyPortal(SampleCatalogue(per_week=40)) as portal:
        portal.redesign = "dates"
        with rewriting(portal, teachers_only) as proxy:
            keep("/weak", cli.crawl(proxy.url, limit=30), 3)
        keep("/completed", cli.crawl(portal.url, limit=30), 0)
        keep("/detailed", cli.crawl(portal.url, limit=30, details="json"), 0)
    keep("/store", cli("report"), 0, "output/report")
    keep("/date", cli("report", "--date", "1979-07-03"), 3, "output/report")
    return reports


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    assert CHROMIUM, "CI needs Chromium on PATH"
    folder, posted = tmp_path_factory.mktemp("browser"), queue.Queue()
    files = {"/": Path(__file__).with_name("probe.html"), **reports(folder)}
    bodies = {path: Path(file).read_bytes() for path, file in files.items()} | {
        "/queries": json.dumps(QUERIES).encode()
    }

    def answer(request):
        if request.path == "/seen":
            posted.put(json.loads(request.body))
        return 200, {"Content-Type": "text/html"}, bodies.get(request.path, b"")

    with serving(answer) as server:
        command = [CHROMIUM, *FLAGS, f"--user-data-dir={folder / 'profile'}"]
        with subprocess.Popen([*command, server.url], stderr=subprocess.DEVNULL) as browser:
            try:
                found = posted.get(timeout=180)
            finally:
                browser.terminate()
    assert "error" not in found, found["error"]
    return found | {"asked": set(server.asked) - {*bodies, "/seen", "/favicon.ico"}}


def test_wide_and_narrow(seen):
    expected = {
        "title": SCRIPT,
        "overflow": 0,
        "listScrollsSideways": False,
        "heatLabelInSight": True,
        "focusInSight": True,
        "clustersDrawn": 3 + 4 + 5 + 6,
    }
    assert seen["wide"] == {**expected, "chartsAbreast": 2}
    assert seen["narrow"] == {**expected, "chartsAbreast": 1}


@pytest.mark.parametrize("query", FINDING_IT)
def test_the_search_finds_a_patent_past_the_first_thousand(seen, query):
    assert seen["found"][query] == {"status": "1 of 1,102 patents matches.", "numbers": ["4159541"]}


def test_other_searches(seen):
    found = seen["found"]
    assert found["Des. 252,199"]["numbers"] == ["D252199"]
    assert found["4,200,000"] == {"status": "4200000 has no record in this run: HTTP 404.", "numbers": []}
    assert found["zebra"] == {"status": "0 of 1,102 patents match.", "numbers": []}
    assert found["kettle"]["status"] == "1,100 of 1,102 patents match."
    assert found["partial"]["numbers"] == ["4000000"]
    assert found["more"] == ["4000999", "4001000"]


def test_a_row_opens_and_closes_its_details(seen):
    details = seen["found"]["details"]
    assert details["Abstract"] == SCRIPT
    assert details["Inventors"].endswith("\nMüller; Zoë (Bonn, DE)")
    assert "Second Owner GmbH" in details["Assignees"]
    assert (details["CPC"], details["First claim"]) == ("A63B51/02", "Claim 1.")
    assert seen["found"]["closed"]


def test_without_a_script_there_are_rows_and_no_dead_controls(seen):
    assert seen["plain"] == {"rows": 1000, "controls": 0}


def test_any_two_templates_can_be_compared_and_nothing_is_loaded(seen):
    comparison = seen["comparison"]
    assert comparison["chosen"] == ["t1", "t2"]
    assert comparison["apart"][0].startswith("Not in t3: Price: Stock:")
    assert comparison["apart"][1].startswith("Not in t1: Posted by:")
    assert comparison["sandboxes"] == [""] * 3 + ["allow-same-origin"] * 2
    assert comparison["inTabOrder"] == [0, -1, 0, -1]
    assert comparison["clipped"] == [False] * 4
    assert seen["asked"] == set()


def test_an_assignee_is_found_as_often_as_its_table_says(seen):
    firm = seen["found"]["firm"]
    assert firm["status"].startswith(f"{firm['counted']} of 1,102 ")
    assert seen["found"]["keys"] == [1, firm["numbers"][1]]


def test_every_field_that_lost_something_is_named(seen):
    weak, completed = seen["weak"]["lessons"], seen["completed"]["lessons"]
    assert "the dates of us_citations, the names of us_citations" in weak["Distrust"]
    assert "the names of us_citations" in completed["From JSON"]
    assert "us_citations" not in weak["Learned"] + completed["Learned"]
    assert "Distrust" not in completed


def test_the_json_documents_leave_no_doubt(seen):
    assert list(seen["detailed"]["lessons"]) == ["From JSON", "Learned"]


def test_figure_3_saves_every_page(seen):
    assert seen["patents"]["savedRows"] == 1102


def test_a_report_on_the_store_tells_of_a_limit(seen):
    assert seen["store"]["verdict"].startswith("Complete, up to the limit")
    assert "Nothing is missing" not in seen["store"]["verdict"]
    assert "every patent of 1979-07-03. Crawl them with no limit" in seen["date"]["verdict"]
    assert "missing not known" in " ".join(seen["date"]["verdict"].split())


def test_a_failed_rerun_is_not_green(seen):
    rerun = seen["rerun"]
    assert rerun["top"].startswith("The latest attempt failed")
    assert "sign-in" in rerun["top"]
    assert "That run was complete, with 5 records." in rerun["top"]
    assert "Nothing is missing" not in rerun["top"]
    assert (rerun["green"], rerun["rows"]) == (0, 5)
