"""A collection over time: updates, corrections, kills, a portal that is down, and too small a disk."""

import json
import shutil
import time
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bulk.invented import TITLE, aps_patent, xml4_grant, zipped
from tests.bulk.portal import SIGNATURE, WITH_KEY, command, crawl, error
from tests.cli import read_csv, read_jsonl
from usptotempl import read_patents
from usptotempl.patents.number_set import NumberSet
from usptotempl.patents.store.store import Store
from usptotempl.patents.store.weekly_files import requests_within

DAYS = ["2024-01-09", "2024-01-16", "2024-01-23"]
BOTH, ALL = f"{DAYS[0]}..{DAYS[1]}", f"{DAYS[0]}..{DAYS[2]}"
NO_FEEDS = ("-s", "USPTO_RUN_FEEDS=")
COUNT = ("query", "select count(*) from patents")


def numbers_of(*weeks):
    return [str(11865001 + 100 * week + step) for week in weeks for step in range(4)]


def add_week(portal, week, suffix="", count=4, with_list=False, **values):
    day, numbers = DAYS[week], numbers_of(week)
    name = f"ipg{day[2:].replace('-', '')}{suffix}.zip"
    portal.add("PTGRXML", name, day, [xml4_grant(number, day, **values) for number in numbers[:count]])
    if with_list:
        portal.add_front(day, [xml4_grant(numbers[0], day, front=True)], numbers)
    return name


def statuses(cli):
    return cli("export").status, cli(*COUNT).status


def test_an_update_adds_to_the_feeds_and_equals_a_fresh_run(cli, portal):
    add_week(portal, 0)
    add_week(portal, 2)
    assert crawl(cli, portal, ALL).status == 3
    feed = cli.output / "run/patents.jsonl"
    inode = feed.stat().st_ino
    add_week(portal, 1)
    updated = crawl(cli, portal, ALL)
    assert (updated.status, feed.stat().st_ino, "left them: 2 weeks" in updated.text) == (0, inode, True)
    assert "4 of the run's 12" in (updated.folder / "report.html").read_text(encoding="utf-8")
    fresh = crawl(cli, portal, ALL, run="fresh")
    for read, name in ((read_jsonl, "patents.jsonl"), (read_csv, "patents.csv")):
        assert sorted(read(updated.folder / name), key=lambda row: row["number"]) == read(fresh.folder / name)
    own = ("run", "finished_at", "fetched", "reused", "new", "changes")
    assert updated.summary | dict.fromkeys(own) == fresh.summary | dict.fromkeys(own)
    assert (updated.summary["new"], updated.summary["reused"]) == (4, 8)
    assert cli("export", "--run", "run", folder="export").numbers == numbers_of(0, 1, 2)


def test_feeds_are_written_again_after_an_edit_or_a_correction_and_for_other_readers(cli, portal):
    add_week(portal, 0)
    first = crawl(cli, portal, DAYS[0])
    (first.folder / "patents.jsonl").write_text("{}\n")
    assert crawl(cli, portal, DAYS[0]).numbers == numbers_of(0)
    assert crawl(cli, portal, DAYS[0], "-O", "feed.jsonl").numbers == numbers_of(0)
    assert len(read_jsonl(cli.folder / "feed.jsonl")) == 4
    add_week(portal, 0, "_r1", title="Mended")
    assert [record["title"] for record in crawl(cli, portal, DAYS[0]).records] == ["Mended"] * 4


def test_with_no_feeds_the_records_are_there_for_export_and_query(cli, portal):
    add_week(portal, 0)
    result = crawl(cli, portal, DAYS[0], *NO_FEEDS)
    assert (result.status, result.summary["extracted"], list(result.folder.glob("patents.*"))) == (0, 4, [])
    assert cli(*COUNT).text.split()[-1] == "4"
    assert cli("export", folder="export").records == crawl(cli, portal, DAYS[0], run="fed").records
    (cli.output / "fed/records.jsonl").touch()
    other = crawl(cli, portal, DAYS[0], "-s", "USPTO_RUN_FEEDS=Parquet, csv", run="fed")
    assert all(f"{name}.jsonl is from an earlier run" in other.text for name in ("patents", "records"))
    assert (other.folder / "patents.parquet").exists()
    assert crawl(cli, portal, DAYS[0], "-s", "USPTO_RUN_FEEDS=yaml").status == 2


@pytest.mark.parametrize("with_list", [True, False])
def test_a_shorter_correction_loses_no_patent(cli, portal, with_list):
    add_week(portal, 0, with_list=with_list)
    crawl(cli, portal, DAYS[0])
    add_week(portal, 0, "_r1", count=3, title="Mended")
    result = crawl(cli, portal, DAYS[0])
    told = [(record["title"] == "Mended", bool(record["warnings"])) for record in result.records]
    assert (result.status, told) == (0, [(True, False)] * 3 + [(False, True)])
    assert (statuses(cli), read_jsonl(cli.output / "export/patents.jsonl")) == ((0, 0), result.records)


def test_a_gap_stays_while_the_portal_is_down_and_only_new_weeks_are_lost(cli, portal):
    add_week(portal, 0, count=3, with_list=True)
    assert list(crawl(cli, portal, DAYS[0]).missing) == numbers_of(0)[3:]
    for product in ("PTGRXML", "PTBLXML"):
        portal.api_faults[product] = [error(503)] * 5
    down = crawl(cli, portal, BOTH, "-s", "RETRY_TIMES=0", "-O", "feed.jsonl")
    assert (down.status, down.numbers) == (3, numbers_of(0)[:3])
    assert list(down.missing) == [numbers_of(0)[3], f"the week of {DAYS[1]}"]
    portal.url = "http://127.0.0.1:9"
    assert list(crawl(cli, portal, BOTH, run="offline").missing) == list(down.missing)
    assert statuses(cli) == (3, 3)


def test_a_week_is_judged_by_its_files_whatever_a_run_has_said(cli, portal):
    add_week(portal, 0, count=3)
    assert (crawl(cli, portal, DAYS[0]).status, statuses(cli)) == (0, (0, 0))
    name = "ipgb20240109_wk01.zip"
    (cli.output / "weekly-files/127.0.0.1" / name).write_bytes(
        portal.add_front(DAYS[0], [xml4_grant("11865001", DAYS[0], front=True)], numbers_of(0))
    )
    assert statuses(cli) == (3, 3)
    assert cli("merge", cli.output, "-o", "merged").status == 0
    assert cli("export", "-s", "USPTO_OUTPUT_DIR=merged").status == 3


def test_a_kill_in_the_first_request_shows_and_a_failed_start_does_not(cli, portal):
    add_week(portal, 0)
    crawl(cli, portal, DAYS[0])
    assert crawl(cli, portal, BOTH, env=WITH_KEY | {"USPTO_API_KEY": "wrong"}).status == 1
    assert statuses(cli) == (0, 0)

    class Kill(list):
        def pop(self, _):
            process.kill()
            return error(503)

    portal.api_faults["PTGRXML"] = Kill([None])
    cli.finish(process := cli.start(*command(cli, portal, BOTH), env=WITH_KEY))
    del portal.api_faults["PTGRXML"]
    assert crawl(cli, portal, BOTH, env=WITH_KEY | {"USPTO_API_KEY": "wrong"}).status == 1
    assert statuses(cli) == (3, 3)
    add_week(portal, 1)
    assert (crawl(cli, portal, DAYS[1], run="other").status, statuses(cli)) == (0, (0, 0))


def test_feeds_are_not_replaced_by_ones_that_lack_a_week_of_theirs(cli, portal):
    add_week(portal, 0)
    crawl(cli, portal, DAYS[0])
    shutil.rmtree(cli.output / "weekly-files")
    portal.products["PTGRXML"].clear()
    add_week(portal, 1)
    add_week(portal, 2)
    result = crawl(cli, portal, ALL)
    assert (result.status, result.numbers) == (3, numbers_of(0))
    assert crawl(cli, portal, DAYS[1]).numbers == numbers_of(1)


def test_a_gap_stays_when_its_run_s_name_goes_to_another_week(cli, portal):
    add_week(portal, 0, count=3, with_list=True)
    add_week(portal, 1)
    assert [crawl(cli, portal, day).status for day in DAYS[:2]] == [3, 0]
    assert (list(cli("export", folder="export").missing), statuses(cli)) == (numbers_of(0)[3:], (3, 3))
    assert cli("export", "--date", DAYS[1]).status == 0


def test_a_patent_s_own_week_wins_also_when_an_update_brings_it(cli, portal):
    own, later = "1987-11-03", "1987-11-10"
    repeating = [aps_patent("4704901", later), aps_patent("4703901", own, title="A false copy")]
    portal.add("PTGRAPS", "pftaps19871110_wk45.zip", later, repeating)
    crawl(cli, portal, f"{own}..{later}")
    portal.add("PTGRAPS", "pftaps19871103_wk44.zip", own, [aps_patent("4703901", own)])
    records = crawl(cli, portal, f"{own}..{later}").records + cli("export", folder="export").records
    assert [record["title"] for record in records] == [TITLE] * 4


def test_a_patent_that_comes_a_week_late_is_not_missing(cli, portal):
    add_week(portal, 0, count=3, with_list=True)
    late = [xml4_grant(numbers_of(0)[3], DAYS[0]), xml4_grant(numbers_of(1)[0], DAYS[1])]
    portal.add("PTGRXML", "ipg240116.zip", DAYS[1], late)
    result = crawl(cli, portal, BOTH)
    assert (result.status, result.summary["expected"], statuses(cli)) == (0, 5, (0, 0))


@pytest.mark.parametrize(("is_withdrawn", "status"), [(True, 0), (False, 3)])
def test_what_a_reissued_zip_has_lost_is_missing_unless_it_was_withdrawn(cli, portal, is_withdrawn, status):
    add_week(portal, 0)
    crawl(cli, portal, DAYS[0])
    add_week(portal, 0, count=3)
    if is_withdrawn:
        *issued, withdrawn = numbers_of(0)
        portal.add_front(DAYS[0], [xml4_grant(issued[0], DAYS[0], front=True)], issued, [withdrawn])
    result = crawl(cli, portal, DAYS[0])
    assert (result.status, statuses(cli)) == (status, (status, status))
    assert result.numbers == numbers_of(0)[: 4 - is_withdrawn]


def test_a_list_in_doubt_lets_no_patent_go(cli, portal):
    add_week(portal, 0)
    crawl(cli, portal, DAYS[0])
    add_week(portal, 0, "_r1", count=3)
    garbled = {"ipgb20240109lst.txt": "\n".join([*numbers_of(0)[:3], "1186500?"])}
    portal.add("PTBLXML", "ipgb20240109_wk01.zip", DAYS[0], [xml4_grant("11865001", DAYS[0])], garbled)
    assert crawl(cli, portal, DAYS[0]).numbers == numbers_of(0)


def test_an_update_tries_again_for_a_list_that_did_not_come(cli, portal):
    add_week(portal, 0, count=3, with_list=True)
    portal.faults["ipgb20240109_wk01.zip"] = [lambda _: error(500)] * 3
    assert crawl(cli, portal, DAYS[0]).status == 0
    assert list(crawl(cli, portal, DAYS[0]).missing) == numbers_of(0)[3:]


def test_a_correction_that_did_not_come_is_missing_and_holds_up_no_other_week(cli, portal):
    add_week(portal, 0)
    crawl(cli, portal, DAYS[0])
    add_week(portal, 1, title="Mended")
    portal.faults[add_week(portal, 0, "_r1", title="Mended")] = [lambda _: error(500)] * 3
    result = crawl(cli, portal, BOTH)
    assert (result.status, result.numbers, statuses(cli)) == (3, numbers_of(0, 1), (3, 3))
    result = crawl(cli, portal, BOTH)
    assert (result.status, statuses(cli)) == (0, (0, 0))
    assert [record["title"] for record in result.records] == ["Mended"] * 8


def test_a_correction_wins_after_a_merge_though_a_filter_took_little_of_it(cli, portal):
    add_week(portal, 0)
    crawl(cli, portal, DAYS[0], "-s", "USPTO_OUTPUT_DIR=whole")
    add_week(portal, 0, "_r1", title="Mended")
    crawl(cli, portal, DAYS[0], "-s", "USPTO_OUTPUT_DIR=filtered", numbers=numbers_of(0)[0])
    cli("merge", "whole", "filtered", "-o", cli.output)
    assert [record["title"] for record in cli("export", folder="export").records] == ["Mended"] * 4
    assert cli("query", "select count(*) from patents where title = 'Mended'").text.split()[-1] == "4"


def test_feeds_outlast_a_deleted_store_and_failed_crawls(cli, portal):
    add_week(portal, 0)
    crawl(cli, portal, DAYS[0])
    (cli.output / "store.sqlite").unlink()
    for _ in range(2):
        result = crawl(cli, portal, DAYS[0], env=WITH_KEY | {"USPTO_API_KEY": "wrong"})
        assert (result.status, result.numbers) == (1, numbers_of(0))
    assert crawl(cli, portal, DAYS[0]).status == 0


def test_feeds_outlast_a_run_with_other_formats(cli, portal):
    name, _ = add_week(portal, 0), add_week(portal, 1)
    crawl(cli, portal, BOTH)
    (cli.output / "weekly-files/127.0.0.1" / name).unlink()
    del portal.products["PTGRXML"][name]
    crawl(cli, portal, BOTH, "-s", "USPTO_RUN_FEEDS=parquet")
    assert crawl(cli, portal, BOTH).numbers == numbers_of(0, 1)


def test_a_shorter_correction_of_a_year_brings_in_no_other_week(cli, portal):
    days = {"4159541": "1979-07-03", "4159542": "1979-07-03", "4160541": "1979-07-10"}
    patents = [aps_patent(number, day, front=True) for number, day in days.items()]
    for name, count in (("1979.zip", 3), ("1979_r1.zip", 1)):
        portal.add("PTBLAPS", name, "1979-01-02", patents[:count])
        assert crawl(cli, portal, "1979-07-03", parts="front").numbers == ["4159541", "4159542"]


def test_a_selection_that_cannot_fit_stops_before_any_download(cli, portal):
    add_week(portal, 0)
    row, free = portal._row, shutil.disk_usage(cli.folder).free
    portal._row = lambda *values: row(*values) | {"fileSize": free // 3}
    result = crawl(cli, portal, DAYS[0])
    assert (result.status, portal.downloads) == (1, [])
    assert all(
        words in result.text for words in ("USPTO_RUN_FEEDS=) would need", "which fits", "parts=front")
    )


def test_a_link_in_a_body_is_followed_and_kept_secret(cli, portal):
    name = add_week(portal, 0)
    link = f"{portal.file_host}/files/{name}?Expires=1&Signature={SIGNATURE}"
    body = json.dumps(f"Use redirect URL to download: {link}. IMPORTANT: It expires.").replace("&", "\\u0026")
    portal.api_faults[name] = [(200, {}, body.encode())]
    result = crawl(cli, portal, DAYS[0], "-L", "DEBUG")
    written = b"".join(path.read_bytes() for path in cli.folder.rglob("*") if path.is_file())
    assert (result.status, result.numbers, portal.keys_at_the_file_host) == (0, numbers_of(0), [])
    assert SIGNATURE.encode() not in result.text.encode() + written


def test_every_link_counts_against_the_yearly_limit(cli, portal):
    name = add_week(portal, 0)
    portal.faults[name] = [lambda _: error(500)] * 3
    portal.api_faults[name] = [error(500)]
    crawl(cli, portal, DAYS[0])
    with closing(Store(cli.output / "store.sqlite")) as store:
        assert requests_within(store, 60, "127.0.0.1", name) == 2


def test_an_unknown_route_is_no_bad_key_and_a_404_is_asked_again_without_dates(cli, portal):
    add_week(portal, 0)
    portal.api_faults["PTGRXML"] = [error(404)]
    portal.api_faults["PTBLXML"] = [(403, {}, b'{"message":"Missing Authentication Token"}')]
    result = crawl(cli, portal, DAYS[0])
    assert (result.status, result.numbers, "knows no such address" in result.text) == (0, numbers_of(0), True)


def test_a_file_may_take_longer_than_the_timeout_to_start(cli, portal):
    portal.faults[add_week(portal, 0)] = [lambda content: time.sleep(2) or (200, {}, content)]
    assert (crawl(cli, portal, DAYS[0], "-s", "DOWNLOAD_TIMEOUT=1").status, len(portal.downloads)) == (0, 1)


def test_the_copy_of_a_patent_s_own_week_wins(cli):
    (folder := cli.folder / "weeks").mkdir()
    own = aps_patent("4703901", "1987-11-03")
    repeated = aps_patent("4703901", "1987-11-03", title="A longer title, and so a fuller copy")
    for name, body in {
        "19871103_wk44": own,
        "19871110_wk45": aps_patent("4704901", "1987-11-10") + repeated,
    }.items():
        (folder / f"pftaps{name}.zip").write_bytes(zipped({"week.txt": body}))
    titles = [
        [each["title"] for each in result.records]
        for result in (cli.pages(folder), cli("export", folder="export"))
    ]
    assert [*titles, [patent.title for patent in read_patents(folder)]] == [[TITLE] * 2] * 3


@pytest.mark.parametrize(("faulty", "status"), [(2, 0), (60, 3)])
def test_misprints_are_counted_and_too_many_are_a_fault(cli, faulty, status):
    patents = [aps_patent(str(4159541 + at), "1979-07-03") for at in range(100)]
    patents[:faulty] = [body.replace(b"APD  19751219", b"APD  12/1975/19") for body in patents[:faulty]]
    (cli.folder / "week.zip").write_bytes(zipped({"week.txt": b"".join(patents)}))
    result = cli.pages("week.zip", *NO_FEEDS)
    assert (result.status, result.summary["misprints"], result.summary["partial"]) == (status, faulty, 0)


@given(
    st.sets(st.from_regex(r"\A[A-Z]{0,2}[0-9]{1,11}\Z")), st.sets(st.sampled_from(["H1", "H01", "4159541"]))
)
def test_a_set_of_numbers_keeps_them_all(numbers, others):
    packed = NumberSet.from_text(NumberSet(numbers).to_text())
    assert (set(packed), len(packed), packed.has_all(NumberSet(others))) == (
        numbers,
        len(numbers),
        others <= numbers,
    )
