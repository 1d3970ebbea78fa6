"""Invent the front page of a patent, and then the rest of it."""

from __future__ import annotations

from dataclasses import fields
from datetime import date, timedelta
from random import Random

from usptotempl.demo.catalogue import CatalogueEntry
from usptotempl.demo.samples import names, other_filings, prose
from usptotempl.demo.samples.numbering import series_of
from usptotempl.demo.samples.patent import Front, Party, SamplePatent
from usptotempl.demo.samples.subjects import Idea, favouring_first, subjects

_APPLICANTS_BEGAN = date(2012, 9, 16)
_TENNIS_NUMBER = "4159541"  # the first of the paper's week, so that the smallest week has a hit for Wilson
_FRONT_FIELDS = [field.name for field in fields(Front)]


def invent_front(entry: CatalogueEntry) -> Front:
    dice = Random(entry.number)
    return _front(dice, entry, _idea(dice, entry))


def invent(entry: CatalogueEntry) -> SamplePatent:
    dice = Random(entry.number)
    idea = _idea(dice, entry)
    front = _front(dice, entry, idea)
    text = prose.write(dice, front, idea)
    pct = other_filings.pct(dice, front)
    searched = sorted(dice.sample(range(1, 400), dice.randint(1, 5)))
    return SamplePatent(
        **{name: getattr(front, name) for name in _FRONT_FIELDS},
        **text._asdict(),
        field_of_search=[f"{front.uspc[0].partition('/')[0]}/{subclass}" for subclass in searched],
        priority_claims=other_filings.priority_claims(dice, front),
        related_applications=[] if pct else other_filings.related_applications(dice, front),
        prior_publications=other_filings.prior_publications(dice, front),
        pct=pct,
        us_citations=other_filings.us_citations(dice, front, idea),
        foreign_citations=other_filings.foreign_citations(dice, front),
        other_references=other_filings.other_references(dice, front, idea),
        attorney=names.attorney(dice) if dice.random() < 0.85 else None,
    )


def _idea(dice: Random, entry: CatalogueEntry) -> Idea:
    if entry.number == _TENNIS_NUMBER:
        subject = subjects()[-1]
        thing = subject.things[0]
    else:
        subject = favouring_first(dice, subjects())
        thing = dice.choice(subject.things)
    return Idea(subject, thing, dice.sample(subject.parts, 5), dice.choice(subject.aims))


def _front(dice: Random, entry: CatalogueEntry, idea: Idea) -> Front:
    patent_type = series_of(entry.number).type
    filed = entry.day - timedelta(days=dice.randint(240, 1200))
    assignees = _assignees(dice, entry, idea)
    home = assignees[0].country if assignees else "US"
    team = dice.choice((1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 6))
    inventors = list({each.name: each for each in (names.person(dice, home) for _ in range(team))}.values())
    cpc, ipc, uspc = _classes(dice, entry, patent_type, idea)
    return Front(
        entry=entry,
        type=patent_type,
        title=prose.title(dice, patent_type, idea),
        filing_date=filed,
        application_number=other_filings.application_number(dice, filed, patent_type),
        inventors=inventors,
        applicants=(assignees or inventors) if filed >= _APPLICANTS_BEGAN else [],
        assignees=assignees,
        cpc=cpc,
        ipc=ipc,
        uspc=uspc,
        primary_examiner=names.us_name(dice),
        assistant_examiner=names.us_name(dice) if dice.random() < 0.4 else None,
    )


def _assignees(dice: Random, entry: CatalogueEntry, idea: Idea) -> list[Party]:
    if entry.number == _TENNIS_NUMBER:
        return idea.subject.firms[:1]
    firms = [Party("Neverland Nurseries, Inc.", "Wasco", "CA", "US")] if entry.kind[0] == "P" else None
    count = dice.choices((0, 1, 2), cum_weights=(22, 95, 100))[0]
    return list(dict.fromkeys(favouring_first(dice, firms or idea.subject.firms) for _ in range(count)))


def _classes(
    dice: Random, entry: CatalogueEntry, patent_type: str, idea: Idea
) -> tuple[list[str], list[str], list[str]]:
    """CPC, IPC and US classes."""
    if patent_type == "design":
        return [], [], [f"D{dice.randint(6, 24)}/{dice.randint(1, 400)}"]
    if patent_type == "plant":
        return ["A01H5/02"], ["A01H5/00"], [f"PLT/{dice.randint(101, 300)}"]
    cpc = dice.sample(idea.subject.cpc, dice.randint(1, 3))
    ipc = list(dict.fromkeys(f"{code.partition('/')[0]}/00" for code in cpc))
    uspc = [f"{idea.subject.us_class}/{each}" for each in dice.sample(range(1, 400), dice.randint(1, 4))]
    never_reclassified = entry.kind == "A" and entry.number.endswith("7")
    return [] if never_reclassified else cpc, ipc, uspc
