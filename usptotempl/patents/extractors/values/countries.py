"""Country codes from before the change to ISO codes in 1978, in today's form."""

from __future__ import annotations

from usptotempl.patents.record import Patent


def _pairs(text: str) -> dict[str, str]:
    return {pair[:2]: pair[3:] for pair in text.split()}


# No country has these today, so they mean the same at any date. DD is East Germany, as later patents give it.
_RETIRED = _pairs(
    """BU:MM CB:CD CE:CL DA:BJ DL:DD DR:DO DT:DE EI:IE EN:GB HO:HN HV:BF JA:JP KA:CM KU:KW
    MJ:ML OE:AT PO:PL PP:PG RC:CN RH:ZW SF:FI SW:SE TA:TZ TI:TO TP:TL TS:TD UK:GB UV:BF WL:SL WN:NG ZB:ZM"""
)
# These passed to another country: RU was Romania, and CL was Sri Lanka. A later FL, HI or KS is a state.
_REUSED = _pairs(
    """AG:DZ BH:BT BT:BW CD:KH CL:LK CV:VA EA:ET ET:EG GE:GM GI:GN GU:GT KN:KP MD:MG ML:MT MO:MN MS:MU MT:MR
    MU:OM NA:NI NI:NE PG:PY PM:PA RU:RO SL:SV SR:SY SY:YE TD:TT TO:TG ZR:CF FL:LI HI:HT KS:KR"""
)
_ISO_SINCE = "1978-07"


def current_code(code: str | None, date: str | None) -> str | None:
    """Today's code for the one that a document of this ISO date prints. Any other code stays as it is.

    >>> [current_code(*each) for each in (("JA", "1976-01-06"), ("RU", "1976-01-06"), ("RU", "1999-01-05"))]
    ['JP', 'RO', 'RU']
    """
    if code is None:
        return None
    if date and date < _ISO_SINCE and code in _REUSED:
        return _REUSED[code]
    return _RETIRED.get(code, code)


def printed_forms(code: str) -> list[str]:
    """Today's code, and then the retired ones that a page may print for it.

    >>> printed_forms("GB")
    ['GB', 'EN', 'UK']
    """
    return [code, *(old for old, today in _RETIRED.items() if today == code)]


def update_countries(patent: Patent) -> None:
    """Gives the parties, priority claims and foreign citations today's codes, in place.

    Call it once for a record: Chile's old CE becomes CL, which a second call would take for Sri Lanka.
    """
    date = patent.issue_date or patent.publication_date
    parties = (*patent.inventors, *patent.applicants, *patent.assignees)
    for entry in (*parties, *patent.priority_claims, *patent.foreign_citations):
        entry["country"] = current_code(entry["country"], date)
