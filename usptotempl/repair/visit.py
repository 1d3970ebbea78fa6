"""One page of a crawl, as the watch sees it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from usptotempl.page import Page
from usptotempl.repair.evidence import Outcome
from usptotempl.repair.memory import Address, Past
from usptotempl.templates import Match


@dataclass(eq=False)
class Visit:
    """`match` and `values` are final once `is_held` is false."""

    page: Page
    address: Address
    match: Match
    past: Past | None = None  # what it gave in an earlier crawl
    is_held: bool = False
    rules: str | None = None  # the name of the rules that take it
    kind: str | None = None
    values: dict[str, Any] | None = None
    is_sure: bool = False  # its template vouches for those rules
    is_strange: bool = False  # no rules take it, and its layout is new
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # of each remembered field
    doubts: set[str] = field(default_factory=set)  # fields that may be lost or wrong
