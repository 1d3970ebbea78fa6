"""Every US patent of a date, from a crawler that learns the site's templates.

Only the names below, and `TemplateAddon` and `template_alarm` in `usptotempl.addon`, are public.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from usptotempl.discovery import discover
    from usptotempl.patents.extractors import extract
    from usptotempl.patents.patent_files import read_patents
    from usptotempl.patents.query import connect
    from usptotempl.patents.record import NotAPatentPage, Patent
    from usptotempl.routing.model_file import load_rules
    from usptotempl.rules import learn
    from usptotempl.templates import KMedians, TemplateModel, dom_features

__all__ = [
    "KMedians",
    "NotAPatentPage",
    "Patent",
    "TemplateModel",
    "connect",
    "discover",
    "dom_features",
    "extract",
    "learn",
    "load_rules",
    "read_patents",
]

# Every `scrapy` command in the environment imports this package, so each name is loaded on first use.
_HOMES = {
    "extract": "patents.extractors",
    "read_patents": "patents.patent_files",
    "connect": "patents.query",
    "learn": "rules",
    "discover": "discovery",
    "load_rules": "routing.model_file",
    **dict.fromkeys(("NotAPatentPage", "Patent"), "patents.record"),
    **dict.fromkeys(("KMedians", "TemplateModel", "dom_features"), "templates"),
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
