"""Checking a record against an independent account of the same patent: its search row or its JSON document.

A witness is a small dict of plain JSON data. Its keys are those of the record, and `first_inventor` and
`fewest_inventors` for a search row, which names only one. A key that it lacks is not compared. Under
`doubt` it may hold a flaw, as data, that stands against any record.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from usptotempl.patents.extractors.ppubs_json import JsonFields, read_values
from usptotempl.patents.extractors.values.dates import iso_date
from usptotempl.patents.extractors.values.numbers import patent_number
from usptotempl.patents.flaws import Flaw, FlawKind, joined
from usptotempl.patents.record import Patent, losses

# The marks that an audit leaves in a page's witness, by which it outlives its run.
IN_DOUBT, UNAUDITED, DISPUTED = "doubt", "unaudited", "disputed"

_DATES = ("issue_date", "publication_date", "filing_date")
_EXAMINERS = ("primary_examiner", "assistant_examiner")
_NAME_LISTS = ("inventors", "applicants", "assignees")
_CLASSES = ("cpc", "ipc", "uspc")
_COUNTED = ("claims", "us_citations", "foreign_citations", "priority_claims")
_LONG_TEXTS = ("abstract", "description")
# Sources differ in paragraph numbers, tables and notices, so a text has lost a part only past both of these.
_SHARE_KEPT, _LETTERS_SPARED = 0.9, 300
# The service adds classes to old patents, whose pages print only the schemes of their day.
_CPC_PRINTED_SINCE, _USPC_PRINTED_UNTIL = "2015", "2013"
_APPLICANTS_PRINTED_SINCE = "2013"

_ET_AL = re.compile(r",? et al\.?$")
_SPELT_MARKUP = re.compile(r"\.(?:sub|sup|degree|Iadd|Iaddend|TM|RTM)\.|[™®]")
_FILLERS = frozenset(
    """a an the and of inc incorporated co company corp corporation ltd limited llc lp plc gmbh ag
    aktiengesellschaft kk kabushiki kaisha sa nv bv jr sr deceased""".split()  # noqa: SIM905
)


def row_witness(row: Mapping[str, Any]) -> dict[str, Any]:
    """What one row of a Patent Public Search reply says of its patent. A row of a scan says nothing."""
    document = JsonFields(row)
    number = patent_number(document.text("guid") or document.text("documentId"))
    if not number or document.text("type") == "USOCR":
        return {}
    witness = document_witness(read_values(document, number))
    witness.pop("description", None)  # a row has the note on government interest alone
    witness["priority_claims"] = len({*map(iso_date, document.column("priorityClaimsDate"))} - {None})
    witness["title"] = witness.get("title") or document.text("title")  # as the cursor search names it
    if short := document.text("inventorsShort"):
        witness["first_inventor"] = _ET_AL.sub("", short)
        witness["fewest_inventors"] = 2 if _ET_AL.search(short) else 1
    return {key: value for key, value in witness.items() if value}


def document_witness(patent: Patent) -> dict[str, Any]:
    """What the record of a JSON document says: short values, names, counts of entries and sizes of texts."""
    whole = ("number", "kind", "title", "application_number", *_DATES, *_EXAMINERS)
    witness = {key: getattr(patent, key) for key in whole}
    witness |= {key: [entry["name"] for entry in getattr(patent, key)] for key in _NAME_LISTS}
    witness |= {key: _size(key, getattr(patent, key)) for key in (*_CLASSES, *_COUNTED, *_LONG_TEXTS)}
    witness["pct"] = patent.pct and patent.pct["number"]
    return {key: value for key, value in witness.items() if value}


def mark_conflicts(record: Patent, witness: Mapping[str, Any]) -> Flaw | None:
    """Make the record partial where the witness contradicts it. Returns the flaw that this adds."""
    if known_lost := {key for loss in losses(record) for key in loss.keys if not getattr(record, key, True)}:
        witness = {key: witness[key] for key in witness.keys() - known_lost}
    found = conflicts(record, witness)
    if doubt := witness.get(IN_DOUBT):  # earlier releases stored only its words
        found.append(Flaw(FlawKind.IN_DOUBT, doubt) if isinstance(doubt, str) else Flaw(*doubt))
    if not found:
        return None
    record.warnings.append(flaw := joined(found))
    return flaw


def conflicts(record: Patent, witness: Mapping[str, Any]) -> list[Flaw]:
    """A flaw for each field on which the record and the witness disagree.

    >>> record = Patent(number="4159541", title="Kite & reel", filing_date="1978-03-04")
    >>> conflicts(record, {"title": "KITE AND REEL", "filing_date": "1978-04-03"})
    ["partial: filing_date is '1978-03-04', but the service gives '1978-04-03'"]
    """
    found = [*_other_values(record, witness), *_other_names(record, witness), *_too_little(record, witness)]
    return [Flaw(FlawKind.CONFLICT, f"{key} {words}", [key]) for key, words in found]


def _other_values(record: Patent, witness: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    tests: dict[str, Callable[[str, str], bool]] = {
        **dict.fromkeys(("number", "kind", *_DATES), str.__eq__),
        **dict.fromkeys(_EXAMINERS, _same_name),
        "title": _same_title,
        "application_number": lambda ours, theirs: ours[-6:] == theirs[-6:],  # some pages omit the series
    }
    for key, is_same in tests.items():
        ours, theirs = getattr(record, key), witness.get(key)
        if theirs and ours and not is_same(ours, theirs):
            yield key, f"is {ours[:80]!r}, but the service gives {theirs[:80]!r}"
        elif theirs and not ours and key != "kind":  # PatFT prints no kind code
            yield key, f"is missing, but the service gives {theirs[:80]!r}"
    if witness.get("pct") and not record.pct:
        yield "pct", f"is missing, but the service gives {witness['pct']!r}"


def _other_names(record: Patent, witness: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key in _NAME_LISTS:
        ours = [entry["name"] for entry in getattr(record, key)]
        theirs: Sequence[str] = witness.get(key) or ()
        fewest = len(theirs)
        if key == "inventors" and not theirs and witness.get("first_inventor"):
            theirs, fewest = [witness["first_inventor"]], witness.get("fewest_inventors", 1)
        if not ours and not _is_printed(key, record):
            continue
        if lost := [name for name in theirs if not any(_same_name(name, each) for each in ours)]:
            yield key, f"lacks {lost[0]!r}, whom the service names"
        elif key == "inventors" and len(ours) < fewest:
            yield key, f"has {len(ours)}, but the service gives at least {fewest}"


def _too_little(record: Patent, witness: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    # Patents are reclassified, so only the loss of a whole scheme tells.
    is_classified = any(getattr(record, key) for key in _CLASSES)
    for key in _CLASSES:
        if witness.get(key) and not getattr(record, key) and (_is_printed(key, record) or not is_classified):
            yield key, f"is empty, but the service gives {witness[key]}"
    for key in _COUNTED:
        if (ours := _size(key, getattr(record, key))) < witness.get(key, 0):
            yield key, f"has {ours}, but the service gives {witness[key]}"
    for key in filter(witness.get, _LONG_TEXTS):
        ours, theirs = _size(key, getattr(record, key)), witness[key]
        if not ours or ours < min(theirs * _SHARE_KEPT, theirs - _LETTERS_SPARED):
            yield key, f"has {ours:,} letters, but the service gives {theirs:,}"


def _is_printed(key: str, record: Patent) -> bool:
    """Whether the page of such a patent prints the field whenever the service holds it."""
    date = record.issue_date or record.publication_date or ""
    match key:
        case "cpc":
            return date >= _CPC_PRINTED_SINCE and record.type != "design"
        case "uspc":
            return date < _USPC_PRINTED_UNTIL
        case "applicants":  # until 2012 the service lists the inventors again
            return date >= _APPLICANTS_PRINTED_SINCE
        case "assignees":  # the service adds those recorded after an application was published
            return record.type != "application"
        case _:
            return True


def _size(key: str, value: Any) -> int:
    if key in _LONG_TEXTS:
        return sum(map(str.isalpha, value or ""))
    return len(value)


def _words(text: str) -> list[str]:
    """In lower case, without accents, markup or legal forms. Greek letters are spelt out, as PatFT does."""
    letters = unicodedata.normalize("NFKD", _SPELT_MARKUP.sub("", text)).casefold()
    plain = "".join(
        f" {unicodedata.name(letter).split()[-1].lower()} " if "α" <= letter <= "ω" else letter
        for letter in letters
        if not unicodedata.combining(letter)
    )
    plain = re.sub(r"\b(\w)\.(?=\w\b)|['’]", r"\1", plain)  # L.L.C. and O'Shea are one word each
    return [word for word in re.findall(r"[^\W_]+", plain) if word not in _FILLERS]


def _is_short_for(short: str, word: str) -> bool:
    """As "intl" is for "international", and "muller" for "mueller". A number is short for nothing."""
    letters = iter(word)
    return short == word or (short[0] == word[0] and short.isalpha() and all(c in letters for c in short))


def _alike(one: str, other: str) -> bool:
    return _is_short_for(*sorted((one, other), key=len))


def _same_title(ours: str, theirs: str) -> bool:
    one, other = _words(ours), _words(theirs)
    return "".join(one) == "".join(other) or (len(one) == len(other) and all(map(_alike, one, other)))


def _same_name(ours: str, theirs: str) -> bool:
    """The words may come in any order, and one source may leave some out."""
    fewer, more = sorted((_words(ours), _words(theirs)), key=len)
    if "".join(fewer) == "".join(more):
        return True
    return bool({*fewer} & {*more}) and all(any(_alike(word, each) for each in more) for word in fewer)
