"""The fields of invention, read from subjects.txt."""

from __future__ import annotations

from functools import cache
from importlib.resources import files
from random import Random
from typing import NamedTuple, TypeVar

from usptotempl.demo.samples import names
from usptotempl.demo.samples.patent import Party

T = TypeVar("T")


class Subject(NamedTuple):
    trade: str
    us_class: str
    cpc: list[str]
    things: list[str]
    parts: list[str]
    aims: list[str]
    materials: list[str]
    firms: list[Party]


class Idea(NamedTuple):
    """What one patent is about. Its title, claims and text all draw on this."""

    subject: Subject
    thing: str
    parts: list[str]
    aim: str


def favouring_first(dice: Random, choices: list[T]) -> T:
    """A skewed choice, so that rankings have clear leaders."""
    return choices[int(dice.random() ** 2 * len(choices))]


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


@cache
def subjects() -> list[Subject]:
    text = files("usptotempl.demo.samples").joinpath("subjects.txt").read_text("utf-8")
    found = []
    for paragraph in text.split("\n\n")[1:]:
        trade, us_class, *lines = paragraph.splitlines()
        cpc, things, parts, aims, materials = (line.split("|") for line in lines)
        found.append(Subject(trade, us_class, cpc, things, parts, aims, materials, names.firms(trade)))
    # The manual's examples search for this assignee.
    found[-1].firms.insert(0, Party("Wilson Make-Believe Racket Co.", "Chicago", "IL", "US"))
    return found
