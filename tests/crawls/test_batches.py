"""A slow crawl that has a feed is settled batch by batch, and every feed gets the same final records."""

import re
import time

import pytest

from tests.cli import content, read_jsonl, rewriting
from tests.crawls.test_repair import IN_ORDER, assert_no_wrong_value
from tests.crawls.test_witnesses import is_marked, with_bare_rows
from tests.demo.faults import Faults


@pytest.fixture
def in_tens(cli):
    """Options that give a feed, and end a batch after each ten pages."""
    (cli.folder / "tens.py").write_text(
        "from usptotempl.spiders import listed_pages\n"
        "listed_pages.BATCH_SECONDS, listed_pages.STEP_PAGES = 0, 10\n"
        "class Addon: pass\n"
    )
    return ("-s", 'ADDONS={"tens.Addon": 0}', "-O", "feed.jsonl", *IN_ORDER)


def after(pages, change):
    """A site that changes once it has served so many pages."""
    served = []

    def rewrite(path, body):
        served.extend([path] * ("/html/" in path))
        return change(path, body) if len(served) > pages or "/html/" not in path else body

    return rewrite


def test_the_feed_grows_while_the_crawl_goes_on(cli, small_portal, in_tens):
    feed, sizes = cli.folder / "feed.jsonl", []

    def watch(path, body):
        sizes.append(feed.stat().st_size if feed.exists() else 0)
        return body

    with rewriting(small_portal, watch) as proxy:
        result = cli.crawl(proxy.url, *in_tens)
    assert (result.status, result.numbers, read_jsonl(feed)) == (0, small_portal.week, result.records)
    assert len(set(sizes)) >= 4
    assert {record["template"] for record in result.records} == {"t1"}
    assert content(cli.crawl(small_portal.url, run="again").records) == content(result.records)


@pytest.mark.parametrize("pages", [15, 20])
def test_a_site_that_goes_wrong_after_a_batch_costs_no_value(cli, small_portal, in_tens, pages):
    with rewriting(small_portal, after(pages, with_bare_rows)) as proxy:
        result = cli.crawl(proxy.url, *in_tens)
    assert (result.status, result.numbers) == (0, small_portal.week), result.text
    assert read_jsonl(cli.folder / "feed.jsonl") == result.records
    assert_no_wrong_value(result.records, small_portal)


def test_a_streak_of_blanks_is_followed_into_the_next_batch(cli, small_portal, in_tens):
    def without_examiners(path, body):
        if "searchWith" in path:
            return with_bare_rows(path, body)
        return re.sub(rb"(?s)<p>\s*<em>Primary Examiner.*?</p>", b"", body) if "/html/" in path else body

    asked = set()

    def with_no_first_audits(path, body):
        asked.update([path] * ("/html/" in path))
        return (404, b"") if "/highlight/" in path and len(asked) <= 20 else change(path, body)

    change = after(18, without_examiners)
    with rewriting(small_portal, with_no_first_audits) as proxy:
        result = cli.crawl(proxy.url, *in_tens)
    assert result.numbers == small_portal.week
    assert all(record["primary_examiner"] or is_marked(record) for record in result.records)


def test_a_record_that_a_later_audit_finds_wrong_is_named_and_then_put_right(cli, small_portal, in_tens):
    asked = set()

    def with_no_first_audit(path, body):
        asked.update([path] * ("/html/" in path))
        return (404, b"") if "/highlight/" in path and len(asked) <= 10 else with_bare_rows(path, body)

    with rewriting(small_portal, with_no_first_audit) as proxy:
        result = cli.crawl(proxy.url, *in_tens)
        assert (result.status, "that a later audit called into question" in result.text) == (3, True)
        again = cli.crawl(proxy.url, *in_tens)
    assert (again.status, again.numbers) == (0, small_portal.week), again.text
    assert_no_wrong_value(again.records, small_portal)


def test_a_limit_on_items_closes_the_crawl(cli, small_portal, in_tens):
    result = cli.crawl(small_portal.url, *in_tens, "-s", "CLOSESPIDER_ITEMCOUNT=3")
    assert (result.status, "closespider_itemcount" in result.text) == (1, True)
    assert 3 <= len(read_jsonl(cli.folder / "feed.jsonl")) <= 10
    assert small_portal.requests["page"] == 10


def test_a_killed_crawl_leaves_no_draft_behind_the_next(cli, small_portal, in_tens):
    small_portal.faults = Faults(latency=0.02)
    process = cli.start(*cli.crawl_command(small_portal.url, *in_tens))
    while not list(cli.output.glob("run/.draft*")) and process.poll() is None:
        time.sleep(0.01)
    process.kill()
    assert (cli.finish(process).status, len(list(cli.output.glob("run/.draft*")))) == (-9, 1)
    assert not (cli.output / "run/patents.jsonl").exists()
    assert (cli.crawl(small_portal.url).status, list(cli.output.glob("run/.draft*"))) == (0, [])
