"""A loopback Open Data Portal, in the shape of its recorded replies. Its weeks are invented."""

import json
import time
from collections import defaultdict
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

from tests.bulk.invented import number_list, week, zipped
from tests.cli import ENVIRONMENT, serving

KEY, SIGNATURE = "inventedkey0123456789", "InventedSignature~_"
WITH_KEY = ENVIRONMENT | {"USPTO_API_KEY": KEY}
PRODUCTS = "/api/v1/datasets/products/"


def error(status, details=""):
    return status, {}, json.dumps({"code": status, "error": "Error", "errorDetails": details}).encode()


class BulkPortal:
    """The API redirects to a second host. A function in `faults[name]` changes one reply for that file."""

    def __init__(self):
        self.products, self.faults = defaultdict(dict), defaultdict(list)
        self.api_faults = defaultdict(list)  # by product or file: whole replies
        self.downloads, self.api_requests, self.keys_at_the_file_host = [], [], []
        self.honours_ranges = True

    def add(self, product, name, day, documents, more=None):
        member = name.replace(".zip", ".txt" if documents[0].startswith(b"PATN") else ".xml")
        content = zipped({member: week(documents)} | (more or {}))
        self.products[product][name] = day, content
        return content

    def add_front(self, day, documents, numbers, withdrawn=()):
        stem = f"ipgb{day.replace('-', '')}"
        lists = dict(
            zip((f"{stem}lst.txt", f"{stem}rpt.html"), number_list(numbers, day, withdrawn), strict=True)
        )
        return self.add("PTBLXML", f"{stem}_wk01.zip", day, documents, lists)

    @property
    def fetched(self):
        return [name for name, _ in self.downloads]

    def answer_api(self, request):
        address = urlsplit(request.path)
        name = address.path.rpartition("/")[2]
        if not address.path.startswith(PRODUCTS):
            return error(404)
        self.api_requests.append((name, time.monotonic()))
        if (key := request.headers.get("X-API-KEY")) != KEY:
            return error(403 if key else 401)
        if self.api_faults[name]:
            return self.api_faults[name].pop(0)
        if name.endswith(".zip"):
            signed = f"{self.file_host}/files/{name}?Expires=1&Signature={SIGNATURE}&Key-Pair-Id=K"
            return 302, {"Location": signed}, b""
        return self._listing(name, {key: values[0] for key, values in parse_qs(address.query).items()})

    def answer_file(self, request):
        name = urlsplit(request.path).path.rpartition("/")[2]
        if not name.endswith(".zip"):
            return error(404)
        self.keys_at_the_file_host += request.headers.get_all("X-API-KEY", [])
        self.downloads.append((name, wanted := request.headers.get("Range")))
        content = next(files[name][1] for files in self.products.values() if name in files)
        if self.faults[name]:
            return self.faults[name].pop(0)(content)
        if not (wanted and self.honours_ranges):
            return 200, {}, content
        start = int(wanted.removeprefix("bytes=").rstrip("-"))
        return 206, {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"}, content[start:]

    def _listing(self, product, query):
        rows = [
            self._row(product, name, day, len(content), "Data")
            for name, (day, content) in self.products[product].items()
            if query.get("fileDataFromDate", "") <= day <= query.get("fileDataToDate", "9")
        ]
        if not rows:
            return error(404, "No matching records found")
        rows.append(self._row(product, "us-patent-grant.dtd", "2022-07-06", 63710, "Document"))
        bag = {"productIdentifier": product, "productFileBag": {"count": len(rows), "fileDataBag": rows}}
        return 200, {}, json.dumps({"count": 1, "bulkDataProductBag": [bag]}).encode()

    def _row(self, product, name, day, size, kind):
        return {
            "fileName": name,
            "fileSize": size,
            "fileDataFromDate": day,
            "fileDataToDate": day,
            "fileTypeText": kind,
            "fileDownloadURI": f"{self.url}{PRODUCTS}files/{product}/{day[:4]}/{name}",
        }


@contextmanager
def bulk_portal():
    portal = BulkPortal()
    with serving(portal.answer_api) as api, serving(portal.answer_file) as files:
        portal.url, portal.file_host = api.url, files.url
        yield portal


def command(cli, portal, date, *extra, **arguments):
    return cli.crawl_command(portal.url, *extra, date=date, source="bulk", **arguments)


def crawl(cli, portal, date, *extra, env=WITH_KEY, **arguments):
    return cli(*command(cli, portal, date, *extra, **arguments), env=env, folder=arguments.get("run", "run"))
