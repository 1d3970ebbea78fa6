"""The service's own rows, documents and totals are set against what the crawl read."""

import gzip
import json
import re
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from tests.cli import content, read_jsonl, rewriting
from tests.crawls.test_repair import assert_no_wrong_value
from tests.demo.faults import Failure, Faults
from usptotempl.common.compression import zstd


def a_day_late(path, body):
    """Pages that read well and are wrong: each filing date moves to the 28th."""

    def moved(match):
        return match[1] + datetime.strptime(match[2].decode(), "%B %d, %Y").strftime("%B 28, %Y").encode()

    return (
        re.sub(rb"(?s)(Filed.*?)([A-Z][a-z]+ \d+, \d{4})", moved, body, count=1) if "/html/" in path else body
    )


def with_bare_rows(path, body):
    """The same, where only the JSON documents can tell."""
    if "searchWithBeFamily" in path:
        reply = json.loads(body)
        return json.dumps(reply | {"patents": [{"guid": row["guid"]} for row in reply["patents"]]}).encode()
    return a_day_late(path, body)


def is_marked(record):
    return any(warning.startswith("partial: ") for warning in record["warnings"])


def test_a_row_marks_a_wrong_value_and_the_next_healthy_run_mends_it(cli, small_portal):
    small_portal.faults = Faults(failures=[Failure("404", on="document")])
    with rewriting(small_portal, a_day_late) as proxy:
        result = cli.crawl(proxy.url)
    assert (result.status, result.numbers) == (3, small_portal.week)
    assert_no_wrong_value([record for record in result.records if not is_marked(record)], small_portal)
    assert content(cli("export", folder="export").records) == content(result.records)
    small_portal.faults = Faults()
    healthy = cli.crawl(small_portal.url)
    assert (healthy.status, {record["extractor"] for record in healthy.records}) == (0, {"ppubs"})
    assert_no_wrong_value(healthy.records, small_portal)


@pytest.mark.parametrize("arguments", [{}, {"details": "json"}])
def test_documents_put_right_what_no_row_can(cli, small_portal, arguments):
    with rewriting(small_portal, with_bare_rows) as proxy:
        result = cli.crawl(proxy.url, **arguments)
    assert (result.status, result.numbers, len(result.summary["repairs"])) == (0, small_portal.week, 1)
    assert_no_wrong_value(result.records, small_portal)
    assert_no_wrong_value(cli("export", folder="export").records, small_portal)


def test_a_failed_audit_puts_unchecked_pages_in_doubt_in_every_feed(cli, small_portal):
    small_portal.faults = Faults(failures=[Failure("404", on="document", numbers=small_portal.week[5:8])])
    with rewriting(small_portal, with_bare_rows) as proxy:
        result = cli.crawl(proxy.url, "-O", "feed.jsonl")
    assert [record["number"] for record in result.records if is_marked(record)] == small_portal.week[5:8]
    assert (result.status, read_jsonl(cli.folder / "feed.jsonl")) == (3, result.records)
    assert cli("export", folder="export").summary["partial"] == 3


def one_claim_only(path, body):
    """A loss that neither the page nor its row can show."""
    return re.sub(rb"(?s)(>Claims<.*?)<br />2\. .*?</p>", rb"\1</p>", body) if "/html/" in path else body


def test_doubt_lasts_until_a_page_is_checked_and_no_longer(cli, small_portal):
    week = small_portal.week[:6]
    with rewriting(small_portal, one_claim_only) as proxy:
        small_portal.faults = Faults(failures=[Failure("404", on="document")])
        assert cli.crawl(proxy.url, numbers=",".join(week)).summary["audited"] == 0
        small_portal.faults = Faults(failures=[Failure("404", on="document", numbers=week[1:3])])
        for arguments in ({}, {"details": "json"}):  # the audit is made up for; then the pages come anew
            result = cli.crawl(proxy.url, numbers=",".join(week), **arguments)
            assert [record["number"] for record in result.records if is_marked(record)] == week[1:3]
    small_portal.faults = Faults()
    healthy = cli.crawl(small_portal.url, numbers=",".join(week))
    assert healthy.status == 0
    assert_no_wrong_value(healthy.records, small_portal)


def test_a_wrong_document_is_not_kept_for_ever(cli, small_portal):
    def padded(path, body):
        is_document = "/highlight/" in path
        return (
            json.dumps(json.loads(body) | {"abstractHtml": "Long. " * 900}).encode() if is_document else body
        )

    with rewriting(small_portal, padded) as proxy:
        cli.crawl(proxy.url, limit=2)
    assert_no_wrong_value(cli.crawl(small_portal.url, limit=2).records, small_portal)
    assert_no_wrong_value(cli("export", folder="export").records, small_portal)


def test_one_patents_oddity_costs_only_its_neighbours_audit(cli, small_portal):
    documents = []

    def first_differs(path, body):
        documents.extend([path] * ("/highlight/" in path))
        is_odd = path in documents[:1]
        return json.dumps(json.loads(body) | {"abstractHtml": "Long. " * 900}).encode() if is_odd else body

    with rewriting(small_portal, first_differs) as proxy:
        result = cli.crawl(proxy.url)
    assert (result.status, len(documents), result.summary["audited"]) == (0, 12, 12)
    assert [record["extractor"] for record in result.records].count("ppubs") == 39


def test_an_audit_that_is_refused_is_a_warning(cli, small_portal):
    with rewriting(small_portal, lambda path, body: (401, b"") if "/highlight/" in path else body) as proxy:
        result = cli.crawl(proxy.url)
    assert (result.status, result.summary["audited"]) == (0, 0)
    assert "got no JSON document for an audit" in result.text


def test_a_shell_of_javascript_stops_the_crawl(cli, small_portal):
    def shell(path, body):
        page = f'<html><script nonce="n{len(body)}">next = "{path}"</script><div id="app"></div></html>'
        return page.encode() if "/patents/" in path else body

    with rewriting(small_portal, shell) as proxy:
        result = cli.crawl(proxy.url)
    assert (result.status, "the same reply" in result.text, "source=bulk" in result.text) == (1, True, True)
    assert small_portal.requests["page"] + small_portal.requests["document"] < 30


def test_damaged_bytes_are_named_and_fetched_again(cli, small_portal):
    records = cli.crawl(small_portal.url).records
    with closing(sqlite3.connect(cli.output / "store.sqlite")) as store, store:
        [(number, packed)] = store.execute(
            "SELECT number, zstd FROM bodies JOIN pages ON page = id AND id = 1"
        )
        changed = zstd.compress(zstd.decompress(packed).replace(b"197", b"196"))
        store.execute("UPDATE bodies SET zstd = ? WHERE page = 1", [changed])
    export = cli("export", folder="export")
    assert (export.status, list(export.missing)) == (3, [number])
    again = cli.crawl(small_portal.url)
    assert (again.status, content(again.records), small_portal.requests["page"]) == (0, content(records), 41)
    assert cli("export").status == 0


def test_a_failed_gzip_checksum_and_a_cached_429_are_asked_for_again(cli, small_portal):
    packed = set()

    def damage_once(path, body):
        if b"</html>" not in body or len(packed) > 2 or path in packed:
            return body
        packed.add(path)
        wrong = gzip.compress(body.replace(b"hereof", b"hereby").replace(b"ing ", b"ink "))
        return 200, wrong[:-8] + gzip.compress(body)[-8:], {"Content-Encoding": "gzip"}

    small_portal.faults = Faults(failures=[Failure("429", numbers=small_portal.week[-1:], tries=1)])
    with rewriting(small_portal, damage_once) as proxy:
        result = cli.crawl(proxy.url, "-s", "HTTPCACHE_ENABLED=1")
    assert (result.status, {record["extractor"] for record in result.records}) == (0, {"ppubs"})
    assert small_portal.requests["page"] == 40 + len(packed) + 1
    assert_no_wrong_value(result.records, small_portal)
    assert not list(cli.folder.rglob("httpcache"))
