"""The invented pages in `pages/`, and the real ones beside the checkout."""

import json
from functools import cache
from pathlib import Path

from tests.data import DATA
from usptotempl.page import Page
from usptotempl.patents.extractors import extract
from usptotempl.patents.extractors.ppubs_json import read_document

INVENTED = ("ppubs.html", "patft.html", "appft.html")


def invented(name, *replacements):
    """An invented page, with each old text replaced by the new one that follows it."""
    text = (Path(__file__).parent / "pages" / name).read_text(encoding="utf-8")
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new)
    return text


def invented_document(**changes):
    return read_document(Page(json.dumps(json.loads(invented("ppubs.json")) | changes).encode()))


@cache
def real(path):
    """The record of a real page or JSON document. It is shared between tests: do not change it."""
    body = (DATA / path).read_bytes()
    return read_document(Page(body)) if str(path).endswith(".json") else extract(body)


def paths(*folders):
    return [f"{folder}/{path.name}" for folder in folders for path in sorted((DATA / folder).iterdir())]


def party(name, city, region, country):
    return {"name": name, "city": city, "region": region, "country": country}


def rows(entries):
    return [tuple(entry.values()) for entry in entries]
