"""The formats of the bulk files, and how a document's first bytes name its own."""

from __future__ import annotations

import re

APS, ST32, XML4, PAP = "aps", "st32", "xml4", "pap"
ROOTS = {
    b"PATDOC": ST32,
    b"us-patent-grant": XML4,
    b"us-patent-application": XML4,
    b"patent-application-publication": PAP,
}
# A sequence listing or a long table follows its patent as a document of its own, under the same number.
COMPANION_ROOTS = (b"sequence-cwu", b"table")
LARGEST_DOCUMENT = 100_000_000

_SIGN = re.compile(
    rb"(?P<aps>^(?:HHHHHT +APS|PATN\s+WKU ))"
    rb"|<(?:!DOCTYPE\s+)?(?P<root>%b|sequence-cwu|(?i:html))[\s>\[]" % b"|".join(ROOTS),
    re.MULTILINE,
)
_ROOT = re.compile(
    rb"""(?: \s++ | <\?[^<>]*+> | <!--.*?--> | <!DOCTYPE[^\[<>]*+ (?:\[.*?\]\s*+)? > )*+
    <([A-Za-z][\w-]*+)""",
    re.VERBOSE | re.DOTALL,
)


def format_of(start: bytes) -> str | None:
    """ "aps", "st32", "xml4" or "pap", from the first few kB of a file or a document. Else None.

    >>> [format_of(start) for start in (b"PATN\\nWKU  039327094", b'<PATDOC DTD="2.5">', b"<html><body>")]
    ['aps', 'st32', None]
    """
    if start[257:262] == b"ustar":  # a tar shows the text of its members, and is no weekly file itself
        return None
    sign = _SIGN.search(start)
    if not sign or sign["aps"]:
        return APS if sign else None
    return XML4 if sign["root"] == b"sequence-cwu" else ROOTS.get(sign["root"])


def find_root(body: bytes, start: int = 0) -> tuple[bytes, int]:
    """The name of the root element and its offset. The name is empty if more than a prologue precedes it."""
    match = _ROOT.match(body, start)
    return (match[1], match.start(1) - 1) if match else (b"", start)
