"""Bytes that are read once, front to back, through any layers of compression."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import brotli

from usptotempl.common.compression import zstd
from usptotempl.page import MAX_PAGE_BYTES

MAX_UNPACKED_BYTES = 20 * 2**30  # of one file on disk
START = 1 << 16  # a file shows what it is within this many bytes
ERRORS = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, zstd.ZstdError),
    *(EOFError, OSError, RuntimeError, UnicodeError),
)
ZIP = b"PK\x03\x04"
ZSTD, ZSTD_DICTIONARY = b"\x28\xb5\x2f\xfd", b"\x5d\x2a\x4d\x18"
TOO_LARGE = f"unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB"


class Unreadable(Exception):
    """The rest of a file cannot be had. The message is the reason, for the user."""


class PastLimit(Unreadable):
    """It is too large, or packed too deep."""


@dataclass
class Allowance:
    """The bytes that one file on disk may still unpack to."""

    left: int = MAX_UNPACKED_BYTES


class Stream(io.RawIOBase):
    """Shows its `start` before it is read. Damage raises Unreadable, after all that lay before it."""

    def __init__(self, source: Any, allowance: Allowance | None = None) -> None:
        self._read = getattr(source, "read1", source.read)
        self._allowance = allowance
        self.fault: Unreadable | None = None
        self.start = b""
        while len(self.start) < START and (more := self._more(START - len(self.start))):
            self.start += more
        self._ahead = io.BytesIO(self.start)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._ahead.read(len(buffer)) or self._more(len(buffer))
        if self.fault and not data:
            raise self.fault
        buffer[: len(data)] = data
        return len(data)

    def whole(self, limit: int = MAX_PAGE_BYTES) -> bytes:
        parts, size = [], 0
        while part := self.read(1 << 18):
            parts.append(part)
            if (size := size + len(part)) > limit:
                raise PastLimit(f"it is larger than the limit of {limit >> 20} MB")
        return b"".join(parts)

    def _more(self, size: int) -> bytes:
        try:
            data: bytes = b"" if self.fault else self._read(size)
        except Unreadable as fault:
            self.fault, data = fault, b""
        except ERRORS as error:
            self.fault, data = Unreadable(f"it is damaged or cut off ({error})"), b""
        if self._allowance:
            self._allowance.left -= len(data)
            if self._allowance.left < 0:
                self.fault, data = PastLimit(TOO_LARGE), b""
        return data


def without_bom(data: bytes) -> bytes:
    """For what is read as bytes. Text needs none of this: `html_to_unicode` heeds every mark."""
    return data.removeprefix(codecs.BOM_UTF8)


def decompressed(stream: Stream) -> io.BufferedIOBase | None:
    """A reader of the content, if the stream starts as gzip, bzip2, xz or Zstandard does."""
    if stream.start.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=io.BufferedReader(stream))
    if re.match(rb"BZh[1-9](1AY&SY|\x17rE8P)", stream.start):
        return bz2.BZ2File(io.BufferedReader(stream))
    if stream.start.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(io.BufferedReader(stream))
    if re.match(re.escape(ZSTD) + rb"|[\x50-\x5f]\x2a\x4d\x18", stream.start):
        source = io.BufferedReader(stream)
        dictionary = _dictionary(source) if stream.start.startswith(ZSTD_DICTIONARY) else None
        return zstd.ZstdFile(source, zstd_dict=dictionary)
    return None


def decoded(body: bytes, encoding: str) -> bytes:
    """Undo Brotli or deflate, which have no signature. Other bytes come back as they are, to be judged."""
    if encoding == "br":
        with suppress(brotli.error):
            reader = brotli.Decompressor()
            content: bytes = reader.process(body, output_buffer_limit=MAX_PAGE_BYTES + 1)
            if reader.is_finished() or len(content) > MAX_PAGE_BYTES:
                return content
    for window in (zlib.MAX_WBITS, -zlib.MAX_WBITS) if encoding == "deflate" else ():
        with suppress(zlib.error):
            inflater = zlib.decompressobj(window)
            content = inflater.decompress(body, MAX_PAGE_BYTES + 1)
            if inflater.eof or len(content) > MAX_PAGE_BYTES:
                return content
    return body


def _dictionary(source: io.BufferedReader[Stream]) -> zstd.ZstdDict:
    """A .warc.zst may carry one in its first frame, itself perhaps compressed."""
    frame = source.read(min(int.from_bytes(source.read(8)[4:], "little"), MAX_PAGE_BYTES))
    if frame.startswith(ZSTD):
        frame = Stream(zstd.ZstdFile(io.BytesIO(frame))).whole()
    try:
        return zstd.ZstdDict(frame)
    except ValueError:
        raise Unreadable("its Zstandard dictionary is damaged") from None
