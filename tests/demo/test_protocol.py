import json
import re
from collections import Counter
from datetime import date

import pytest

from tests.data import DATA, needs_data
from tests.demo.client import DAY, connected
from usptotempl.demo import SampleCatalogue

EXCHANGES = DATA / "ppubs" / "exchanges"


def recorded(prefix):
    [path] = EXCHANGES.glob(f"{prefix}-*")
    return json.loads(path.read_text())


def shape(reply):
    return {key: type(value) for key, value in reply.items()}


@needs_data
def test_every_recorded_listing_request_is_accepted_and_answered_with_the_recorded_keys(client):
    paths = [*EXCHANGES.glob("*-counts-200-*"), *EXCHANGES.glob("*-search-200-*")]
    client.portal.catalogue.undated_days = lambda: [date(1979, 7, 3)]
    assert len(paths) > 50
    for path in paths:
        exchange = json.loads(path.read_text())
        body, real = json.loads(exchange["request_body"]), json.loads(exchange["response_body"])
        body.get("query", body)["caseId"] = client.case_id
        ours = client.send(exchange["url"].partition(".gov")[2], body)
        assert (ours.status, ours.json.keys()) == (200, real.keys()), path.name
        assert ours.json.get("query", {}).keys() == real.get("query", {}).keys()
        assert set(exchange["response_headers"]) <= set(ours.headers)


@needs_data
def test_session_and_empty_search_have_the_recorded_types(client):
    assert shape(client.open_session().json) == shape(json.loads(recorded("002")["response_body"]))
    real, ours = json.loads(recorded("111")["response_body"]), client.search('"9".pn.').json
    assert shape(ours["query"]) == shape(real["query"])
    for key in real.keys() - {"query", "duration", "qtime"}:
        assert ours[key] == real[key], key


@needs_data
@pytest.mark.parametrize("q", [DAY, "@PD=20240102"])
def test_rows_and_documents_have_the_recorded_keys_and_types(client, q):
    real_row = json.loads(recorded("085")["response_body"])["patents"][0]
    real = [
        json.loads(json.loads(path.read_text())["response_body"]) for path in EXCHANGES.glob("*-document-*")
    ]
    types = {(key, type(value)) for document in real for key, value in document.items()}
    never_recorded = {"pctPubNumber", "pctPubDate"}
    for row in client.search(q).json["patents"]:
        document = client.document(row["guid"]).json
        assert row.keys() == real_row.keys()
        assert document.keys() == real[0].keys()
        filled = {(key, type(value)) for key, value in document.items() if value is not None}
        assert {key for key, _ in filled - types} <= never_recorded


def test_family_paging_hides_nothing_though_num_found_is_not_the_total():
    with connected(SampleCatalogue()) as client:
        first, second = client.search().json, client.search(start=500).json
        assert client.counts().json["numResults"] == 819
    rows = first["patents"] + second["patents"]
    families = Counter(row["compositeId"].partition("!")[0] for row in rows)
    assert len({row["guid"] for row in rows}) == len(rows) == 819
    assert first["numberOfFamilies"] == len(families) < 819
    assert (first["numFound"], second["numFound"]) == (500, len(families) - 500)
    assert first["totalResults"] == len(first["patents"]) > 500
    assert second["cursorMarker"] is None
    assert [row["compositeId"] for row in rows] == sorted(row["compositeId"] for row in rows)
    assert [row["guid"] for row in rows] != sorted(row["guid"] for row in rows)
    assert all(row["documentId"] == row["guid"].replace("-", " ") for row in rows)
    assert any("&amp;" in name for row in rows for name in row["assigneeName"] or [])


def test_without_filtering_offsets_count_documents_newest_first(client):
    reply = client.search("@PD>=19790703<=19790710", docFamilyFiltering="noFiltering", start=55, pageCount=10)
    assert reply.json["numFound"] == 120
    assert [row["datePublished"][5:10] for row in reply.json["patents"]] == ["07-10"] * 5 + ["07-03"] * 5


def test_the_cursor_listing_ends_with_an_unchanged_cursor(client):
    first = client.cursor_search().json
    second = client.cursor_search(first["cursorMarker"]).json
    assert client.cursor_search(second["cursorMarker"]).json == second | {"docs": []}
    assert [doc["documentId"] for doc in first["docs"] + second["docs"]] == client.guids()
    assert first["numFound"] == 60


def test_a_page_is_found_by_number_or_guid_with_the_token_in_either_place(client):
    in_query = f"/api/patents/html/US-4159541-A?source=USPAT&requestToken={client.token}"
    page = client.page().body
    assert b"<title>US-4159541-A - " in page
    assert client.send(in_query, headers={"x-access-token": None}).body == page
    assert client.page("PP04435").body == client.page("PP4435").body
    assert client.portal.served == {("page", "4159541"): 2, ("page", "PP4435"): 2}
    assert client.portal.requests == {"session": 1, "page": 4}
    assert client.portal.tokens == [client.token]


@pytest.mark.parametrize(
    ("status", "ask"),
    [
        (400, lambda c: c.send("/api/users/me/session", {})),
        (400, lambda c: c.send("/api/users/me/session", -1, {"content-type": "text/plain"})),
        (400, lambda c: c.send("/api/searches/counts", {"query": c.query(DAY)})),
        (400, lambda c: c.send("/api/searches/counts", [])),
        (400, lambda c: c.send("/api/searches/counts", c.query(DAY) | {"caseId": c.case_id + 1})),
        (400, lambda c: c.counts(databases=["PATFT"])),
        (400, lambda c: c.search(start="0")),
        (400, lambda c: c.search(rows=5)),
        (400, lambda c: c.search(pageCount=0)),
        (400, lambda c: c.cursor_search("made up")),
        (401, lambda c: c.page(headers={"x-access-token": None})),
        (401, lambda c: c.page(source="USPAT&requestToken=stale")),
        (404, lambda c: c.page(source="US-PGPUB")),
        (404, lambda c: c.page("US-4159541-B2")),
        (404, lambda c: c.page("4160700")),
        (404, lambda c: c.document("4159541")),
        (404, lambda c: c.send("/robots.txt")),
        (404, lambda c: c.send("/dirsearch-public/users/me/session", -1)),
        (405, lambda c: c.send("/api/searches/counts")),
        (406, lambda c: c.page(headers={"accept": "application/json"})),
        (500, lambda c: c.document(query_id="")),
        (500, lambda c: c.search(sort="number asc")),
        (500, lambda c: c.counts('@AS="x"')),
        (500, lambda c: c.counts('TTL/"a phrase"')),
        (500, lambda c: c.counts(" OR ".join(['"1".pn.'] * 201))),
    ],
)
def test_wrong_requests_are_refused_and_the_connection_lives_on(client, status, ask):
    socket = client.connection.sock
    assert ask(client).status == status
    assert not client.portal.served
    assert client.page().status == 200
    assert client.connection.sock is socket


def test_a_bad_token_gets_the_plain_word(client):
    client.token = "made up"
    assert client.counts()[::2] == (401, b"unauthorized")


def test_a_grant_from_before_1976_is_only_a_scan(client):
    assert client.guids('"PP3823".pn.') == []
    assert client.guids('"PP3823".pn.', ["USOCR"]) == ["US-PP03823-P"]
    assert client.document("US-PP03823-P", "USOCR").json["inventionTitle"] == "OCR SCANNED DOCUMENT"
    assert client.page("PP3823").status == 404


def test_a_redesign_begins_after_so_many_pages_and_counts_anew_for_each_crawl(client):
    for _ in range(2):
        client.portal.redesign, client.portal.redesign_after = "tables", 2
        assert [bool(re.search(b"<table", client.page().body)) for _ in range(4)] == [
            False,
            False,
            True,
            True,
        ]


def test_stopping_closes_open_connections(client):
    client.portal.stop()
    with pytest.raises(ConnectionError):
        client.page()
