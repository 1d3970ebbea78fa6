"""A file that is no archive: a page, something known to be harmless, or something that may hide a page."""

from __future__ import annotations

import re

from w3lib.encoding import html_to_unicode

from usptotempl.page import Page
from usptotempl.saved.file import FileOrigin, Recogniser, SavedFile, without_token
from usptotempl.saved.streams import Stream

HTML_START = re.compile(
    r"(?is)<(!doctype\s+html|html|head|body|title|meta|table|div|p|h[1-6]|center|section|article|span)[\s>/]"
)
OTHER_DOCTYPE = re.compile(r"(?i)(<\?[^<>]*>\s*)*<!DOCTYPE(?![^<>]*html)")
SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(https?://\S+) -->")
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
BINARY = re.compile(r"[\0-\x08\x0e-\x19]")
HOLE = b"\0" * 64  # a crash or a broken download leaves such runs


def read_plain(stream: Stream, origin: FileOrigin, recogniser: Recogniser) -> SavedFile:
    """A name alone neither makes a file HTML nor rules it out."""
    start = stream.start
    text = html_to_unicode(origin.content_type, start)[1].strip()
    if dataset := recogniser.dataset(origin, start, text):
        return dataset
    if OTHER_ARCHIVE.match(start):
        return origin.failed("an archive of a kind that is not read: unpack it first")
    if MEDIA.match(start):
        return origin.skipped("not HTML")
    if DOCUMENT.match(start):
        return recogniser.document(origin, text)
    is_called_html = re.search(r"(?i)\.[xs]?html?(\.\w{2,4})?$", origin.name) or "html" in (
        origin.content_type or ""
    )
    is_markup = text.startswith("<") and not OTHER_DOCTYPE.match(text)
    if sum(map(bool, (is_markup, HTML_START.search(text), is_called_html))) >= 2:
        return _page(stream.whole(), origin, text)
    if not BINARY.search(text):
        return recogniser.document(origin, text)
    if not is_called_html and (
        origin.is_resource or _is_served_as_media(origin) or HARMLESS_NAME.search(origin.name)
    ):
        return origin.skipped("not HTML")
    if not start.strip(b"\0"):
        return origin.failed("it is filled with zeros, as after a broken download: save it again")
    return origin.failed("it is damaged, or in a format that is not read, and may hold a page")


def _page(body: bytes, origin: FileOrigin, start: str) -> SavedFile:
    if HOLE in body.rstrip(b"\0"):
        return origin.failed("a part of it is filled with zeros, as after a broken download: save it again")
    url = without_token(note[1]) if (note := SAVED_FROM.search(start)) else origin.url
    page = Page(body, url, origin.fetched_at, origin.content_type)
    return SavedFile(origin.name, page, is_resource=origin.is_resource)


def _is_served_as_media(origin: FileOrigin) -> bool:
    return bool(
        origin.content_type and not re.search(r"octet-stream|zip|compress|x-tar", origin.content_type)
    )
