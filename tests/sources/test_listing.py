"""Listing against the demo portal, without a crawl around it."""

import asyncio
import json
from datetime import date
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from scrapy.http import Response

from tests.data import DATA, needs_data
from tests.demo.fault_injector import FaultyPortal
from tests.demo.faults import Failure, Faults
from usptotempl.demo import FolderCatalogue, SampleCatalogue
from usptotempl.patents.sources.date_ranges import DateRange
from usptotempl.patents.sources.ppubs import Ppubs
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.sources.source import BadReply


def listings_of(client):
    async def gather():
        return [listing async for listing in client.listings()]

    return asyncio.run(gather())


def listed(portal, change=lambda asked, reply: reply, **arguments):
    """The listing, and the bodies of its searches. `change` may alter each reply."""
    searches = []

    async def download(request):
        await client.prepare(request)
        signed = client.sign(request)
        searches.extend([json.loads(signed.body)] * ("searchWith" in signed.url or "generic" in signed.url))
        try:
            reply = build_opener(ProxyHandler({})).open(
                Request(signed.url, signed.body, signed.headers.to_unicode_dict())
            )
        except HTTPError as error:
            reply = error
        with reply:
            body = json.dumps(change(signed.body.decode(), json.loads(reply.read()))).encode()
            return Response(signed.url, status=reply.status, headers=dict(reply.headers), body=body)

    client = Ppubs(portal.url, Selection.parse(arguments), download)
    [listing] = listings_of(client)
    return listing, searches


def test_a_range_is_listed_in_slices_that_need_no_paging():
    with FaultyPortal(SampleCatalogue(per_week=150)) as portal:
        listing, searches = listed(portal, date="1979-07-01..1979-09-30")
    days = DateRange(date(1979, 7, 1), date(1979, 9, 30)).issues()
    numbers = sorted(entry.number for day in days for entry in portal.catalogue.issued_on(day))
    assert (listing.expected, sorted(hit.number for hit in listing.hits.values())) == (13 * 150, numbers)
    assert {search["start"] for search in searches} == {0}


def test_one_issue_is_paged_by_family_and_a_limit_stops_early():
    with FaultyPortal() as portal:
        listing, searches = listed(portal, date="1979-07-03")
        assert (len(listing.hits), [search["start"] for search in searches]) == (819, [0, 500])
        assert len(listed(portal, date="1979-07-03..1979-12-31", limit="20")[1]) == 1


def test_a_cap_on_offsets_leads_to_the_cursor():
    with FaultyPortal(faults=Faults(paging_cap=500)) as portal:
        _, searches = listed(portal, date="1979-07-03")
    ways = [search.get("docFamilyFiltering", "cursor") for search in searches]
    assert list(dict.fromkeys(ways)) == ["familyIdFiltering", "noFiltering", "cursor"]


def test_many_numbers_are_asked_for_in_batches():
    with FaultyPortal() as portal:
        numbers = [entry.number for entry in portal.catalogue.issued_on(date(1979, 7, 3))][-300:]
        listing, searches = listed(portal, numbers=",".join(numbers))
    assert ([hit.number for hit in listing.hits.values()], listing.absent) == (numbers, {})
    assert max(search["query"]["q"].count(".pn.") for search in searches) <= 200


def test_an_error_that_lasts_names_the_query():
    faults = Faults(failures=[Failure("error-in-200", on="counts")])
    with (
        FaultyPortal(faults=faults) as portal,
        pytest.raises(BadReply, match=r'reports an error.*@PD="19790703"'),
    ):
        listed(portal, date="1979-07-03")


def changing_rows(change):
    def of_reply(asked, reply):
        return reply | {key: change(reply[key]) for key in ("patents", "docs") if reply.get(key)}

    return of_reply


def without_the_last(rows, in_its_place):
    """The same patent is lost whichever way the rows are listed."""
    rows = sorted(rows, key=lambda row: row.get("guid") or row["documentId"])
    return rows[:-1] + [rows[0] | values for values in in_its_place]


@pytest.mark.parametrize(
    "stranger",
    [
        {"guid": "US-4160801-A", "documentId": "US-4160801-A", "datePublished": "1979-07-10T00:00:00Z"},
        {"guid": "US-04159541-B1", "documentId": "US-04159541-B1"},
    ],
)
def test_a_row_of_another_week_or_a_repeat_does_not_make_up_the_count(small_portal, stranger):
    change = changing_rows(lambda rows: without_the_last(rows, [stranger]))
    listing, _ = listed(small_portal, change, date="1979-07-03")
    assert (listing.expected, len(listing.hits)) == (40, 39)
    assert {hit.number for hit in listing.hits.values()} < set(small_portal.week)


def test_a_replys_own_total_outweighs_a_lower_count(small_portal):
    def change(asked, reply):
        counted = {"numResults": 39} if reply.get("numResults") else {}
        return changing_rows(lambda rows: without_the_last(rows, []))(asked, reply) | counted

    listing, _ = listed(small_portal, change, date="1979-07-03")
    assert (listing.expected, len(listing.hits)) == (40, 39)


@pytest.mark.parametrize(("count", "faults"), [(2, 0), (3, 1)])
def test_grants_that_exist_only_as_scans_are_named(small_portal, count, faults):
    def with_scans(asked, reply):
        rows = [{"guid": f"US-{number}-A", "type": "USOCR"} for number in ("4159541", "4160700")]
        return reply | {"numResults": count, "patents": rows} if "USOCR" in asked else reply

    listing, _ = listed(small_portal, with_scans, date="1979-07-03")
    assert (listing.scans, len(listing.hits), len(listing.faults)) == (["4160700"], 40, faults)


@needs_data
def test_applications_are_listed_from_their_own_database():
    with FaultyPortal(FolderCatalogue(DATA / "ppubs/html")) as portal:
        days = [day for day in portal.catalogue.days() if day.weekday() == 3]
        day = max(days, key=lambda day: len(list(portal.catalogue.entries(day))))
        listing, searches = listed(portal, date=str(day), documents="applications", cpc="G")
        assert {hit.number for hit in listing.hits.values()} == {
            e.number for e in portal.catalogue.entries(day)
        }
    assert searches[0]["query"]["databaseFilters"][0]["databaseName"] == "US-PGPUB"


@pytest.mark.parametrize("guid", ["US-4159541-A\ud800", "a new identifier", "", 7, None])
def test_a_row_that_names_no_patent_is_a_shortfall(guid):
    def spoil(_, reply):
        for key, name in (("patents", "guid"), ("docs", "documentId")):
            for row in reply.get(key, ()):
                row[name] = guid if "4159541" in row[name] else row[name]
        return reply

    with FaultyPortal(SampleCatalogue(per_week=10)) as portal:
        listing, _ = listed(portal, spoil, date="1979-07-03")
    assert (listing.expected, len(listing.hits)) == (10, 9)


def test_a_service_that_ignores_offset_and_cursor_is_not_asked_without_end():
    first, asked = {}, []

    def stuck(body, reply):
        asked.append(body)
        assert len(asked) < 30
        for key in ("patents", "docs"):
            if key in reply or (key == "docs" and "cursorMarker" in body):
                return first.setdefault(key, reply) | {"numFound": 10**9, "cursorMarker": str(len(asked))}
        return reply

    with FaultyPortal(SampleCatalogue(per_week=10)) as portal:
        listing, _ = listed(portal, stuck, date="1979-07-03", limit="50", assignee="Wilson")
    assert 0 < len(listing.hits) < listing.expected
