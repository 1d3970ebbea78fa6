"""Claims: where each starts, its number, and the claims that it refers to."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from usptotempl.patents.record import Claim

# A reissue prints deleted text as .[.text.]. and added text as .Iadd.text.Iaddend.
_OPENING_MARKS = r"(?P<marks>(?:(?:\.\[\.|\.Iadd\.|\[) ?){0,3})"
_CANCELED_UP_TO = r"\.? ?(?:[-–—,]|to|through|and) ?(?P<last>\d{1,4})(?=[ .:)]{0,3}[(\[]? ?(?i:cancel|delet))"
_START = re.compile(
    rf"{_OPENING_MARKS}(?:(?i:claims?) )?(?P<first>\d{{1,4}})(?:{_CANCELED_UP_TO})?"
    r"(?: ?(?P<style>[.):])(?!\d)[.:]? ?|,? ?(?=[(\[]?(?i:cancel)|(?:An?|The) [a-z]))",
    re.ASCII,
)
_RUN_IN = re.compile(
    r"[.:)](?:(?<!\))\ |(?<=ed\))\ |(?<=\.Iaddend\.)|(?<=\.\]\.)|(?=\.Iadd\.|\.\[\.))"
    r"(?=(?:\.\[\. ?|\.Iadd\. ?){0,2}(\d{1,4})\.(?: ?\.Iadd\. ?| ?\.\[\. ?| )(?:[A-Z]|\([cC]ancel))",
    re.ASCII,
)
_ENDINGS = (".", '."', ".)", ".]", "##", "ed)")
_STATEMENT = re.compile(
    r"CLAIMS?\b:? ?|[^:]{0,400}?(?i:\bclaim(?:s|ed)?\b|Letters Patent)(?! \d)[^:]{0,120}: ?"
)

_ITEM = r"\d{1,4}(?![\d%]|\.\d| ?(?:%|wt|percent|parts?\b|mol|mg\b))"
_JOIN = r"(?:,? (?:and/or|or|and|to|through) |, ?| ?[-–] ?)"
_REFERENCE = re.compile(
    rf"laim[sS]?,? ?(?:Nos?\.? ?|number |of |\(|#)?(\d{{1,4}}(?:{_JOIN}(?:[cC]laim )?{_ITEM})*+)",
    re.ASCII,
)
_RANGE = re.compile(r"(\d+)(?: ?(?:[-–]|to|through) ?(?:[cC]laim )?(\d+))?")
_EARLIER = r"(?:preceding|previous|foregoing)"
_EARLIER_CLAIMS = re.compile(
    r"(?:(?P<cites>accord\w+ (?:to|with)|as (?:\w+ ){0,2}(?:in|by|per)) "
    r"|\b(?:of|in) (?=any|one|either|the|a |all))"
    r"(?P<which>(?:(?:any|anyone|one|either|all|each|some|a|an|at|least|or|more|of|the|immediately) )*+)"
    rf"{_EARLIER} (?P<noun>claims?)\b"
    r"(?! (?:of|by|from|against|filed|submitted|made|paid|data|history|records?|amounts?)\b)"
)
# Patents on insurance and billing speak of claims too. These tell such a claim from one of the patent's own.
_BODY = re.compile(r":|\b(?:compris|includ|consist|wherein|having|characteri)")
_CITING_WORD = re.compile(
    r"(?:\b(?i:of|in|to|by|with|per|from|under|as|or|and|any|one|either)|\d,)"
    rf"(?: (?:the|said|patent|(?:in)?dependent|method|{_EARLIER}))? ?\(?$"
)
_NOUN_PHRASE = re.compile(
    r"\b(?:an?|each|insurance|medical|warranty) (?:(?!of |in |to )[a-z]+ )?$|\b(?:re|dis|pro|ac)$"
)
_QUANTITY = re.compile(r"(?: or (?:more|fewer|less)\b| ?%|[ -](?:hour|day|week|month|year|time|dollar)s?\b)")
_CLAIM_MISSPELT = re.compile(
    r"The [^,;:\d]{1,80} (?:of|to|in) (?:c[a-z]{2,5} )?(\d{1,3}),? (?:wherein|further|where)\b", re.ASCII
)
_DELETED = re.compile(r"(?<=.)\.\[\.[^\[\]]*+\]\.")
_MOST_CLAIMS = 10_000

_Line = tuple[str, re.Match[str] | None]  # with the number that it starts with, if any


def read_claims(lines: Sequence[str], starts: Collection[str] = ()) -> list[Claim]:
    """The claims in the lines of a claims section. Words before the first, such as "I claim:", are left out.

    `starts` holds the lines that the source itself marks as the first of a claim, if it marks any.

    >>> read_claims(["I claim:", "1. A peg, where", "2.5<x.", "2. The peg of claim 1."])[1]
    {'number': 2, 'text': 'The peg of claim 1.', 'depends_on': [1]}
    """
    preamble, numbered = _split(_break_run_ins(lines), starts)
    found: list[tuple[int | None, str]] = []
    if not numbered:
        found += ((None, text) for text in _unnumbered(preamble))
    elif int(numbered[0][0]["first"]) == 2:
        found += ((1, text) for text in _unnumbered(preamble)[-1:])
    for start, body in numbered:
        first = int(start["first"])
        last = max(first, int(start["last"] or 0)) if len(found) < _MOST_CLAIMS else first
        found += ((number, "\n".join(body).strip()) for number in range(first, last + 1))
    highest = max((number or 0 for number, _ in found), default=0) or len(found)
    return [
        {"number": number, "text": text, "depends_on": _depends_on(text, number or place, highest)}
        for place, (number, text) in enumerate(found, 1)
    ]


def starts_a_claim(line: str) -> bool:
    return bool(_START.match(line))


def _break_run_ins(lines: Sequence[str]) -> Iterator[_Line]:
    """Some claims start in the middle of a line. Only a number that starts no line is looked for there."""
    starts = list(map(_START.match, lines))
    at_line_start = {int(start["first"]) for start in starts if start}
    latest = 0
    for line, start in zip(lines, starts, strict=True):
        latest, done = (start and int(start["first"])) or latest, 0
        if latest + 1 not in at_line_start and f"{latest + 1}." in line:
            for match in _RUN_IN.finditer(line):
                is_next = int(match[1]) == latest + 1 and latest + 1 not in at_line_start
                if is_next and not line.endswith(("FIG", "Fig", "No", "NO"), 0, match.start()):
                    piece = line[done : match.start() + 1]
                    yield piece, _START.match(piece)
                    latest, done = latest + 1, match.end()
        yield (line[done:], _START.match(line[done:])) if done else (line, start)


def _split(
    lines: Iterable[_Line], starts: Collection[str]
) -> tuple[list[str], list[tuple[re.Match[str], list[str]]]]:
    """A numbered line starts a claim, unless it is a step of a list inside one."""
    lines = list(lines)
    marked = {int(start["first"]) for line, start in lines if start and line in starts}
    preamble: list[str] = []
    claims: list[tuple[re.Match[str], list[str]]] = []
    body, expected, next_step = preamble, 1, 1
    for line, start in lines:
        if start:
            number, text = int(start["first"]), line[start.end() :]
            # A claim is one sentence, so a capital after a full stop is strong evidence.
            is_sentence = (not body or body[-1].endswith(_ENDINGS)) and not text[:1].islower()
            if number in marked:
                is_claim = line in starts
            elif not claims:
                is_claim = number == 1 or not text[:1].islower()
            elif number == expected:
                is_claim = is_sentence or (
                    number != next_step and start["style"] in (".", claims[0][0]["style"])
                )
            else:
                is_claim = is_sentence and number != next_step and start["style"] == claims[0][0]["style"]
            if is_claim:
                body = [start["marks"] + text]
                claims.append((start, body))
                expected, next_step = int(start["last"] or number) + 1, 1
                continue
            next_step = number + 1
        body.append(line)
    return preamble, claims


def _unnumbered(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    if statement := _STATEMENT.match(text):
        text = text[statement.end() :]
    return [claim for claim in re.split(r"(?<=\.)\n(?=[A-Z][a-z ])", text.strip()) if claim]


def _depends_on(text: str, own: int, highest: int) -> list[int]:
    if "[" in text and ".[." in text:  # a search for one character is many times faster
        text = " ".join(_DELETED.sub("", text).replace(".Iadd.", " ").replace(".Iaddend.", " ").split())
    numbers: set[int] = set()
    if "M" in text:
        text = text.replace("CLAIM", "claim")
    references = [match[1] for match in _REFERENCE.finditer(text) if _names_a_claim(text, match)]
    for reference in references:
        if reference.isdecimal():
            numbers.add(int(reference))
            continue
        for place, (first, last) in enumerate(_RANGE.findall(reference)):
            # Only the first may point forward: in "claim 1, 20 of which" the 20 is no claim.
            if not place:
                numbers.add(int(first))
            numbers.update(range(int(first), min(int(last or first) + 1, own)))
    if not references:
        if match := _CLAIM_MISSPELT.match(text):
            numbers.add(int(match[1]))
        elif " claim" in text and (match := _earlier_claims(text)):
            is_the_last = match["noun"] == "claim" and match["which"].startswith("the ")
            numbers.update(range(own - 1 if is_the_last else 1, min(own, highest)))
    return sorted(number for number in numbers if 0 < number <= highest and number != own)


def _names_a_claim(text: str, match: re.Match[str]) -> bool:
    """False for "an insurance claim 12", "reclaim 2 parts" and "in claims 30 days old"."""
    start = max(match.start() - 1, 0)  # the match lacks the word's first letter
    if _QUANTITY.match(text, match.end()):
        return False
    if text.endswith((" of ", " in ", " to "), 0, start):
        return True
    before = text[max(start - 40, 0) : start]
    if _NOUN_PHRASE.search(before):
        return False
    # Before the body of a claim the word that cites may be missing or misspelt: "The peg claim 1".
    return bool(_CITING_WORD.search(before)) or not _BODY.search(text, 0, start)


def _earlier_claims(text: str) -> re.Match[str] | None:
    """Finds "as in any preceding claim". In a claim's body, "of the previous claims" is not enough."""
    for match in _EARLIER_CLAIMS.finditer(text):
        is_a_choice = match["which"].startswith(("any", "one", "either")) and (
            match["cites"] or " of " in match["which"]
        )
        if is_a_choice or not _BODY.search(text, 0, match.start()):
            return match
    return None
