"""Invented patents."""

from usptotempl.patents.record import Patent


def party(name, city=None, region=None, country=None):
    return {"name": name, "city": city, "region": region, "country": country}


def cite(number, date=None, name=None):
    return {"number": number, "date": date, "name": name, "cited_by": None}


def full_patent(**changes):
    values = {
        "number": "4000001",
        "kind": "A",
        "type": "utility",
        "title": "Sample kettle, 5 µm «mesh»",
        "abstract": 'First paragraph, with "quotes".\n\nSecond paragraph.',
        "issue_date": "1979-07-03",
        "filing_date": "1977-11",
        "application_number": "05/023591",
        "family_id": "00123",
        "inventors": [
            party("Roe; Ann", "Austin", "TX", "US"),
            party("Doe; Bo"),
            party("Ito; Ken", country="JP"),
        ],
        "applicants": [party("Sample Works", "Reno", "NV", "US")],
        "assignees": [party("Sample Works", "Reno", "NV", "US") | {"type": 2}],
        "cpc": ["A47J27/21", "A47J31/06"],
        "ipc": ["A47J27/21"],
        "uspc": ["99/279"],
        "field_of_search": ["99/280"],
        "priority_claims": [{"country": "JP", "number": "51-000001", "date": "1976-11-09"}],
        "related_applications": [
            {
                "relation": "division",
                "application_number": "05/000002",
                "filing_date": None,
                "patent_number": None,
            }
        ],
        "prior_publications": [{"number": "19780000001", "date": "1978-05-04"}],
        "pct": {
            "number": "PCT/JP77/1",
            "filing_date": "1977-01-02",
            "publication_number": None,
            "publication_date": None,
        },
        "us_citations": [cite("0012345", "1855-02-06", "Poe"), cite("3000000", "1961-09")],
        "foreign_citations": [
            {"number": "000777", "date": "1970-01-15", "country": "DE", "cited_by": "examiner"}
        ],
        "other_references": ["Kettles | Pots, p. 4"],
        "primary_examiner": "Moe; Cy",
        "claims": [
            {"number": 1, "text": "A kettle.", "depends_on": []},
            {"number": 2, "text": "The kettle of claim 1, with a lid.", "depends_on": [1]},
        ],
        "description": "It boils.",
        "source": "demo",
        "url": "https://example.invalid/4000001",
        "template": "t1",
        "variant": "Assignee:",
        "routed_by": "model",
        "extractor": "ppubs",
        "features": {"nodes": 210, "internal_nodes": 149, "edges": 209, "depth": 9, "branch_nodes": 150},
    }
    return Patent(**{**values, **changes})
