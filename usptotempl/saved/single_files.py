"""A page and its resources in one file: MHTML, and Safari's web archive. The page itself comes first."""

from __future__ import annotations

import email
import plistlib
import re
from collections.abc import Iterator
from dataclasses import replace
from email.errors import CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
from typing import Any

from usptotempl.page import MAX_PAGE_BYTES
from usptotempl.saved.file import FileOrigin
from usptotempl.saved.streams import Stream, Unreadable, without_bom

LIMIT = 4 * MAX_PAGE_BYTES  # its images count too

Resource = tuple[str, str | None, bytes]  # the URL, the content type and the body


def resources_in(stream: Stream, origin: FileOrigin) -> list[tuple[bytes, FileOrigin]] | None:
    """The page and each resource with its origin, or None if the stream is in neither format."""
    start = without_bom(stream.start).lstrip()
    if re.match(rb"(?i)From |[\w-]+:", start) and re.search(
        rb"(?im)^(MIME-Version:|Content-Type:\s*multipart/)", start
    ):
        resources = list(_mime_parts(without_bom(stream.whole(LIMIT)).lstrip()))
    elif re.match(rb"(?s)bplist|<\?xml.{,300}<plist", start) and (
        b"WebMainResource" in start or b"WebResource" in start or origin.name.lower().endswith(".webarchive")
    ):
        resources = _safari_parts(stream.whole(LIMIT))
    else:
        return None
    origins = [origin.served_at(url, content_type) for url, content_type, _ in resources]
    return [
        (body, replace(inner, is_resource=True) if at else replace(inner, name=origin.name))
        for at, (inner, (_, _, body)) in enumerate(zip(origins, resources, strict=True))
    ]


def _mime_parts(data: bytes) -> Iterator[Resource]:
    for part in email.message_from_bytes(data).walk():
        if any(
            isinstance(d, CloseBoundaryNotFoundDefect | StartBoundaryNotFoundDefect) for d in part.defects
        ):
            raise Unreadable("the single-file page (MHTML) is cut off: save it again")
        if isinstance(body := part.get_payload(decode=True), bytes):
            url = "".join(str(part.get("Content-Location") or part.get_filename("")).split())
            yield url, _content_type(part.get_content_type(), part.get_content_charset()), body


def _safari_parts(data: bytes) -> list[Resource]:
    try:
        return list(_resources(plistlib.loads(data)))
    except Exception:  # a damaged list raises errors of many kinds
        raise Unreadable("the Safari web archive is damaged or cut off: save it again") from None


def _resources(archive: dict[str, Any]) -> Iterator[Resource]:
    for resource in [archive["WebMainResource"], *archive.get("WebSubresources", [])]:
        kind = _content_type(resource.get("WebResourceMIMEType"), resource.get("WebResourceTextEncodingName"))
        yield str(resource.get("WebResourceURL", "")), kind, bytes(resource["WebResourceData"])
    for frame in archive.get("WebSubframeArchives", []):
        yield from _resources(frame)


def _content_type(kind: str | None, charset: str | None) -> str | None:
    return f"{kind}; charset={charset}" if kind and charset else kind
