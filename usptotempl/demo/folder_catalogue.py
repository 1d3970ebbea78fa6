"""A catalogue of saved PPUBS pages and JSON documents, served byte for byte."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from html import unescape
from pathlib import Path
from typing import Any

from usptotempl.common.errors import BadArgument
from usptotempl.demo.catalogue import APPLICATIONS, GRANTS, CatalogueEntry, plain_number
from usptotempl.demo.documents import bare_row
from usptotempl.demo.html_text import MONTHS, escape

_GUID = r"US-([A-Z]{0,2}\d+)-([A-Z]\d?)"
_DATE = rf"({'|'.join(MONTHS)}) (\d\d?), (\d{{4}})"
_DOCUMENT_KEYS = {
    "title": "inventionTitle",
    "abstract": "abstractHtml",
    "claims": "claimsHtml",
    "inventor": "inventorsName",
    "applicant": "applicantName",
    "assignee": "assigneeName",
    "cites": "urpn",
}


@dataclass
class _Saved:
    entry: CatalogueEntry
    fields: dict[str, list[str]]
    page: Path | None = None
    document: Path | None = None


class FolderCatalogue:
    """The `.html` pages and `.json` documents in a folder and below it. Other files are passed over."""

    def __init__(self, path: str | Path) -> None:
        self._saved: dict[str, _Saved] = {}
        for file in sorted(Path(path).rglob("*.html")):
            if saved := _read_page(file):
                self._saved.setdefault(saved.entry.number, saved).page = file
        for file in sorted(Path(path).rglob("*.json")):
            if saved := _read_document(file):
                self._saved.setdefault(saved.entry.number, saved).document = file
        if not self._saved:
            raise BadArgument(f"{path} is not a folder with PPUBS pages or JSON documents in it")
        self._by_day: dict[date, list[CatalogueEntry]] = defaultdict(list)
        for saved in self._saved.values():
            self._by_day[saved.entry.day].append(saved.entry)

    def days(self) -> Sequence[date]:
        return sorted(self._by_day)

    def undated_days(self) -> Sequence[date]:
        return self.days()

    def entries(self, day: date) -> Iterable[CatalogueEntry]:
        return self._by_day.get(day, [])

    def find(self, number: str) -> CatalogueEntry | None:
        saved = self._saved.get(plain_number(number))
        return saved.entry if saved else None

    def searchable(self, entry: CatalogueEntry, field: str) -> Sequence[str]:
        return self._saved[entry.number].fields.get(field, [])

    def row(self, entry: CatalogueEntry) -> dict[str, Any]:
        inventors, applicants, assignees = (
            [escape(name) for name in self.searchable(entry, role)]
            for role in ("inventor", "applicant", "assignee")
        )
        filed = [f"{date.fromisoformat(day)}T00:00:00Z" for day in self.searchable(entry, "filed")]
        return bare_row(entry, " ".join(self.searchable(entry, "title"))) | {
            "inventorsShort": f"{inventors[0]} et al." if len(inventors) > 1 else next(iter(inventors), None),
            "applicantName": applicants or None,
            "assigneeName": assignees or None,
            "applicationFilingDate": filed or None,
            "cpcInventiveFlattened": ";".join(self.searchable(entry, "cpc")) or None,
        }

    def page(self, entry: CatalogueEntry, redesign: str | None) -> bytes | None:
        file = self._saved[entry.number].page
        return file.read_bytes() if file else None

    def document(self, entry: CatalogueEntry) -> bytes | None:
        file = self._saved[entry.number].document
        return file.read_bytes() if file else None


def _plain(markup: str) -> str:
    return unescape(re.sub(r"<[^<>]*>", "", markup)).strip()


def _read_page(file: Path) -> _Saved | None:
    html = file.read_text("utf-8", errors="replace")

    def after(label: str) -> str:
        """The markup of the element that follows a label."""
        found = re.search(rf">{label}\s*</(?:p|span|h3)>\s*<(p|span)\b[^>]*>(.*?)</\1>", html, re.DOTALL)
        return found[2] if found else ""

    def day(label: str) -> date | None:
        found = re.search(_DATE, after(label))
        return date(int(found[3]), MONTHS.index(found[1]) + 1, int(found[2])) if found else None

    def bold(label: str) -> list[str]:
        return [_plain(name) for name in re.findall(r"<strong>(.*?)</strong>", after(label))]

    guid = re.search(f"<title>{_GUID}", html)
    granted = day("Date of Patent")
    published = granted or day("Publication Date")
    if not guid or not published:
        return None
    family = re.search(r"\d+", _plain(after("Family ID:")))
    database = GRANTS if granted else APPLICATIONS
    filed = day("Filed[^<:]*:")
    fields = {
        "title": [_plain(title) for title in re.findall(r"<h2[^>]*>(.*?)</h2>", html, re.DOTALL)[:1]],
        "abstract": [_plain(after("Abstract"))],
        "claims": [_plain(after("Claims"))],
        "inventor": bold("Inventors:"),
        "applicant": bold("Applicant:"),
        "assignee": bold("Assignee:"),
        "cpc": bold("CPC"),
        "filed": [f"{filed:%Y%m%d}"] if filed else [],
    }
    entry = CatalogueEntry(
        plain_number(guid[1]), guid[2], published, int(family[0]) if family else None, database
    )
    return _Saved(entry, fields)


def _read_document(file: Path) -> _Saved | None:
    try:
        document = json.loads(file.read_bytes())
        [(number, kind)] = re.findall(_GUID, document["guid"])
        published = date.fromisoformat(document["datePublished"][:10])
        family = document.get("familyIdentifierCur")
        entry = CatalogueEntry(plain_number(number), kind, published, family, document["type"])
    except (ValueError, KeyError, TypeError):
        return None
    fields = {"cpc": (document.get("cpcInventiveFlattened") or "").split(";")}
    fields["filed"] = [day[:10].replace("-", "") for day in document.get("applicationFilingDate") or []]
    for field, key in _DOCUMENT_KEYS.items():
        values = document.get(key) or []
        fields[field] = [_plain(value) for value in ([values] if isinstance(values, str) else values)]
    return _Saved(entry, fields)
