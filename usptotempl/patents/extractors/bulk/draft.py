"""What the formats share: a record that is filled from printed values, each checked for its shape."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from usptotempl.patents.extractors.bulk.class_columns import ipc_code, us_code
from usptotempl.patents.extractors.cells import known
from usptotempl.patents.extractors.review import date_key, found_no, review
from usptotempl.patents.extractors.values import notices, parties, related
from usptotempl.patents.extractors.values.claims import read_claims
from usptotempl.patents.extractors.values.classes import cpc_codes
from usptotempl.patents.extractors.values.countries import update_countries
from usptotempl.patents.extractors.values.dates import iso_date
from usptotempl.patents.extractors.values.numbers import application_number, patent_number, patent_type
from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import NotAPatentPage, Patent, is_in_force

_KIND = re.compile(r"[A-Z]\d?")
_PAGE_KINDS = {"S1": "S", "E1": "E", "H1": "H"}  # the pages print these without their digit
_COUNTRY = re.compile(r"[A-Z]{2}[\dX]?")
_NO_VALUE = {"", "unknown", "omitted", "none", "n/a"}
_NO_CLASS = "1/1"
_PCT_PUBLICATION = re.compile(r"WO ?(\d\d(?=/?\d{5,6}$)|\d{4})/?(\d{5,6})", re.ASCII)
_ABSTRACT_HEADING = re.compile(r"abstract(?: of (?:the )?(?:disclosure|invention))?:?", re.IGNORECASE)


def person(last: str, first: str = "", middle: str = "", suffix: str = "") -> str:
    """A name as the pages print it.

    >>> person("Juba", "John", "A.", "Jr.")
    'Juba, Jr.; John A.'
    """
    if suffix:
        last = f"{last}, {suffix}"
    given = f"{first} {middle}".strip()
    return f"{last}; {given}" if last and given else last or given


class Draft:
    """The record of one document. Its methods take text as printed, with "" for what is absent."""

    def __init__(self, format_name: str, number: str, kind: str, date: str) -> None:
        own = patent_number(number)
        if not own:
            reason = f"{number[:40]!r} is no patent number" if number else "it has no number"
            raise NotAPatentPage(f"not a patent document: {reason}")
        self.patent = Patent(number=own, type=patent_type(own), extractor=f"bulk-{format_name}")
        if _KIND.fullmatch(kind):
            self.patent.kind = _PAGE_KINDS.get(kind, kind)
        elif kind:
            self.misprint("kind", kind)
        key = date_key(self.patent)
        setattr(self.patent, key, self._whole_date(key, date))

    def warn(self, kind: FlawKind, words: str, *keys: str) -> None:
        self.patent.warnings.append(Flaw(kind, words, keys))

    def misprint(self, key: str, printed: str, what: str = "") -> None:
        """For a value that does not have its key's shape, and so is left out."""
        self.warn(FlawKind.MISPRINT, f"{what or key} is misprinted as {printed[:60]!r}, and is left out", key)

    def put_filing(self, number: str, date: str) -> None:
        patent = self.patent
        patent.filing_date = self._whole_date("filing_date", date)
        patent.application_number = application_number(number, patent.filing_date)
        if not number:
            patent.warnings.append(found_no("application_number"))
        elif not patent.application_number:
            self.misprint("application_number", number)

    def add_party(self, key: str, name: str, city: str, region: str, country: str, code: str = "") -> None:
        """`key` is "inventors", "applicants" or "assignees". `code` is an assignee's type."""
        if known(name) and not (key == "inventors" and name.isdigit()):
            party = parties.party(name, city, region, self._country(key, country) or "")
            more = {"type": self._count("assignees.type", code) or None} if key == "assignees" else {}
            getattr(self.patent, key).append(party | more)
        elif name.isdigit() or city or key == "inventors":
            self.misprint(key, ", ".join(filter(None, (name, city, region))), f"the name of one of the {key}")

    def put_counts(self, claims: str, figures: str, sheets: str) -> None:
        patent = self.patent
        patent.stated_claim_count = self._count("stated_claim_count", claims)
        patent.figure_count = self._count("figure_count", figures)
        patent.drawing_sheet_count = self._count("drawing_sheet_count", sheets)

    def put_term(self, extension: str, has_disclaimer: bool) -> None:
        """Only a grant has one. The formats allow "5 years", which is no number of days."""
        if self.patent.type != "application":
            self.patent.terminal_disclaimer = has_disclaimer
        if "year" in extension.lower():
            words = f"the term is extended by {extension[:20]!r}, which is no number of days"
            self.warn(FlawKind.LEFT_OUT, words, "term_extension_days")
        else:
            self.patent.term_extension_days = self._count("term_extension_days", extension)

    def put_national_stage(self, date: str) -> None:
        self.patent.national_stage_date = self._date("national_stage_date", date)

    def put_classes(self, cpc: Iterable[str], ipc: Iterable[str], uspc: Iterable[str]) -> None:
        self.patent.cpc = self._codes("cpc", cpc, ipc_code)
        self.patent.ipc = self._codes("ipc", ipc, ipc_code)
        self.patent.uspc = self._codes("uspc", uspc, us_code)

    def put_field_of_search(self, cpc: Iterable[str], uspc: Iterable[str]) -> None:
        """The formats allow free text here, so what is no class or range stays as printed."""
        read = [(text, cpc_codes(text)) for text in cpc]
        read += [(text, [code] if (code := us_code(text)) else []) for text in uspc]
        found: list[str] = []
        for text, codes in read:
            found += codes
            if not codes and (printed := " ".join(text.split())).lower() not in _NO_VALUE:
                found.append(printed)
                self._keep_as_printed("field_of_search", printed, "class or range")
        self.patent.field_of_search = [code for code in dict.fromkeys(found) if code != _NO_CLASS]

    def add_priority_claim(self, country: str, number: str, date: str) -> None:
        key = "priority_claims"
        self.patent.priority_claims.append(
            {"country": self._country(key, country), "number": known(number), "date": self._date(key, date)}
        )

    def add_related(self, relation: str, number: str, filed: str, granted: str = "") -> None:
        """`relation` is any words that name it. `granted` is the number of that application's patent."""
        key = "related_applications"
        self._date(key, filed)
        entry = related.related(relation, number, filed, granted)
        if granted and not entry["patent_number"]:
            self.misprint(key, granted)
        if number and not application_number(number):
            self._keep_as_printed(key, number, "application number")
        if number or granted or filed:
            self.patent.related_applications.append(entry)

    def add_prior_publication(self, number: str, date: str) -> None:
        key = "prior_publications"
        if published := patent_number(number):
            self.patent.prior_publications.append({"number": published, "date": self._date(key, date)})
        else:
            self.misprint(key, number)

    def put_pct(self, number: str, filed: str, publication: str, published: str) -> None:
        if number or filed or publication or published:
            spelled = _PCT_PUBLICATION.fullmatch(publication)
            self.patent.pct = {
                "number": application_number(number) or number or None,
                "filing_date": self._date("pct", filed),
                "publication_number": f"WO{spelled[1]}/{spelled[2]}" if spelled else publication or None,
                "publication_date": self._date("pct", published),
            }

    def add_us_citation(self, number: str, date: str, name: str, mark: str = "") -> None:
        key = "us_citations"
        cited = patent_number(number)
        if not number:
            self.warn(FlawKind.MISPRINT, f"one of the {key} has no number, and is left out", key)
            return
        if not cited:
            self._keep_as_printed(key, number, "patent number")
        self.patent.us_citations.append(
            {
                "number": cited or number,
                "date": self._date(key, date),
                "name": known(name),
                "cited_by": notices.cited_by(mark),
            }
        )

    def add_foreign_citation(self, number: str, date: str, country: str, mark: str = "") -> None:
        key = "foreign_citations"
        if not number:
            self.warn(FlawKind.MISPRINT, f"one of the {key} has no number, and is left out", key)
            return
        self.patent.foreign_citations.append(
            {
                "number": number,
                "date": self._date(key, date),
                "country": self._country(key, country),
                "cited_by": notices.cited_by(mark),
            }
        )

    def put_abstract(self, paragraphs: Sequence[str]) -> None:
        has_heading = bool(paragraphs and _ABSTRACT_HEADING.fullmatch(paragraphs[0]))
        self.patent.abstract = "\n\n".join(paragraphs[1:] if has_heading else paragraphs) or None

    def put_claims(self, lines: Sequence[str], starts: Sequence[str]) -> None:
        """`starts` are the lines marked as a claim's first. It follows `put_counts`."""
        claims, stated = read_claims(lines, set(starts)), self.patent.stated_claim_count
        self.patent.claims = claims
        # The count of a reissue leaves out the claims that it strikes.
        if claims and stated not in (None, len(claims)) and stated != sum(map(is_in_force, claims)):
            words = f"the document states {stated} claims, and its text has {len(claims)}"
            # Fewer than are stated may be a loss. More, each marked as a claim, cannot be.
            is_miscounted = (stated or 0) < len(claims) == len(starts)
            self.warn(FlawKind.MISPRINT if is_miscounted else FlawKind.INCONSISTENT, words, "claims")

    def finish(self, front: bool) -> Patent:
        """The record, with today's country codes and all its warnings."""
        patent = self.patent
        update_countries(patent)
        has_text = not front and patent.type != "defensive publication"
        if has_text and not patent.description and patent.type != "design":
            patent.warnings.append(found_no("description"))
        patent.warnings = list(dict.fromkeys([*patent.warnings, *review(patent, needs_claims=has_text)]))
        return patent

    def _keep_as_printed(self, key: str, printed: str, expected: str) -> None:
        self.warn(
            FlawKind.AS_PRINTED, f"{key} holds {printed[:60]!r} as printed, which is no {expected}", key
        )

    def _count(self, key: str, printed: str) -> int | None:
        number = notices.count(printed)
        if number is None and printed.lower() not in _NO_VALUE:
            self.misprint(key, printed)
        return number

    def _date(self, key: str, printed: str) -> str | None:
        date = iso_date(printed)
        if not date and printed.strip("0").lower() not in _NO_VALUE:
            self.misprint(key, printed)
        return date

    def _whole_date(self, key: str, printed: str) -> str | None:
        date = iso_date(printed)
        if date and len(date) < len("1976-01-06"):
            self.warn(FlawKind.MISPRINT, f"{key} is printed without its day: {printed!r}", key)
        elif printed and not date:
            self.misprint(key, printed)
        return date

    def _country(self, key: str, printed: str) -> str | None:
        if _COUNTRY.fullmatch(printed.upper()):
            return printed[:2].upper()
        if printed.lower() not in _NO_VALUE:
            self.misprint(f"{key}.country", printed, f"a country of {key}")
        return None

    def _codes(self, key: str, printed: Iterable[str], parse: Callable[[str], str | None]) -> list[str]:
        codes = []
        for text in printed:
            if code := parse(text):
                codes.append(code)
            elif text.strip().lower() not in (*_NO_VALUE, _NO_CLASS):
                self.misprint(key, text)
        return [code for code in dict.fromkeys(codes) if code != _NO_CLASS]
