"""The columns for researchers, on invented patents and invented tables in PatentsView's form."""

import csv
import io

import pytest

from tests.bulk.invented import aps_patent, xml4_application, xml4_grant, zipped
from tests.bulk.portal import SIGNATURE, WITH_KEY, bulk_portal
from tests.cli import ENVIRONMENT, ROOT, read_csv
from tests.query.shelf import NEXT_WEEK, WEEK, citing
from usptotempl import connect
from usptotempl.patents.query.plain_text import plain
from usptotempl.patents.sources.patentsview import ASSIGNEES, CLASSES, INVENTORS

pytestmark = pytest.mark.filterwarnings("ignore:(Incomplete|PatentsView|Front page):UserWarning")


def document(number, date="20200102", country="US"):
    inner = f"<country>{country}</country><doc-number>{number}</doc-number><date>{date}</date>"
    return f"<document-id>{inner}</document-id>"


def related(*parts):
    return f"<us-related-documents>{''.join(parts)}</us-related-documents>"


def published(number):
    return f"<related-publication>{document(number)}</related-publication>"


def parent(number, date, relation="continuation"):
    return f"<{relation}><relation><parent-doc>{document(number, date)}</parent-doc></relation></{relation}>"


def filed_as(body, number, date="20000310"):
    start, end = body.index(b"<application-reference"), body.index(b"</application-reference>")
    return body[:start] + f"<application-reference>{document(number, date)}".encode() + body[end:]


def ask(cli, documents, sql):
    (cli.folder / "week.xml").write_bytes(b"".join(documents))
    assert cli.pages("week.xml").status == 0
    return connect(cli.output).sql(sql).fetchall()


def test_a_citation_of_a_publication_counts_once_for_its_grant(cli):
    documents = [
        filed_as(xml4_grant("11865001", WEEK, more=related(published("20200000001"))), "16000001"),
        filed_as(xml4_grant("11865002", WEEK), "16000002"),
        filed_as(xml4_application("20200000002", "2020-01-02"), "16000002"),
        filed_as(xml4_application("20200000003", "2020-01-02"), "16000003"),
        xml4_grant("11870001", NEXT_WEEK, more=citing("2020/0000001", "11865001", "2020/0000002")),
        xml4_grant("11870002", NEXT_WEEK, more=citing("2020/0000001", "2020/0000003", "9000000")),
    ]
    rows = ask(
        cli, documents, "select number, cited_by_count, granted_as from patents where cited_by_count > 0"
    )
    assert sorted(rows) == [
        ("11865001", 2, None),
        ("11865002", 1, None),
        ("20200000002", 1, "11865002"),
        ("20200000003", 1, None),
    ]
    cited = connect(cli.output).sql("select cited_patent from citations order by number, position").fetchall()
    assert [each for (each,) in cited] == ["11865001", "11865001", "11865002", "11865001", None, "9000000"]


def test_a_misprinted_citation_is_no_grant(cli):
    documents = [xml4_grant("11865001", WEEK, more=citing("19790703", "0000000", "JP123456", "D252199"))]
    rows = ask(cli, documents, "select cited_patent from citations order by position")
    assert rows == [(None,), (None,), (None,), ("D252199",)]


def test_a_family_is_followed_through_the_parents_that_are_held(cli):
    parents = {
        "10000001": [],
        "11000002": [parent("10000001", "20000310")],
        "12000003": [parent("11000002", "20050101", "division")],  # it does not name its grandparent
        "12000004": [parent("09000009", "19990101"), parent("12000003", "20090101")],
        "12000005": [parent("12000006", "20090101")],  # a misprint makes a circle
        "12000006": [parent("12000005", "20080101")],
    }
    documents = [
        filed_as(xml4_grant(f"1186500{at}", WEEK, more=related(*named)), number)
        for at, (number, named) in enumerate(parents.items())
    ]
    rows = ask(cli, documents, "select family from patents order by number")
    assert [each for (each,) in rows[:4]] == ["10/000001"] * 3 + ["09/000009"]
    view = connect(cli.output).sql("from related_applications where number = '11865002'").fetchall()
    assert view == [("11865002", 1, "division", "11/000002", "2005-01-01", None)]


def test_an_old_grant_s_parent_is_known_without_its_series(cli):
    first = aps_patent("4159541", "1979-07-03")
    serial = first.partition(b"APN  ")[2][:6].decode()
    named = "RLAP\nCOD  74\nAPN  {}\nAPD  {}\n".format
    later = [
        aps_patent(number, "1989-07-04", more=named(serial, date)).replace(b"SRC  5", b"SRC  %d" % series)
        for number, date, series in (("4859541", "19751219", 6), ("4859542", "19851219", 7))
    ]
    rows = ask(cli, [first, *later], "select family from patents order by number")
    assert rows == [(f"05/{serial}",), (f"05/{serial}",), (f"{serial} (1985)",)]


def test_one_application_is_one_family_however_it_is_spelled(cli):
    parents = [
        ("PCT/JP03/01234", "20030205"),
        ("PCT/JP2003/001234", "20030205"),
        ("PCT/US05/01234", "20050114"),
        ("PCT/US2005/001234", "20050114"),
        ("702504", "19910520"),  # abandoned, so no record is its own
        ("07702504", "19910520"),
    ]
    documents = [
        filed_as(xml4_grant(f"1186500{at}", WEEK, more=related(parent(*named))), f"1600000{at}", "20200102")
        for at, named in enumerate(parents)
    ]
    rows = ask(cli, documents, "select family, count(*) from patents group by 1 order by 1")
    assert rows == [("07/702504", 2), ("PCT/JP03/01234", 2), ("PCT/US2005/001234", 2)]


def test_old_designs_with_one_serial_are_two_families(cli):
    later = aps_patent("D292199", "1987-10-06").replace(b"APD  1975", b"APD  1985")
    rows = ask(
        cli, [aps_patent("D252199", "1979-07-03"), later], "select family from patents order by number"
    )
    assert rows == [("862033 (1975)",), ("862033 (1985)",)]


def test_an_application_that_a_sentence_calls_related_is_no_parent(cli):
    page = (ROOT / "tests/extractors/pages/ppubs.html").read_text("utf-8")
    start, end = page.index("division parent-doc"), page.index("62000007 20140602") + 17
    told = (
        "This is a division of Ser. No. 14/000,005, filed Jun. 1, 2015. "
        "It is related to Ser. No. 13/000,009, filed May 1, 2012."
    )
    (cli.folder / "page.html").write_text(page[:start] + told + page[end:], "utf-8")
    assert cli.pages("page.html").status == 0
    sql = "select family, len(related_applications) from patents"
    assert connect(cli.output).sql(sql).fetchall() == [("14/000005", 2)]


def test_pendency_starts_when_the_case_came_to_the_office(cli):
    def pct(number, filed, entered):
        stage = f"<us-371c124-date><date>{entered}</date></us-371c124-date>" * bool(entered)
        more = f"<pct-or-regional-filing-data>{document('PCT/GB2021/000001', '20210109')}{stage}"
        return filed_as(
            xml4_grant(number, WEEK, more=f"{more}</pct-or-regional-filing-data>"), "17000001", filed
        )

    stage_only = related(parent("PCT/GB2021/000001", "20210109", "a-371-of-international"))
    documents = [
        filed_as(xml4_grant("11865001", WEEK), "17000002", "20230109"),
        pct("11865002", "20210109", "20230109"),
        pct("11865003", "20230109", ""),
        pct("11865004", "20210109", ""),
        filed_as(xml4_grant("11865005", WEEK, more=stage_only), "17000003", "20210109"),
        pct("RE49001", "20230109", "20220109"),  # the stage is that of the patent which it reissues
    ]
    rows = ask(cli, documents, "select pendency_days from patents order by number")
    assert [days for (days,) in rows] == [365, 365, 365, None, None, 365]


def test_claims_are_counted_as_stated_or_in_force(cli):
    documents = [xml4_application("20200000001", "2020-01-02", claims=["1.-3. (canceled)", "4. A peg."])]
    assert ask(cli, documents, "select claim_count from patents") == [(1,)]
    (cli.folder / "ipgb20240109.xml").write_bytes(xml4_grant("11865001", WEEK, front=True))
    assert read_csv(cli.pages("ipgb20240109.xml").folder / "patents.csv")[0]["claim_count"] == "2"


def test_plain_folds_the_spellings(shelf):
    sql = "select plain(unnest(['CO.sub.2 .alpha.', 'CO₂ α', null]))"
    assert shelf.ask(sql) == [("CO2 α",), ("CO2 α",), (None,)]
    old, new = "H.sub.2 SO.sub.4 in H.sub.2 O, 1/2 5'-end", "H.sub.2SO.sub.4 in H.sub.2O, ½ 5′-end"
    assert {plain(old), plain(new)} == {"H2SO4 in H2O, 1/2 5'-end"}
    assert plain("CO.sub.2 Sensor of TiO.sub.2 CVD") == "CO2 Sensor of TiO2 CVD"


def table_zip(table, *rows, without=None):
    """In another order than ours, and with a further column."""
    headings = [each for each in ("more", *table.columns) if each != without]
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", quoting=csv.QUOTE_ALL)
    writer.writerows(
        row[: len(headings)][::-1] for row in [headings, *(['a "b"\nc', *each] for each in rows)]
    )
    return zipped({f"{table.name}.tsv": text.getvalue().encode()})


TABLES = {
    INVENTORS.zip_name: table_zip(
        INVENTORS,
        ("11865001", "in-1", "José", "Ibáñez"),
        ("11865002", "in-2", "Anne", "Bell"),
        ("11865003", "in-3", "Jae Min", "Kim"),
        ("11865003", "in-4", "Jae Hyun", "Kim"),
        ("11865004", "in-5", "Jo B.", "Roe"),
    ),
    ASSIGNEES.zip_name: table_zip(
        ASSIGNEES,
        ("11865001", "as-1", "PEG WORKS INCORPORATED", "", ""),
        ("11865002", "as-2", "Reel Works, Inc.", "", ""),
        ("11865003", "as-3", "Peg Works GmbH", "", ""),
        ("11865004", "as-4", "", "Jo", "Roe"),
    ),
    CLASSES.zip_name: table_zip(
        CLASSES, ("11865001", "0", "Y02E10/50"), ("11865004", "1", "A63B1/00"), ("5", "0", "B01D1/00")
    ),
}
PEOPLE = {
    "11865001": {"inventor": "Ibanez, Jr.; Jose A."},
    "11865002": {"inventor": "Bell; Ann"},
    "11865003": {"inventor": "Kim; Jae Hyun"},
    "11865004": {"inventor": "Roe; Jo A.", "assignee": "Roe; Jo A."},
    "11865005": {},
}
IDS = "select inventor_id, assignee_id from inventors join assignees using (number) order by number"
AGREEING = [("in-1", "as-1"), (None, None), ("in-4", None), (None, "as-4"), (None, None)]


def test_an_id_is_given_only_where_the_patent_and_the_name_agree(cli):
    documents = [xml4_grant(number, WEEK, **values) for number, values in PEOPLE.items()]
    assert ask(cli, documents, IDS) == [(None, None)] * 5
    (folder := cli.output / "patentsview").mkdir()
    for name, content in TABLES.items():
        (folder / name).write_bytes(content)
    with pytest.warns(UserWarning, match="end with patent 11865004.*2024-01-09.*classes: 1"):
        connection = connect(cli.output)
    assert connection.sql(IDS).fetchall() == AGREEING
    current = "select number, position, code, subclass from classes where scheme = 'cpc_current' order by 1"
    assert connection.sql(current).fetchall() == [
        ("11865001", 1, "Y02E10/50", "Y02E"),
        ("11865004", 2, "A63B1/00", "A63B"),
    ]
    assert cli("enrich", env=ENVIRONMENT | {"USPTO_API_KEY": ""}).status == 0

    for content, cause in (
        (table_zip(INVENTORS, without="inventor_id"), "has no column inventor_id"),
        (TABLES[INVENTORS.zip_name][:-30], "cannot be read"),
        (table_zip(INVENTORS), "cannot be read"),
    ):
        (folder / INVENTORS.zip_name).write_bytes(content)
        with pytest.raises(ValueError, match=cause):
            connect(cli.output)


def test_two_people_do_not_share_the_id_of_one(cli):
    def second(body, first):
        name = f"<last-name>Kim</last-name><first-name>{first}</first-name>"
        return body.replace(b"</inventors>", f"<inventor>{name}</inventor></inventors>".encode())

    (folder := cli.output / "patentsview").mkdir(parents=True)
    rows = [
        ("11865001", "in-1", "Jae", "Kim"),
        ("11865001", "in-2", "Jaehyun", "Kim"),
        ("11865002", "in-3", "Jae Min", "Kim"),
        ("11865002", "in-4", "Jae Hyun", "Kim"),
    ]
    (folder / INVENTORS.zip_name).write_bytes(table_zip(INVENTORS, *rows))
    documents = [
        second(xml4_grant(number, WEEK, inventor="Kim; Jae Min"), "Jae Hyun")
        for number in ("11865001", "11865002")
    ]
    ids = ask(cli, documents, "select inventor_id from inventors order by number, position")
    assert ids == [(None,), (None,), ("in-3",), ("in-4",)]


def test_enrich_fetches_each_table_once_and_again_when_it_changes(cli):
    with bulk_portal() as portal:
        portal.products["PVGPATDIS"] = {name: ("2025-12-31", content) for name, content in TABLES.items()}
        portal.faults[CLASSES.zip_name] = [lambda content: (200, {}, content[:60] + b"x" + content[61:])]
        command = ("enrich", "-s", f"USPTO_BASE_URL={portal.url}", "-L", "DEBUG")
        first = cli(*command, env=WITH_KEY)
        assert (first.status, SIGNATURE in first.text, len(portal.downloads)) == (0, False, 4), first.text
        del portal.products["PVGPATDIS"][ASSIGNEES.zip_name]
        portal.products["PVGPATDIS"][CLASSES.zip_name] = (
            "2026-03-31",
            table_zip(CLASSES, ("7", "0", "A01B1/00")),
        )
        second = cli(*command, env=WITH_KEY)
        assert (second.status, portal.fetched[4:], "lists no such file" in second.text) == (
            3,
            [CLASSES.zip_name],
            True,
        )
        refused = cli(*command, "-s", "USPTO_OUTPUT_DIR=other", env=ENVIRONMENT | {"USPTO_API_KEY": ""})
        assert (refused.status, "data.uspto.gov/myodp" in refused.text) == (2, True)
    assert (
        ask(cli, [xml4_grant(number, WEEK, **values) for number, values in PEOPLE.items()], IDS) == AGREEING
    )
