"""Web archives: each reply as the browser got it, whatever the encoding in which it was sent."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from email.message import Message
from email.parser import BytesHeaderParser
from typing import Any

from usptotempl.page import MAX_PAGE_BYTES
from usptotempl.saved.file import Place, SavedFile
from usptotempl.saved.streams import Stream, Unreadable, decoded

SIGNATURES = (b"WARC/", b"filedesc://")
WITH_CONTENT = ("response", "resource", "conversion", "revisit")
CHUNK = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\r\n]*)?\r?\n")
DAMAGED = "the WARC is damaged or cut off after the pages listed"


class WarcReader:
    """Reads any number of WARCs. A revisit record holds no body, but points to one in any of them."""

    def __init__(self, read: Callable[[bytes, Place], Iterator[SavedFile]]) -> None:
        self._read = read
        self._originals: dict[str, str] = {}  # names, by digest, record id and URL
        self._revisits: list[tuple[Place, list[str]]] = []

    def files(self, stream: Stream, place: Place) -> Iterator[SavedFile]:
        for record, block, is_whole in _records(stream):
            header = record.rec_headers.get_header
            if record.rec_type in WITH_CONTENT:
                inner = place.served_at(header("WARC-Target-URI") or "", header("Content-Type"))
                yield from self._reply(
                    record, block, replace(inner, fetched_at=header("WARC-Date")), is_whole
                )

    def revisits(self) -> Iterator[SavedFile]:
        """Once every WARC is read."""
        for place, keys in self._revisits:
            if original := next(filter(None, map(self._originals.get, keys)), None):
                yield SavedFile(place.name, reason=f"a revisit of {original}", is_copy=True)
            elif _may_be_page(place):
                yield place.failed("a revisit record: add the earlier WARC that holds its page")
            else:
                yield place.skipped("not HTML")

    def _reply(self, record: Any, block: bytes, place: Place, is_whole: bool) -> Iterator[SavedFile]:
        header = record.rec_headers.get_header
        status, http, body = (
            _split(block) if record.rec_type in ("response", "revisit") else (200, None, block)
        )
        if http is not None or record.rec_type == "revisit":
            place = replace(place, content_type=str(http.get("Content-Type", "")) or None if http else None)
        digest = header("WARC-Payload-Digest")
        if record.rec_type == "revisit" and status in (200, 304):
            by_url = header("WARC-Refers-To-Target-URI") or header("WARC-Target-URI")
            self._revisits.append(
                (place, [header("WARC-Refers-To"), digest if digest and status == 200 else by_url])
            )
            return
        body, is_all = _content(body, http or Message())
        is_whole &= (
            is_all and status != 206 and not (header("WARC-Truncated") or header("WARC-Segment-Number"))
        )
        if not 200 <= status < 300:
            yield place.skipped(f"an error page or a redirect (HTTP {status})")
        elif len(block) > MAX_PAGE_BYTES and _may_be_page(place):
            yield place.failed(f"it is larger than the limit of {MAX_PAGE_BYTES >> 20} MB")
        elif not is_whole and _may_be_page(place):
            yield place.failed("the archive holds only a part of this page")
        else:
            keys = filter(None, [digest, header("WARC-Record-ID"), header("WARC-Target-URI")])
            self._originals |= dict.fromkeys(keys, place.name)
            yield from self._read(body, place)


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


def _split(block: bytes) -> tuple[int, Message | None, bytes]:
    """The status, headers and body of an HTTP reply. Any other block is all body."""
    if not (line := re.match(rb"HTTP/[\d.]+ +(\d{3})[^\n]*\n", block)):
        return 200, None, block
    end = re.search(rb"\n\r?\n", block)
    head, body = (block[line.end() : end.end()], block[end.end() :]) if end else (block[line.end() :], b"")
    if line[1].startswith(b"1") and body:  # "100 Continue" comes before the reply itself
        return _split(body)
    return int(line[1]), BytesHeaderParser().parsebytes(head), body


def _content(body: bytes, http: Message) -> tuple[bytes, bool]:
    """Some archivers keep the headers but store the body decoded, so no header is taken at its word."""
    named = [*http.get_all("Content-Encoding", []), *http.get_all("Transfer-Encoding", [])]
    encodings = re.findall(r"[\w-]+", " ".join(map(str, named)).lower())
    length = str(http.get("Content-Length", "")).strip()
    is_whole = bool(encodings) or not (length.isdecimal() and 0 < len(body) < int(length))
    if "chunked" in encodings and CHUNK.match(body):
        body, is_whole = _joined_chunks(body)
    for encoding in reversed(encodings):  # gzip and Zstandard are known later, by their signatures
        body = decoded(body, encoding)
    return body, is_whole


def _joined_chunks(body: bytes) -> tuple[bytes, bool]:
    joined, at = io.BytesIO(), 0
    while (chunk := CHUNK.match(body, at)) and (size := int(chunk[1], 16)):
        at = chunk.end() + size
        joined.write(body[chunk.end() : at])
    return joined.getvalue(), bool(chunk)


def _may_be_page(place: Place) -> bool:
    return not re.search(r"(?i)image/|audio/|video/|font|css|script|pdf", place.content_type or "")
