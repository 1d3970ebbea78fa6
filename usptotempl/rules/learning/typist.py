"""Giving learned fields the types that their examples ask for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from usptotempl.common.words import counted
from usptotempl.page.meaning import Meaning
from usptotempl.page.words import squeeze, squeeze_all
from usptotempl.rules.division import RecordNodes
from usptotempl.rules.learning.examples import Example, Key, shown
from usptotempl.rules.learning.flags import learned_flag
from usptotempl.rules.learning.records import Row
from usptotempl.rules.learning.spellings import learned_type
from usptotempl.rules.rule import Field, Record
from usptotempl.rules.ruleset import RecordRules
from usptotempl.rules.steps import Finder
from usptotempl.rules.value_types import ValueType

MOST_RECORDS = 200  # whose texts settle a convention


class Typist:
    """`pages` begin with those of the `examples`. What the user should know is added to the two lists."""

    def __init__(
        self, examples: Sequence[Example], pages: Sequence[Finder], warnings: list[str], failures: list[str]
    ) -> None:
        self._examples, self._pages, self._warnings, self._failures = examples, pages, warnings, failures

    def typed(self, key: Key, field: Field, pages: Sequence[Finder] = ()) -> Field:
        """`pages` are the parts of a listing, for one of its fields."""
        names = {example.types[key] for example in self._examples if key in example.types}
        if not names:
            return field
        if "date" in names and len(names) > 1:
            self._failures.append(f"field {shown(key)!r} is a number in one example, and a date in another")
        lines = [each for page in pages or self._pages for each in _lines(field, page)]
        texts = [text for text, _ in lines]
        read = set(squeeze_all(texts))
        pairs = [
            pair for each in self._examples for pair in each.meanings[key] if squeeze_all(pair[0])[0] in read
        ]
        own = learned_type("number" if "number" in names else names.pop(), pairs, texts)
        own = _with_surroundings(own, pairs, lines)
        if unread := [
            line if own.value_of(text) is not None else text
            for text, line in lines
            if own.value_of(text, line * own.reads_line) is None
        ]:
            wanted = "date" if own.name == "date" else "number, in the examples' unit"
            self._warnings.append(
                f"field {shown(key)!r} is null for {counted(len(unread), 'text')}, such as "
                f"{unread[0][:60]!r}. It must be just one {wanted}. "
                "If it could be read in two ways, add its page as an example."
            )
        return field._replace(type=own)

    def flag(self, name: str) -> Field:
        given = {at: each.flags[name,][0] for at, each in enumerate(self._examples) if (name,) in each.flags}
        return self._flag((name,), self._pages, given)

    def columns(self, listing: RecordRules) -> RecordRules:
        """A listing whose every field is a list of its own."""
        return self._typed_fields(listing, (), self._parts(listing))

    def records(self, name: str, listing: RecordRules) -> RecordRules:
        flags: dict[str, dict[RecordNodes, bool | None]] = defaultdict(dict)
        for example, page in zip(self._examples, self._pages, strict=False):
            for key in (key for key in example.flags if key[:-1] == (name,)):
                pairs = zip(
                    _parts_of(example.records[name], listing.find(page)), example.flags[key], strict=False
                )
                flags[key[1]] |= dict(pairs)
        given = [part for own in flags.values() for part in own]
        parts = {part: Finder(part.copy()) for part in given} | self._parts(listing)
        learned = {
            key: self._flag((name, key), [*parts.values()], {[*parts].index(part): own[part] for part in own})
            for key, own in flags.items()
        }
        typed = self._typed_fields(listing, (name,), parts)
        return typed._replace(fields=typed.fields | learned)

    def _parts(self, listing: RecordRules) -> dict[RecordNodes, Finder]:
        if not any(example.types or example.flags for example in self._examples):
            return {}
        parts = [part for page in self._pages for part in listing.find(page)]
        sample = [*parts[:MOST_RECORDS], *parts[MOST_RECORDS :: len(parts) // MOST_RECORDS + 1]]
        return {part: Finder(part.copy()) for part in sample}

    def _typed_fields(
        self, listing: RecordRules, outer: Key, parts: Mapping[RecordNodes, Finder]
    ) -> RecordRules:
        fields = {
            key: self.typed((*outer, key), each, [*parts.values()]) for key, each in listing.fields.items()
        }
        return listing._replace(fields=fields)

    def _flag(self, key: Key, pages: Sequence[Finder], given: Mapping[int, bool | None]) -> Field:
        field = learned_flag(key[-1], pages, {at: bool(each) for at, each in given.items()})
        found = [field.value(page) for page in pages]
        if not field.rules:
            self._failures.append(
                f"field {shown(key)!r}: nothing shows what makes it true. Give an example where it is true "
                "and one where it is false, or name it by the words or the class of the thing"
            )
        elif None in found:
            self._warnings.append(
                f"field {shown(key)!r} is null on {counted(found.count(None), 'page')}: the examples differ "
                "in several things, or do not show what its words there mean. Add such a page as an example, "
                "or name the field by the words of the thing that is meant."
            )
        return field


def _lines(field: Field, page: Finder) -> list[tuple[str, str]]:
    """Each text that the field reads, with its line. An item of a list is a line of its own."""
    found = field.read(page)
    if isinstance(found, str):
        return [(found, field.line_of(found, page) or found)]
    return [(item, item) for item in found or ()]


def _with_surroundings(
    own: ValueType, examples: Sequence[tuple[str, Meaning]], lines: Sequence[tuple[str, str]]
) -> ValueType:
    """With the examples' units. Lines are read unless an example is itself, say, one end of a range."""
    first = {squeeze(text): (text, line) for text, line in reversed(lines)}
    given = [(*first[squeeze(text)], meaning) for text, meaning in examples]
    units = {each.unit for _, line, meaning in given for each in own.printed_as(meaning, line)}
    own = own._replace(units=tuple(sorted(units - {""})))
    return own._replace(
        reads_line=all(own.value_of(text, line) == own.value_of(text) for text, line, _ in given)
    )


def _parts_of(rows: Sequence[Row], found: Mapping[RecordNodes, Record]) -> Iterator[RecordNodes]:
    """The part of the page that gave each of these records, as far as they are found."""
    waiting = list(rows)
    for part, record in found.items():
        if waiting and all(squeeze_all(record.get(key)) == squeeze_all(v) for key, v in waiting[0].items()):
            del waiting[0]
            yield part
