"""A patent as the report's table of patents shows it."""

from __future__ import annotations

from usptotempl.patents.record import Party, Patent, claim_count
from usptotempl.report.search_table import Details, SearchRow, SearchTable


class PatentTable(SearchTable):
    def add_patent(self, patent: Patent, flaw: str) -> None:
        """`flaw` says what a partial record lacks."""
        if self.is_full:
            self.count += 1
        else:
            self.add(_patent_row(patent, flaw), _patent_details(patent))


def _patent_row(patent: Patent, flaw: str) -> SearchRow:
    inventors = [party["name"] for party in patent.inventors]
    cells = (
        patent.number,
        patent.title or "",
        patent.issue_date or patent.publication_date or "",
        f"{inventors[0]} +{len(inventors) - 1}" if inventors[1:] else "".join(inventors),
        " · ".join(party["name"] for party in patent.assignees),
        str(claim_count(patent) or ""),
        patent.template or "",
    )
    applicants = (party["name"] for party in patent.applicants)
    words = dict.fromkeys([*inventors[1:], *applicants, *patent.cpc, *patent.ipc, *patent.uspc])
    return SearchRow(cells, " ".join(words), "partial" if flaw else "")


def _patent_details(patent: Patent) -> Details:
    return {
        "Abstract": patent.abstract,
        "Inventors": [_with_place(party) for party in patent.inventors],
        "Applicants": [_with_place(party) for party in patent.applicants],
        "Assignees": [_with_place(party) for party in patent.assignees],
        "Filed": patent.filing_date,
        "Application": patent.application_number,
        "Examiner": patent.primary_examiner,
        "CPC": ", ".join(patent.cpc),
        "IPC": ", ".join(patent.ipc),
        "US classes": ", ".join(patent.uspc),
        "First claim": patent.claims[0]["text"] if patent.claims else None,
        "Read by": patent.extractor,
        "Warnings": patent.warnings,
    }


def _with_place(party: Party) -> str:
    place = ", ".join(filter(None, (party["city"], party["region"], party["country"])))
    return f"{party['name']} ({place})" if place else party["name"]
