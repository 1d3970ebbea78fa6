"""What a column is, how useful that makes it, and the name that a person would give it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from usptotempl.discovery.columns import Column
from usptotempl.discovery.slots import HEADINGS, LONGEST_LINE
from usptotempl.page.figures import figure_of
from usptotempl.page.meaning import dates_in
from usptotempl.page.tree import Text, lineage
from usptotempl.page.words import LONG_TEXT
from usptotempl.rules.division import RECORD

MOST_COLUMNS = 20
MOST_WORDS = 4
TAKEN = ("page", "path", "file", "template")  # columns of the tables and of an examples file
# How useful a column is, by what it is or else by its sort.
WORTH = {
    "title": 20,
    "price": 9,
    "date": 8,
    "author": 8,
    "body": 8,
    "image": 6,
    "link": 6,
    "phone": 6,
    "email": 6,
    "website": 6,
    "label": 6,
    "prose": 4,
    "text": 3,
    "data": 2.5,
}

_AUTHOR = re.compile(r"\b(?:author|byline|creator|writer|autor|auteur|autore|автор|作者)s?\b|\bby\W*$", re.I)
_TITLE = re.compile(r"title|headline|^name\b", re.IGNORECASE)
_USEFUL_LINK = re.compile(r"download|pdf|website|homepage|source|\bdoi\b", re.IGNORECASE)
_REQUEST = re.compile(
    r"\b(?:generated|rendered|served|loaded|server|now|today|current(?! u)|clock|retrieved|accessed|token|csrf|nonce|session|request|queries|views|visitors|online)\b",
    re.I,
)
_LOOKS = re.compile(
    r"(?:col|row|cell|container|wrap(?:per)?|inner|outer|box|block|item|content|text|txt|main|left|right|center|clear(?:fix)?"
    r"|small|large|big|bold|muted|flex|grid|inline|entry|post|product|article|page|field|value|meta|info|details?|list|link"
    r"|first|last|odd|even|active|og|twitter|dc|dcterms|offers?|aggregate|nofollow|noopener|noreferrer|bookmark|primary|default"
    r"|woocommerce|wp|js|is|has|btn|[a-z]{1,2}\d*|\d+)"
)
_FORMS = {
    "phone": re.compile(r"\+?[(\d][\d() ./-]{6,}[ -]\d{3,4}"),
    "email": re.compile(r"\S+@\S+\.\w+"),
    "website": re.compile(r"www\.\S+"),
}
_SCHEMA = {
    "name": "title",
    "headline": "title",
    "published_time": "date_published",
    "modified_time": "date_modified",
    "price_amount": "price",
}


def named(columns: Sequence[Column], pages: int, most: int = MOST_COLUMNS) -> list[Column]:
    """The most useful ones, in that order, each with a name of its own."""
    varying = [each for each in columns if not _is_of_the_request(each)]
    title = _title(varying)
    sorts = {each: "title" if each is title else _what_it_is(each) for each in varying}
    firsts = {sort: each for each, sort in reversed(sorts.items())}

    def worth(column: Column) -> float:
        own = WORTH[column.sort] * (
            0.6 if all(w.endswith("?") for s, w in column.words if s == column.sort) else 1
        )
        if (
            column.sort == "link" and column.key[1] == column.words[0][1]
        ):  # one with fixed words mostly does something
            leads_away = column.mostly(lambda link: link.startswith("http") and "=" not in link)
            return WORTH["text"] if _USEFUL_LINK.search(column.words[0][1]) else 1.5 * leads_away
        if column.sort in ("image", "link") and column is not firsts[column.sort]:
            return len(column.values) / pages * 1.5
        special = WORTH.get(sorts[column], 0) * (1 if column is firsts[sorts[column]] else 0.6)
        copies = 1 + 0.2 * min(len(column.words) - 1, 2)
        has_name = column.sort != "text" or any(_names(column))
        return (
            max(own * (1 if has_name else 0.7), special)
            * copies
            * (len(column.values) / pages) ** 0.5
            * (0.5 + 0.5 * min(3 * column.variety, 1))
            * (0.6 if column.is_in_frame else 1)
        )

    # Of like columns, those that come first on the page tend to matter more.
    scores = {each: worth(each) * (1 - 0.3 * at / len(varying)) for at, each in enumerate(varying)}
    chosen = sorted((each for each in varying if scores[each] > 1), key=scores.__getitem__, reverse=True)[
        :most
    ]
    taken = set(TAKEN)
    for column in chosen:
        options = list(_options(column, sorts[column]))
        numbered = (f"{options[0]}_{number}" for number in range(2, len(chosen) + 3))
        column.name = next(
            name
            for name in (*options[:-1], *options[-1:][: len(options) == 1], *numbered)
            if name not in taken
        )
        taken.add(column.name)
    return chosen


def snake_case(words: str) -> str:
    """
    >>> [snake_case(each) for each in ("Inventor(s):", "datePublished", "Appl. No.:", "Автор:")]
    ['inventors', 'date_published', 'appl_no', 'автор']
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\((e?s)\)", r"\1", words))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower())[:MOST_WORDS])


def _is_of_the_request(column: Column) -> bool:
    """A token, a counter of visits, or the time at which the page was made."""
    sort, words = column.words[0]
    return (
        bool(_REQUEST.search(re.sub(r"[_-]", " ", words.partition("/")[0]))) and column.length < LONG_TEXT / 2
    )


def _title(columns: Sequence[Column]) -> Column | None:
    return (
        max(columns, key=_claim_to_title, default=None)
        if any(_claim_to_title(c) > 0 for c in columns)
        else None
    )


def _claim_to_title(column: Column) -> float:
    """A heading has the best, and more so if the page's own title has its words."""
    if (
        column.is_list
        or column.sort in ("image", "link")
        or column.variety < 0.4
        or column.figures
        or column.is_in_frame
    ):
        return 0
    node, keys = next(iter(column.nodes.values())), {column.key, *column.copies}
    line = [] if node is None else [each for each in lineage(node) if not isinstance(each, Text)][-3:]
    tags = {each.tag for each in line}
    level = next((5 - at for at, tag in enumerate(HEADINGS) if tag in tags), 5 * (("h1",) in keys))
    is_large = any(each.tag == "big" or each.get("size", "") in ("+1", "+2", "4", "5") for each in line)
    is_link = "a" in tags and line[-1].getroottree().getroot().tag == RECORD
    is_called = any(_TITLE.search(words.partition("/")[0]) for _, words in column.words)
    claim = max(level, 2.5 * is_large, 1.5 * is_link) + 1.5 * is_called + 2 * (("titled",) in keys)
    return claim * len(column.values) if column.length <= LONGEST_LINE else 0


def _what_it_is(column: Column) -> str:
    words = [re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", each) for _, each in column.words]
    if column.sort in ("image", "link"):
        return column.sort
    if column.length < 60 and column.mostly(lambda text: len(dates_in(text)) == 1):
        return "date"
    is_amount = column.mostly(lambda text: (figure := figure_of(text)) and figure.currency)
    if is_amount or (any("price" in each.lower() for each in words) and column.mostly(figure_of)):
        return "price"
    if (
        column.length < 60
        and not column.mostly(figure_of)
        and any(
            _AUTHOR.search(part)
            for each in words
            for part in each.split("/")[: 6 if column.is_in_frame else 2]
        )
    ):
        return "author"
    if form := next((name for name, form in _FORMS.items() if column.mostly(form.fullmatch)), ""):
        return form
    return (
        "body"
        if column.key == ("main",)
        else "image"
        if any(each.endswith("image") for each in words)
        else ""
    )


def _options(column: Column, sort: str) -> Iterator[str]:
    """Its names, the best first. The last is of use only if it is the only one."""
    names = list(_names(column))
    labels = [
        snake_case(words) for kind, words in column.words if kind == "label" and not words.endswith("?")
    ]
    if sort in ("date", "price"):
        telling = [name if sort in name else f"{name}_{sort}" for name in labels]
        own = [name for name in names if sort in name and len(name) < 20]
        yield from (
            (*telling, sort, *own)
            if sort == "date" or labels
            else (*(n for n in own if "old" in n), sort, *own)
        )
    elif sort in ("title", "author", "image") or (
        sort in ("body", "link") and not labels and column.key[0] != "link"
    ):
        yield sort
    elif sort == "link" and len(column.key) != 2:
        yield sort
    yield from (*labels, sort) if sort in _FORMS else ()
    yield from (
        f"{name}_{sort}"
        if sort in ("link", "image") and sort not in name and column.key[1] != column.words[0][1]
        else name
        for name in names
    )
    yield (
        "text"
        if column.length > LONG_TEXT
        else "items"
        if column.is_list
        else "number"
        if column.mostly(figure_of)
        else "value"
    )


def _names(column: Column) -> Iterator[str]:
    """By its label, by schema.org or Open Graph, by words that may be a label, and by its class."""

    def rank(pair: tuple[str, str]) -> int:
        sort, words = pair
        return (
            2
            if words.endswith("?")
            else 0
            if sort == "label" or words.endswith(":")
            else 1
            if sort == "data"
            else 3
        )

    for sort, words in sorted(column.words, key=rank):
        if rank((sort, words)) in (0, 2) or (sort == "link" and len(column.key) == 2):
            name = snake_case(words)
        else:
            name = next(
                filter(None, map(_telling, words.replace("/", " ").split() if sort != "data" else [words])),
                "",
            )
        if name := _SCHEMA.get(name, name.removesuffix("_name")):
            yield name if name[0].isalpha() else f"field_{name}"


def _telling(name: str) -> str:
    """A class or a key, less the words that only say how a thing looks or where it stands."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.rpartition("__")[2]).lower())
    return "_".join([word for word in words if word == "id" or not _LOOKS.fullmatch(word)][-3:])
