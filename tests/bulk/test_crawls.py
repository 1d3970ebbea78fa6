"""Whole crawls of weekly files: what is selected, how it is proven, and what other commands make of it."""

import shutil

from tests.bulk.invented import aps_patent, number_list, xml4_application, xml4_grant, zipped
from tests.bulk.portal import crawl
from tests.cli import DAY, Cli, read_csv, read_jsonl, serving

WEEK, NEXT_WEEK = "2024-01-09", "2024-01-16"
NUMBERS = ["11865001", "11865002", "11865003", "D1010001"]


def grants(numbers=NUMBERS, day=WEEK, **values):
    return [xml4_grant(number, day, **values) for number in numbers]


def exported(cli, *arguments):
    result = cli("export", *arguments, "-o", "exported")
    return result.status, read_jsonl(cli.folder / "exported" / "patents.jsonl")


def test_every_listed_number_is_a_record_withdrawn_or_missing(cli, portal):
    broken = xml4_grant("11865005", WEEK).replace(b"</claims>", b"<claims")
    portal.add("PTGRXML", "ipg240109.zip", WEEK, [*grants()[:2], broken, *grants()[2:]])
    portal.add_front(WEEK, grants(front=True), [*NUMBERS, "11865005", "11865006"], withdrawn=["11865004"])
    result = crawl(cli, portal, f"{WEEK}..{NEXT_WEEK}")
    assert (result.status, result.numbers, result.summary["withdrawn"]) == (3, NUMBERS, ["11865004"])
    assert list(result.missing) == ["11865005", "11865006", f"the week of {NEXT_WEEK}"]
    assert result.missing["11865005"].startswith("document 3 of ipg240109.zip")
    assert result.summary["weeks"] == [{"date": WEEK, "file": "ipg240109.zip", "documents": 5, "listed": 7}]
    assert "11865006" in (result.folder / "report.html").read_text(encoding="utf-8")


def test_a_correction_takes_over_and_front_pages_yield_to_full_text(cli, portal):
    portal.add_front(WEEK, grants(front=True), NUMBERS)
    front = crawl(cli, portal, WEEK, parts="front")
    assert (front.status, front.numbers, front.summary["partial"], front.summary["warnings"]) == (
        0,
        NUMBERS,
        0,
        [],
    )
    assert not any(record["claims"] or record["description"] for record in front.records)
    assert "no claims or description: 4 patents" in cli("export").text
    portal.add("PTGRXML", "ipg240109.zip", WEEK, grants(NUMBERS[:3], title="First"))
    assert list(crawl(cli, portal, WEEK, run="full").missing) == NUMBERS[3:]
    assert list(cli("export", folder="export").missing) == NUMBERS[3:]  # its front page does not make it good
    portal.add("PTGRXML", "ipg240109_r2.zip", WEEK, grants(title="Third"))
    portal.add("PTGRXML", "ipg240109_r1.zip", WEEK, grants(title="Second"))
    result = crawl(cli, portal, WEEK, numbers=NUMBERS[0])
    assert (result.status, {record["title"] for record in result.records}) == (0, {"Third"})
    assert portal.fetched == ["ipgb20240109_wk01.zip", "ipg240109.zip", "ipg240109_r2.zip"]
    shutil.rmtree(cli.output / "cache")
    status, records = exported(cli)
    assert (status, [(r["title"], bool(r["claims"])) for r in records]) == (0, [("Third", True)] * 4)


def test_an_odd_report_or_an_archive_in_the_zip_hides_no_loss(cli, portal):
    lst, _ = number_list(NUMBERS, WEEK)
    lists = {"ipgb20240109lst.txt": lst, "ipgb20240109rpt.txt": b"A report in another form"}
    portal.add("PTBLXML", "ipgb20240109_wk02.zip", WEEK, grants(front=True), lists)
    portal.add("PTGRXML", "ipg240109.zip", WEEK, grants()[1:])
    rest = {"rest.zip": zipped({"rest.xml": xml4_grant("11872002", NEXT_WEEK)})}
    portal.add("PTGRXML", "ipg240116.zip", NEXT_WEEK, grants(["11872001"], NEXT_WEEK), rest)
    result = crawl(cli, portal, f"{WEEK}..{NEXT_WEEK}")
    assert (result.status, list(result.missing)) == (3, [NUMBERS[0], f"the week of {NEXT_WEEK}"])
    assert "may have been withdrawn" in result.missing[NUMBERS[0]]
    assert "rest.zip" in result.missing[f"the week of {NEXT_WEEK}"]


def test_a_patent_that_a_correction_damaged_stays_and_says_so(cli, portal):
    portal.add("PTGRXML", "ipg240109.zip", WEEK, grants())
    assert crawl(cli, portal, WEEK).status == 0
    first, *others = grants()
    portal.add("PTGRXML", "ipg240109_r1.zip", WEEK, [first.replace(b"</claims>", b"<claims"), *others])
    assert crawl(cli, portal, WEEK, numbers=NUMBERS[1]).status == 0
    status, records = exported(cli)
    assert (status, [record["number"] for record in records]) == (0, NUMBERS)
    assert ["ipg240109_r1.zip does not give it" in str(r["warnings"]) for r in records] == [
        True,
        *[False] * 3,
    ]


def test_filters_select_within_the_weeks(cli, portal):
    cited = (
        "<us-references-cited><us-citation><patcit><document-id><country>US</country>"
        "<doc-number>2015/0342550</doc-number></document-id></patcit></us-citation></us-references-cited>"
    )
    documents = [
        xml4_grant("11865001", WEEK, assignee="Société Optique", cpc="G02B13/004", inventor="Roe; Jo"),
        xml4_grant("11865002", WEEK, assignee="Société Optique", cpc="G02C1/00", inventor="Roe; Jo"),
        xml4_grant("11865003", WEEK, assignee="Other", cpc="G02B1/00", inventor="Roe; Jo"),
        xml4_grant("11865004", WEEK, assignee="Société Optique", cpc="G02B1/00", more=cited),
    ]
    portal.add("PTGRXML", "ipg240109.zip", WEEK, documents)
    result = crawl(cli, portal, WEEK, assignee="nobody|societe optique", cpc="A63B,G02B", inventor="Jo Roe")
    assert (result.status, result.numbers) == (0, ["11865001"])
    result = crawl(cli, portal, WEEK, cites="4159541,US20150342550A1", run="citing")
    assert (result.status, result.numbers) == (0, ["11865004"])
    (cli.folder / "list.txt").write_text("11865003\n11865009\n")
    result = crawl(cli, portal, WEEK, numbers="list.txt", run="numbers")
    assert (result.status, result.numbers, list(result.missing)) == (3, ["11865003"], ["11865009"])
    assert [row["status"] for row in read_csv(result.folder / "numbers.csv")] == ["found", "missing"]
    result = crawl(cli, portal, WEEK, limit=2, run="trial")
    assert (result.status, len(result.numbers), result.summary["limited"]) == (0, 2, True)


def test_a_filter_does_not_pass_over_a_document_that_lost_its_assignee(cli, portal):
    whole, cut, miscounted = (aps_patent(n, str(DAY)) for n in ("4159541", "4159542", "4159543"))
    documents = [whole, cut.partition(b"ASSG")[0], miscounted.replace(b"NCL  ", b"NCL  1")]
    portal.add("PTGRAPS", "pftaps19790703_wk27.zip", str(DAY), documents)
    result = crawl(cli, portal, DAY, assignee="Nobody")
    assert (result.status, result.numbers, list(result.missing)) == (3, [], ["4159542"])


def test_a_week_without_cpc_classes_does_not_answer_none_found(cli, portal):
    portal.add("PTGRXML", "ipg240109.zip", WEEK, grants(cpc=None))
    result = crawl(cli, portal, WEEK, cpc="G02B")
    assert result.status == 3
    assert "no CPC classes" in result.missing[f"the week of {WEEK}"]


def test_applications_come_on_thursdays(cli, portal):
    day, numbers = "2024-05-16", ["20240155001", "20240155002"]
    portal.add("APPXML", "ipa240516.zip", day, [xml4_application(number, day) for number in numbers])
    result = crawl(cli, portal, "2024-05-13..2024-05-19", documents="applications")
    assert (result.status, result.numbers) == (0, numbers)
    assert {record["publication_date"] for record in result.records} == {day}


def test_a_yearly_file_gives_only_the_weeks_asked_for(cli, portal):
    days = {"4159541": "1979-07-03", "4160301": "1979-07-10", "4161001": "1979-07-17"}
    portal.add("PTBLAPS", "1979.zip", "1979-01-02", [aps_patent(*pair, front=True) for pair in days.items()])
    result = crawl(cli, portal, "1979-07-10..1979-07-24", parts="front")
    assert (result.numbers, list(result.missing)) == (["4160301", "4161001"], ["the week of 1979-07-24"])
    assert portal.fetched == ["1979.zip"]


def test_a_patent_from_two_sources_is_exported_once_after_a_merge(cli, portal, small_portal, tmp_path):
    shared, own = small_portal.week[0], "4199999"
    portal.add(
        "PTGRAPS", "pftaps19790703_wk27.zip", str(DAY), [aps_patent(n, str(DAY)) for n in (shared, own)]
    )
    (tmp_path / "node").mkdir()
    node = Cli(tmp_path / "node")
    assert crawl(node, portal, DAY).status == cli.crawl(small_portal.url).status == 0
    assert cli("merge", node.output).status == 0
    shutil.rmtree(node.output)
    status, records = exported(cli)
    assert (status, sorted(record["number"] for record in records)) == (0, sorted([*small_portal.week, own]))


def test_files_on_disk_need_no_key_and_outlive_their_originals(cli, portal):
    (folder := cli.folder / "weeks").mkdir()
    (folder / "renamed.zip").write_bytes(portal.add("PTGRXML", "ipg240109.zip", WEEK, grants()))
    (folder / "ipgb20240109_wk02.zip").write_bytes(portal.add_front(WEEK, grants(front=True), NUMBERS))
    (folder / "no-suffix").write_bytes(aps_patent("4159541", str(DAY)))
    result = cli.pages(folder)
    assert (result.status, result.numbers) == (0, sorted([*NUMBERS, "4159541"]))
    assert all(record["claims"] for record in result.records)
    (folder / "cut.zip").write_bytes((folder / "renamed.zip").read_bytes()[:-200])
    damaged = cli.pages(folder)
    assert (damaged.status, list(damaged.missing)) == (3, ["cut.zip"])
    assert [row["status"] for row in read_csv(damaged.folder / "files.csv")].count("duplicate") == 4
    shutil.rmtree(folder)
    assert exported(cli) == (3, damaged.records)


def test_a_block_at_ppubs_prints_the_bulk_command(cli):
    with serving(lambda request: (403, {}, b"Forbidden")) as server:
        result = cli.crawl(server.url, date=WEEK, assignee="Peg Works")
    assert result.status == 1
    assert f"scrapy crawl uspto -a date={WEEK} -a assignee='Peg Works' -a source=bulk" in result.text


def test_a_saved_correction_wins_though_it_is_shorter_and_an_empty_week_fails(cli):
    (folder := cli.folder / "weeks").mkdir()
    for name, title in {"ipg240109.xml": "A peg that folds flat", "ipg240109_r1.xml": "Peg"}.items():
        (folder / name).write_bytes(b"".join(grants(title=title)))
    (folder / "ipg240116.xml").touch()
    result = cli.pages(folder)
    assert ({record["title"] for record in result.records}, list(result.missing)) == (
        {"Peg"},
        ["ipg240116.xml"],
    )
