"""The named characters of ST.32 and of applications 1.x, which only their DTDs declare."""

from __future__ import annotations

import re
import unicodedata
from html.entities import html5

_GREEK_LETTERS = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"
_GREEK = dict(zip(_GREEK_LETTERS.split(), map(chr, range(ord("α"), ord("ω") + 1)), strict=True))
_ACCENTS = {"": "", "ac": "\u0301", "di": "\u0308", "dia": "\u0308\u0301"}
# The Office's own names, and those of ISO, MathML 1 and Mathematica that HTML did not take over.
_OTHERS = {
    "Circlesolid": "●",
    "Circleincircle": "◎",
    "Dottedcircle": "◌",
    "Lhalfcircle": "◖",
    "Rhalfcircle": "◗",
    "Quadbond": "≣",
    "Centerline": "℄",
    "Hslashed": "ℏ",
    "Linevertsplit": "¦",
    "Rectsolid": "▬",
    # Unicode has none of these four, so they are spelled out as the pages spell a rare sign.
    "Dotthalfcircle": "{dotted top half circle}",
    "Dotbhalfcircle": "{dotted bottom half circle}",
    "Dotlhalfcircle": "{dotted left half circle}",
    "Dotrhalfcircle": "{dotted right half circle}",
    "Ovalhollow": "⬭",
    "Ovalsolid": "⬬",
    "Rectversolid": "▮",
    "Rectverhollow": "▯",
    "Asteriskpseud": "*",
    "Brketopenst": "[",
    "Brketclosest": "]",
    "Parenopenst": "(",
    "Parenclosest": ")",
    "LeftBracketingBar": "|",
    "RightBracketingBar": "|",
    "LeftDoubleBracketingBar": "‖",
    "RightDoubleBracketingBar": "‖",
    "thetas": "θ",
    "phis": "ϕ",
    "epsis": "ϵ",
    "AutoLeftMatch": "",
    "AutoRightMatch": "",
    "IndentingNewLine": " ",
}
_REFERENCE = re.compile(rb"&(?!#|amp;|lt;|gt;)(?:([A-Za-z][\w.-]{0,40}+)(;?))?")  # SGML may omit the `;`


def _characters() -> dict[str, str]:
    named = {name.removesuffix(";"): text for name, text in html5.items()}
    for name, letter in _GREEK.items():  # ISO Greek 1 and 2: agr, Dgr, aacgr
        for accent, mark in _ACCENTS.items():
            for spelling, text in ((name.upper(), letter.upper()), (name, letter)):
                if len(composed := unicodedata.normalize("NFC", text + mark)) == 1:
                    named[f"{spelling}{accent}gr"] = composed
    # ISO Greek 4 is the bold of the letters that HTML has: b.alpha
    bold = {f"b.{name}": text for name, text in named.items() if "\u0391" <= text <= "\u03f5"}
    return named | bold | _OTHERS


_NUMERIC = {
    name.encode(): b"".join(b"&#%d;" % ord(character) for character in text)
    for name, text in _characters().items()
}


def resolve_entities(markup: bytes) -> tuple[bytes, set[str]]:
    """The markup with numeric references for named ones, and the unknown references, which become text.

    >>> resolve_entities(b"&agr; &deg; &lt; &nosuch; A & B")
    (b'&#945; &#176; &lt; &amp;nosuch; A &amp; B', {'&nosuch;'})
    """
    unknown = set()

    def resolved(reference: re.Match[bytes]) -> bytes:
        numeric = _NUMERIC.get(reference[1])
        if numeric is not None:
            return numeric
        if reference[2]:
            unknown.add(reference[0].decode())
        return b"&amp;" + reference[0][1:]

    return _REFERENCE.sub(resolved, markup), unknown
