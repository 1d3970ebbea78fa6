"""The requests that the client builds, and the replies that it reads, against recorded exchanges."""

import json

import pytest
from scrapy.http import Response

from tests.data import DATA, needs_data
from tests.sources.test_listing import listings_of
from usptotempl.patents.sources.pacing import asked_pause
from usptotempl.patents.sources.ppubs import LIVE_URL, Ppubs, protocol
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.sources.source import Hit
from usptotempl.patents.sources.walls import wall

pytestmark = needs_data


def exchanges(pattern):
    found = [json.loads(file.read_text()) for file in sorted((DATA / "ppubs/exchanges").glob(f"*{pattern}*"))]
    assert found
    return found


def reply(exchange):
    headers, body = exchange["response_headers"], exchange["response_body"].encode()
    return Response(exchange["url"], status=exchange["status"], headers=headers, body=body)


def replayed(arguments, *patterns):
    """A client that is answered from recordings, and the requests as they would have gone on the wire."""
    recorded, sent = [exchanges(pattern)[0] for pattern in ("session", *patterns)], []

    async def download(request):
        await client.prepare(request)
        sent.append(client.sign(request))
        return reply(recorded[len(sent) - 1])

    client = Ppubs(LIVE_URL, Selection.parse(arguments), download)
    return client, listings_of(client)[0], zip(sent, recorded, strict=True)


def test_session_counts_and_search_are_sent_as_recorded():
    _, listing, pairs = replayed({"query": '"D645062".PN.'}, "125-counts", "126-search")
    for request, exchange in pairs:
        assert (request.method, request.url) == (exchange["method"], exchange["url"])
        assert request.body.decode() == exchange["request_body"]
        for header in ("x-access-token", "content-type"):
            assert (request.headers.get(header) or b"").decode() == exchange["request_headers"].get(
                header, ""
            )
    assert (listing.expected, [hit.locator for hit in listing.hits.values()]) == (1, ["US-D645062-S"])


def test_families_hide_no_document():
    _, listing, _ = replayed({"query": '"6103599".URPN.'}, "119-counts", "120-search")
    assert (listing.expected, len(listing.hits)) == (138, 138)  # in 105 families


def test_documents_are_asked_for_as_recorded():
    client, _, _ = replayed({"query": "x"}, "125-counts", "126-search")
    for exchange in exchanges("document-200"):
        document = json.loads(exchange["response_body"])
        request = client.sign(client.document_request(Hit(document["guid"].split("-")[1], document["guid"])))
        assert (request.url, request.headers["x-access-token"]) == (exchange["url"], b"TOKEN-PLACEHOLDER")


@pytest.mark.parametrize(
    ("hit", "path"),
    [
        (Hit("4249805", "US-4249805-A"), "US-4249805-A?source=USPAT"),
        (Hit("D645062", "US-D645062-S"), "D645062?source=USPAT"),
        (Hit("20160009839", "US-20160009839-A1"), "US-20160009839-A1?source=US-PGPUB"),
    ],
)
def test_a_page_gets_its_token_only_on_the_wire(hit, path):
    client, _, _ = replayed({"query": "x"}, "125-counts", "126-search")
    request = client.page_request(hit, attempt=1)
    signed = client.sign(request)
    assert signed.url == f"{LIVE_URL}/api/patents/html/{path}&requestToken=TOKEN-PLACEHOLDER"
    assert (signed.headers["x-access-token"], signed.headers["Accept"]) == (
        b"TOKEN-PLACEHOLDER",
        b"text/html",
    )
    assert "TOKEN" not in f"{request.url} {request.headers} {request.meta}"


def test_every_recorded_reply_is_read():
    for exchange in exchanges("counts-200"):
        facets = json.loads(exchange["response_body"])["facets"]
        assert protocol.read_count(reply(exchange)) == sum(facet["count"] for facet in facets)
    for exchange in exchanges("search-200"):
        body = json.loads(exchange["response_body"])
        hits, total, *_ = protocol.read_search(reply(exchange))
        assert [hit.number for hit in hits] == [
            row["publicationReferenceDocumentNumber"] for row in body["patents"]
        ]
        assert total == body["numberOfFamilies"]
    for exchange in exchanges("-429-"):
        assert asked_pause(reply(exchange)) == float(
            exchange["response_headers"]["x-rate-limit-retry-after-seconds"]
        )


def test_no_real_page_is_taken_for_a_wall():
    files = [*(DATA / "ppubs/html").iterdir(), *(DATA / "patft").glob("*/*.html")]
    assert [file.name for file in files if wall(Response("http://127.0.0.1", body=file.read_bytes()))] == []
