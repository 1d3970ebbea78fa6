"""Web archives: each reply as the browser got it, whatever the encoding in which it was sent."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from http.client import HTTPException, HTTPResponse, IncompleteRead
from types import SimpleNamespace
from typing import Any, NamedTuple

from usptotempl.page import MAX_PAGE_BYTES
from usptotempl.saved.file import FileOrigin, SavedFile
from usptotempl.saved.streams import Stream, Unreadable, decoded

SIGNATURES = (b"WARC/", b"filedesc://")
WITH_CONTENT = ("response", "resource", "conversion", "revisit")
FIRST_CHUNK = re.compile(rb"[0-9a-fA-F]{1,8}[ \t]*(?:;[^\r\n]*)?\r?\n")
DAMAGED = "the WARC is damaged or cut off after the pages listed"


class RecordedReply(NamedTuple):
    status: int
    content_type: str | None
    body: bytes
    is_whole: bool = True


class WarcReader:
    """Reads any number of WARCs. A revisit record holds no body, but points to one in any of them."""

    def __init__(self, read: Callable[[bytes, FileOrigin], Iterator[SavedFile]]) -> None:
        self._read = read
        self._originals: dict[str, str] = {}  # names, by digest, record id and URL
        self._revisits: list[tuple[FileOrigin, list[str]]] = []

    def files(self, stream: Stream, origin: FileOrigin) -> Iterator[SavedFile]:
        for record, block, is_whole in _records(stream):
            header = record.rec_headers.get_header
            if record.rec_type in WITH_CONTENT:
                inner = origin.served_at(header("WARC-Target-URI") or "", header("Content-Type"))
                yield from self._reply(
                    record, block, replace(inner, fetched_at=header("WARC-Date")), is_whole
                )

    def revisits(self) -> Iterator[SavedFile]:
        """Once every WARC is read."""
        for origin, keys in self._revisits:
            if original := next(filter(None, map(self._originals.get, keys)), None):
                yield SavedFile(origin.name, reason=f"a revisit of {original}", is_copy=True)
            elif _may_be_page(origin):
                yield origin.failed("a revisit record: add the earlier WARC that holds its page")
            else:
                yield origin.skipped("not HTML")

    def _reply(self, record: Any, block: bytes, origin: FileOrigin, is_whole: bool) -> Iterator[SavedFile]:
        header = record.rec_headers.get_header
        try:
            reply = _http_reply(block) if record.rec_type in ("response", "revisit") else None
        except (HTTPException, OverflowError) as error:  # the latter for a chunk of absurd size
            yield origin.failed(f"its HTTP reply cannot be read ({str(error).strip()[:80]})")
            return
        status, content_type, body, is_all = reply or RecordedReply(
            200, None if record.rec_type == "revisit" else origin.content_type, block
        )
        origin = replace(origin, content_type=content_type)
        digest = header("WARC-Payload-Digest")
        if record.rec_type == "revisit" and status in (200, 304):
            by_url = header("WARC-Refers-To-Target-URI") or header("WARC-Target-URI")
            self._revisits.append(
                (origin, [header("WARC-Refers-To"), digest if digest and status == 200 else by_url])
            )
            return
        is_whole &= (
            is_all and status != 206 and not (header("WARC-Truncated") or header("WARC-Segment-Number"))
        )
        if not 200 <= status < 300:
            yield origin.skipped(f"an error page or a redirect (HTTP {status})")
        elif len(block) > MAX_PAGE_BYTES and _may_be_page(origin):
            yield origin.failed(
                f"it is larger than the limit of {MAX_PAGE_BYTES >> 20} MB", is_past_limit=True
            )
        elif not is_whole and _may_be_page(origin):
            yield origin.failed("the archive holds only a part of this page")
        else:
            keys = filter(None, [digest, header("WARC-Record-ID"), header("WARC-Target-URI")])
            self._originals |= dict.fromkeys(keys, origin.name)
            yield from self._read(body, origin)


def _records(stream: Stream) -> Iterator[tuple[Any, bytes, bool]]:
    """Each record, its block up to the limit on a page, and whether the block is as long as it says."""
    from warcio.archiveiterator import ArchiveIterator

    # Left to parse HTTP, warcio takes a cut there for the archive's end, and passes on what it cannot decode.
    records = ArchiveIterator(stream, no_record_parse=True, arc2warc=True)
    try:
        for record in records:
            block = b""
            while len(block) <= MAX_PAGE_BYTES and (more := record.raw_stream.read(MAX_PAGE_BYTES + 1)):
                block += more
            while record.raw_stream.read(1 << 20):
                pass
            is_whole = bool(record.rec_headers.get_header("Content-Length")) and not record.raw_stream.limit
            yield record, block, is_whole
            if not is_whole:
                raise Unreadable(DAMAGED)
    except Exception:  # warcio's errors have no common base, and few say anything to a user
        raise Unreadable(DAMAGED) from None
    if records.err_count:
        raise Unreadable("the WARC is damaged: a record is not as long as it says")


def _http_reply(block: bytes) -> RecordedReply | None:
    """Some archivers keep the headers but store the body decoded, so no header is taken at its word."""
    if not (version := re.match(rb"HTTP/[\d.]+ ", block)):
        return None
    block = b"HTTP/1.1 " + block[version.end() :]  # a browser's archive has HTTP/2 in the same form
    file = io.BytesIO(block)
    socket: Any = SimpleNamespace(makefile=lambda _: file)
    http = HTTPResponse(socket)
    http.begin()
    body, headers = block[file.tell() :], http.headers
    if http.status < 200 and body:  # early hints come before the reply itself
        return _http_reply(body)
    named = [*headers.get_all("Content-Encoding", []), *headers.get_all("Transfer-Encoding", [])]
    encodings = re.findall(r"[\w-]+", " ".join(named).lower())
    is_whole = bool(encodings) or not 0 < len(body) < (http.length or 0)
    if "chunked" in encodings and FIRST_CHUNK.match(body):
        http.chunked, http.chunk_left = True, None  # it would miss the word in "gzip, chunked"
        try:
            body = http.read()
        except IncompleteRead as cut:
            body, is_whole = cut.partial, False
    for encoding in reversed(encodings):  # gzip and Zstandard are known later, by their signatures
        body = decoded(body, encoding)
    return RecordedReply(http.status, headers["Content-Type"] or None, body, is_whole)


def _may_be_page(origin: FileOrigin) -> bool:
    return not re.search(r"(?i)image/|audio/|video/|font|css|script|pdf", origin.content_type or "")
