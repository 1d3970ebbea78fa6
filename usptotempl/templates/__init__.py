"""Find the templates of a set of pages, and match new pages to them. Knows neither Scrapy nor patents."""

from usptotempl.templates.features import DomFeatures, dom_features
from usptotempl.templates.kmedians import KMedians
from usptotempl.templates.methods import METHODS, Row, row_of
from usptotempl.templates.model import TemplateModel
from usptotempl.templates.template import Match, Template

__all__ = [
    "METHODS",
    "DomFeatures",
    "KMedians",
    "Match",
    "Row",
    "Template",
    "TemplateModel",
    "dom_features",
    "row_of",
]
