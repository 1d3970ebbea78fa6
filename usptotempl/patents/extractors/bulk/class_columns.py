"""Classes as the bulk files give them: in fixed columns, with no slash and no point."""

from __future__ import annotations

import re
from functools import lru_cache

from usptotempl.patents.extractors.values.classes import ipc_codes, uspc_codes

_IPC = re.compile(r"([A-H][\dO]{2}[A-Z])([ \d]{2}\d| \d(?=\d\d$))(\d{2,6})", re.ASCII)
_US_CLASS = re.compile(r"D ?\d\d?|PLT|G9B|\d{1,3}", re.ASCII)
_SUBCLASS = re.compile(
    r"(?P<whole>[ \d]{0,2}\d|   )\.?(?P<decimals>\d*) *(?P<letters>[A-Z]{0,3})0*", re.ASCII
)
_COLLECTION = re.compile(r"(DIG|FOR)[. ]*0*(\d+(?:\.\d+)?) ?([A-Z]?)", re.ASCII)
_EUROPEAN = re.compile(r"( E\d|E[ \d]\d|E\d(?=\.))\.?(\d{0,3})", re.ASCII)


@lru_cache(maxsize=8192)
def ipc_code(text: str) -> str | None:
    """An IPC symbol or a Locarno class in the record's form, or None.

    >>> [ipc_code(text) for text in ("G06F  728", "C07C24900", "H01J001/62", "D0202", "G06F 7")]
    ['G06F7/28', 'C07C249/00', 'H01J1/62', '0202', None]
    """
    text = text.strip().upper()
    if match := _IPC.fullmatch(text):
        # Old records have the letter O for a zero, where no letter can stand.
        text = f"{match[1][:3].replace('O', '0')}{match[1][3]} {match[2].strip()}/{match[3]}"
    codes = ipc_codes(text)
    lost_its_group = codes and "/" not in codes[0] and codes[0][0].isalpha() and text[4:].strip(" 0/")
    return codes[0] if len(codes) == 1 and not lost_its_group else None


@lru_cache(maxsize=8192)
def us_code(text: str) -> str | None:
    """A US class, or a range of subclasses, in the record's form, or None. Leading blanks count.

    >>> [us_code(text) for text in ("  9  8R", "123 9016", "D 2 27", "600300000", "  21161-1168")]
    ['9/8R', '123/90.16', 'D2/27', '600/300', '2/116.1-116.8']
    >>> [us_code(text) for text in ("261DIG 70", "257E21090", "348 E5026", "359/708", "35 9708")]
    ['261/DIG.70', '257/E21.09', '348/E5.026', '359/708', '35/970.8']
    """
    text = text.rstrip().upper()
    if "/" in text:
        codes = uspc_codes(text.strip())
        return codes[0] if len(codes) == 1 else None
    if text.isdigit():
        text = text.rjust(6)  # the subclass fills its three columns, so only leading blanks can be missing
    main = text[:3].strip()
    ends = [_subclass(end) for end in text[3:].split("-")]
    if not _US_CLASS.fullmatch(main) or not all(ends) or len(ends) > 2:
        return None
    main = re.sub(r"^(D?)[ 0]*", r"\1", main)
    return f"{main}/{'-'.join(ends)}" if main.lstrip("D") else None


def _subclass(text: str) -> str:
    if match := _SUBCLASS.fullmatch(text.rstrip()):
        decimals = match["decimals"].rstrip("0")
        number = match["whole"].lstrip(" 0") + (f".{decimals}" if decimals else "")
        return number + match["letters"] if number and " " not in number else ""
    if match := _COLLECTION.fullmatch(text.strip()):
        return f"{match[1]}.{match[2]}{match[3]}"
    if match := _EUROPEAN.fullmatch(text.rstrip()):
        return f"E{int(match[1].strip(' E'))}.{match[2].rstrip('0')}".rstrip(".")
    return ""
