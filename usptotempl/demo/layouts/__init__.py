"""An invented patent as an HTML page: in the PPUBS layout, or in one of the redesigns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined

from usptotempl.common.errors import BadArgument
from usptotempl.demo import html_text
from usptotempl.demo.samples.patent import NOTICE, SamplePatent

# The first five defeat an extractor that goes by the PPUBS labels. "skin" should not.
REDESIGNS = ("classes", "tables", "labels", "order", "dates", "skin")
# Not one new layout but several at once, as on a site that is half-way through a move. `None` is PPUBS's.
MIXED = "mixed"
_MIXTURE = (None, "skin", None, "tables", None, "skin", "classes", None, "tables", None)
_SKIN_WORDS = {
    "grid": "ui",
    "col": "span",
    "container": "rack",
    "text": "type",
    "padding": "gap",
    "border": "rule",
}


def check_redesign(name: str | None) -> None:
    if name is not None and name not in (*REDESIGNS, MIXED):
        raise BadArgument(
            f"there is no redesign called {name!r}; choose from {', '.join(REDESIGNS)}, {MIXED}"
        )


def render_page(patent: SamplePatent, redesign: str | None = None) -> str:
    check_redesign(redesign)
    if redesign == MIXED:
        redesign = _MIXTURE[int(patent.number[-1])]
    if redesign in (None, "skin"):
        page = _environment().get_template("ppubs.html").render(patent=patent, skin=redesign)
        return re.sub(r'(?<= class=")[^"]+', lambda found: _reskin(found[0]), page) if redesign else page
    return _environment().get_template(f"{redesign}.html").render(patent=patent, lists=_lists(patent))


@cache
def _reskin(classes: str) -> str:
    return " ".join(
        "sk-" + "-".join(_SKIN_WORDS.get(w, w) for w in name.split("-")) for name in classes.split()
    )


def _lists(patent: SamplePatent) -> dict[str, list[str]]:
    """The lesser fields as lines of text, for the redesigns to label and arrange. Empty ones are left out."""
    short_date, pct = html_text.short_date, patent.pct
    lists: dict[str, Sequence[str | None]] = {
        "applicants": [f"{party.name} ({party.place})" for party in patent.applicants],
        "family": [patent.family_id],
        "pct": [pct.number, pct.publication_number, short_date(pct.publication_date)] if pct else [],
        "published": [f"US {each.number} A1, {short_date(each.date)}" for each in patent.prior_publications],
        "priority": [f"{c.country} {c.number}, {short_date(c.date)}" for c in patent.priority_claims],
        "related": html_text.continuity(patent),
        "cpc": patent.cpc,
        "ipc": patent.ipc,
        "uspc": patent.uspc,
        "searched": patent.field_of_search,
        "cited": [f"{each.number}, {each.name}, {each.date:%m/%Y}" for each in patent.us_citations],
        "foreign": [f"{each.country} {each.number}, {each.date:%m/%Y}" for each in patent.foreign_citations],
        "literature": patent.other_references,
        "examiner": [patent.primary_examiner],
        "assistant": [patent.assistant_examiner],
        "attorney": [patent.attorney],
    }
    return {name: [str(line) for line in lines] for name, lines in lists.items() if lines and lines[0]}


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(lambda name: files(__name__).joinpath(name).read_text("utf-8")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(markup=html_text, notice=NOTICE)
    environment.filters.update(long_date=html_text.long_date, short_date=html_text.short_date)
    return environment
