"""The site changes part-way through a crawl."""

import json
import re

import pytest

from tests.cli import content, read_jsonl, rewriting
from tests.crawls.truth import poorer_than_before
from tests.demo.faults import Failure, Faults
from tests.report.samples import read, text

REDESIGNS = ("tables", "order", "dates")  # tests/extractors has these and nine more, without a crawl
IN_ORDER = ("-s", "CONCURRENT_REQUESTS=1")  # so that the same pages always get the new layout


def assert_no_wrong_value(records, portal):
    for record in records:
        patent = portal.catalogue.get(record["number"])
        assert (record["title"], record["issue_date"]) == (patent.title, "1979-07-03")
        assert [party["name"] for party in record["inventors"]] == [party.name for party in patent.inventors]
        assert [party["name"] for party in record["assignees"]] == [party.name for party in patent.assignees]
        assert record["filing_date"] == str(patent.filing_date)
        assert record["application_number"] == patent.application_number
        assert record["abstract"] == patent.abstract
        assert len(record["claims"]) == len(patent.claims)


def learned(records):
    return [record for record in records if record["extractor"].startswith("learned:")]


@pytest.mark.parametrize("redesign", REDESIGNS)
def test_a_redesign_is_learned_within_the_run(cli, small_portal, redesign):
    small_portal.redesign, small_portal.redesign_after = redesign, 12
    result = cli.crawl(small_portal.url, "-O", "x.jsonl", *IN_ORDER)
    assert result.numbers == small_portal.week, result.text
    assert sorted(record["number"] for record in read_jsonl(cli.folder / "x.jsonl")) == small_portal.week
    assert_no_wrong_value(result.records, small_portal)
    assert len(learned(result.records)) == 28
    assert all(record["extractor"] == f"learned:{record['template']}" for record in learned(result.records))
    assert small_portal.requests["page"] == 40
    # Audits and teachers. `dates` prints citations in a form that is not learned, and `order` drops the kind.
    assert 12 <= small_portal.requests["document"] <= (22 if redesign == "tables" else 36)
    assert (result.status, poorer_than_before(result.records, small_portal.catalogue)) == (0, [])


def test_a_key_that_the_layout_dropped_comes_from_the_documents_in_later_crawls_too(cli, small_portal):
    small_portal.redesign = "order"
    cli.crawl(small_portal.url)
    later = cli.crawl(small_portal.url, date="1979-07-10", run="later")
    assert (later.status, poorer_than_before(later.records, small_portal.catalogue)) == (0, [])
    assert len(learned(later.records)) == len(later.records) == 40
    assert cli("export", "--run", "later", "-o", "again").status == 0
    assert [each["kind"] for each in read_jsonl(cli.folder / "again/patents.jsonl")] == [
        each["kind"] for each in later.records
    ]


def test_weak_rules_are_taught_again_by_the_next_crawl(cli, small_portal):
    def contradict_the_pages(path, body):
        """The first teacher shows that the pages name an examiner. No rule can then pass on the others."""
        if "searchWith" in path:  # or the rows would show the documents to be at fault
            return body.replace(b'"primaryExaminer"', b'"unused"')
        if "/highlight/" in path and small_portal.week[5] in path:
            return 404, b""  # so that one record rests on the rules alone
        if "/highlight/" in path and "4159541" not in path:
            return json.dumps(json.loads(body) | {"primaryExaminer": None}).encode()
        return body

    small_portal.redesign = "tables"
    with rewriting(small_portal, contradict_the_pages) as proxy:
        weak = cli.crawl(proxy.url, *IN_ORDER, numbers=",".join(small_portal.week[:6]), run="trial")
    assert "primary_examiner" in weak.summary["repairs"][0]["lacking"]
    following = cli.crawl(small_portal.url, *IN_ORDER, date="1979-07-10")
    assert "primary_examiner" in following.summary["repairs"][0]["learned"]
    assert all(record["primary_examiner"] for record in following.records)
    assert {record["routed_by"] for record in learned(following.records)} == {"model"}
    assert (following.status, following.summary["partial"]) == (0, 0), following.summary["repairs"]

    completed = cli.crawl(small_portal.url, date="1979-07-10", details="json")
    assert completed.status == 0, completed.text
    told = [
        text(read(each.folder / "report.html").get_element_by_id("repairs")) for each in (weak, completed)
    ]
    assert re.search("^The layout changed .* this crawl learned .* Distrust [^.]*primary_examiner", told[0])
    assert re.search("^The layout changed 40 records .* an earlier crawl learned .* Learned number", told[1])
    assert content(cli("export", "--run", "run", folder="export").records) == content(completed.records)


def test_a_new_skin_only_makes_a_new_template(cli, small_portal):
    cli.crawl(small_portal.url)
    small_portal.redesign = "skin"
    result = cli.crawl(small_portal.url, date="1979-07-10")
    assert (result.status, small_portal.requests["document"], result.summary["repairs"]) == (0, 4, [])
    assert {record["extractor"] for record in result.records} == {"ppubs"}
    assert result.summary["templates"] == {"t2": 40}
    assert "Template t2 is new" in result.summary["changes"][-1]


@pytest.mark.parametrize("teachers_come", [True, False])
def test_a_renamed_label_never_goes_quietly_blank(cli, small_portal, teachers_come):
    pages = []

    def rename(path, body):
        pages.extend([path] * ("/html/" in path))
        return body.replace(b"Assignee:", b"Owned by:") if len(pages) > 10 else body

    small_portal.faults = Faults(failures=[] if teachers_come else [Failure("404", on="document")])
    with rewriting(small_portal, rename) as proxy:
        result = cli.crawl(proxy.url)
    assert result.numbers == small_portal.week
    if teachers_come:
        assert result.status == 0, result.text
        assert_no_wrong_value(result.records, small_portal)
    else:
        owned = [
            record for record in result.records if small_portal.catalogue.get(record["number"]).assignees
        ]
        assert result.status == 3
        assert all(record["assignees"] or "'Owned by:'" in " ".join(record["warnings"]) for record in owned)


def test_a_body_that_breaks_off_before_a_gateways_page_is_fetched_again(cli, small_portal):
    broken = set()

    def break_once(path, body):
        if "/html/" not in path or path in broken or len(broken) >= 3:
            return body
        broken.add(path)
        return body[: body.index(b">Claims<") + 60] + b"<html><body><h1>502 Bad Gateway</h1></body></html>"

    with rewriting(small_portal, break_once) as proxy:
        result = cli.crawl(proxy.url)
    assert (result.status, small_portal.requests["page"]) == (0, 43), result.text
    assert {record["extractor"] for record in result.records} == {"ppubs"}
    assert_no_wrong_value(result.records, small_portal)


def test_what_cannot_be_learned_falls_back_to_json_and_then_is_missing(cli, small_portal):
    def scramble(path, body):
        number = next((n for n in small_portal.week if n.lstrip("P0") in path), None)
        return f"<html><body><p>Image of {number}</p></body></html>".encode() if "/html/" in path else body

    small_portal.faults = Faults(failures=[Failure("404", on="document", numbers=small_portal.week[:1])])
    with rewriting(small_portal, scramble) as proxy:
        result = cli.crawl(proxy.url)
    assert (result.status, list(result.missing)) == (3, small_portal.week[:1])
    assert {record["extractor"] for record in result.records} == {"ppubs-json"}
    assert_no_wrong_value(result.records, small_portal)
    assert [repair["repaired"] for repair in result.summary["repairs"]] == [False]
    assert small_portal.requests["page"] == 40


def test_a_field_that_the_pages_no_longer_print_comes_from_the_documents(cli, small_portal):
    def without_examiners(path, body):
        return re.sub(rb"(?s)<p>\s*<em>Primary Examiner.*?</p>", b"", body) if "/html/" in path else body

    with rewriting(small_portal, without_examiners) as proxy:
        result = cli.crawl(proxy.url)
    assert (result.status, small_portal.requests["page"]) == (0, 40)
    assert all(record["primary_examiner"] for record in result.records)


def test_the_documents_give_the_members_that_were_never_learned(cli, small_portal):
    def only_cited_numbers(path, body):
        return re.sub(rb"(\d{7}), [^<]*, \d\d/\d{4}", rb"\1", body) if "/html/" in path else body

    small_portal.redesign = "tables"
    with rewriting(small_portal, only_cited_numbers) as proxy:
        result = cli.crawl(proxy.url, *IN_ORDER, limit=14, details="json")
    assert (result.status, len(learned(result.records))) == (0, 14), result.text
    for record in result.records:
        cited = small_portal.catalogue.get(record["number"]).us_citations
        assert [each["name"] for each in record["us_citations"]] == [each.name for each in cited]
        assert not any("not learned" in warning for warning in record["warnings"])


@pytest.mark.parametrize("documents", [40, 15])
def test_a_field_that_a_new_layout_drops_comes_from_the_documents(cli, small_portal, documents):
    def without_abstracts(path, body):
        if "/highlight/" in path and small_portal.requests["document"] > documents:
            return 404, b""
        return re.sub(rb"(?s)<tr>\s*<t[hd][^>]*>In brief<.*?</tr>", b"", body) if "/html/" in path else body

    small_portal.redesign = "tables"
    with rewriting(small_portal, without_abstracts) as proxy:
        result = cli.crawl(proxy.url, *IN_ORDER)
    exported = cli("export", folder="export")
    assert content(exported.records) == content(result.records)
    assert result.status == exported.status == (0 if documents == 40 else 3), result.text
    whole = [each for each in result.records if not any(w.startswith("partial:") for w in each["warnings"])]
    assert len(whole) == len(learned(whole)) == documents
    assert_no_wrong_value(whole, small_portal)
