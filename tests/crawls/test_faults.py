"""The service misbehaves. No patent is lost, and no failure passes for a success."""

import re
import socket
import sqlite3
import ssl
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.cli import rewriting, serving
from tests.demo.faults import Bucket, Failure, Faults
from usptotempl.patents.store.store import Store

HARMS = ("500", "503", "hang", "drop", "cut", "cut-quietly", "error-in-200", "other-patent", "empty")
IMPATIENT = ("-s", "DOWNLOAD_TIMEOUT=3", "-s", "RETRY_TIMES=2")


def accepted_pages(cli):
    with closing(sqlite3.connect(cli.output / "store.sqlite")) as store:
        return sorted(n for (n,) in store.execute("SELECT asked_for FROM pages WHERE state = 'accepted'"))


def assert_whole(result, portal):
    assert (result.status, result.numbers) == (0, portal.week), result.text
    for record in result.records:
        patent = portal.catalogue.get(record["number"])
        assert (record["title"], len(record["claims"])) == (patent.title, len(patent.claims))


def test_passing_faults_of_every_kind_are_survived(cli, small_portal):
    failures = [
        Failure(harm, numbers=[n], tries=2) for harm, n in zip(HARMS, small_portal.week, strict=False)
    ]
    failures += [Failure("error-in-200", on="counts", tries=1), Failure("cut-quietly", on="search", tries=2)]
    small_portal.faults = Faults(failures=[*failures, Failure("500", on="session", tries=1)])
    result = cli.crawl(small_portal.url, *IMPATIENT)
    assert_whole(result, small_portal)
    assert {record["extractor"] for record in result.records} == {"ppubs"}
    assert accepted_pages(cli) == small_portal.week


def test_lasting_faults_are_never_stored_as_good_pages(cli, small_portal):
    pairs = list(zip(HARMS, small_portal.week, strict=False))
    small_portal.faults = Faults(
        failures=[Failure(h, on, [n]) for h, n in pairs for on in ("page", "document")]
    )
    result = cli.crawl(small_portal.url, *IMPATIENT)
    partial = [r["number"] for r in result.records if any(w.startswith("partial") for w in r["warnings"])]
    assert (result.status, result.summary["complete"]) == (3, False)
    assert sorted([*result.missing, *partial]) == small_portal.week[: len(HARMS)]
    assert "belongs to patent" in result.missing[dict(pairs)["other-patent"]]
    assert accepted_pages(cli) == small_portal.week[len(HARMS) :]

    small_portal.faults, before = Faults(), small_portal.requests["page"]
    assert_whole(cli.crawl(small_portal.url), small_portal)
    assert small_portal.requests["page"] - before == len(HARMS)


def test_requests_keep_to_the_rate_and_the_forecast_says_how_long(cli, small_portal):
    small_portal.faults = Faults(buckets={"page": Bucket(6, 620)})
    result = cli.crawl(small_portal.url, rate=600)
    assert_whole(result, small_portal)
    assert small_portal.requests["page"] == 40  # not one 429
    assert "At 600 a minute that takes about 4 seconds" in result.text


def test_a_429_never_uses_up_retries(cli, small_portal):
    small_portal.faults = Faults(failures=[Failure("429", numbers=small_portal.week[:1], tries=4)])
    result = cli.crawl(small_portal.url, "-s", "RETRY_TIMES=0")
    assert_whole(result, small_portal)
    assert {record["extractor"] for record in result.records} == {"ppubs"}


@pytest.mark.parametrize("header", ["x-rate-limit-retry-after-seconds", "Retry-After"])
def test_a_429_pauses_every_request_of_its_kind(cli, small_portal, header):
    refused = [Failure("429", numbers=small_portal.week[:1], tries=1)]
    small_portal.faults = Faults(failures=refused, retry_after=2, retry_after_header=header)
    moments = []

    def watch(path, body):
        if "/html/" in path:
            moments.append((time.monotonic(), b"Too many requests" in body))
        return body

    with rewriting(small_portal, watch) as proxy:
        assert_whole(cli.crawl(proxy.url, "-s", "CONCURRENT_REQUESTS=8", rate=1200), small_portal)
    since = [moment for moment, _ in moments[[was_429 for _, was_429 in moments].index(True) :]]
    assert max(later - earlier for earlier, later in pairwise(since[:9])) >= 2


def test_an_expired_session_is_renewed_once_for_all(cli, small_portal):
    small_portal.faults = Faults(session_lifetime=15, latency=0.02)
    assert_whole(cli.crawl(small_portal.url, "-s", "RETRY_TIMES=0"), small_portal)
    assert small_portal.requests["session"] == 3  # for 42 requests


@pytest.mark.parametrize(
    ("faults", "words"),
    [
        (Faults(refuse_session="403"), "refused a fresh session"),
        (Faults(refuse_session="no-token"), "refused a fresh session"),
        (Faults(session_lifetime=0), "refused a fresh session"),
        (
            Faults(session_lifetime=12, refuse_session="401", refuse_session_after=1),
            "refused a fresh session",
        ),
        (Faults(wall="sign-in", wall_after=12), "a sign-in page"),
        (Faults(wall="sign-in-redirect", wall_after=12), "a sign-in page"),
        (Faults(wall="firewall", wall_after=12), "a firewall page"),
        (Faults(robots="User-agent: *\nDisallow: /api/"), "robots.txt"),
    ],
)
def test_a_refusal_stops_the_crawl_at_once(cli, small_portal, faults, words):
    small_portal.faults = faults
    result = cli.crawl(small_portal.url)
    assert (result.status, result.summary["complete"]) == (1, False)
    assert words in result.text
    assert small_portal.requests["page"] <= 20
    assert small_portal.requests["session"] <= 2
    assert small_portal.requests["document"] == 0
    assert set(accepted_pages(cli)) <= {number for kind, number in small_portal.served}


def test_no_network_points_to_the_demo_and_never_falls_back_to_it(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = cli.crawl(f"http://127.0.0.1:{unused.getsockname()[1]}", rate=20)
    assert (result.status, result.records) == (1, [])
    assert "source=demo" in result.text
    assert not (cli.output / "demo").exists()


def test_an_untrusted_certificate_is_refused(cli):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=127.0.0.1")
    now, pem = datetime.now(UTC), serialization.Encoding.PEM
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (cli.folder / "own.pem").write_bytes(secret + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(cli.folder / "own.pem")
    with serving(lambda request: (404, {}, b""), tls) as server:
        result = cli.crawl(server.url)
    assert (result.status, server.asked) == (1, [])
    assert "certificate" in result.text


def test_a_shortfall_is_listed_again_another_way(cli, small_portal):
    small_portal.faults = Faults(unstable_families=True)
    assert_whole(cli.crawl(small_portal.url), small_portal)
    assert small_portal.requests["search"] == 2


def test_a_listing_that_stays_short_is_incomplete(cli, small_portal):
    small_portal.faults = Faults(unlisted=small_portal.week[:2])
    result = cli.crawl(small_portal.url)
    counts = [result.summary[key] for key in ("complete", "expected", "listed")]
    assert (result.status, counts) == (3, [False, 40, 38])
    assert "counts 40 documents but lists 38" in result.text


def test_tokens_reach_no_log_store_feed_or_other_host(cli, small_portal):
    with serving(lambda request: (200, {}, b"")) as elsewhere:
        harms = zip(("echo-token", "redirect", "hang", "cut", "drop"), small_portal.week, strict=False)
        failures = [Failure(harm, numbers=[number], tries=1) for harm, number in harms]
        small_portal.faults = Faults(failures=failures, redirect_to=f"{elsewhere.url}/x", session_lifetime=30)
        result = cli.crawl(small_portal.url, "-L", "DEBUG", "-O", "output/x.json", *IMPATIENT)
    assert_whole(result, small_portal)
    assert elsewhere.asked == []
    assert "listening on" not in result.text.lower()  # telnet and remote control
    with closing(Store(cli.output / "store.sqlite")) as store:
        written = [page.body for page in store.pages()]
    written += [
        result.text.encode(),
        *(file.read_bytes() for file in cli.output.rglob("*") if file.is_file()),
    ]
    assert len(small_portal.tokens) == 2
    assert not [token for token in small_portal.tokens for data in written if token.encode() in data]


def test_pages_past_the_limits_are_refused_by_name(cli, small_portal):
    deep, large = small_portal.week[:2]

    def rewrite(path, body):
        if "/html/" in path and deep in path:
            return body.replace(b"</body>", b"<div>" * 3000 + b"</body>")
        return body + b" " * 51 * 2**20 if "/html/" in path and large in path else body

    small_portal.faults = Faults(failures=[Failure("404", on="document")])
    with rewriting(small_portal, rewrite) as proxy:
        result = cli.crawl(proxy.url)
    assert (result.status, len(result.records)) == (3, 38)
    assert "nests deeper" in result.missing[deep]
    assert "50 MB" in result.missing[large]


def test_an_outage_is_not_ground_through(cli, small_portal):
    small_portal.faults = Faults(failures=[Failure("503"), Failure("drop", on="document")])
    result = cli.crawl(small_portal.url, "-s", "RETRY_TIMES=1")
    assert (result.status, len(result.missing)) == (3, 40)
    assert max(small_portal.requests["page"], small_portal.requests["document"]) < 60  # of 80 tries each
    assert small_portal.requests["session"] == 2  # in case the first had expired

    small_portal.faults = Faults(failures=[Failure("503")])
    assert_whole(cli.crawl(small_portal.url, "-s", "RETRY_TIMES=1"), small_portal)
    small_portal.faults = Faults()  # a passing fault does not leave the JSON documents standing in for good
    assert {record["extractor"] for record in cli.crawl(small_portal.url).records} == {"ppubs"}


@pytest.mark.parametrize(("forbidden", "status"), [("4159541", 3), ("/patents/", 1)])
def test_one_forbidden_patent_is_missing_and_many_are_a_refusal(cli, small_portal, forbidden, status):
    with rewriting(
        small_portal, lambda path, body: (403, b"forbidden") if forbidden in path else body
    ) as proxy:
        result = cli.crawl(proxy.url)
    assert (result.status, len(result.records)) == (status, 39 if status == 3 else 0)
    assert ("refused a fresh session" in result.text) == (status == 1)
    assert small_portal.requests["session"] <= 3


@pytest.mark.parametrize(("dates", "status"), [("1979-07-03", 2), ("1979-07-03..1979-07-31", 1)])
def test_dates_with_no_grants_at_all_are_no_success(cli, small_portal, dates, status):
    def count_nothing(path, body):
        return re.sub(rb'"numResults": ?\d+', b'"numResults":0', body)

    with rewriting(small_portal, count_nothing) as proxy:
        result = cli.crawl(proxy.url, date=dates)
    assert (result.status, "lists no grants" in result.text) == (status, True)
