"""The spider `pages`, on invented patents saved as people save them."""

import gzip
import io
import os
import re
import zipfile

from warcio import StatusAndHeaders, WARCWriter

from tests.cli import DAY, content, read_csv
from usptotempl.demo import SampleCatalogue, render_page

CATALOGUE = SampleCatalogue(per_week=150)
PATENTS = [CATALOGUE.get(entry.number) for entry in CATALOGUE.issued_on(DAY)]
PAGES = {patent.number: render_page(patent) for patent in PATENTS}
A, B, C, D = list(PAGES)[:4]


def statuses(result):
    return {row["file"]: row["status"] for row in read_csv(result.folder / "files.csv")}


def save(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def test_each_file_ends_as_extracted_duplicate_skipped_or_failed(cli):
    files = {
        "1 cut short.html": (PAGES[A][: len(PAGES[A]) * 3 // 4], "duplicate"),
        "2 whole.HTM": (PAGES[A], "extracted"),
        "3 again.html": (PAGES[A], "duplicate"),
        "=no extension, é": (PAGES[B], "extracted"),
        "deep/saved.html": (PAGES[C], "extracted"),
        "deep/saved_files/frame.html": (PAGES[C], "duplicate"),
        f"US{A}.pdf": (b"%PDF-1.4", "skipped"),
        f"US{D}.pdf": (b"%PDF-1.4", "failed"),
        "empty.html": ("", "skipped"),
        "logo.png": (b"\x89PNG\r\n\x1a\n<html>", "skipped"),
        "shop.html": ("<html><title>A shop</title><p>No patent</p></html>", "skipped"),
        "new layout.html": (f"<html><title>US-{D}-A</title><p>Unheard of</p></html>", "failed"),
        "nested.html": (PAGES[D].replace("</body>", "<div>" * 3000), "failed"),
        "page.gz": (gzip.compress(PAGES[D].encode())[:-9], "failed"),
        "notes.gz": (gzip.compress(b"notes"), "skipped"),
        "broken.zip": (b"PK\x03\x04 and no more", "failed"),
    }
    folder = save(cli.folder / "saved", {name: data for name, (data, _) in files.items()})
    (folder / os.fsdecode(b"latin \xe9.txt")).write_text("notes")
    result = cli.pages("saved", "-O", "x.csv")
    expected = {name.replace("=", "'="): status for name, (_, status) in files.items()}
    assert statuses(result) == expected | {"latin \\xe9.txt": "skipped"}
    assert (result.status, result.numbers, result.summary["partial"]) == (3, sorted([A, B, C]), 0)
    assert sorted(row["number"] for row in read_csv(cli.folder / "x.csv")) == result.numbers
    assert "2,048" in result.missing["nested.html"]
    assert {record["fetched_at"] for record in result.records} == {None}


def test_every_way_of_saving_gives_the_same_record(cli):
    plain = {
        n: page
        for n, page in PAGES.items()
        if not page.isascii() and page.encode("cp1252", "ignore").decode("cp1252") == page
    }
    undeclared = {n: re.sub(r"(?i)<meta[^>]*charset[^>]*>", "<meta>", page) for n, page in plain.items()}
    ways = [
        lambda n: undeclared[n].encode("cp1252"),
        lambda n: undeclared[n].encode("utf-8"),
        lambda n: plain[n].encode("utf-8-sig"),
        lambda n: plain[n].encode("utf-16"),
        lambda n: plain[n].replace("\n", "\r\n").encode(),
    ]
    numbers = list(plain)[: len(ways)]
    clean = content(cli.pages(save(cli.folder / "clean", {f"{n}.html": plain[n] for n in numbers})).records)
    saved = save(cli.folder / "saved", {n: way(n) for n, way in zip(numbers, ways, strict=True)})
    assert content(cli.pages(saved).records) == clean
    assert len(clean) == len(ways)


def test_a_folder_that_gives_no_record_is_not_complete(cli):
    result = cli.pages(save(cli.folder / "saved", {"notes.txt": "notes", "shop.html": "<html><p>A shop"}))
    assert (result.status, result.summary["complete"], "gave a record" in result.text) == (3, False, True)


def test_zips_and_warcs(cli):
    with zipfile.ZipFile(cli.folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../inside/a.html", PAGES[A])
        archive.writestr("bomb.html", "<html>" + " " * 51 * 2**20)
    with (cli.folder / "b.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for number, status in ((B, "200 OK"), (C, "503 Busy")):
            writer.write_record(
                writer.create_warc_record(
                    f"https://example.org/html/{number}?source=USPAT&requestToken=secret",
                    "response",
                    payload=io.BytesIO(PAGES[number].encode()),
                    http_headers=StatusAndHeaders(
                        status, [("Content-Type", "text/html")], protocol="HTTP/1.1"
                    ),
                    warc_headers_dict={"WARC-Date": "2026-07-01T10:00:00Z"},
                )
            )
    result = cli.pages(".")
    assert list(statuses(result).values()) == ["extracted", "failed", "extracted", "skipped"]
    assert "50 MB" in result.missing["a.zip/bomb.html"]
    [archived] = [record for record in result.records if record["number"] == B]
    assert archived["url"] == f"https://example.org/html/{B}?source=USPAT"
    assert archived["fetched_at"] == "2026-07-01T10:00:00Z"
    assert statuses(cli.pages(".")) == statuses(result)  # its own output is not read


INTERRUPTER = """
import asyncio, os, signal

class Pipeline:
    sent = False

    async def process_item(self, item):
        if not self.sent:
            self.sent = True
            os.kill(os.getpid(), signal.SIGINT)
            await asyncio.sleep(0.5)
        return item

class Addon:
    def update_settings(self, settings):
        settings["ITEM_PIPELINES"][Pipeline] = 999
"""


def test_an_interrupt_while_a_record_is_in_the_pipelines_ends_the_crawl(cli):
    (cli.folder / "interrupter.py").write_text(INTERRUPTER)
    save(cli.folder / "saved", {f"{number}.html": PAGES[number] for number in (A, B, C, D)})
    result = cli.pages("saved", "-s", 'ADDONS={"interrupter.Addon": 0}')
    assert (result.status, result.summary["complete"]) == (1, False)
    assert "interrupted" in result.text
