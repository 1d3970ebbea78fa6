"""Parting a line such as "Posted on 3 May 2020 by Ann" at the words that each of its like has."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import dropwhile, takewhile

from usptotempl.page.figures import figure_of
from usptotempl.page.meaning import dates_in
from usptotempl.page.words import has_word

LONGEST_FIGURE = 6  # words


def parts_of(lines: Mapping[int, str], *, is_one_value: bool) -> dict[str, dict[int, str]]:
    """The parts of each line, by the fixed words before them.

    A heading or a labelled value `is_one_value`. It only loses fixed ends that punctuation sets apart.

    >>> parts_of({1: "On 3 May 2020 by Ann", 2: "On 9 May 2020 by Cy Dunn"}, is_one_value=False)
    {'On': {1: '3 May 2020', 2: '9 May 2020'}, 'by': {1: 'Ann', 2: 'Cy Dunn'}}
    >>> parts_of({1: "Toy: Big kite | Shop", 2: "Toy: Big top | Shop"}, is_one_value=True)
    {'': {1: 'Big kite', 2: 'Big top'}}
    """
    words = {at: _words_of(line) for at, line in lines.items()}
    counts = Counter(word for each in words.values() for word in set(each) if each.count(word) == 1)
    fixed = {word for word, n in counts.items() if n >= 0.9 * len(lines) and not any(map(str.isdigit, word))}
    parts: dict[str, dict[int, str]] = defaultdict(dict)
    for at, each in words.items():
        for before, part in [("", _trimmed(each, fixed))] if is_one_value else _runs(each, fixed):
            parts[before][at] = part
    if is_one_value or any(_is_a_fact(before, texts.values()) for before, texts in parts.items()):
        return dict(parts)
    return {"": dict(lines)}


def _is_a_fact(before: str, texts: Collection[str]) -> bool:
    """Whether the fixed words are the template's. In "Tales, volume 7" they are the value's own."""
    amounts = (figure_of(text) for text in texts)
    figures = sum(bool(dates_in(text)) for text in texts) + sum(bool(e and e.currency) for e in amounts)
    return before.lower().endswith(("by", ":", "|", "·", "•")) or 2 * figures > len(texts)


def _words_of(line: str) -> list[str]:
    """A date or an amount is one."""
    rest, words = line.split(), []
    while rest:
        lengths = range(min(len(rest), LONGEST_FIGURE), 1, -1)
        count = next((n for n in lengths if figure_of(" ".join(rest[:n]))), 1)
        words.append(" ".join(rest[:count]))
        del rest[:count]
    return words


def _trimmed(words: Sequence[str], fixed: set[str]) -> str:
    head = [*takewhile(fixed.__contains__, words)]
    start = len([*dropwhile(lambda word: word[-1] not in ":–—-|", reversed(head))])
    tail = [*takewhile(fixed.__contains__, reversed(words[start:]))][::-1]
    end = len(words) - len([*dropwhile(lambda word: word[0] not in "(–—-|", tail)])
    return " ".join(words[start:end])


def _runs(words: Sequence[str], fixed: set[str]) -> Iterator[tuple[str, str]]:
    """Each run of a line's own words. Fixed words at its end stay, if they are a unit or the only ones."""
    before: list[str] = []
    run: list[str] = []
    for at, word in enumerate(words):
        rest = words[at:]
        is_unit = (
            bool(run)
            and (not before or run[0].lstrip("(")[:1].isdigit())
            and all(w in fixed and has_word(w) for w in rest)
        )
        is_a_name = word.istitle() and word.isalpha() and before[-1:] == ["by"]
        if word not in fixed or is_unit or is_a_name:
            run.append(word)
        elif run:
            yield " ".join(before), " ".join(run).strip(" ,;")
            before, run = [word], []
        else:
            before.append(word)
    if run:
        yield " ".join(before), " ".join(run).strip(" ,;")
