"""One document of a weekly bulk file in, Patent out: one module for each format."""

from __future__ import annotations

from usptotempl.patents.extractors.bulk import aps, pap, st32, xml4
from usptotempl.patents.extractors.bulk.formats import APS, LARGEST_DOCUMENT, PAP, ST32, XML4, format_of
from usptotempl.patents.record import NotAPatentPage, Patent

__all__ = ["format_of", "read_document"]

_READERS = {ST32: st32.read, XML4: xml4.read, PAP: pap.read}


def read_document(body: bytes, format: str, *, front: bool = False, is_closed: bool = False) -> Patent:  # noqa: A002
    """The record of one document, in a format that `format_of` names. It raises only NotAPatentPage.

    With `front`, claims and description are neither read nor missed. Without it, a document that has
    neither is partial, since a front page cannot be told from a full text that lost them. It `is_closed` if a
    checksum or the next document shows that its end was not cut off.
    """
    if format not in (APS, *_READERS):
        raise NotAPatentPage(f"there is no reader for the format {format!r}")
    if len(body) > LARGEST_DOCUMENT:
        raise NotAPatentPage(f"the document is larger than {LARGEST_DOCUMENT // 1_000_000} MB")
    try:
        return aps.read(body, front, is_closed) if format == APS else _READERS[format](body, front)
    except NotAPatentPage:
        raise
    except Exception as error:  # one document must not end the reading of thousands
        raise NotAPatentPage(f"the reader of {format} failed on this document: {error!r}") from error
