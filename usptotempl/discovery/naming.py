"""Choosing the most useful columns, and giving each the name that a person would."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count

from usptotempl.discovery.columns import Column
from usptotempl.discovery.meanings import FORMS, SHORT, meanings_of
from usptotempl.discovery.slots import Name
from usptotempl.page.figures import figure_of

MOST_WORDS = 4
TAKEN = ("page", "path", "file", "template")  # columns of the tables and of an examples file
# How useful a column is, by its meaning or else by its sort.
BY_MEANING = {"title": 20, "price": 9, "date": 8, "author": 8, "body": 8} | dict.fromkeys(FORMS, 6)
BY_SORT = {"label": 6, "image": 6, "link": 6, "prose": 4, "text": 3, "data": 2.5, "button": 3}

_QUALIFIED = re.compile(r"^old_price$|modified|updated")
_NO_PRICE = re.compile(r"salary|wage|budget|revenue|income")  # amounts, but of nothing for sale
_SOURCES = ("label", "key", "hint", "class")  # of names, the best first
_USEFUL_BUTTON = re.compile(r"download|pdf|website|homepage|source|\bdoi\b", re.IGNORECASE)
# Words of a class or a key that only say how a thing looks, or where it stands.
_LOOKS = re.compile(
    r"col|row|cell|container|wrap(?:per)?|inner|outer|box|block|item|content|text|txt|main|left|right|center"
    r"|clear(?:fix)?|small|medium|large|big|wide|bold|muted|flex|grid|inline|entry|post|product|article|page"
    r"|field|value|meta|info|details?|list|link|first|last|odd|even|active|alternating|twitter|dcterms|offers?"
    r"|aggregate|nofollow|noopener|noreferrer|bookmark|primary|default|woocommerce|has|btn|card|section|loop"
    r"|module|panel|archive|(?!id$)[a-z]{1,2}\d*|\d+"
)
_PLAINER = {
    "name": "title",
    "headline": "title",
    "published_time": "date_published",
    "modified_time": "date_modified",
    "price_amount": "price",
    "tag": "tags",
}


def named(columns: Sequence[Column], pages: int, most: int, *, least_worth: float) -> dict[str, Column]:
    """The most useful ones, in that order."""
    meanings = meanings_of(columns)
    worth = _worth(meanings, pages)
    chosen: dict[str, Column] = {}
    for column in sorted((c for c in worth if worth[c] > least_worth), key=worth.__getitem__, reverse=True)[
        :most
    ]:
        options = list(_options(column, meanings[column])) or [_last_resort(column)]
        numbered = (f"{options[0]}_{number}" for number in count(2))
        chosen[next(name for name in chain(options, numbered) if name not in (*TAKEN, *chosen))] = column
    return chosen


def snake_case(words: str) -> str:
    """
    >>> [snake_case(each) for each in ("Inventor(s):", "datePublished", "Appl. No.:", "Автор:")]
    ['inventors', 'date_published', 'appl_no', 'автор']
    """
    return "_".join(_split(re.sub(r"\((e?s)\)", r"\1", words))[:MOST_WORDS])


def _split(words: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", words).lower())


def _worth(meanings: Mapping[Column, str], pages: int) -> dict[Column, float]:
    worth, met = {}, set()
    for at, (column, meaning) in enumerate(meanings.items()):
        fill = len(column.values) / pages
        if meaning == "button" and not _USEFUL_BUTTON.search(column.own_names[0].words):
            own = 1.7 * column.mostly(lambda link: link.startswith("http") and "=" not in link)
        elif meaning in met and column.sort in ("image", "link"):
            own = fill * (2 if column.is_list else 0.8)
        else:
            own = max(_worth_of_sort(column), BY_MEANING.get(meaning, 0) * (0.6 if meaning in met else 1))
            own *= (1 + 0.2 * min(len(column.copies), 2)) * (0.6 if column.is_in_frame else 1)
            own *= fill**0.5 * (0.5 + 0.5 * min(3 * column.variety, 1))
        # Of like columns, those that come first on the page tend to matter more.
        worth[column] = own * (1 - 0.3 * at / len(meanings))
        met.add(meaning)
    return worth


def _worth_of_sort(column: Column) -> float:
    is_only_hinted = column.sort == "label" and all(name.source != "label" for name in column.names)
    is_nameless = column.sort == "text" and not any(_names(column))
    return BY_SORT[column.sort] * (0.6 if is_only_hinted else 0.7 if is_nameless else 1)


def _options(column: Column, meaning: str) -> Iterator[str]:
    """Its names, the best first."""
    names = list(_names(column))
    labels = list(_names(column, "label"))
    if meaning in ("date", "price"):
        yield from (
            name if meaning in name or _NO_PRICE.search(name) else f"{name}_{meaning}" for name in labels
        )
        yield from (name for name in names if _QUALIFIED.search(name))
        yield meaning
        yield from (name for name in names if meaning in name and len(name) < 20)
    elif meaning in ("image", "link"):
        yield f"{meaning}s" if column.is_list else meaning
        names = [name if meaning in name else f"{name}_{meaning}" for name in names]
    elif meaning in ("title", "author", "body"):
        yield meaning
    elif meaning in FORMS:
        yield from (*labels, meaning)
    yield from names


def _last_resort(column: Column) -> str:
    if column.is_list:
        return "items"
    return "text" if column.length > SHORT else "number" if column.mostly(figure_of) else "value"


def _names(column: Column, *sources: str) -> Iterator[str]:
    for each in sorted(column.names, key=lambda name: _SOURCES.index(name.source)):
        if each.source in (sources or _SOURCES) and (name := _written(each)):
            name = _PLAINER.get(name, name.removesuffix("_name"))
            yield name if name[0].isalpha() else f"field_{name}"


def _written(name: Name) -> str:
    if name.source in ("label", "hint"):
        return snake_case(name.words)
    words = _split(name.words.rpartition("__")[2])
    return "_".join([word for word in words if not _LOOKS.fullmatch(word)][-3:])
