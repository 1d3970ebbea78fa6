"""Classification codes in one spelling, without repeats, version dates or placeholders."""

from __future__ import annotations

import re

_SYMBOL = re.compile(
    r"""\b([A-HY]\d\d[A-Z]) (?![A-Za-z])
    (?: \ ?\(?\ ?0{0,3} ([1-9]\d{0,3}) \ ?[/:]\ ? (\d{1,6} (?:-\d{1,6}(?:/\d{1,6})?)?) )?""",
    re.VERBOSE | re.ASCII,
)
_LOCARNO = re.compile(r"D? ?(\d\d?)[-/ ]?(\d\d)(?: ?\(\d*\))?", re.ASCII)
_US_CLASS = r"(?:D\d\d?|PLT|G9B|\d{1,3})"
_US_SEPARATOR = re.compile(rf"[;,\n]| (?={_US_CLASS}/)", re.IGNORECASE)
_US_CODE = re.compile(rf"(?:0{{0,2}}({_US_CLASS})/)?((?:DIG|FOR|E)?\.?\d[\dA-Z.+-]*)", re.ASCII)
_US_PLACEHOLDER = "1/1"


def cpc_codes(text: str) -> list[str]:
    """CPC and IPC symbols, which share a form.

    >>> cpc_codes("A61K 31/505 (20060101); A61K 031/505 (); G02B (13/0045); G06F17/30 20060101 G06F017/30")
    ['A61K31/505', 'G02B13/0045', 'G06F17/30']
    """
    found = _SYMBOL.findall(text)
    # A subclass alone, as in `A61K 000/00`, adds nothing to a whole symbol of that subclass.
    whole = {head for head, group, _ in found if group}
    symbols = (
        f"{head}{group}/{tail}" if group else head
        for head, group, tail in found
        if group or head not in whole
    )
    return list(dict.fromkeys(symbols))


def ipc_codes(text: str) -> list[str]:
    """The international classes: IPC symbols, or for a design the four digits of its Locarno class."""
    locarno = filter(None, (_LOCARNO.fullmatch(item.strip()) for item in re.split("[;,]", text)))
    return cpc_codes(text) or list(dict.fromkeys(match[1].zfill(2) + match[2] for match in locarno))


def uspc_codes(text: str) -> list[str]:
    """US classes. A subclass that stands alone belongs to the class before it.

    >>> uspc_codes("1/1; 352/87;85; 350/175 TS,46-48 215/DIG.8")
    ['352/87', '352/85', '350/175TS', '350/46-48', '215/DIG.8']
    """
    codes = []
    main = None
    for item in _US_SEPARATOR.split(text):
        if match := _US_CODE.fullmatch(item.replace(" ", "").upper()):
            main = match[1] or main
            if main:
                codes.append(f"{main}/{match[2]}")
        elif "/" in item:
            main = None
    return [code for code in dict.fromkeys(codes) if code != _US_PLACEHOLDER]
