"""However an invented page was saved, it is read or fails by name."""

import base64
import bz2
import gzip
import hashlib
import io
import lzma
import plistlib
import quopri
import random
import tarfile
import zipfile
import zlib

import brotli
import pytest

from tests.bulk.invented import aps_patent, week, xml4_grant
from tests.cli import DAY
from usptotempl import read_patents
from usptotempl.common.compression import zstd
from usptotempl.demo import SampleCatalogue, render_page
from usptotempl.patents.sources.saved_patents import saved_files
from usptotempl.saved import named_pages

PATENTS = SampleCatalogue(per_week=30).issued_on(DAY)[:3]
PAGE, SECOND, THIRD = (render_page(patent).encode() for patent in PATENTS)
FRAMESET = b'<html><frameset><frame src="a_files/frame.html"></frameset></html>'
PNG = b"\x89PNG\r\n\x1a\n\0\0"
NOISE = random.Random(1).randbytes(2000)


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return data.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, body in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(body)
            archive.addfile(member, io.BytesIO(body))
    return data.getvalue()


def record(body, *http, kind="response", status="200 OK", url="a", warc=""):
    head = "\r\n".join([f"HTTP/1.1 {status}", *(http or ["Content-Type: text/html"]), "\r\n"]).encode()
    fields = f"WARC-Type: {kind}\r\nWARC-Target-URI: http://example.org/{url}\r\n{warc}"
    return (
        f"WARC/1.1\r\n{fields}Content-Length: {len(head + body)}\r\n\r\n".encode() + head + body + b"\r\n\r\n"
    )


def chunked(body):
    pieces = [body[at : at + 999] for at in range(0, len(body), 999)]
    return b"".join(b"%x;a=b\r\n%s\r\n" % (len(piece), piece) for piece in pieces) + b"0\r\nA: b\r\n\r\n"


def mhtml(*pages, encoding="quoted-printable"):
    encode = quopri.encodestring if encoding == "quoted-printable" else base64.encodebytes
    head = f"--B\nContent-Type: text/html\nContent-Transfer-Encoding: {encoding}\n\n".encode()
    parts = b"".join(head + encode(page) + b"\n" for page in pages)
    return (
        b'From: <Saved by Blink>\nContent-Type: multipart/related;\n\tboundary="B"\n\n' + parts + b"--B--\n"
    )


def safari(page, *frames):
    resource = {"WebResourceData": page, "WebResourceMIMEType": "text/html", "WebResourceURL": "http://a/"}
    return {"WebMainResource": resource, "WebSubframeArchives": [safari(frame) for frame in frames]}


def with_dictionary(data):
    dictionary = zstd.train_dict([THIRD[at : at + 300] for at in range(0, len(THIRD), 30)], 2000)
    frame = zstd.compress(dictionary.dict_content)
    return (
        b"\x5d\x2a\x4d\x18"
        + len(frame).to_bytes(4, "little")
        + frame
        + zstd.compress(data, zstd_dict=dictionary)
    )


READ = {
    "a.gz": gzip.compress(PAGE),
    "a.bz2": bz2.compress(PAGE),
    "a.xz": lzma.compress(PAGE),
    "a.zst": zstd.compress(PAGE),
    "a.html.br": brotli.compress(PAGE, quality=1),
    "compressed under a page's name.html": gzip.compress(PAGE),
    "a.tar": tarred({"a.html": PAGE, "logo.png": PNG}),
    "a.tgz": gzip.compress(tarred({"./x/a.html.gz": gzip.compress(PAGE)})),
    "nested.zip": zipped({"b.zip": zipped({"c.tar.bz2": bz2.compress(tarred({"a": PAGE}))})}),
    "frames.zip": zipped({"a.html": FRAMESET, "a_files/frame.html": PAGE, "a_files/blob": NOISE}),
    "a.wacz": zipped({"archive/data.warc.gz": gzip.compress(record(PAGE))}),
    "a.mhtml": mhtml(PAGE),
    "frames.mht": mhtml(FRAMESET, PAGE, encoding="base64"),
    "a.webarchive": plistlib.dumps(safari(PAGE), fmt=plistlib.FMT_BINARY),
    "frames.webarchive": plistlib.dumps(safari(FRAMESET, PAGE)),
    "br.warc": record(brotli.compress(PAGE, quality=1), "Content-Encoding: BR"),
    "zstd.warc": record(zstd.compress(PAGE), "content-encoding: zstd"),
    "deflate.warc": record(zlib.compress(PAGE)[2:-4], "Content-Encoding: deflate"),
    "chunked.warc": record(chunked(gzip.compress(PAGE)), "Transfer-Encoding: gzip, Chunked"),
    "stored decoded.warc": record(PAGE, "Content-Encoding: br", "Transfer-Encoding: chunked"),
    "http2.warc": record(PAGE).replace(b"HTTP/1.1 200 OK", b"HTTP/2.0 200   "),
    "continue.warc": record(b"HTTP/1.1 200 OK\r\n\r\n" + PAGE, "A: b", status="100 Continue"),
    "early hints.warc": record(b"HTTP/1.1 200 OK\r\n\r\n" + PAGE, "Link: </a>", status="103 Early Hints"),
    "stored longer than it was sent.warc": record(PAGE, "Content-Encoding: gzip", "Content-Length: 900"),
    "marked.mhtml": mhtml(PAGE).decode().encode("utf-8-sig"),
    "one gzip for all.warc.gz": gzip.compress(record(PNG) + record(PAGE)),
    "a.warc.zst": zstd.compress(record(PNG)) + zstd.compress(record(PAGE)),
    "dictionary.warc.zst": with_dictionary(record(PAGE)),
}
FAILED = {
    "zeros.html": bytes(9000),
    "zeros": bytes(9000),
    "hole.html": PAGE[:4096] + bytes(4096) + PAGE[8192:],
    "utf-16 without its mark": PAGE.decode().encode("utf-16-le"),
    "a.7z": b"7z\xbc\xaf\x27\x1c" + NOISE,
    "a.enc": NOISE,
    "a.har": b'{"log": {"entries": []}}',
    "US4159541.pdf": b"%PDF-1.4\n" + NOISE,
    "4159541.html": b"",
    "as text.txt": b"United States Patent 4,159,541\nA racket",
    "document.json": b'{"guid": "US-4159541-A"}',
    "a.docx": zipped({"word/document.xml": "<t>United States Patent</t><t>4,159,541</t>"}),
    "cut.mhtml": mhtml(PAGE)[:-900],
    "cut.webarchive": READ["a.webarchive"][:-900],
    "unknown encoding.warc": record(NOISE, "Content-Type: text/html", "Content-Encoding: dcb"),
    "cut chunks.warc": record(chunked(PAGE)[:-900], "Transfer-Encoding: chunked"),
    "absurd chunk.warc": record(b"1\r\n<\r\n" + b"f" * 20 + b"\r\n", "Transfer-Encoding: chunked"),
    "no status.warc": record(PAGE, status="OK"),
    "short.warc": record(PAGE[:-900], f"Content-Length: {len(PAGE)}"),
    "truncated.warc": record(PAGE, warc="WARC-Truncated: length\r\n"),
    "revisit.warc": record(b"", kind="revisit"),
    "deep.gz": [data := PAGE, *(data := gzip.compress(data) for _ in range(9))][-1],
}
SKIPPED = {
    "logo": PNG,
    "style.css": b"p { color: red }",
    "numbers.csv": b"US4159541A\n",
    "notes.txt.bz2": bz2.compress("Notes on Müller".encode("cp1252")),
    "manual.pdf": b"%PDF-1.4\n" + NOISE,
    "list.xlsx": zipped({"xl/workbook.xml": "<workbook/>", "xl/printerSettings1.bin": NOISE}),
    ".DS_Store": b"\0\0\0\1Bud1" + NOISE,
    "empty.html": b"",
    "error.warc": record(b"<html>Gone", status="404 Not Found"),
    "image.warc": record(b"", "Content-Type: image/png", kind="revisit"),
}


def read(folder, name, data):
    (folder / name).write_bytes(data)
    return list(saved_files(folder))


@pytest.mark.parametrize("name", READ)
def test_the_page_comes_out_as_it_went_in(tmp_path, name):
    files = read(tmp_path, name, READ[name])
    assert [file.page.body for file in files if file.page and file.page.body != FRAMESET] == [PAGE]
    assert [file for file in files if file.failed or not file.name.startswith(name)] == []


@pytest.mark.parametrize("name", FAILED)
def test_what_may_hide_a_patent_fails_by_name(tmp_path, name):
    assert [(file.failed, file.name.startswith(name)) for file in read(tmp_path, name, FAILED[name])] == [
        (True, True)
    ]


@pytest.mark.parametrize("name", SKIPPED)
def test_what_cannot_is_skipped(tmp_path, name):
    assert [(file.failed, file.page) for file in read(tmp_path, name, SKIPPED[name])] == [(False, None)]


@pytest.mark.parametrize("build", [aps_patent, xml4_grant])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lambda data: zipped({"a": data})])
def test_a_weekly_file_is_read_with_a_byte_order_mark_and_refused_in_utf_16(tmp_path, build, pack):
    text = week([build("9000001", str(DAY)), build("9000002", str(DAY))]).decode()
    (tmp_path / "week").write_bytes(pack(text.encode("utf-8-sig")))
    assert [patent.number for patent in read_patents(tmp_path)] == ["9000001", "9000002"]
    (tmp_path / "week").write_bytes(pack(text.encode("utf-16")))
    with pytest.raises(ValueError, match=r"week(/a)? \(a weekly file that was saved again as UTF-16"):
        list(read_patents(tmp_path))


def test_the_engine_alone_takes_only_html_for_pages(tmp_path):
    files = {
        "a.html": PAGE,
        "US4159541.pdf": b"%PDF-1.4\n",
        "week.xml": week([xml4_grant("9000001", str(DAY))]),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    failures = []
    assert [page.url for page in named_pages(tmp_path, failures)] == ["a.html"]
    assert failures == []


def test_a_revisit_finds_its_page_in_a_later_warc(tmp_path):
    digest = f"WARC-Payload-Digest: sha1:{hashlib.sha1(PAGE).hexdigest()}\r\n"
    (tmp_path / "2.warc").write_bytes(record(PAGE, warc=digest))
    changed = record(b"", kind="revisit", warc="WARC-Payload-Digest: sha1:another\r\n")
    files = read(tmp_path, "1.warc", record(b"", kind="revisit", url="b", warc=digest) + changed)
    assert [(file.is_copy, file.failed) for file in files] == [(False, False), (True, False), (False, True)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, zstd.compress])
@pytest.mark.parametrize("form", ["tar", "warc"])
def test_an_archive_cut_anywhere_gives_all_its_pages_or_a_failure(tmp_path, form, pack):
    pages = [b"<html><p>%d" % n + b" word" * 60 for n in range(3)]
    whole = pack(
        tarred(dict(zip("abc", pages, strict=True))) if form == "tar" else b"".join(map(record, pages))
    )
    between_records = {n * len(record(pages[0])) - gap for n in (1, 2) for gap in range(5)}
    for size in range(300 if pack is bytes else 10, min(len(whole), 3200), 3 if form == "warc" else 16):
        if (form, pack) != ("warc", bytes) or size not in between_records:  # that is a whole, shorter WARC
            files = read(tmp_path, "cut", whole[:size])
            found = [file.page.body for file in files if file.page]
            assert found == pages[: len(found)]
            assert found == pages or any(file.failed for file in files), size


def test_read_patents_reads_frames_and_names_what_it_cannot_read(tmp_path):
    (tmp_path / "a_files").mkdir()
    files = {"a.html": FRAMESET, "a_files/frame.html": PAGE, "b.mht": mhtml(SECOND), "c.html": bytes(99)}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    patents = read_patents(tmp_path)
    assert [next(patents).number, next(patents).number] == [patent.number for patent in PATENTS[:2]]
    with pytest.raises(ValueError, match=r"c\.html \(it is filled with zeros"):
        next(patents)
    assert [page.url for page in named_pages(tmp_path, [])] == ["a.html", "b.mht"]
