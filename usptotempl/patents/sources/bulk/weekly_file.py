"""Splits a weekly file, which is thousands of documents end to end, without parsing any of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from typing import IO, NamedTuple

from usptotempl.patents.extractors.bulk.formats import (
    APS,
    COMPANION_ROOTS,
    LARGEST_DOCUMENT,
    PAP,
    ROOTS,
    ST32,
    XML4,
    find_root,
    format_of,
)
from usptotempl.patents.extractors.values.numbers import patent_number
from usptotempl.saved.streams import without_bom

_READ_SIZE = 1 << 20
_SIGN_WITHIN = 1 << 16  # a file names its format within this many bytes
_LONGEST_START = 512  # a padded `PATN` line, blank lines and the next code

# At the end of a line that was cut, only the code after `PATN` tells it from a word of the text.
_APS_START = re.compile(rb"(?<=\n)PATN[ \r]*\n|PATN[ \r]*\n\s{0,400}(?:WKU|SRC|APN|APT) ")
_APS_HEADER = re.compile(rb"\s*HHHHHT[^\n]*")
_DECLARATION, _DOCTYPE = b"<?xml ", b"<!DOCTYPE "
_BEFORE_A_DOCTYPE = re.compile(rb"(?:<\?[^<>]*+>\s*+)++(?:<!--.*?(?:-->\s*+|\Z))*+", re.DOTALL)
_PADDING = re.compile(rb"[\s\0\x1a]*+")

_NUMBERS = {
    APS: re.compile(rb"^WKU  (\w{8})\S", re.MULTILINE),
    ST32: re.compile(rb"<B110>\s*<DNUM>\s*<PDAT>([^<]+)<"),
    XML4: re.compile(
        rb'<us-patent-[^<>]* file="US([A-Z]*\d+)(?:[A-Z]\d)?-\d{8}\.(?=[^<>]*>?\s*(?:<[^<>]*>?\s*){0,2}\Z)'
        rb"|<us-bibliographic-data-[^<>]*>\s*<publication-reference.{0,200}?<doc-number>([^<]+)<",
        re.DOTALL,
    ),
    PAP: re.compile(
        rb"<subdoc-bibliographic-information[^<>]*>\s*<document-id[^<>]*>\s*<doc-number>([^<]+)<"
    ),
}


class Document(NamedTuple):
    """The bytes of one document, its format, and its place in the file, counted from 1.

    `front` says that it is from a file of front pages, so that it lacks no text. It `is_closed` if a checksum
    or the next document shows that its end was not cut off.
    """

    position: int
    format: str
    body: bytes
    front: bool = False
    is_closed: bool = False


def documents(stream: IO[bytes], has_checksum: bool = False) -> Iterator[Document]:
    """Each document of a weekly file, as the stream is read.

    Only padding, the header line of APS, and whole sequence listings and tables are skipped. Anything else
    that is no whole document comes out too, in the format of its neighbours, for the reader to refuse.
    """
    chunks = iter(lambda: stream.read(_READ_SIZE), b"")
    start = b""
    while len(start) < _SIGN_WITHIN and (chunk := next(chunks, b"")):
        start += chunk
    start = without_bom(start)
    current = format_of(start[:_SIGN_WITHIN]) or XML4
    split = _aps_documents if current == APS else _markup_documents
    pieces = chain(split(chain([start], chunks)), [(None, b"")])
    for position, ((named, body), (_, later)) in enumerate(pairwise(pieces), 1):
        current = named or current
        yield Document(position, current, body, is_closed=has_checksum or bool(later))


def number_in(document: Document) -> str | None:
    """The document's own number in the record's form, if it can be found without parsing."""
    match = _NUMBERS[document.format].search(document.body)
    return patent_number(match[match.lastindex or 1].decode("latin-1")) if match else None


def _aps_documents(chunks: Iterable[bytes]) -> Iterator[tuple[str | None, bytes]]:
    for piece in _pieces(chunks, _aps_starts):
        header = _APS_HEADER.match(piece)
        if not _PADDING.fullmatch(piece, header.end() if header else 0):
            yield APS, piece


def _markup_documents(chunks: Iterable[bytes]) -> Iterator[tuple[str | None, bytes]]:
    """Each document ends with its root's closing tag, or else where the next one starts."""
    for piece in _with_prologues(_pieces(chunks, _markup_starts)):
        start = 0
        while (start := _past_padding(piece, start)) < len(piece):
            root, offset = find_root(piece, start)
            closing = b"</%b>" % root
            found = piece.find(closing, offset) if root in ROOTS or root in COMPANION_ROOTS else -1
            end = len(piece) if found < 0 else found + len(closing)
            if found < 0 or root in ROOTS:
                yield ROOTS.get(root), piece[start:end]
            start = end


def _with_prologues(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Joins a declaration to its DOCTYPE. Either can start a document, as SGML has no declaration."""
    held = b""
    for piece in pieces:
        if piece.startswith(_DOCTYPE) and _BEFORE_A_DOCTYPE.fullmatch(held):
            held += piece
        else:
            yield held
            held = piece
    yield held


def _pieces(chunks: Iterable[bytes], starts_in: Callable[[bytes], Iterable[int]]) -> Iterator[bytes]:
    """The stream, cut before each start. A piece past the limit on size loses its middle."""
    parts: list[bytes] = []
    unsearched = b""
    size = 0
    for chunk in chain(chunks, [None]):
        text = unsearched + (chunk or b"")
        # A start in the last bytes may go on in the next chunk, so they wait for it.
        searched = len(text) if chunk is None else max(len(text) - _LONGEST_START, 0)
        done = 0
        for start in starts_in(text):
            if start < searched:
                yield b"".join([*parts, text[done:start]])
                parts, size, done = [], 0, start
        parts.append(text[done:searched])
        unsearched, size = text[searched:], size + searched - done
        if size > LARGEST_DOCUMENT + 3 * _READ_SIZE:
            size -= len(parts.pop(-3))
    yield b"".join(parts)


def _aps_starts(text: bytes) -> list[int]:
    return [start for start in _find_all(text, b"PATN") if _APS_START.match(text, start)]


def _markup_starts(text: bytes) -> list[int]:
    """A search for one rare byte is many times faster than one for a word."""
    marks = sorted([*_find_all(text, b"?"), *_find_all(text, b"!")])
    return [mark - 1 for mark in marks if mark and text.startswith((_DECLARATION, _DOCTYPE), mark - 1)]


def _find_all(text: bytes, mark: bytes) -> Iterator[int]:
    start = -1
    while (start := text.find(mark, start + 1)) >= 0:
        yield start


def _past_padding(text: bytes, start: int) -> int:
    padding = _PADDING.match(text, start)
    return padding.end() if padding else start
