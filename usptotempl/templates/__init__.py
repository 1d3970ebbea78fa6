"""Find the templates of a set of pages, and match new pages to them. Knows neither Scrapy nor patents."""

from usptotempl.templates.features import DomFeatures, dom_features
from usptotempl.templates.kmedians import KMedians
from usptotempl.templates.model import METHODS, Match, Row, Template, TemplateModel, row_of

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
