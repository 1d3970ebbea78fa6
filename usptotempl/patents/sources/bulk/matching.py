"""A selection's terms, applied to the documents of a weekly file."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable

from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import Patent, losses
from usptotempl.patents.sources.selection import Selection

# The key of the record that each filter of a selection looks at.
FILTERED_KEYS = {"assignees": "assignees", "inventors": "inventors", "cpc": "cpc", "cites": "us_citations"}


def matches(selection: Selection, patent: Patent) -> bool:
    """An assignee is matched as a phrase. An inventor's names may come in any order."""
    cited = {each["number"] for each in patent.us_citations}
    return (
        _any_pair(_has_phrase, [party["name"] for party in patent.assignees], selection.assignees)
        and _any_pair(_has_words, [party["name"] for party in patent.inventors], selection.inventors)
        and _any_pair(_is_under, patent.cpc, selection.cpc)
        and not (selection.cites and cited.isdisjoint(selection.cites))
    )


def doubt_of(selection: Selection, patent: Patent) -> Flaw | None:
    """A loss of the record's that may have taken a value which a filter looks at."""
    keys = {key for term, key in FILTERED_KEYS.items() if getattr(selection, term)}
    doubts = (
        loss for loss in losses(patent) if loss.kind is FlawKind.LOST_LINES or keys.intersection(loss.keys)
    )
    return next(doubts, None)


def _any_pair(fits: Callable[[str, str], bool], held: list[str], wanted: tuple[str, ...]) -> bool:
    return not wanted or any(fits(value, one) for value in held for one in wanted)


def _has_words(text: str, words: str) -> bool:
    return set(_words(words)) <= set(_words(text))


def _has_phrase(text: str, phrase: str) -> bool:
    """
    >>> [_has_phrase("Société L'Oréal S.A.", phrase) for phrase in ("l'oreal", "SOCIETE", "real")]
    [True, True, False]
    """
    return f" {' '.join(_words(phrase))} " in f" {' '.join(_words(text))} "


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(letter for letter in letters if not unicodedata.combining(letter)))


def _is_under(code: str, wanted: str) -> bool:
    """
    >>> [_is_under("G02B13/004", wanted) for wanted in ("G02", "G02B13", "G02B1", "G02B13/00")]
    [True, True, False, False]
    """
    if "/" in wanted:
        return code == wanted
    return code.startswith(f"{wanted}/" if len(wanted) > len("G02B") else wanted)
