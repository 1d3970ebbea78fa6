"""What a column is, such as a title, a date or a price."""

from __future__ import annotations

import re
from collections.abc import Sequence

from usptotempl.discovery.columns import Column
from usptotempl.discovery.slots import (
    HEADING,
    HEADINGS,
    IN_THE_TITLE,
    LONGEST_LINE,
    MAIN_TEXT,
    holders_of,
    is_in_record,
)
from usptotempl.page.figures import figure_of
from usptotempl.page.meaning import dates_in
from usptotempl.page.words import LONG_TEXT

FORMS = {
    "phone": re.compile(r"\+?[(\d][\d() ./-]{6,}[ -]\d{3,4}"),
    "email": re.compile(r"\S+@\S+\.\w+"),
    "website": re.compile(r"www\.\S+"),
}
SHORT = 60  # characters of a date or a name
_AUTHOR = re.compile(r"\b(?:author|byline|creator|writer|autor|auteur|autore|автор|作者)s?\b|\bby\W*$")
_TITLE = re.compile(r"title|headline|^name\b")
_OF_THE_REQUEST = re.compile(
    r"\b(?:generated|rendered|served|loaded|server|now|today|current (?:date|time)|clock|retrieved|accessed"
    r"|token|csrf|nonce|(?:session|request) id|queries|views|visitors|(?:users|members|guests) online)\b"
)


def meanings_of(columns: Sequence[Column]) -> dict[Column, str]:
    """Empty where nothing is known. Tokens, counts of visits and the time of the request are left out."""
    meanings = {column: _meaning(column) for column in columns if not _is_of_the_request(column)}
    if claims := {column: claim for column in meanings if (claim := _claim_to_title(column))}:
        meanings[max(claims, key=claims.__getitem__)] = "title"
    return meanings


def _words(column: Column, farthest: int = 0) -> list[str]:
    near = (name.words for name in column.names if name.distance <= farthest)
    return [re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", words).lower() for words in near]


def _is_of_the_request(column: Column) -> bool:
    is_figure = column.mostly(lambda text: any(map(str.isdigit, text))) and column.length < LONG_TEXT / 2
    return is_figure and _meaning(column) != "price" and any(map(_OF_THE_REQUEST.search, _words(column)))


def _claim_to_title(column: Column) -> float:
    """A heading has the best, and more so if the page's own title has its words."""
    is_line = not (column.is_list or column.figures) and column.length <= LONGEST_LINE
    if (
        not is_line
        or column.sort in ("image", "link", "button")
        or column.variety < 0.4
        or column.is_in_frame
    ):
        return 0
    holders = holders_of(next(iter(column.nodes.values())))[-3:]
    tags = {each.tag for each in holders} | ({"h1"} if HEADING in column.places else set())
    level = next((5 - at for at, tag in enumerate(HEADINGS) if tag in tags), 0)
    is_large = "big" in tags or any(each.get("size") in ("+1", "+2", "4", "5") for each in holders)
    is_link = "a" in tags and is_in_record(holders[-1])
    is_called = any(map(_TITLE.search, _words(column)))
    claim = max(level, 2.5 * is_large, 1.5 * is_link) + 1.5 * is_called + 2 * (IN_THE_TITLE in column.places)
    return claim * len(column.values)


def _meaning(column: Column) -> str:
    if column.sort in ("image", "link", "button"):
        return column.sort
    if column.length < SHORT and column.mostly(lambda text: len(dates_in(text)) == 1):
        return "date"
    if column.mostly(figure_of):
        is_amount = column.mostly(lambda text: (figure := figure_of(text)) and figure.currency)
        if is_amount or any("price" in words for words in _words(column, 5)):
            return "price"
    elif column.length < SHORT and any(map(_AUTHOR.search, _words(column, 5 if column.is_in_frame else 1))):
        return "author"
    if column.place == MAIN_TEXT:
        return "body"
    if any(name.source == "key" and name.words.endswith("image") for name in column.names):
        return "image"
    return next((name for name, form in FORMS.items() if column.mostly(form.fullmatch)), "")
