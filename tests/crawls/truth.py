"""What the demo's patents hold, known from outside the crawl that is under test."""

from usptotempl import extract
from usptotempl.demo import render_page
from usptotempl.patents.record import CONTENT_KEYS


def poorer_than_before(records, catalogue):
    """The records that lack a field, or a list's item, which the page gave before its redesign."""

    def is_poorer(record):
        before = extract(render_page(catalogue.get(record["number"])))
        return any(_amount(record[key]) < _amount(getattr(before, key)) for key in CONTENT_KEYS)

    return list(filter(is_poorer, records))


def _amount(value):
    return len(value) if isinstance(value, list) else bool(value)
