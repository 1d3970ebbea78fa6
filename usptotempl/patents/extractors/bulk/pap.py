"""Applications from 2001 to 2004, in versions 1.5 and 1.6 of the "patent application publication"."""

from __future__ import annotations

from usptotempl.page import Element
from usptotempl.patents.extractors.bulk.draft import Draft, person
from usptotempl.patents.extractors.bulk.formats import PAP
from usptotempl.patents.extractors.bulk.xml_tree import Tree, columns, descendants, first, values
from usptotempl.patents.record import Patent

_RELATIONS = {
    "division-of": "division",
    "continuation-of": "continuation",
    "continuation-in-part-of": "continuation-in-part",
    "a-371-of-international": "national-stage",
    "substitution-for": "substitution",
    "reissue-of": "reissue",
    "continuing-reissue-of": "reissue",
    "non-provisional-of-provisional": "provisional",
}
_PLACE = ("city", "state", "country-code")


def read(body: bytes, front: bool) -> Patent:
    """The record of one `patent-application-publication`."""
    tree = Tree(body, PAP)
    page = first(tree.root, "subdoc-bibliographic-information")
    own = None if page is None else page.find("document-id")
    draft = Draft(PAP, *values(own, "doc-number", "kind-code", "document-date"))
    draft.put_filing(*values(first(page, "domestic-filing-data"), "doc-number", "filing-date"))
    draft.patent.title = tree.line(first(page, "title-of-invention")) or None
    for key, tags in (("inventors", ("first-named-inventor", "inventor")), ("assignees", ("assignee",))):
        for party in descendants(page, *tags):
            _add_party(draft, key, party)
    _read_classes(draft, first(page, "technical-information"))
    _read_filings(draft, page)
    return tree.finish(draft, ("subdoc-abstract", "subdoc-description", "subdoc-claims"), front)


def _add_party(draft: Draft, key: str, party: Element) -> None:
    organisation, *personal = values(
        party, "organization-name", "family-name", "given-name", "middle-name", "name-suffix"
    )
    place = values(first(party, "residence-us", "residence-non-us"), *_PLACE)
    if not any(place):
        place = values(first(party, "address"), *_PLACE)
    draft.add_party(key, organisation or person(*personal), *place, *values(party, "assignee-type"))


def _read_classes(draft: Draft, technical: Element | None) -> None:
    if technical is None:
        return
    national = technical.find("classification-us")  # a citation has such elements too, further down
    uspc = ["{:>3}{}".format(*values(each, "class", "subclass")) for each in descendants(national, "uspc")]
    ipc = columns(technical.find("classification-ipc"), "ipc")
    draft.put_classes([], ipc, uspc + columns(national, "uspc-freeform"))


def _document(element: Element | None) -> list[str]:
    return values(first(element, "document-id"), "doc-number", "document-date")


def _read_filings(draft: Draft, page: Element | None) -> None:
    for claim in descendants(page, "foreign-priority-data"):
        draft.add_priority_claim(*values(claim, "country-code", "doc-number", "filing-date"))
    for entry in descendants(first(page, "continuity-data"), *_RELATIONS):
        parent = first(entry, "parent")
        number, filed = _document(entry if parent is None else parent)
        draft.add_related(_RELATIONS[entry.tag], number, filed, _document(first(entry, "parent-patent"))[0])
        for international in entry.iter("parent-pct"):
            draft.add_related("national-stage", *_document(international))
    for earlier in descendants(page, "prior-publication", "corrected-republication-of"):
        for publication in earlier.iter("document-id"):
            draft.add_prior_publication(*_document(publication))
    draft.put_pct(*_document(first(page, "pct-application")), *_document(first(page, "pct-publication")))
    draft.put_national_stage(*values(page, "usc371-date"))
