"""Grants and applications in XML 4.0 to 4.7, since 2005."""

from __future__ import annotations

from usptotempl.page import Element
from usptotempl.patents.extractors.bulk.draft import Draft, person
from usptotempl.patents.extractors.bulk.formats import XML4
from usptotempl.patents.extractors.bulk.xml_tree import Tree, columns, descendants, first, values
from usptotempl.patents.extractors.values.notices import art_unit
from usptotempl.patents.record import Patent

Front = dict[str, Element]  # the parts of the front page, by their tags without the "us-" that 4.3 added

_SYMBOL = ("section", "class", "subclass", "main-group", "subgroup")
_CLASSES = ("main-classification", "further-classification")
_NAME = ("orgname", "name", "last-name", "first-name", "middle-name", "suffix")
_PUBLICATIONS = ("related-publication", "correction")


def read(body: bytes, front: bool) -> Patent:
    """The record of one `us-patent-grant` or `us-patent-application`."""
    tree = Tree(body, XML4)
    page = first(tree.root, "us-bibliographic-data-grant", "us-bibliographic-data-application")
    parts: Front = (
        {} if page is None else {part.tag.removeprefix("us-"): part for part in page.iterchildren("*")}
    )
    draft = Draft(XML4, *values(parts.get("publication-reference"), "doc-number", "kind", "date"))
    draft.put_filing(*values(parts.get("application-reference"), "doc-number", "date"))
    draft.patent.title = tree.line(parts.get("invention-title")) or None
    _read_parties(draft, parts, [] if page is None else page.findall("us-deceased-inventor"))
    _read_classes(draft, parts)
    _read_filings(draft, parts)
    _read_citations(draft, tree, parts.get("references-cited"))
    _read_notices(draft, parts)
    return tree.finish(draft, ("abstract", "description", "claims"), front)


def _read_notices(draft: Draft, parts: Front) -> None:
    [claims] = values(parts.get("number-of-claims"), "number-of-claims")
    draft.put_counts(claims, *values(parts.get("figures"), "number-of-figures", "number-of-drawing-sheets"))
    term = parts.get("term-of-grant")
    draft.put_term(values(term, "us-term-extension")[0], first(term, "disclaimer") is not None)
    draft.patent.art_unit = art_unit(*values(parts.get("examiners"), "department"))
    entered = first(parts.get("pct-or-regional-filing-data"), "us-371c124-date", "us-371c12-date")
    draft.put_national_stage(*values(entered, "date"))


def _name(party: Element) -> str:
    organisation, name, *personal = values(party, *_NAME)
    return person(*personal) or organisation or name


def _add_party(draft: Draft, key: str, party: Element) -> None:
    city, state, country = values(first(party, "address"), "city", "state", "country")
    if len(country) != 2:
        country = values(first(party, "residence"), "country")[0] or country
    draft.add_party(
        key, _name(party), city, state, country, values(party, "role")[0] if key == "assignees" else ""
    )


def _read_parties(draft: Draft, parts: Front, deceased: list[Element]) -> None:
    parties = parts.get("parties")
    # One who has died may be named twice, and only the second element has an address.
    placed = {_name(each): each for each in deceased}
    listed = [placed.pop(_name(each), each) for each in descendants(parties, "inventor", "deceased-inventor")]
    inventors = [*listed, *(each for each in deceased if _name(each) in placed)]
    # Before 4.3 the inventors are listed as applicants, and only those who did not apply are listed apart.
    applying = []
    for applicant in descendants(parties, "applicant", "us-applicant"):
        is_inventor = applicant.get("app-type") == "applicant-inventor"
        if is_inventor and (applicant.tag == "applicant" or not inventors):
            applying.append(applicant)
        if not is_inventor or applicant.tag == "us-applicant":
            _add_party(draft, "applicants", applicant)
    named = set(map(_name, applying)) if inventors else set()
    for inventor in applying + [each for each in inventors if not named or _name(each) not in named]:
        _add_party(draft, "inventors", inventor)
    for assignee in descendants(parts.get("assignees"), "assignee"):
        _add_party(draft, "assignees", assignee)
    examiners = parts.get("examiners")
    draft.patent.attorney = _names(parties, "agent")
    draft.patent.primary_examiner = _names(examiners, "primary-examiner")
    draft.patent.assistant_examiner = _names(examiners, "assistant-examiner")


def _names(element: Element | None, tag: str) -> str | None:
    return " ".join(filter(None, map(_name, descendants(element, tag)))) or None


def _symbols(element: Element | None, tag: str) -> list[str]:
    return ["{}{}{} {}/{}".format(*values(each, *_SYMBOL)) for each in descendants(element, tag)]


def _read_classes(draft: Draft, parts: Front) -> None:
    ipc = _symbols(parts.get("classifications-ipcr"), "classification-ipcr")
    ipc += columns(parts.get("classification-ipc"), *_CLASSES)
    ipc += columns(parts.get("classification-locarno"), *_CLASSES)
    cpc = _symbols(parts.get("classifications-cpc"), "classification-cpc")
    draft.put_classes(cpc, ipc, columns(parts.get("classification-national"), *_CLASSES))
    searched = parts.get("field-of-classification-search", parts.get("field-of-search"))
    national = descendants(searched, "classification-national")
    draft.put_field_of_search(
        columns(searched, "classification-cpc-text", "classification-cpc-combination-text"),
        [text for each in national for text in columns(each, *_CLASSES)],
    )


def _document(element: Element | None) -> list[str]:
    """The number and date of an element's own `document-id`."""
    return values(first(element, "document-id"), "doc-number", "date")


def _read_filings(draft: Draft, parts: Front) -> None:
    for claim in descendants(parts.get("priority-claims"), "priority-claim"):
        draft.add_priority_claim(*values(claim, "country", "doc-number", "date"))
    for entry in parts["related-documents"].iterchildren("*") if "related-documents" in parts else ():
        if entry.tag in _PUBLICATIONS:
            draft.add_prior_publication(*_document(entry))
            continue
        for parent in list(entry.iter("parent-doc")) or [entry]:
            number, filed = _document(parent)
            draft.add_related(entry.tag, number, filed, _document(first(parent, "parent-grant-document"))[0])
            for international in parent.iter("parent-pct-document"):
                draft.add_related("national-stage", *_document(international))
    filed_as = _document(parts.get("pct-or-regional-filing-data"))
    draft.put_pct(*filed_as, *_document(parts.get("pct-or-regional-publishing-data")))


def _read_citations(draft: Draft, tree: Tree, cited: Element | None) -> None:
    for citation in descendants(cited, "patcit"):
        country, number, date, name = values(citation, "country", "doc-number", "date", "name")
        category = next(citation.itersiblings("category"), None)
        mark = "" if category is None else category.text or ""
        if country == "US":
            draft.add_us_citation(number, date, name, mark)
        else:
            draft.add_foreign_citation(number, date, country, mark)
    for citation in descendants(cited, "nplcit"):
        if text := " ".join(filter(None, map(tree.line, citation.iterchildren("*")))):
            category = next(citation.itersiblings("category"), None)
            draft.patent.other_references.append(f"{text} {tree.line(category)}".rstrip())
