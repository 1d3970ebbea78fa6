"""The lines of one APS document, sorted into their groups, and the faults that show in those lines."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache

from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import NotAPatentPage

Group = list[tuple[str, str]]  # codes and values, in order
Groups = defaultdict[str, list[Group]]

DESCRIPTION = ("GOVT", "PARN", "BSUM", "DRWD", "DETD")
CLAIMS = ("CLMS", "DCLM")
_TEXTS = ("ABST", *DESCRIPTION, *CLAIMS)
_ENTRIES = ("INVT", "ASSG", "PRIR", "REIS", "RLAP", "UREF", "FREF", "PCTA")  # a group for each one
_GROUPS = {"PATN", "CLAS", "OREF", "LREP", *_ENTRIES, *_TEXTS}
# The groups in which a code can stand. Anywhere else, the line that opens its group was lost.
_HOMES = {
    "NAM": ("INVT", "ASSG", "UREF", "LREP"),
    "PNO": ("UREF", "FREF", "RLAP", "REIS"),
    "APN": ("PATN", "PRIR", "RLAP", "REIS"),
    "OCL": ("CLAS", "UREF", "FREF"),
    "PCN": ("PCTA",),
    **dict.fromkeys(("FRM", "FR2"), ("LREP",)),
    **dict.fromkeys(("PAL", "PAR"), ("OREF", *_TEXTS)),
    **dict.fromkeys(("STM", "NUM"), CLAIMS),
}
_ONCE_IN_AN_ENTRY = {"NAM", "PNO", "APN", "PCN"}
_FIXED_COLUMNS = {"OCL", "XCL", "UCL", "DCL", "ICL"}
_MOST_FAULTS = 3
_FIRST_LINE = re.compile(r"\s*(?:HHHHHT[^\n]*\s*)?PATN *\n")
_CODE = re.compile(r"[A-Z][A-Z\d]{2}[\d ]? ?")
_WRAP = re.compile(r"\n\n*+ ++")  # a value goes on after the empty lines of a table too
_SENTENCE_END = re.compile(r"""(?:\.[\])"' ]*|##)$""")


def read_groups(body: bytes) -> tuple[Groups, list[Flaw]]:
    """The groups by name, with each value on one clean line, and a flaw for each sign of damage."""
    text = body.decode("latin-1").replace("\r", "").rstrip("\0\x1a")
    first_line = _FIRST_LINE.match(text)
    if not first_line:
        raise NotAPatentPage(f"not a patent document: it starts with {text.lstrip()[:40]!r}, not with PATN")
    groups: Groups = defaultdict(list)
    name, group = "PATN", Group()
    groups[name].append(group)
    faults = []
    for line in _WRAP.sub(" ", text[first_line.end() :]).split("\n"):
        code, is_in_place = _code(line[:5], name)
        if code == "WKU" and (name != "PATN" or len(groups[name]) > 1 or code in dict(group)):
            raise NotAPatentPage("two documents run together here, as the start of the second is damaged")
        if not is_in_place or (code in _ONCE_IN_AN_ENTRY and name in _ENTRIES and code in dict(group)):
            faults.append(f"a line {code} is out of place in the group {name}")
        if code in _FIXED_COLUMNS:
            group.append((code, line[5:].rstrip()))
        elif code:
            value = line[5:].strip()
            group.append((code, " ".join(value.split()) if "  " in value else value))
        elif (line := line.rstrip()) in _GROUPS:
            name, group = line, []
            groups[name].append(group)
        elif line and not line.startswith("HHHHHT"):  # a year's file has the header of each week
            faults.append(f"the line {line[:60]!r} has no known code, and is left out")
    del faults[_MOST_FAULTS:]
    if "\0" in text:
        faults.append("a part of the document is overwritten with zeros")
    flaws = [Flaw(FlawKind.LOST_LINES, fault) for fault in faults]
    if not text.rstrip(" ").endswith(("\n", ".")):
        flaws.append(Flaw(FlawKind.LOST_LINES, "the document is cut off in the middle of a line"))
    elif not group or (name in _TEXTS and not _is_an_ending(*group[-1])):
        flaws.append(Flaw(FlawKind.CUT_OFF, "the document ends without a full stop, so it may be cut off"))
    return groups, flaws


@lru_cache(maxsize=1024)
def _code(start: str, group_name: str) -> tuple[str, bool]:
    """The code in a line's first five columns, or "", and whether it may stand in this group."""
    code = start.rstrip() if _CODE.fullmatch(start) else ""
    return code, code not in _HOMES or group_name in _HOMES[code]


def _is_an_ending(code: str, value: str) -> bool:
    """APS has no closing mark, so only its last sentence shows that a document is whole."""
    return code.startswith(("TBL", "EQU")) or (code != "NUM" and bool(_SENTENCE_END.search(value[-20:])))
