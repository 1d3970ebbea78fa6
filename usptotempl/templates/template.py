"""A template, and a page's match to one."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from usptotempl.templates.blocks import Tally
from usptotempl.templates.paper import Centroid
from usptotempl.templates.profiles import Profile

LEARNED = "learned:"  # starts the name of learned rules, and of a kind of page that the user left unnamed


@dataclass(eq=False)
class Template:
    """A cluster of pages with one layout."""

    id: str
    centre: Profile | Centroid = field(repr=False)
    size: int = 0  # distinct pages
    typical: str = ""  # the name of the most central page
    radius: float | None = None  # None: the nearest template always wins
    blocks: dict[str, float] = field(default_factory=dict)  # the share of pages with each label
    extractor: str | None = None  # reads its pages' whole records: built in, or learned by self-repair
    taught: str | None = None  # the rules for the fields that a user taught
    tally: Tally = field(default_factory=Tally, repr=False)


class TaughtKind(NamedTuple):
    """What the user has said of a kind of page, besides its rules."""

    examples: tuple[bytes, ...] = ()  # their signatures, which keep a template from holding two kinds
    urls: tuple[str, ...] = ()  # regular expressions
    names_files: bool = False  # those are meant for the paths of saved files too


def public_name(name: str) -> str:
    """A page's name without the parts of a URL that may hold a secret.

    >>> public_name("https://ann:pw@shop.example/toys/7;sid=1?token=2#top"), public_name("saved/a?b.html")
    ('https://shop.example/toys/7', 'saved/a?b.html')
    """
    if not name.lower().startswith(("http://", "https://")):
        return name
    parts = urlsplit(name.replace("[", "%5B").replace("]", "%5D"))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.partition(';')[0]}"


@dataclass
class Match:
    """Where a page belongs, as `TemplateModel.classify` gives it."""

    template: str | None  # its id, or None for a page that is near no template
    distance: float  # to the nearest template: 0 to 1, but for `paper` the cityblock distance
    blocks: set[str] = field(default_factory=set)  # the optional labels that the page has
    name: str | None = None  # what the user calls its kind of page
    repaired: tuple[str, ...] = ()  # the taught fields whose values came from repaired rules

    @property
    def variant(self) -> str | None:
        """The blocks that the page has, as one name.

        >>> Match("t1", 0.0, {"Reviews", "Price:"}).variant, Match("t1", 0.0).variant
        ('Price: + Reviews', 'plain')
        """
        if self.template is None:
            return None
        return " + ".join(sorted(self.blocks)) or "plain"
