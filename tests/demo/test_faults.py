import time
from http.client import IncompleteRead, RemoteDisconnected

import pytest

from tests.data import needs_data
from tests.demo.client import connected
from tests.demo.faults import Bucket, Failure, Faults
from tests.demo.test_protocol import recorded

NUMBERS = [str(number) for number in range(4159541, 4159581)]


@pytest.mark.parametrize(
    ("harm", "is_harmed"),
    [
        ("429", lambda bad, good: bad.status == 429),
        ("500", lambda bad, good: bad.status == 500),
        ("503", lambda bad, good: bad.status == 503),
        ("404", lambda bad, good: bad.status == 404),
        ("redirect", lambda bad, good: (bad.status, bad.headers["location"]) == (302, "/elsewhere")),
        ("empty", lambda bad, good: (bad.status, bad.body) == (200, b"")),
        ("cut-quietly", lambda bad, good: bad.body != good.body and good.body.startswith(bad.body)),
        ("error-in-200", lambda bad, good: bad.status == 200 and b"try again" in bad.body),
    ],
)
@pytest.mark.parametrize("on", ["page", "document", "search", "counts"])
def test_a_harm_spoils_the_first_tries_and_no_more(harm, is_harmed, on):
    with connected(failures=[Failure(harm, on, tries=2)], redirect_to="/elsewhere") as client:
        first = getattr(client, on)()
        client.open_session()
        second, third = getattr(client, on)(), getattr(client, on)()
        assert is_harmed(second, third)
        assert first.status == second.status
        assert third.status == 200
        assert client.portal.served.total() == (on in ("page", "document"))


@pytest.mark.parametrize(
    ("harm", "error"), [("drop", RemoteDisconnected), ("hang", RemoteDisconnected), ("cut", IncompleteRead)]
)
def test_a_broken_connection(harm, error):
    with connected(failures=[Failure(harm, numbers=["4159541"])], hang_seconds=0.05) as client:
        with pytest.raises(error):
            client.page()
        assert client.page("4159542").status == 200
        assert client.portal.served == {("page", "4159542"): 1}


def test_a_hang_outlasts_the_client():
    with connected(failures=[Failure("hang")]) as client:
        client.connection.sock.settimeout(0.1)
        with pytest.raises(TimeoutError):
            client.page()


def test_another_patents_page_and_document_are_not_counted_as_served():
    with connected(failures=[Failure("other-patent"), Failure("other-patent", "document")]) as client:
        assert b"<title>US-4159542-A" in client.page().body
        assert client.document("US-D252199-S").json["guid"] == "US-4159541-A"
        assert not client.portal.served


def test_a_page_can_echo_the_token():
    with connected(failures=[Failure("echo-token")]) as client:
        assert f"requestToken={client.token}".encode() in client.page().body


def test_the_seed_alone_decides_who_is_in_a_share():
    def harmed(seed, numbers):
        with connected(failures=[Failure("500", share=0.3)], seed=seed) as client:
            return {number for number in numbers if client.page(number).status == 500}

    assert harmed(1, NUMBERS) == harmed(1, NUMBERS[::-1]) != harmed(2, NUMBERS)
    assert 4 < len(harmed(1, NUMBERS)) < 20


def test_counts_and_searches_share_a_bucket():
    with connected(
        buckets={"search": Bucket(2, 0)}, retry_after=7, retry_after_header="Retry-After"
    ) as client:
        answers = [client.counts(), client.search(), client.counts()]
        assert [answer.headers["x-rate-limit-remaining"] for answer in answers] == ["1", "0", None]
        assert (answers[2].status, answers[2].headers["Retry-After"]) == (429, "7")
        assert client.document().status == 200


def test_a_bucket_refills():
    with connected(buckets={"page": Bucket(1, 6000)}) as client:
        assert client.page().status == 200
        time.sleep(0.02)
        assert client.page().status == 200


@needs_data
def test_a_429_is_as_recorded():
    real = recorded("060")
    with connected(buckets={"search": Bucket(0, 0)}) as client:
        ours = client.counts()
    assert ours.body.decode() == real["response_body"]
    assert dict(ours.headers) | {"date": ""} == real["response_headers"] | {"date": ""}


def test_a_session_expires_and_its_case_with_it():
    with connected(session_lifetime=2) as client:
        assert [client.page().status for _ in range(3)] == [200, 200, 401]
        stale = client.case_id
        client.open_session()
        assert client.counts().status == 200
        client.case_id = stale
        assert client.counts().status == 400


@pytest.mark.parametrize(("refusal", "status"), [("401", 401), ("403", 403), ("no-token", 200)])
def test_a_fresh_session_can_be_refused(refusal, status):
    with connected(refuse_session=refusal, refuse_session_after=1) as client:
        answer = client.open_session()
        assert (answer.status, answer.headers["x-access-token"]) == (status, None)
        assert len(client.portal.tokens) == 1


@pytest.mark.parametrize(("wall", "status"), [("sign-in", 200), ("sign-in-redirect", 302), ("firewall", 403)])
def test_a_wall_goes_up_after_so_many_requests_and_can_be_taken_down(wall, status):
    with connected(wall=wall, wall_after=2) as client:
        assert b"Claims" in client.page().body
        answer = client.page()
        assert answer.status == status
        if status == 302:
            answer = client.send(answer.headers["location"])
        assert (b"firewall" if status == 403 else b'type="password"') in answer.body
        client.portal.faults = Faults()
        assert b"Claims" in client.page().body


def test_unstable_families_spoil_only_the_listing_by_family():
    with connected(unstable_families=True) as client:
        by_family = client.guids()
        assert len(set(by_family)) < min(60, len(by_family))
        assert len(set(client.guids(docFamilyFiltering="noFiltering"))) == 60


def test_an_unlisted_patent_is_counted_but_in_no_listing():
    with connected(unlisted=NUMBERS) as client:
        assert client.counts().json["numResults"] == 60
        assert len(client.guids()) == len(client.guids(docFamilyFiltering="noFiltering")) == 20
        assert not {doc["patentNumber"] for doc in client.cursor_search().json["docs"]} & set(NUMBERS)


def test_paging_stops_at_the_cap():
    with connected(paging_cap=25) as client:
        pages = [client.guids(start=at, pageCount=20, docFamilyFiltering="noFiltering") for at in (0, 20, 40)]
        assert list(map(len, pages)) == [20, 5, 0]


def test_robots_and_latency():
    with connected(robots="User-agent: *\nDisallow: /", latency=0.05) as client:
        began = time.monotonic()
        assert client.send("/robots.txt").body == b"User-agent: *\nDisallow: /"
        assert time.monotonic() - began >= 0.05
        assert client.portal.requests["robots"] == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Failure("502"), "harm must be"),
        (lambda: Failure("500", "pages"), "on must be"),
        (lambda: Failure("500", numbers="4159541"), "collection"),
        (lambda: Failure("other-patent", "search"), "names no patent"),
        (lambda: Faults(wall="signin"), "wall must be"),
        (lambda: Faults(buckets={"counts": Bucket(1, 1)}), "bucket's name"),
    ],
)
def test_a_fault_that_could_do_nothing_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
