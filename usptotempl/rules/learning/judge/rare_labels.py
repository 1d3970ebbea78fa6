"""Keeping a label that few other pages have. They make it look like data, and a mere position look sound."""

from __future__ import annotations

from collections.abc import Sequence

from usptotempl.page.text import pieces_of
from usptotempl.page.words import has_word
from usptotempl.rules.learning.candidate import Candidate
from usptotempl.rules.learning.text_judge import TextJudge
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import Finder

USUAL_SHARE = 0.5  # of the other pages, which must have some words for them to be the template's


def pages_with_another_label(
    leader: Candidate, example: Finder, pages: Sequence[Finder], wording: TextJudge
) -> list[int]:
    """The pages on which the rule's value follows words that, on the example, introduce something else."""
    if leader.basis == "name" or (leader.basis == "label" and not leader.rule.cut.words):
        return []
    own = _lead_in(leader.rule, example)
    if not own or wording.share(own) == 1:
        return []
    leads = {
        at: lead
        for at, page in enumerate(pages)
        if (lead := _lead_in(leader.rule, page, own)) not in ("", own)
    }
    shown = _lines(example)
    found = [at for at, lead in leads.items() if f"\n{lead}" in shown and wording.share(lead) >= USUAL_SHARE]
    return found if 2 * len(found) > len(leads) else []


def _lines(page: Finder) -> str:
    if _lines not in page.texts:
        page.texts[_lines] = "\n" + "\n".join(filter(has_word, pieces_of(page.root)))
    return page.texts[_lines]


def _lead_in(rule: Rule, page: Finder, usual: str = "") -> str:
    """The words before the rule's value, in its text node or the one before. `usual` ones come first."""
    found, lines = rule.read(page, 1), _lines(page)
    value = found[0].partition("\n")[0] if found else ""
    if value and usual and any(f"{usual}{gap}{value}" in lines for gap in ("", " ", "\n")):
        return usual
    at = lines.find(f"\n{value}\n") + 1 or lines.find(value)
    return lines[:at].rstrip().rpartition("\n")[2] if value and at > 0 else ""
