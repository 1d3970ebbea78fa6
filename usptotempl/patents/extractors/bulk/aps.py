"""APS, the "Green Book" text of grants from 1976 to 2001: groups of lines, each a code and its value."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache

from usptotempl.patents.extractors.bulk.draft import Draft
from usptotempl.patents.extractors.bulk.formats import APS
from usptotempl.patents.extractors.values import notices, related
from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import NotAPatentPage, Patent

Group = list[tuple[str, str]]  # codes and values, in order
Groups = defaultdict[str, list[Group]]

_DESCRIPTION = ("GOVT", "PARN", "BSUM", "DRWD", "DETD")
_CLAIMS = ("CLMS", "DCLM")
_TEXTS = ("ABST", *_DESCRIPTION, *_CLAIMS)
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
    **dict.fromkeys(("STM", "NUM"), _CLAIMS),
}
_ONCE_IN_AN_ENTRY = {"NAM", "PNO", "APN", "PCN"}
_FIXED_COLUMNS = {"OCL", "XCL", "UCL", "DCL", "ICL"}
_MOST_FAULTS = 3
_FIRST_LINE = re.compile(r"\s*(?:HHHHHT[^\n]*\s*)?PATN *\n")
_CODE = re.compile(r"[A-Z][A-Z\d]{2}[\d ]? ?")
_WRAP = re.compile(r"\n\n*+ ++")  # a value goes on after the empty lines of a table too
_SENTENCE_END = re.compile(r"""(?:\.[\])"' ]*|##)$""")

_US_CLASSES = ("OCL", "XCL", "UCL", "DCL")
_ATTORNEYS = {"FRM", "FR2", "AAT", "ATT", "AGT", "NAM"}
_RELATIONS = {"71": "continuation", "72": "continuation-in-part", "74": "division"}


def read(body: bytes, front: bool, is_closed: bool = False) -> Patent:
    """The record of the lines from one `PATN` to the next. APS has no closing mark: see `read_document`."""
    groups, flaws = _read_groups(body, is_closed)
    heading = dict(groups["PATN"][0])
    draft = _read_heading(heading)
    draft.patent.warnings += flaws
    _read_parties(draft, groups)
    _read_classes(draft, _lines(groups, "CLAS"))
    _read_references(draft, groups)
    _read_abstract(draft, groups, is_closed)
    if not front:
        draft.patent.description = "\n\n".join(_paragraphs(groups, *_DESCRIPTION)) or None
        _read_claims(draft, _lines(groups, *_CLAIMS))
        statement = [value for code, value in _lines(groups, "GOVT") if code != "PAC"]
        draft.patent.government_interest = notices.government_interest(statement)
    return draft.finish(front)


def _read_groups(body: bytes, is_closed: bool) -> tuple[Groups, list[Flaw]]:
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
        elif (line := line.rstrip()) in _GROUPS or line[:5].rstrip() in (*_TEXTS, "OREF"):
            words = " ".join(line[5:].split())  # of a first line whose code is blank
            name, group = line[:4], [("PAR", words)] if words else []
            groups[name].append(group)
        elif line and not line.startswith("HHHHHT"):  # a year's file has the header of each week
            faults.append(f"the line {line[:60]!r} has no known code, and is left out")
    del faults[_MOST_FAULTS:]
    if "\0" in text:
        faults.append("a part of the document is overwritten with zeros")
    if not text.rstrip(" ").endswith(("\n", ".")):
        faults.append("the document is cut off in the middle of a line")
    elif not group or (name in _TEXTS and not _is_an_ending(*group[-1])):
        return groups, [*_lost(faults), _open_end(name, group, is_closed)]
    return groups, _lost(faults)


def _lost(faults: list[str]) -> list[Flaw]:
    return [Flaw(FlawKind.LOST_LINES, fault) for fault in faults]


def _open_end(name: str, group: Group, is_closed: bool) -> Flaw:
    """For a last group that has no full stop."""
    if is_closed and group and group[-1][0] != "NUM" and name in ("ABST", *_CLAIMS):
        return Flaw(FlawKind.MISPRINT, f"the text ends without a full stop: {group[-1][1][-40:]!r}")
    return Flaw(FlawKind.CUT_OFF, "the document ends without a full stop, so it may be cut off")


@lru_cache(maxsize=1024)
def _code(start: str, group_name: str) -> tuple[str, bool]:
    """The code in a line's first five columns, or "", and whether it may stand in this group."""
    code = start.rstrip() if _CODE.fullmatch(start) else ""
    return code, code not in _HOMES or group_name in _HOMES[code]


def _is_an_ending(code: str, value: str) -> bool:
    """APS has no closing mark, so only its last sentence shows that a document is whole."""
    return code.startswith(("TBL", "EQU")) or (code != "NUM" and bool(_SENTENCE_END.search(value[-20:])))


def _lines(groups: Groups, *names: str) -> Group:
    return [line for name in names for group in groups[name] for line in group]


def _paragraphs(groups: Groups, *names: str) -> list[str]:
    return [value for name in names for group in groups[name] for _, value in group if value]


def _read_heading(heading: dict[str, str]) -> Draft:
    number, serial = heading.get("WKU", ""), heading.get("APN", "")
    if number and len(number) != 9:
        raise NotAPatentPage(f"not a patent document: {number[:40]!r} is no number with a check character")
    draft = Draft(APS, number[:-1], "", heading.get("ISD", ""))
    if number[-1] != _check_character(number[:-1]):
        draft.warn(
            FlawKind.INCONSISTENT, f"the check character of {number} does not fit its digits", "number"
        )
    series = heading.get("SRC", "")
    draft.put_filing(f"{series}/{serial[:-1]}" if series and serial else serial[:-1], heading.get("APD", ""))
    if draft.patent.application_number and serial[-1] != _check_character(serial[:-1]):
        draft.patent.application_number = None
        draft.misprint("application_number", serial)
    draft.patent.title = heading.get("TTL") or None
    draft.patent.primary_examiner = heading.get("EXP") or None
    draft.patent.assistant_examiner = heading.get("EXA") or None
    draft.patent.art_unit = notices.art_unit(heading.get("ART", ""))
    draft.put_counts(*(heading.get(code, "") for code in ("NCL", "NFG", "NDR")))
    draft.put_term("", bool(heading.get("DCD")))
    return draft


def _check_character(number: str) -> str:
    """It brings the digits, weighed 2, 3, 4... from the right, to a multiple of 11."""
    total = sum(weight * int(digit) for weight, digit in enumerate(reversed(number), 2) if digit.isdecimal())
    return "0123456789&"[-total % 11]


def _values(group: Group, *codes: str) -> list[str]:
    values = dict(group)
    return [values.get(code, "") for code in codes]


def _read_abstract(draft: Draft, groups: Groups, is_closed: bool) -> None:
    """Some patents that a later week repeats have a second abstract there, which is another's."""
    abstracts = [texts for group in groups["ABST"] if (texts := [value for _, value in group if value])]
    draft.put_abstract(abstracts[0] if abstracts else [])
    for other in abstracts[1:]:
        draft.misprint("abstract", other[0], "a further abstract")
    if not abstracts and draft.patent.type == "utility":  # it is the last part of a front page
        goes_on = is_closed and bool(groups["BSUM"] or groups["CLMS"])
        draft.warn(FlawKind.MISPRINT if goes_on else FlawKind.LOST_LINES, "found no abstract", "abstract")


def _read_parties(draft: Draft, groups: Groups) -> None:
    for key, name in (("inventors", "INVT"), ("assignees", "ASSG")):
        for group in groups[name]:
            draft.add_party(key, *_values(group, "NAM", "CTY", "STA", "CNT", "COD"))
    attorneys = [value for group in groups["LREP"] for code, value in group if code in _ATTORNEYS and value]
    draft.patent.attorney = " ".join(attorneys) or None


def _read_classes(draft: Draft, lines: Group) -> None:
    ipc = [value for code, value in lines if code == "ICL"]
    draft.put_classes([], ipc, [value for code, value in lines if code in _US_CLASSES])
    searched: list[str] = []
    main = ""
    for code, value in lines:
        if code == "FSC":
            main = value.replace(" ", "")
        elif code == "FSS":
            searched += (f"{main}/{subclass}" for subclass in value.split(";") if subclass.strip())
    draft.put_field_of_search([], searched)


def _read_references(draft: Draft, groups: Groups) -> None:
    patent = draft.patent
    for group in groups["PRIR"]:
        draft.add_priority_claim(*_values(group, "CNT", "APN", "APD"))
    coded = []
    for group in groups["RLAP"]:
        code, *parent = _values(group, "COD", "APN", "APD", "PNO")
        draft.add_related(_RELATIONS.get(code, ""), *parent)
        coded += [(code, patent.related_applications[-1])] if code and any(parent) else []
    for group in groups["REIS"]:
        draft.add_related("reissue", *_values(group, "APN", "APD", "PNO"))
    if patent.related_applications:  # only the applicant's sentences have the series
        related.completed(patent.related_applications, related.from_prose(_paragraphs(groups, "PARN")))
    for code, entry in coded:
        if not entry["relation"]:
            words = (
                f"the relation to {entry['application_number']} has the code {code[:9]}, which is not known"
            )
            draft.warn(FlawKind.LEFT_OUT, words, "related_applications.relation")
    for group in groups["PCTA"][:1]:
        draft.put_pct(*_values(group, "PCN", "PD3", "PCP", "PCD"))
        draft.put_national_stage(*_values(group, "PD1"))
    for group in groups["UREF"]:
        draft.add_us_citation(*_values(group, "PNO", "ISD", "NAM"))
    for group in groups["FREF"]:
        draft.add_foreign_citation(*_values(group, "PNO", "ISD", "CNT"))
    patent.other_references = _paragraphs(groups, "OREF")


def _read_claims(draft: Draft, group: Group) -> None:
    """`NUM` opens a claim, whose text repeats the number as a rule. `STM` is the words before the first."""
    lines: list[str] = []
    starts = []
    opened = ""
    for code, value in group:
        if code == "NUM":
            opened = value.rstrip(".")
        elif value and (code != "STM" or " 1. " in value or len(group) == 1):
            if opened:
                is_repeated = (
                    not opened.isdecimal() or opened.lstrip("0") in value[:20].partition(" claim")[0]
                )
                value = value if is_repeated else f"{opened}. {value}"
                starts.append(value)
            lines.append(value)
            opened = ""
    draft.put_claims(lines, starts)
