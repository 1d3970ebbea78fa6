"""A selection's terms, applied to the documents of a weekly file."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable

import msgspec

from usptotempl.patents.record import Patent
from usptotempl.patents.sources.selection import Selection


class Facts(msgspec.Struct, array_like=True, frozen=True):
    """All of a record that a filter looks at."""

    assignees: list[str]
    inventors: list[str]
    cpc: list[str]
    cites: list[str]

    @classmethod
    def of(cls, patent: Patent) -> Facts:
        assignees, inventors = (
            [party["name"] for party in side] for side in (patent.assignees, patent.inventors)
        )
        return cls(assignees, inventors, patent.cpc, [cited["number"] for cited in patent.us_citations])


def matches(selection: Selection, facts: Facts) -> bool:
    """An assignee is matched as a phrase. An inventor's names may come in any order."""
    return (
        _any_pair(_has_phrase, facts.assignees, selection.assignees)
        and _any_pair(_has_words, facts.inventors, selection.inventors)
        and _any_pair(_is_under, facts.cpc, selection.cpc)
        and not (selection.cites and set(facts.cites).isdisjoint(selection.cites))
    )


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
