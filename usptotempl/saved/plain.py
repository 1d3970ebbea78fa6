"""A file that is no archive: a page, something known to be harmless, or something that may hide a patent."""

from __future__ import annotations

import re
from dataclasses import replace

from w3lib.encoding import html_to_unicode, read_bom

from usptotempl.page import Page
from usptotempl.patents.extractors.bulk import format_of
from usptotempl.patents.extractors.values.numbers import patent_number
from usptotempl.patents.sources.bulk.container import is_named_as_data
from usptotempl.saved.file import Place, SavedFile, without_token
from usptotempl.saved.streams import Stream

HTML_START = re.compile(
    r"(?is)<(!doctype\s+html|html|head|body|title|meta|table|div|p|h[1-6]|center|section|article|span)[\s>/]"
)
SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(https?://\S+) -->")
# How a patent's page, its JSON document or a browser's log of requests begins, in whatever wrapping.
PATENT_TEXT = re.compile(
    r"United States Patent( Application| Publication)?[\s:|]*(\[\d\d\]\s*)?[A-Z]{0,2}\d[\d,]{4}"
    r'|US-\w+-[A-Z]\d? - Patent Public Search|"claimsHtml"\s*:\s*"|^\{\s*("guid"\s*:\s*"US-|"log"\s*:\s*\{)'
)
# Images, sound, film, fonts, programs, and the files that macOS leaves in folders.
MEDIA = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF|BM.{4}\0{4}|\0\0[\x01\x02]\0[^\0]|.{4}ftyp|OggS|ID3|fLaC|\x1aE\xdf\xa3"
    rb"|wOF[F2]|OTTO|\0\x01\0\0\0|\0asm|\x7fELF|\0\0\0\x01Bud1|\0\x05\x16\x07",
    re.DOTALL,
)
DOCUMENT = re.compile(rb"%PDF|\xd0\xcf\x11\xe0|II\*\0|MM\0\*|bplist")  # also Office, TIFF and Apple's lists
OTHER_ARCHIVE = re.compile(rb"7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18|\x1f\x9d|LZIP|MSCF")
HARMLESS_NAME = re.compile(
    r"(?i)\.(png|jpe?g|gif|webp|avif|ico|woff2?|[ot]tf|eot|mp[34]|pyc|lnk)$|(^|/)(\.git/|thumbs\.db$)"
)
BINARY = re.compile(rb"[\0-\x08\x0e-\x19]")
HOLE = b"\0" * 64  # a crash or a broken download leaves such runs


def read_plain(stream: Stream, place: Place) -> SavedFile:
    """A name alone neither makes a file HTML nor rules it out."""
    start = stream.start
    text = html_to_unicode(place.content_type, start)[1].strip()
    if not text and is_named_as_data(place.name):
        return place.failed("it is named as a weekly file, but is empty")
    if format_of(start):
        return place.failed("a weekly file inside another file: unpack it first")
    if OTHER_ARCHIVE.match(start):
        return place.failed("an archive of a kind that is not read: unpack it first")
    if MEDIA.match(start):
        return place.skipped("not HTML")
    if DOCUMENT.match(start):
        return other_document(place, text)
    is_called_html = re.search(r"(?i)\.[xs]?html?(\.\w{2,4})?$", place.name) or "html" in (
        place.content_type or ""
    )
    if sum(map(bool, (text.startswith("<"), HTML_START.search(text), is_called_html))) >= 2:
        return _page(stream.whole(), place, text)
    if read_bom(start)[0] or not (BINARY.search(start) or _is_mostly_not_text(text)):
        return other_document(place, text)
    if not is_called_html and (
        place.is_resource or _is_served_as_media(place) or HARMLESS_NAME.search(place.name)
    ):
        return place.skipped("not HTML")
    if not start.strip(b"\0"):
        return place.failed("it is filled with zeros, as after a broken download: save it again")
    return place.failed("it is damaged, or in a format that is not read, and may hold a page")


def other_document(place: Place, text: str) -> SavedFile:
    """Notes, a PDF, a spreadsheet: it fails only if its name or its text shows it to be a patent."""
    stem = re.split(r"[/#]", place.name)[-1].partition(".")[0]
    stem = re.sub(r" ?\(\d+\)$", "", stem).replace("_", " ")
    number = patent_number(stem) if re.search(r"\d{5}", stem) else None
    if not place.is_resource and (number or PATENT_TEXT.search(text)):
        fault = "in a form that is not read" if text else "but is empty"
        failure = place.failed(f"it seems to be a patent, {fault}: save its page as HTML")
        return replace(failure, named_for=number)
    return place.skipped("not HTML" if text else "an empty file")


def _page(body: bytes, place: Place, start: str) -> SavedFile:
    if HOLE in body.rstrip(b"\0"):
        return place.failed("a part of it is filled with zeros, as after a broken download: save it again")
    url = without_token(origin[1]) if (origin := SAVED_FROM.search(start)) else place.url
    page = Page(body, url, place.fetched_at, place.content_type)
    return SavedFile(place.name, page, is_resource=place.is_resource)


def _is_mostly_not_text(text: str) -> bool:
    return text.count("\ufffd") > len(text) / 3


def _is_served_as_media(place: Place) -> bool:
    return bool(place.content_type and not re.search(r"octet-stream|zip|compress|x-tar", place.content_type))
