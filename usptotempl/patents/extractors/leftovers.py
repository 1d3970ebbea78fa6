"""Text that is neither the template's nor a value: what counts as left over, and the flaw that quotes it.

Each `in_...` function gives the texts of a field that lack its shape. The USPTO's own data has slips, such as
a date of "Jan 0000". Those pass. What a changed layout gives does not: another field's value, a label, or
several values run together.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from usptotempl.page import Element
from usptotempl.patents.extractors.cells import BOLD, LINK, MORE, OFFER, Cell, clean, known
from usptotempl.patents.extractors.values.dates import DAY_AND_MONTH, iso_date, unambiguous_date
from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import Claim, Party, Patent, PriorityClaim

_MOST_QUOTED, _LONGEST_QUOTE = 8, 60
_LONGEST_LINK = 80
_FRAME = re.compile(r"(?i)footer|banner|cookie|contentinfo|menu|breadcrumb|toolbar|dialog|(?<![a-z])nav")
_LAST_WORDS = ("…", "...", "]", "more", "More", "ed)")
# Dots after a comma or a figure continue a series.
_BREAKS_OFF = re.compile(
    r"(?:(?<!etc)(?<=[^\W\d])|[.;:]\s?|[a-z]{3} )(?<!etc\.)(?:…|\.\.\.)$"
    r"|[.…]\s[\[(]?(?i:more|truncated|continued)[\])]?$|\[(?:…|\.\.\.)\]$"
)
_STAND_IN = re.compile(r"^Loading\W*$|temporarily unavailable|could not be loaded|[Pp]lease try again")

_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\d\d\d")
_BARE_NUMBER = re.compile(r"[A-Za-z]{0,3}[A-Z\d ,./-]{1,25}")
_PRINTED_DATE = re.compile(r"(?:[A-Z][a-z]{2,8})?[.,]{0,2} ?(?:\d\d?, ?)?\d{4}|\d\d/-?\d{1,4}")
_COUNTRY = re.compile(r"[A-Z]{2}[A-Z\d]?")
_NOT_IN_CODES = re.compile(r"[a-z]{4}(?<!diges)(?<!iges)(?<!gest)|[|·•]")
_BROKEN_SYMBOL = re.compile(r"[A-HY]\d\d[A-Z] ?\(?0*[1-9]\d{0,3}+(?!\d| ?[/:])")
_DASHED_SYMBOL = re.compile(r"[A-HY]\d\d[A-Z] ?\d{1,4}-\d\d")
_TITLE_LABEL = re.compile(r"(?i)(?:patent |invention )?title(?: of (?:the )?invention)?:")
_PLACE_WITHIN = re.compile(r", (?:[A-Z]{2}|N/A)[)\]]")
_SEVERAL_NAMES = re.compile(r";.*;|^(?:and|&) |\n")
_SEVERAL_PEOPLE = re.compile(r" and | & |[|·•/]|;.*, (?![JS]r|I[IV]|deceased)\w+ \w")
_NUMBERED_SENTENCE = re.compile(r"\.\n(\d{1,4})\. (?:An?|The) .*")
_PROSE = re.compile(r" [a-z]{2,} ")
_CLAIM_START = re.compile(r"\W*(?:Iadd\. ?)?(?i:claim )?\d")
_SERVER_ERROR = re.compile(
    r"(?:An? \w* ?error (?:has )?occurred|Fatal error|Something went wrong|Please try again)[^\n]*$"
    r"|(?:Bad Gateway|Internal Server Error|Service Unavailable|Gateway Time-?out)(?! [a-z])[^\n]*$"
    r"|(?i:error|exception|time-?out|timed out|upstream connect|unavailable)[^\n]*[^.#)\]\n]$"
)
_END = 160  # characters


def left_over(texts: Sequence[str]) -> Flaw:
    """
    >>> left_over(["IPC", "G02B13/00", "IPC"]).words
    "text that went into no field: 'IPC', 'G02B13/00'"
    """
    distinct = list(dict.fromkeys(text[:_LONGEST_QUOTE] for text in texts))
    more = f" and {len(distinct) - _MOST_QUOTED} more" if len(distinct) > _MOST_QUOTED else ""
    quoted = ", ".join(map(repr, distinct[:_MOST_QUOTED]))
    return Flaw(FlawKind.LEFT_OVER, f"text that went into no field: {quoted}{more}")


def ancestry(cell: Cell) -> list[Element]:
    """The cell's block, and so on up to the root."""
    return [] if cell.block is None else [cell.block, *cell.block.iterancestors()]


def is_frame(cell: Cell, own: Container[Element]) -> bool:
    """Whether the markup calls the cell part of a banner, menu or footer. `own` hold the document's text."""
    return any(
        _FRAME.search(" ".join([element.tag, *(element.get(name, "") for name in ("class", "id", "role"))]))
        or element.get("role") == "alert"
        or (element.tag == "aside" and cell.marked.startswith(LINK) and cell.tag == "li")
        for element in ancestry(cell)
        if element not in own
    ) and not offer_of_more(cell)


def is_menu_item(cell: Cell) -> bool:
    """Whether a cell that reads like a label may be a link to that section instead."""
    return LINK in cell.marked or cell.tag in ("li", "button")


def closing_link(cell: Cell) -> str | None:
    """The words of a link that ends the cell, after other text."""
    _, link, marked = cell.marked[-_LONGEST_LINK:].rpartition(LINK)
    words = clean(marked) if link else ""
    return words if words and words != cell.text and cell.text.endswith(words) else None


def offer_of_more(cell: Cell) -> str | None:
    """The words at a cell's end, such as "Show all", which say that the page holds back the rest."""
    end = cell.text[-_LONGEST_LINK:]
    if cell.marked.startswith(OFFER) or (end == cell.text and _STAND_IN.search(end)):
        return cell.text
    if end.endswith(".") and not end.endswith("..."):
        return None
    if offer := MORE.search(end):
        return offer[0]
    if end.endswith(_LAST_WORDS) and _BREAKS_OFF.search(end):
        return end.rpartition("\n")[2][-_LONGEST_QUOTE:]
    link = closing_link(cell)
    return link if link and (len(cell.text) > 2 * _LONGEST_LINK or link.lower() == "more") else None


@lru_cache(maxsize=4096)
def is_date(text: str) -> bool:
    """Whether the text is a date, a blank, or the USPTO's slip for one."""
    return not known(text) or bool(iso_date(text) or _PRINTED_DATE.fullmatch(text))


def in_title(cell: Cell) -> list[str]:
    """A label before the title, or a link or badge after it."""
    block = cell.block
    has_own_words = cell.is_heading and block is not None and (block.text or "").strip()
    last = block[-1] if has_own_words and block is not None and len(block) else None
    has_badge = last is not None and last.tag in ("span", "small") and not (last.tail or "").strip()
    return [cell.text] if has_badge or closing_link(cell) or _TITLE_LABEL.match(cell.text) else []


def in_codes(texts: Iterable[str]) -> list[str]:
    """
    >>> in_codes(["G02B 13/00 (20060101); A61K ()", ";424/251,DIG.3", "G02B13-00", "Optical lenses"])
    ['G02B13-00', 'Optical lenses']
    """
    return [
        text
        for text in texts
        if _NOT_IN_CODES.search(text)
        or _DASHED_SYMBOL.search(text)
        or ("/" not in text and ":" not in text and _BROKEN_SYMBOL.search(text))
    ]


def in_credit(cell: Cell, is_person: bool) -> list[str]:
    """An examiner or attorney takes one line. A second one, or a colon, shows a label that is not known."""
    first, *others = cell.text.split("\n")
    has_more = ": " in first or (is_person and (_NUMBER.search(first) or closing_link(cell)))
    return [first, *others] if has_more else others


def in_parties(cells: Sequence[Cell], entries: Sequence[Party], are_people: bool) -> list[str]:
    """Bold type shows where a name ends. Without it, each needs its place and must look like one name."""
    text = " ".join(cell.text for cell in cells)
    is_bold = any(BOLD in cell.marked for cell in cells)
    placed = sum(bool(entry["city"]) for entry in entries)
    if placed > text.count("(") or (not is_bold and entries and not text.rstrip(",;. ").endswith(")")):
        return [text]
    has_codes = "N/A" in text or any(entry["region"] or entry["country"] for entry in entries)
    if not has_codes and any(", " in (entry["city"] or "") for entry in entries):
        return [text]
    return [
        f"{entry['name']} {entry['city'] or ''}".strip()
        for entry in entries
        if _PLACE_WITHIN.search(f"{entry['name']} {entry['city']}")
        or ((not is_bold or not entry["city"]) and entry["name"].count(";") > 1 + is_bold)
        or (not is_bold and _SEVERAL_NAMES.search(entry["name"]))
        or (not is_bold and are_people and _SEVERAL_PEOPLE.search(entry["name"]))
    ]


def is_priority_claim(row: Sequence[str], claim: PriorityClaim) -> bool:
    """Whether each text of the row gave a value, and the values suit their keys."""
    values, number = sum(map(bool, claim.values())), claim["number"] or ""
    if values < max(2, sum(bool(known(text)) for text in row)):
        return False
    if any(DAY_AND_MONTH.fullmatch(text) and not unambiguous_date(text) for text in row if text != number):
        return False
    return bool(claim["date"] and claim["country"]) or bool(_DIGIT.search(number) and "," not in number)


def is_citation(number: str, date: str, who: str, is_foreign: bool) -> bool:
    """`who` is a patentee's name, or a foreign document's country."""
    if known(who) and (not _COUNTRY.fullmatch(who) if is_foreign else _NUMBER.search(who)):
        return False
    if known(date):
        return is_date(date)
    return not known(number) or bool(_BARE_NUMBER.fullmatch(number) and _DIGIT.search(number))


def is_related(row: Sequence[str]) -> bool:
    """A row of relation, application number, filing date and patent number."""
    relation, number, date, patent = [*row, "", "", ""][:4]
    if relation and not relation.endswith((" of:", " of")):
        return False
    is_number = not number or (_DIGIT.search(number) and not (number[0].isalpha() and iso_date(number)))
    if _PROSE.search(number):
        return False
    return bool(is_number) and is_date(date) and not (patent[:1].isalpha() and iso_date(patent))


def in_claims(cells: Sequence[Cell], patent: Patent) -> list[str]:
    """Blocks that neither start a claim nor carry one on, and claims that have lost their numbers."""
    texts = [cell.text for cell in cells if cell.text]
    left = [text for before, text in pairwise(texts) if before.endswith(".") and not _CLAIM_START.match(text)]
    if len(texts) > 1 and not (texts[0].endswith((":", ".")) or _CLAIM_START.match(texts[0])):
        left.append(texts[0])
    claims = patent.claims
    if claims and claims[0]["number"] is None and patent.type not in ("design", "plant"):
        left += [claim["text"] for claim in claims if re.search(r"\b[Cc]laim 1\b", claim["text"])][:1]
    return left + misplaced_claims(claims) + broken_claim(claims)


def misplaced_claims(claims: Sequence[Claim]) -> list[str]:
    """A claim that stands out of its turn is taken for a step of the one before it."""
    numbers = {claim["number"] for claim in claims}
    if numbers == set(range(1, len(claims) + 1)):
        return []
    steps = (step for claim in claims for step in _NUMBERED_SENTENCE.finditer(claim["text"]))
    return [step[0].lstrip(".\n") for step in steps if int(step[1]) not in numbers and None not in numbers]


def broken_claim(claims: Sequence[Claim]) -> list[str]:
    """A server's error in the last claim's end. Real claims may lack a full stop, so that shows nothing."""
    found = claims and _SERVER_ERROR.search(claims[-1]["text"][-_END:])
    return [found[0]] if found else []
