"""From the texts that rules found to the value of one record key."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from usptotempl.patents.extractors.learned.columns import BY_KEY
from usptotempl.patents.extractors.learned.long_texts import counted_claims
from usptotempl.patents.extractors.learned.people import placed
from usptotempl.patents.extractors.review import PARTY_KEYS, date_key
from usptotempl.patents.extractors.values.numbers import application_number
from usptotempl.patents.extractors.values.parties import as_assignees, party
from usptotempl.patents.record import Patent

_KINDS = {"utility": "AB", "application": "AP", "design": "S", "reissue": "E", "plant": "P"}


def assemble(key: str, columns: Mapping[str, list[Any]], patent: Patent) -> Any:
    """The key's value from its columns' values, or None if they do not make one that suits the patent."""
    if key == "claims":
        return _claims(columns, patent)
    lead, *others = BY_KEY[key]
    values = columns[lead.name]
    if not others:
        return list(dict.fromkeys(values)) if lead.is_list else _suiting(key, values[0], patent)
    # A column with gaps cannot be lined up with the first, and is left out.
    lined_up = {
        column.name.partition(".")[2]: cells if len(cells) == len(values) else [None] * len(values)
        for column in BY_KEY[key]
        for cells in [columns.get(column.name, [])]
    }
    entries = [dict(zip(lined_up, row, strict=True)) for row in zip(*lined_up.values(), strict=True)]
    if key in PARTY_KEYS:
        found = [
            placed(e["name"], e["place"]) if e["place"] else party(e["name"], e["city"] or "")
            for e in entries
        ]
        return as_assignees(found) if key == "assignees" else found
    if key in ("us_citations", "foreign_citations"):
        return [entry | {"cited_by": None} for entry in entries]
    return entries if lead.is_list else entries[0]


def _claims(columns: Mapping[str, list[Any]], patent: Patent) -> Any:
    is_design = patent.type == "design"
    if "claims" in columns:
        claims = columns["claims"][0]
        # Several claims without numbers were split by their looks alone.
        return claims if len(claims) == 1 or all(claim["number"] for claim in claims) else None
    claims = counted_claims(columns["claims.text"])
    return [{**claims[0], "number": None}] if claims and is_design and len(claims) == 1 else claims


def _suiting(key: str, value: Any, patent: Patent) -> Any:
    match key:
        case "kind":
            return value if value[0] in _KINDS.get(patent.type or "", value) else None
        case "application_number":
            return application_number(value, patent.filing_date)
        case "filing_date":
            return value if value <= (getattr(patent, date_key(patent)) or value) else None
        case _:
            return value
