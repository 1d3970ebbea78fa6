"""Redesigns that the demo does not have, each filled with the demo's invented patents."""

import json
import random
import re
from datetime import date
from functools import cache
from html import escape

import pytest

from usptotempl.demo import SampleCatalogue, render_document, render_page
from usptotempl.page import Page
from usptotempl.patents.extractors.learned import teach
from usptotempl.patents.extractors.ppubs_json import read_document

TEACHERS = 6
CORE = {"number", "title", "issue_date", "inventors"}
WANTED = CORE | {"abstract", "assignees", "application_number", "filing_date", "claims", "description"}


@cache
def samples(day=date(1979, 7, 3), seed=1, count=30):
    """Invented patents, each with the record of its JSON document."""
    patents = SampleCatalogue(per_week=120).issued_on(day)
    chosen = random.Random(seed).sample(patents, count)
    return [(patent, read_document(Page.of(json.dumps(render_document(patent))))) for patent in chosen]


def each(template, texts, between=""):
    return between.join(template.format(escape(text).replace("\n", "<br>")) for text in texts if text)


def page(body, title="Record"):
    return f"<html><head><title>{escape(title)}</title></head><body>{body}</body></html>"


def grouped(number):
    return re.sub(r"\d+", lambda digits: f"{int(digits[0]):,}", number)


def natural(name):
    surname, _, given = name.partition("; ")
    return f"{given} {surname}".strip()


def claims(p):
    return [f"{claim.number}. {claim.text}" if claim.number else claim.text for claim in p.claims]


def definition_list(p):
    """One `dd` for each name, day-first dates, and claims that the browser numbers."""
    rows = {
        "Patent no.": [f"US {grouped(p.number)} {p.kind}"],
        "Creators": [natural(party.name) for party in p.inventors],
        "Holders": [party.name for party in p.assignees],
        "Application": [p.application_number],
        "Received": [f"{p.filing_date:%d/%m/%Y}"],
        "In force from": [f"{p.issue_date:%d/%m/%Y}"],
        "Summary": [p.abstract] if p.abstract else [],
    }
    facts = "".join(f"<dt>{label}</dt>{each('<dd>{}</dd>', texts)}" for label, texts in rows.items() if texts)
    items = each("<li>{}</li>", [claim.text for claim in p.claims])
    text = "<h2>Background</h2>" * bool(p.summary) + each("<p>{}</p>", p.summary)
    text += "<h2>In detail</h2>" + each("<p>{}</p>", p.description)
    return page(f"<h1>{escape(p.title)}</h1><dl>{facts}</dl><article>{text}</article><ol>{items}</ol>")


def inline_text(p):
    """Lines of `Label: value` in one element, with no markup on either."""
    lines = {
        "Number": grouped(p.number),
        "Title": p.title.upper(),
        "Inventors": "; ".join(f"{party.name.replace(';', ',')} ({party.place})" for party in p.inventors),
        "Owner": "; ".join(f"{party.name} ({party.place})" for party in p.assignees),
        "Serial": p.application_number,
        "Filed": f"{p.filing_date:%m-%d-%Y}",
        "Granted": f"{p.issue_date:%A, %B %d, %Y}",
        "Abstract": p.abstract,
    }
    front = each("{}<br>", [f"{label}: {text}" for label, text in lines.items() if text])
    return page(
        f"<div>{front}</div><hr><b>Claims</b><br>We claim:<br>{each('{}<br>', claims(p))}"
        f"<hr><b>Description</b><br>{each('{}<br><br>', p.summary + p.description)}<hr>The registry"
    )


def facts(p):
    rows = {
        "Document": [p.number],
        "Subject": [p.title],
        "Belongs to": [party.name for party in p.assignees],
        "Made by": [party.name for party in p.inventors],
        "Overview": [p.abstract] if p.abstract else [],
        "Case": [p.application_number],
        "Opened": [f"{p.filing_date:%Y.%m.%d}"],
        "Sealed": [f"{p.issue_date:%d %b %Y}"],
        "Body": p.summary + p.description,
        "Scope": claims(p),
    }
    return {label: texts for label, texts in rows.items() if texts}


def bare_divs(p):
    rows = (f"<div><div>{k}</div><div>{each('<div>{}</div>', v)}</div></div>" for k, v in facts(p).items())
    return page(f"<div><div>{''.join(rows)}</div></div>")


def hashed_classes(p):
    """A flat grid. Some class names change with every page."""
    salt = random.Random(p.number)
    cells = (
        f'<span class="css-1x9fq2k">{label}</span>'
        f'<div class="css-k3j2hh r-{salt.getrandbits(24):x}z">{each("<p>{}</p>", texts)}</div>'
        for label, texts in facts(p).items()
    )
    return page(f'<div id="root"><div class="sc-bdVaJa">{"".join(cells)}</div></div>')


def values_first(p):
    cells = (
        f"<li>{each('<p>{}</p>', texts)}<small>{label}</small></li>" for label, texts in facts(p).items()
    )
    return page(f"<ul>{''.join(cells)}</ul>")


def sidebar(p):
    """Other patents of the same day come first, under the same labels and in the same markup."""

    def card(q, heading):
        rows = {
            "Patent": q.number,
            "Issued": f"{q.issue_date:%b %d, %Y}",
            "Filed": f"{q.filing_date:%b %d, %Y}",
        }
        rows |= {"Inventors": ", ".join(natural(party.name) for party in q.inventors)}
        rows |= {"Assignee": " | ".join(party.name for party in q.assignees), "Serial": q.application_number}
        cells = "".join(f"<tr><td>{k}:</td><td>{escape(v)}</td></tr>" for k, v in rows.items() if v)
        return f"<div class='card'><{heading}>{escape(q.title)}</{heading}><table>{cells}</table></div>"

    chance = random.Random(p.number)
    others = chance.sample(
        [q for q, _ in samples(p.issue_date, 9) if q.number != p.number], chance.randrange(4)
    )
    parts = {"Abstract": [p.abstract], "Claims": claims(p), "Description": p.summary + p.description}
    texts = "".join(f"<h3>{k}</h3>{each('<p>{}</p>', v)}" for k, v in parts.items() if any(v))
    side = "".join(card(other, "h2") for other in others)
    return page(f"<div class='left'>{side}</div><div class='right'>{card(p, 'h2')}{texts}</div>")


def columns(p):
    """Headings above their values, and each claim's number in an element of its own."""
    row = {"No.": p.number, "Owner": " / ".join(party.name for party in p.assignees)}
    row |= {"Applied": f"{p.filing_date:%Y%m%d}", "Granted": f"{p.issue_date:%Y%m%d}"}
    row = {label: text for label, text in (row | {"Application": p.application_number}).items() if text}
    table = f"<table><tr>{each('<th>{}</th>', row)}</tr><tr>{each('<td>{}</td>', row.values())}</tr></table>"
    people = each("<a href='/person/'>{}</a>", [natural(party.name) for party in p.inventors], ", ")
    numbered = "".join(
        f"<div class='claim'><h4>Claim {c.number or 1}</h4>{each('<p>{}</p>', [c.text])}</div>"
        for c in p.claims
    )
    paragraphs = "".join(
        f"<p><span class='n'>[{at:04}]</span> {escape(text)}</p>"
        for at, text in enumerate(p.summary + p.description, 1)
    )
    abstract = each("<p class='lead'>{}</p>", [p.abstract])
    return page(
        f"<h1>{escape(p.title)}</h1><p>by {people}</p>{table}{abstract}"
        f"<section>{paragraphs}</section><section>{numbered}</section>"
    )


OURS = (definition_list, inline_text, bare_divs, hashed_classes, values_first, sidebar, columns)
DEMO = ("classes", "tables", "labels", "order", "dates")


def render(layout, patent):
    return Page.of(layout(patent) if callable(layout) else render_page(patent, layout))


def letters(text):
    return "".join(re.sub(r"\[\d{4}\]", "", text or "").lower().split())


def names(parties):
    """Whatever the order of given name and surname."""
    return [
        sorted(re.findall(r"\w+", party["name"] if isinstance(party, dict) else party.name))
        for party in parties
    ]


def comparable(record, patent):
    """What was extracted beside what the invented patent says."""
    return {
        "number": (record.number, patent.number),
        "title": (letters(record.title), letters(patent.title)),
        "issue_date": (record.issue_date, patent.issue_date.isoformat()),
        "filing_date": (record.filing_date, patent.filing_date.isoformat()),
        "abstract": (record.abstract, patent.abstract),
        "application_number": (
            (record.application_number or "")[-6:],
            patent.application_number.replace(",", "")[-6:],
        ),
        "inventors": (names(record.inventors), names(patent.inventors)),
        "assignees": (names(record.assignees), names(patent.assignees)),
        "claims": (
            [(letters(c["text"]), c["depends_on"]) for c in record.claims],
            [(letters(c.text), c.depends_on) for c in patent.claims],
        ),
        "description": (letters(record.description), letters("".join(patent.summary + patent.description))),
    }


@pytest.mark.parametrize("layout", DEMO + OURS, ids=lambda layout: getattr(layout, "__name__", layout))
def test_a_redesign_is_repaired_with_no_wrong_value(layout):
    pairs = [(render(layout, patent), patent, truth) for patent, truth in samples()]
    extractor = teach([(page, truth) for page, _, truth in pairs[:TEACHERS]], [p for p, _, _ in pairs[-4:]])
    assert set(extractor.fields) >= WANTED
    for page, patent, truth in pairs[TEACHERS:]:
        record = extractor(page)
        for key, (ours, printed) in comparable(record, patent).items():
            is_owned_up_to = not ours and any(w.startswith("partial") and key in w for w in record.warnings)
            assert ours == printed or (is_owned_up_to and key not in CORE), (key, patent.number)
        for ours, theirs in zip(record.inventors, patent.inventors, strict=True):
            assert ours["city"] in (None, theirs.city)
        for key in ("kind", "family_id", "primary_examiner", "attorney", "cpc", "ipc", "uspc"):
            assert not getattr(record, key) or getattr(record, key) == getattr(truth, key), key
