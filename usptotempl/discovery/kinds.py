"""A site's kinds of page, each with its proposed fields. Templates that give the same fields are one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from usptotempl.common.errors import BadArgument
from usptotempl.discovery.draft import FEWEST_PAGES
from usptotempl.discovery.proposal import Proposal, propose
from usptotempl.page import Page, PageRefused
from usptotempl.page.sampling import RandomSample
from usptotempl.page.text import text_of
from usptotempl.page.words import squeeze_all
from usptotempl.routing.kinds import Trial
from usptotempl.rules.learning.learner import MOST_UNLABELLED

SAME_FIELDS = 0.7  # the share of each one's fields that the other must give
LEAST_TEXT = 200  # characters, with fewer of which a page that has scripts may be drawn by them


@dataclass(eq=False)
class Kind:
    templates: list[str]  # the first is the largest, and names the kind
    size: int
    sample: list[Page]
    proposal: Proposal | None = None
    advice: str = ""  # why there is none, and what to do
    blank: Sequence[str] = ()  # the pages on which the rules found nothing


def kinds_of(pages: Iterable[tuple[str, Page]]) -> list[Kind]:
    """From each page with its template. The largest comes first."""
    samples: dict[str, RandomSample[Page]] = defaultdict(lambda: RandomSample(MOST_UNLABELLED))
    for template, page in pages:
        samples[template].add(page)
    kinds: list[Kind] = []
    for template, sample in sorted(samples.items(), key=lambda each: -each[1].seen):
        new = _proposed([template], sample.seen, sample.in_order())
        known = next((at for at, each in enumerate(kinds) if _is_the_same(each, new)), None)
        if known is None:
            kinds.append(new)
        else:
            kinds[known] = _joined(kinds[known], new)
    return sorted(kinds, key=lambda kind: -kind.size)


def _proposed(templates: list[str], size: int, sample: list[Page]) -> Kind:
    kind = Kind(templates, size, sample)
    try:
        kind.proposal = propose(map(replace, sample))  # copies, so that the sample holds no trees
    except PageRefused as refusal:
        kind.advice = f"A page of it cannot be read: {refusal}. Leave that page out."
    except BadArgument as error:
        kind.advice = f"{str(error).capitalize()}. Add more pages of this kind, or give `learn` an example."
    if not kind.proposal and all(map(_is_drawn_by_scripts, sample)):
        kind.advice = (
            "Its pages are all but empty until their scripts run, which is not done here. "
            "Save them from a browser, and give their folder."
        )
    elif not kind.proposal and all(map(_is_a_refresh, sample)):
        kind.advice = "Its pages only send the browser on to other pages."
    return kind


def _is_a_refresh(page: Page) -> bool:
    root = replace(page).root
    has_refresh = any(each.get("http-equiv", "").lower() == "refresh" for each in root.iter("meta"))
    return has_refresh and len(text_of([root], as_seen=True)) < LEAST_TEXT


def _is_drawn_by_scripts(page: Page) -> bool:
    root = replace(page).root
    return root.find(".//script") is not None and len(text_of([root], as_seen=True)) < LEAST_TEXT


def _is_the_same(known: Kind, new: Kind) -> bool:
    """Whether the known rules find their fields on the new pages, and those are the fields proposed there."""
    if not known.proposal:
        return False
    rules = known.proposal.rules
    with suppress(PageRefused):
        trials = [Trial("", rules, replace(page)) for page in new.sample[:FEWEST_PAGES]]
        if not new.proposal:
            return all(each.is_full and each.shown.is_plain for each in trials)
        page, values = new.proposal.examples[0]
        ours, theirs = (set(map(_text_of, each.values())) - {()} for each in (rules.extract(page), values))
        are_found = all(each.shown.is_possible for each in trials)
        return are_found and len(ours & theirs) >= SAME_FIELDS * max(
            len(theirs), len(rules.layout.usual_fields)
        )
    return False


def _text_of(value: object) -> tuple[str, ...]:
    """Its start: of records, the texts of the first."""
    first = value[0] if isinstance(value, list) and value else value
    texts: Sequence[object] = list(first.values()) if isinstance(first, dict) else [first]
    return squeeze_all(sorted(text[:80] for text in texts if isinstance(text, str)))


def _joined(known: Kind, new: Kind) -> Kind:
    """Learned again on both, since each may have a field that the other lacks."""
    templates, size = [*known.templates, *new.templates], known.size + new.size
    share = min(len(new.sample), MOST_UNLABELLED // 2)
    both = (
        _proposed(templates, size, [*known.sample[: MOST_UNLABELLED - share], *new.sample[:share]])
        if new.proposal
        else None
    )
    return both if both and both.proposal else replace(known, templates=templates, size=size)
