"""The words of an invented patent: title, abstract, summary, description and claims."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from usptotempl.demo.samples.patent import NOTICE, Claim, Front
from usptotempl.demo.samples.subjects import Idea, with_article

_QUALITIES = ("adjustable", "self-aligning", "removable", "tapered", "resilient", "segmented", "hollow")
_VIEWS = (
    "perspective",
    "side elevation",
    "top plan",
    "sectional",
    "front elevation",
    "partial rear",
    "detail",
)
_PLANTS = ("rose", "chrysanthemum", "azalea", "geranium", "carnation", "hibiscus")
_VARIETIES = ("Daydream", "Fairy Tale", "Mirage", "Moonshine", "Tall Story", "Castle in the Air", "Whimsy")
_COLOURS = ("coral pink", "deep crimson", "pale yellow", "ivory", "lavender")

# Sentences draw on the names that `_words` gives.
_TITLES = (
    "{thing} with {quality} {a}",
    "{thing} for {aim}",
    "{thing} having {an_a} and {a_b}",
    "{quality} {a} for {a_thing}",
    "{a} and {b} assembly for {a_thing}",
    "{thing} with {quality} {a} for {aim}",
    "method of {aim} in {a_thing}",
)
_ABSTRACT = (
    "The {b} is made of {material} and bears against the {c}.",
    "Movement of the {a} is limited by {a_d}, which can be set without tools.",
    "The arrangement is suited to {aim}, and has few moving parts.",
    "In one form the {c} and the {d} are made in one piece.",
    "A worn {b} can be replaced while the {a} stays in place.",
)
_BACKGROUND = (
    "In a conventional {thing} the {a} is fixed rigidly to the {b}, so that any error in one is passed on "
    "to the other.",
    "Earlier attempts at {aim} have relied on a heavier {c}, which adds to both cost and bulk.",
    "It has been proposed to make the {b} of {material}, but such parts have proved hard to keep in "
    "adjustment.",
    "Servicing the {d} has until now meant taking the whole {thing} apart.",
    'The so-called "floating" {c} overcomes some of these faults, but only under light loads.',
)
_DETAILS = (
    "As shown in FIG. {figure}, the {a} {n} is carried by the {b} {m} and is free to move through a short "
    "distance.",
    "The {a} {n} is preferably made of {material}, although any material of like stiffness will serve.",
    "A clearance of about {small} mm is left between the {b} {m} and the {c}, to allow for expansion.",
    "In use, the {c} urges the {a} {n} toward its seated position, thereby {aim}.",
    "The {d} may be omitted where the {thing} is intended only for light duty.",
    "In a trial of {large} hours at {m}° C., the {b} showed no measurable wear.",
    "To assemble the {thing}, the {b} {m} is first aligned with the {c} and then secured by the {d}.",
    "Because the {a} is {quality}, it takes up small errors of manufacture without further adjustment.",
    "FIG. {figure} shows a modified {c}, whose surface is finished to within ±{n} μm.",
    "Those skilled in the art will see that the {a} and the {d} may change places with the same effect.",
)
_LIMITATIONS = (
    "wherein the {a} is made of {material}.",
    "further comprising {a_d} arranged between the {a} and the {b}.",
    "wherein the {b} is {quality}.",
    "wherein the {a} is spaced from the {c} by no more than {small} mm.",
    "wherein the {b} and the {c} are formed in one piece.",
    "wherein the {a} is movable through an angle of at least {n} degrees.",
)
# PPUBS leaves such a "<" unescaped, and HTML parsers take it for the start of a tag.
_INEQUALITY = (
    "The best results are had when 0.2<d/D<0.8, where d and D are the widths of the {a} and the {b}."
)


class Prose(NamedTuple):
    abstract: str | None
    summary: list[str]
    description: list[str]
    claims: list[Claim]


def title(dice: Random, patent_type: str, idea: Idea) -> str:
    if patent_type == "plant":
        return f"{dice.choice(_PLANTS).capitalize()} plant named '{dice.choice(_VARIETIES)}'"
    if patent_type == "design":
        return _sentence(dice.choice(("{thing}", "{a} for {a_thing}")), _words(dice, idea, idea.parts))
    return _sentence(dice.choice(_TITLES), _words(dice, idea, idea.parts))


def write(dice: Random, front: Front, idea: Idea) -> Prose:
    if front.type == "design":
        return _design(dice, front)
    if front.type == "plant":
        return _plant(dice, front)
    words = _words(dice, idea, idea.parts)
    opening = _sentence("{a_thing} has {an_a} that cooperates with {a_b} and {a_c}.", words)
    summary = [
        NOTICE,
        "BACKGROUND OF THE INVENTION",
        _sentence("This invention relates to {a_thing}, and more particularly to means for {aim}.", words),
        _paragraph(dice, _BACKGROUND, words),
        "SUMMARY OF THE INVENTION",
        _sentence("According to the invention, the {a} is {quality} and is supported by the {b}.", words),
    ]
    abstract = f"{opening} {_paragraph(dice, _ABSTRACT, words)}"
    return Prose(abstract, summary, _description(dice, idea, words), _claims(dice, front, idea, words))


def _words(dice: Random, idea: Idea, parts: list[str]) -> dict[str, object]:
    a, b, c, d = parts[:4]
    figure = 1 + int(dice.random() * 100)
    return {
        "thing": idea.thing,
        "a_thing": with_article(idea.thing),
        "aim": idea.aim,
        "a": a,
        "b": b,
        "c": c,
        "d": d,
        "an_a": with_article(a),
        "a_b": with_article(b),
        "a_c": with_article(c),
        "a_d": with_article(d),
        "quality": dice.choice(_QUALITIES),
        "material": dice.choice(idea.subject.materials),
        "figure": 1 + figure % 2,
        "n": 10 + 2 * idea.subject.parts.index(a),
        "m": 10 + 2 * idea.subject.parts.index(b),
        "small": figure / 20,
        "large": figure * 50,
    }


def _sentence(pattern: str, words: dict[str, object]) -> str:
    text = pattern.format_map(words)
    return text[0].upper() + text[1:]


def _paragraph(dice: Random, patterns: tuple[str, ...], words: dict[str, object]) -> str:
    return " ".join(dice.sample(patterns, dice.randint(2, 5))).format_map(words)


def _figures(dice: Random, thing: str) -> list[str]:
    views = _VIEWS[: dice.randint(2, len(_VIEWS))]
    return [f"FIG. {figure} is a {view} view of the {thing}." for figure, view in enumerate(views, 1)]


def _description(dice: Random, idea: Idea, words: dict[str, object]) -> list[str]:
    paragraphs = ["BRIEF DESCRIPTION OF THE DRAWINGS", *_figures(dice, idea.thing), "DETAILED DESCRIPTION"]
    for first in range(min(60, 2 + int(dice.lognormvariate(1.6, 0.8)))):
        parts = idea.parts[first % 5 :] + idea.parts[: first % 5]
        paragraphs.append(_paragraph(dice, _DETAILS, _words(dice, idea, parts)))
    if dice.random() < 0.01:
        paragraphs.insert(-1, _sentence(_INEQUALITY, words))
    return paragraphs


def _claims(dice: Random, front: Front, idea: Idea, words: dict[str, object]) -> list[Claim]:
    # Old grants put each element of a claim on a line of its own.
    gap = " " if front.is_modern and dice.random() < 0.8 else "\n"
    elements = ("{an_a};", "{a_b} supporting the {a}; and", "{a_c} coupled to the {b} for {aim}.")
    claims = [Claim(1, _sentence(gap.join(("{a_thing} comprising:", *elements)), words), [])]
    independent = 1
    for number in range(2, 2 + min(40, int(dice.gammavariate(2, 4)))):
        if dice.random() < 0.1:
            independent = number
            steps = ("a method of {aim} in {a_thing}, comprising:", "mounting {an_a} on {a_b}; and")
            text = gap.join((*steps, "moving {a_c} until it is within {small} mm of the {a}."))
            claims.append(Claim(number, _sentence(text, _words(dice, idea, idea.parts)), []))
            continue
        parent = dice.choice((independent, number - 1))
        limitation = dice.choice(_LIMITATIONS).format_map(_words(dice, idea, idea.parts))
        noun = idea.thing if independent == 1 else "method"
        claims.append(Claim(number, f"The {noun} of claim {parent}, {limitation}", [parent]))
    return claims


def _design(dice: Random, front: Front) -> Prose:
    thing = front.title.lower()
    claim = f"The ornamental design for {with_article(thing)}, as shown and described."
    return Prose(None, [], [NOTICE, *_figures(dice, thing)], [Claim(None, claim, [])])


def _plant(dice: Random, front: Front) -> Prose:
    plant, colour = front.title.split()[0].lower(), dice.choice(_COLOURS)
    variety = f"A new and distinct variety of {plant} plant"
    return Prose(
        f"{variety}, with {colour} flowers about {dice.randint(4, 14)} cm across and an upright habit.",
        [NOTICE, f"The variety arose as a chance seedling in a cultivated bed of {plant} plants."],
        [
            "BOTANICAL DESCRIPTION",
            f"The plant reaches {dice.randint(30, 150)} cm in its second year, and comes true from cuttings.",
            f"The flowers are {colour}, and last about {dice.randint(5, 20)} days on the plant.",
        ],
        [Claim(1, f"{variety}, substantially as shown and described.", [])],
    )
