"""Proposing the cuts and separators that take given values out of a longer text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise, product
from typing import TypeAlias

from usptotempl.page.transcript import around
from usptotempl.page.words import has_word, squeeze, squeeze_all
from usptotempl.rules.cuts import LABEL_AHEAD, Cut, Mark, split
from usptotempl.rules.rule import Rule

# Says how sure it is, from 0 to 1, that some words beside a value are the template's and not data.
Judge: TypeAlias = Callable[[str], float]

MOST_CUTS = 4
PROSE = 250  # characters
USUAL_SEPARATORS = (";", ",", "·", " / ", " and ")
BREAKS = ("\n", "|", "•")
AFTER_BRACKETS = ("),", ");", ") and ")
CONJUNCTIONS = (" and ", " & ")

# How far a mark is trusted, beside 1 for none being needed. Above 1, it is preferred to none.
NEXT_BAR, NEXT_LABEL = 1.05, 1.04  # a further part of the line, which other pages may have
OPTIONAL_WORDS, SOME_OF_THE_WORDS = 0.6, 0.85
ONLY_PUNCTUATION = 0.95  # nothing else stands on that side
PUNCTUATION, SPACE, UNIT = 0.8, 0.4, 0.3
FROM_THE_END, OPTIONAL_OPENING = 0.95, 0.7
MAY_HOLD_ITS_MARK = 0.8  # the last mark is taken, though the value has more words than all before it
COUNTING_EXPONENT = 0.25  # trust falls by this power of how many marks are counted
PUNCTUATION_IN_PROSE = 0.2
UNMARKED_LIST = 0.9  # a list that is read from the very start of its text
# How far a list's separators are trusted, beside 1 for those that the example shows.
GUESS_AFTER_LABEL, GUESS_AFTER_BRACKET, GUESS = 1.02, 1.01, 0.92  # for a list of one item
COMMA_BESIDE_AND, UNSEEN_COMMA, WITHOUT_BRACKET = 1.01, 0.88, 0.9


def cuts(text: str, value: str, judge: Judge) -> list[tuple[Cut, float]]:
    """The cuts that leave just the value, each with how likely it is to hold on other pages."""
    wanted = squeeze(value)
    if squeeze(text) == wanted:
        return [(Cut(), 1.0)]
    found: dict[Cut, float] = {}
    for before, after in islice(around(text, value), 3):
        rights = [*_marks(after, judge, False), *_next_parts(before, after), *_own_count(value, after)]
        for (left, a), (right, b) in product(_marks(before, judge, True), rights):
            cut = Cut(left, right)
            if left and left.nth < 0 and len(value.split()) > 2 * len(before.split()):
                a *= MAY_HOLD_ITS_MARK
            # Prose is full of punctuation, so there only words and edges can be relied on.
            is_loose = any(mark.nth and not has_word(mark.text) for mark in cut.marks)
            if squeeze(cut.apply(text)) == wanted:
                found.setdefault(
                    cut, a * b * (PUNCTUATION_IN_PROSE if is_loose and len(value) > PROSE else 1)
                )
    return sorted(found.items(), key=lambda pair: -pair[1])[:MOST_CUTS]


def _next_parts(before: str, after: str) -> Iterator[tuple[Mark, float]]:
    """Where a line is made of parts, any part may follow the value on another page, or none."""
    if part := re.search(f"[,;|·•]{LABEL_AHEAD}", after or before):
        yield Mark(part[0], 1, optional=True, opens_label=True), NEXT_LABEL
    if not after and (bar := re.search("[|·•]", before)):
        yield Mark(bar[0], 1, optional=True), NEXT_BAR


def _own_count(value: str, after: str) -> Iterator[tuple[Mark, float]]:
    """A code that holds the mark which ends it, as `4-pl-318` does in `4-pl-318-NW`, keeps as many."""
    if (mark := after[:1]) and not mark.isalnum() and mark in value and len(value.split()) == 1:
        yield Mark(mark, value.count(mark) + 1, optional=True), PUNCTUATION


def _marks(side: str, judge: Judge, opens: bool) -> Iterator[tuple[Mark | None, float]]:
    """Marks for the text on one side of a value. `opens` if that side comes before it."""
    if not side.strip():
        yield None, 1.0
        return
    tokens = re.findall(r"[^\W\d]+|\d+|\s+|.", side[-200:] if opens else side[:200])[:: -1 if opens else 1]

    def spelt(count: int) -> str:
        return "".join(tokens[:count][:: -1 if opens else 1])

    line = next((at for at, token in enumerate(tokens) if "\n" in token), len(tokens))
    gap = next((at for at, token in enumerate(tokens) if has_word(token)), len(tokens))
    if opens and not spelt(line).strip():  # the value has a line to itself, perhaps under its label
        line = next((at for at, token in enumerate(tokens) if "\n" in token and at > gap), len(tokens))
    if not opens and re.match(rf"\s*[^\w\s]+{LABEL_AHEAD}", side):
        line = 0  # these words are the next field's label, which other pages may lack
    whole = spelt(line).strip(" ")
    if has_word(whole) and (sure := judge(whole)):
        yield Mark(whole), sure
        yield Mark(whole, optional=True), OPTIONAL_WORDS * sure
    yield from _word_marks([spelt(count).strip(" ") for count in range(gap + 1, line + 1)], judge)
    if gap == len(tokens):
        yield Mark(spelt(gap).strip(), optional=True), ONLY_PUNCTUATION
    elif gap:
        yield from _punctuation_marks(spelt(gap), side, opens)
    elif not opens:  # nothing parts the value from what follows it, as in "205lbs"
        yield Mark(tokens[0], 1, optional=True), UNIT


def _word_marks(phrases: list[str], judge: Judge) -> Iterator[tuple[Mark, float]]:
    """Of ever longer phrases that may be the template's, the longest of the surest, and the shortest."""
    judged = [(phrase, sure) for phrase in phrases[:10] if (sure := judge(phrase))]
    for phrase, sure in dict(sorted(judged, key=lambda pair: pair[1])[-1:] + judged[:1]).items():
        yield Mark(phrase, 1), SOME_OF_THE_WORDS * sure


def _punctuation_marks(gap: str, side: str, opens: bool) -> Iterator[tuple[Mark, float]]:
    if "\n" in gap:
        gap = gap.strip() or "\n"
    elif gap.strip() and (nearest := gap.strip()[-1 if opens else 0]) in "()[]":
        gap = nearest
    elif opens and len(gap.strip()) > 1:  # a full stop may be the end of the value before
        gap = gap.removeprefix(".") if gap.strip(". ") else gap
    sure = SPACE if gap == " " else PUNCTUATION
    count = side.count(gap)
    if opens:
        yield Mark(gap, count), sure / count**COUNTING_EXPONENT
        yield Mark(gap, -1), sure * FROM_THE_END
        yield Mark(gap, -1, optional=True), sure * OPTIONAL_OPENING
    else:
        # A remark in brackets is the last one, whatever brackets the value may hold.
        if not re.fullmatch(r"\s*\([^()]*\)\W*", side.partition("\n")[0]):
            yield Mark(gap, 1, optional=True), sure
        yield Mark(gap, -count, optional=True), sure * FROM_THE_END / count**COUNTING_EXPONENT


def splits(text: str, items: Sequence[str], judge: Judge, *, guess: bool) -> list[tuple[Rule, float]]:
    """The ways to get the items out of one text, as rules that have no steps yet."""
    before, _ = next(around(text, items[0]), ("", ""))
    *_, (_, after) = [("", ""), *around(text, items[-1])]
    lefts = [(None, UNMARKED_LIST), *_best(_marks(before, judge, True))]
    rights = [(None, 1.0), *_best(_marks(after, judge, False))]
    found: dict[Rule, float] = {}
    for (left, a), (right, b), (separators, c) in product(lefts, rights, _separators(text, items, guess)):
        parts = split(Cut(left, right).apply(text), separators)
        if len(parts) == len(items):
            for item_cut, d in cuts(parts[0], items[0], judge)[:3]:
                rule = Rule((), cut=Cut(left, right), separators=separators, item_cut=item_cut)
                rule = rule._replace(strip=strippable(items))
                if squeeze_all(list(rule.refine([text]))) == squeeze_all(items):
                    found[rule] = max(found.get(rule, 0), a * b * c * d)
    return sorted(found.items(), key=lambda pair: -pair[1])[: 2 * MOST_CUTS]


def _best(marks: Iterator[tuple[Mark | None, float]]) -> list[tuple[Mark | None, float]]:
    return sorted(marks, key=lambda pair: -pair[1])[:2]


def _separators(text: str, items: Sequence[str], guess: bool) -> Iterator[tuple[tuple[str, ...], float]]:
    """Those seen between the items. With `guess`, also usual ones that the example does not show."""
    lines = line_breaks(items)
    yield lines or ("\n\n",), 1.0
    if len(items) == 1:
        if ")" in text:
            yield (*lines, *AFTER_BRACKETS), GUESS_AFTER_BRACKET
        if guess:
            unmet = [mark for mark in USUAL_SEPARATORS if mark not in items[0]]
            follows_label = not squeeze(text).startswith(squeeze(items[0]))
            yield (*lines, *unmet), GUESS_AFTER_LABEL if follows_label else GUESS
            yield from (((*lines, mark), GUESS) for mark in unmet)
        return
    seen: dict[str, None] = {}
    rest = next(around(text, items[0]), ("", ""))[1]
    for previous, item in pairwise(items[:8]):
        gap, rest = next(around(rest, item), ("", ""))
        gap = re.sub(r"\(.*\)", ")", gap)
        closer = ")" if ")" in gap or previous.endswith(")") else ""
        marks = [word for word in CONJUNCTIONS if word in gap] + re.findall(r"[^\w\s()&]+(?=\s*$)", gap)
        seen |= dict.fromkeys([closer + mark for mark in marks] or ([] if "\n" in gap else [closer or " "]))
    plain = tuple(dict.fromkeys(mark.removeprefix(")") or mark for mark in seen))
    yield (*lines, *seen), 1.0
    yield (*lines, *plain), WITHOUT_BRACKET
    if guess:
        yield (
            (*lines, *dict.fromkeys((*plain, ",", " and "))),
            COMMA_BESIDE_AND if " and " in seen else UNSEEN_COMMA,
        )


def item_reading(blank: Rule, cut: Cut) -> Rule:
    """An item with a remark in brackets may be followed, on other pages, by more of them in its node."""
    if not cut.before or cut.before.text != "(":
        return blank._replace(cut=cut)
    separators = blank.separators + AFTER_BRACKETS
    return blank._replace(cut=Cut(cut.after), separators=separators, item_cut=Cut(None, cut.before))


def line_breaks(items: Sequence[str]) -> tuple[str, ...]:
    """Line breaks and bullets part items, unless the items are long enough to hold their own."""
    is_prose = any(len(item) > PROSE / 2 for item in items)
    return () if is_prose else tuple(mark for mark in BREAKS if not any(mark in item for item in items))


def strippable(items: Sequence[str]) -> str:
    """The separators that no item begins or ends with, and so can be stripped."""
    ends = {char for item in items for char in item.strip()[:1] + item.strip()[-1:]}
    return "".join(char for char in " ,;|·•" if char not in ends)
