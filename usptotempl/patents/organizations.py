"""One name for one firm. Spellings are joined by rule or by the user's aliases, and never by likeness."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

# Each line is one legal form, in its ways of being written once spaces and punctuation are gone.
# Forms are not dropped: Siemens AG and Siemens Corporation are two firms.
_LEGAL_FORMS = """
    inc incorporated
    corp corporation corpn
    co company
    ltd limited
    llc limitedliabilitycompany limitedliabilityco
    llp limitedliabilitypartnership
    lp limitedpartnership
    plc publiclimitedcompany publiclimitedco publicltdco
    pty proprietary
    pte
    pvt private
    ulc unlimitedcompany
    dac designatedactivitycompany
    kk kabushikikaisha kabushikigaisha
    gk godokaisha
    ag aktiengesellschaft
    gmbh gesellschaftmitbeschränkterhaftung gesellschaftmitbeschrankterhaftung gesellschaftmbh gesmbh
    kg kommanditgesellschaft
    kgaa kommanditgesellschaftaufaktien
    ohg offenehandelsgesellschaft
    ev eingetragenerverein
    se societaseuropaea
    sa sociétéanonyme societeanonyme sociedadanónima sociedadanonima sociedadeanônima sociedadeanonima
    sas sociétéparactionssimplifiée societeparactionssimplifiee
    sarl sàrl sociétéàresponsabilitélimitée societearesponsabilitelimitee
    cie compagnie
    spa societàperazioni societaperazioni
    srl societàaresponsabilitàlimitata societaaresponsabilitalimitata
    sl sociedadlimitada
    ltda limitada lda
    nv naamlozevennootschap
    bv beslotenvennootschap
    ab aktiebolag aktiebolaget
    as aktieselskab aktieselskabet aksjeselskap
    aps anpartsselskab
    oy osakeyhtiö osakeyhtio
    oyj
    sdn sendirian
    bhd berhad
    and
"""
_SHORT_FORM = {way: ways[0] for ways in map(str.split, _LEGAL_FORMS.splitlines()) for way in ways}
_LONGEST_FORM = 5  # in words, as S.p.A. and G.m.b.H. are split
_LEADING_FORM = re.compile(r"(kabushiki ?[kg]aisha|aktiebolaget|aktieselskabet) (.+)")


class Spelling(NamedTuple):
    """A name without case, spaces, punctuation or "The", and with its legal form written short."""

    stem: str
    form: str

    @classmethod
    def of(cls, name: str) -> Spelling:
        """
        >>> Spelling.of("The Sample Optics Company, Limited"), Spelling.of("Kabushiki Kaisha Mihon")
        (Spelling(stem='sampleoptics', form='coltd'), Spelling(stem='mihon', form='kk'))
        """
        text = " ".join(_words(name)).removeprefix("the ").removesuffix(" the")
        if leading := _LEADING_FORM.fullmatch(text):
            text = f"{leading[2]} {leading[1]}"
        words, form = _without_form(text.split(), keep=1)
        return cls("".join(words) or name, form)

    @property
    def key(self) -> str:
        return self.stem + self.form


def is_legal_form(text: str) -> bool:
    """
    >>> is_legal_form("Co., Ltd."), is_legal_form("Sample Ltd.")
    (True, False)
    """
    words, form = _without_form(_words(text), keep=0)
    return bool(form) and not words


def organizations(counts: Mapping[str, int], aliases: Mapping[Spelling, str]) -> dict[str, str]:
    """The organization of each printed name: the one that `aliases` give it, or its commonest spelling.

    An alias without a legal form stands for that name with any form.

    >>> organizations({"ACME CORP.": 1, "Acme Corporation": 2, "Acme Ltd.": 1}, {})
    {'Acme Corporation': 'Acme Corporation', 'Acme Ltd.': 'Acme Ltd.', 'ACME CORP.': 'Acme Corporation'}
    """
    shown = {spelling.key: name for spelling, name in aliases.items()}
    any_form = {spelling.stem: name for spelling, name in aliases.items() if not spelling.form}
    found = {}
    for name in sorted(counts, key=lambda name: (-counts[name], name.isupper(), name)):
        spelling = Spelling.of(name)
        found[name] = shown.setdefault(spelling.key, any_form.get(spelling.stem, name))
    return found


def _words(name: str) -> list[str]:
    text = re.sub(r"&| \+ ", " and ", unicodedata.normalize("NFKC", name).casefold())
    return re.findall(r"[^\W_]+", text)


def _without_form(words: list[str], keep: int) -> tuple[list[str], str]:
    """Take legal forms off the end, the longest first, and leave at least `keep` words."""
    for size in range(min(_LONGEST_FORM, len(words) - keep), 0, -1):
        if form := _SHORT_FORM.get("".join(words[-size:])):
            rest, earlier = _without_form(words[:-size], keep)
            return rest, earlier + form
    return words, ""
