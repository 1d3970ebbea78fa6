"""Grants from 2001 to 2004 in the form of WIPO's ST.32: SGML 2.4 and XML 2.5."""

from __future__ import annotations

from usptotempl.page import Element
from usptotempl.patents.extractors.bulk.draft import Draft, person
from usptotempl.patents.extractors.bulk.formats import ST32
from usptotempl.patents.extractors.bulk.xml_tree import Tree, columns, descendants, first, values
from usptotempl.patents.extractors.values.notices import art_unit
from usptotempl.patents.record import Patent

_RELATIONS = {
    "B610": "",  # an addition
    "B620": "division",
    "B631": "continuation",
    "B632": "continuation-in-part",
    **dict.fromkeys(("B633", "B640", "B641US"), "reissue"),
    **dict.fromkeys(("B645", "B646US"), ""),  # reexaminations
    "B660": "substitution",
    "B680US": "provisional",
}


def read(body: bytes, front: bool) -> Patent:
    """The record of one `PATDOC`."""
    tree = Tree(body, ST32)
    page = first(tree.root, "SDOBI")
    draft = Draft(ST32, *values(first(page, "B100"), "B110", "B130", "B140"))
    draft.put_filing(*values(first(page, "B200"), "B210", "B220"))
    draft.patent.title = tree.line(first(page, "B540")) or None
    _read_parties(draft, first(page, "B700"))
    draft.put_classes([], columns(page, "B511", "B512"), columns(page, "B521", "B522", "B522US"))
    draft.put_field_of_search([], columns(page, "B582", "B583US"))
    _read_filings(draft, page)
    _read_citations(draft, tree, first(page, "B560"))
    claims, figures, sheets, extension, unit, *entered = values(
        page, "B577", "B596", "B595", "B474US", "B748US", "B863", "B864US"
    )
    draft.put_counts(claims, figures, sheets)
    draft.put_term(extension, first(page, "B473", "B473US") is not None)
    draft.put_national_stage(next(filter(None, entered), ""))
    draft.patent.art_unit = art_unit(unit)
    return tree.finish(draft, ("SDOAB", "SDODE", "SDOCL"), front)


def _name(party: Element | None) -> str:
    organisation, last, given, suffix = values(first(party, "NAM"), "ONM", "SNM", "FNM", "SFX")
    divisions = [values(each, "ODV")[0] for each in descendants(first(party, "NAM"), "ODV")]
    return ", ".join(filter(None, [organisation or person(last, given, suffix=suffix), *divisions]))


def _read_parties(draft: Draft, parties: Element | None) -> None:
    for key, tag in (("inventors", "B721"), ("assignees", "B731")):
        for entry in descendants(parties, tag):
            party = first(entry, "PARTY-US")  # any later one is a legal representative
            place = values(first(party, "RESIDENCE"), "CITY", "STATE", "CTRY")
            if not any(place):
                place = values(first(party, "ADR"), "CITY", "STATE", "CTRY")
            draft.add_party(key, _name(party), *place, *values(_beside(entry, "B732US"), "B732US"))
    for key, tag in (("attorney", "B741"), ("primary_examiner", "B746"), ("assistant_examiner", "B747")):
        setattr(draft.patent, key, " ".join(filter(None, map(_name, descendants(parties, tag)))) or None)


def _beside(element: Element, *tags: str) -> Element | None:
    return next(element.itersiblings(*tags), None)


def _mark_of(citation: Element) -> str:
    mark = _beside(citation, "CITED-BY-EXAMINER", "CITED-BY-OTHER")
    return "" if mark is None else mark.tag.lower().replace("-", " ")


def _document(element: Element | None) -> list[str]:
    return values(first(element, "DOC"), "DNUM", "DATE")


def _read_filings(draft: Draft, page: Element | None) -> None:
    for claim in descendants(page, "B300"):
        draft.add_priority_claim(*values(claim, "B330", "B310", "B320"))
    for entry in descendants(first(page, "B600"), *_RELATIONS):
        number, filed = _document(entry if entry.tag == "B680US" else first(entry, "PDOC"))
        draft.add_related(_RELATIONS[entry.tag], number, filed, _document(first(entry, "PPUB"))[0])
        for earlier in entry.iter("B650"):
            number, filed = _document(earlier)
            if number.startswith("PCT"):
                draft.add_related("national-stage", number, filed)
    for publication in descendants(page, "B690US"):
        draft.add_prior_publication(*_document(publication))
    draft.put_pct(*_document(first(page, "B861")), *_document(first(page, "B871")))


def _read_citations(draft: Draft, tree: Tree, cited: Element | None) -> None:
    for citation in descendants(cited, "PCIT"):
        number, date, country = values(first(citation, "DOC"), "DNUM", "DATE", "CTRY")
        if country in ("", "US"):
            draft.add_us_citation(number, date, _name(citation), _mark_of(citation))
        else:
            draft.add_foreign_citation(number, date, country, _mark_of(citation))
    for citation in descendants(cited, "NCIT"):
        if text := tree.line(citation):
            draft.patent.other_references.append(f"{text} {_mark_of(citation)}".rstrip())
