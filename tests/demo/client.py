"""A bare PPUBS client, which shares nothing with the crawler's."""

import json
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

from tests.demo.fault_injector import FaultyPortal
from tests.demo.faults import Faults
from usptotempl.demo import SampleCatalogue

DAY = '@PD="19790703"'


class Answer(NamedTuple):
    status: int
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Client:
    def __init__(self, portal):
        self.portal = portal
        self.connection = HTTPConnection(portal.url.removeprefix("http://"), timeout=20)
        self.token = self.case_id = None

    def close(self):
        self.connection.close()

    def send(self, path, body=None, headers=None):
        """A header given as None is left out."""
        headers = {"content-type": "application/json", "x-access-token": self.token, **(headers or {})}
        self.connection.request(
            "GET" if body is None else "POST",
            path,
            None if body is None else json.dumps(body),
            {name: value for name, value in headers.items() if value},
        )
        try:
            response = self.connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        except Exception:
            self.close()
            raise

    def open_session(self):
        answer = self.send("/api/users/me/session", -1)
        if token := answer.headers["x-access-token"]:
            self.token, self.case_id = token, answer.json["userCase"]["caseId"]
        return answer

    def query(self, q, databases=("USPAT",)):
        return {
            **dict.fromkeys(("q", "queryName", "userEnteredQuery"), q),
            **dict.fromkeys(("plurals", "britishEquivalents", "ignorePersist"), True),
            "caseId": self.case_id,
            "hl_snippets": "2",
            "op": "OR",
            "highlights": "1",
            "qt": "brs",
            "spellCheck": False,
            "viewName": "tile",
            "databaseFilters": [{"databaseName": name, "countryCodes": []} for name in databases],
            "searchType": 1,
        }

    def counts(self, q=DAY, databases=("USPAT",)):
        return self.send("/api/searches/counts", self.query(q, databases))

    def search(self, q=DAY, databases=("USPAT",), **changes):
        body = {
            "start": 0,
            "pageCount": 500,
            "sort": "date_publ desc",
            "docFamilyFiltering": "familyIdFiltering",
            "searchType": 1,
            "familyIdEnglishOnly": True,
            "familyIdFirstPreferred": "US-PGPUB",
            "familyIdSecondPreferred": "USPAT",
            "familyIdThirdPreferred": "FPRS",
            "showDocPerFamilyPref": "showEnglish",
            "queryId": 0,
            "tagDocSearch": False,
            "query": self.query(q, databases),
        }
        return self.send("/api/searches/searchWithBeFamily", body | changes)

    def guids(self, q=DAY, databases=("USPAT",), **changes):
        return [row["guid"] for row in self.search(q, databases, **changes).json["patents"]]

    def cursor_search(self, cursor="*"):
        body = {
            "cursorMarker": cursor,
            "databaseFilters": [{"databaseName": "USPAT"}],
            "fields": [
                "documentId",
                "patentNumber",
                "title",
                "datePublished",
                "inventors",
                "pageCount",
                "type",
            ],
            "op": "AND",
            "pageSize": 50,
            "q": DAY,
            "searchType": 0,
            "sort": "date_publ desc",
        }
        return self.send("/api/searches/generic", body)

    def page(self, name="4159541", source="USPAT", headers=None):
        return self.send(f"/api/patents/html/{name}?source={source}", headers=headers)

    def document(self, guid="US-4159541-A", source="USPAT", query_id="1"):
        query = f"queryId={query_id}&source={source}&includeSections=true&uniqueId="
        return self.send(f"/api/patents/highlight/{guid}?{query}")


@contextmanager
def connected(catalogue=None, **faults):
    """A client with a session on a fresh portal, by default of 60 patents a week."""
    portal = FaultyPortal(catalogue or SampleCatalogue(per_week=60), faults=Faults(**faults))
    with portal, closing(Client(portal)) as client:
        client.open_session()
        yield client
