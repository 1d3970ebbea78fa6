"""Giving learned fields the types that their examples ask for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from usptotempl.common.words import counted
from usptotempl.page.words import squeeze_all
from usptotempl.rules.learning.examples import Example, Key, shown
from usptotempl.rules.learning.flags import learned_flag
from usptotempl.rules.learning.spellings import learned_type
from usptotempl.rules.rule import Field
from usptotempl.rules.ruleset import RecordRules
from usptotempl.rules.steps import Finder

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
        found = [field.read(page) for page in pages or self._pages]
        texts = [text for each in found for text in ([each] if isinstance(each, str) else each or ())]
        read = set(squeeze_all(texts))
        pairs = [
            pair for each in self._examples for pair in each.meanings[key] if squeeze_all(pair[0])[0] in read
        ]
        own = learned_type("number" if "number" in names else names.pop(), pairs, texts)
        if unread := [text for text in texts if own.value_of(text) is None]:
            self._warnings.append(
                f"field {shown(key)!r} is null for {counted(len(unread), 'text')}, such as {unread[0][:60]!r}, that "
                f"cannot be read as just one {'date' if own.name == 'date' else 'number'}. If it could be read in two ways, "
                "add its page as an example."
            )
        return field._replace(type=own)

    def flag(self, name: str) -> Field:
        given = {at: each.flags[name,][0] for at, each in enumerate(self._examples) if (name,) in each.flags}
        return self._flag((name,), self._pages, given)

    def listing(self, name: str, listing: RecordRules) -> RecordRules:
        """`name` is that of the records. Without one, each field is a list of its own."""
        found = [listing.find(page) for page in self._pages]
        parts = [part for records in found for part in records]
        keys = dict.fromkeys(key for each in self._examples for key in (*each.types, *each.flags))
        keys = {key: None for key in keys if key[:-1] == (name,) * bool(name)}
        if not keys:
            return listing
        given = {}  # by a record's part: its example, and its number there
        for example, records in zip(self._examples, found, strict=False):
            rest = iter(records.items())
            for number, row in enumerate(example.records.get(name, ())):
                own = (
                    part
                    for part, each in rest
                    if all(squeeze_all(each[k]) == squeeze_all(row[k]) for k in row if k in each)
                )
                given[next(own, None)] = example, number
        sample = list(dict.fromkeys([*filter(None, given), *parts[:: len(parts) // MOST_RECORDS + 1]]))
        pages = [Finder(part.copy()) for part in sample]
        fields = {
            key: self.typed((*[name] * bool(name), key), each, pages) for key, each in listing.fields.items()
        }
        for key in (key for key in keys if any(key in each.flags for each in self._examples)):
            flags = {
                sample.index(part): each.flags[key][at]
                for part, (each, at) in given.items()
                if part and key in each.flags
            }
            fields[key[1]] = self._flag(key, pages, flags)
        return listing._replace(fields=fields)

    def _flag(self, key: Key, pages: Sequence[Finder], given: Mapping[int, bool | None]) -> Field:
        field = learned_flag(key[-1], pages, {at: bool(each) for at, each in given.items()})
        found = [field.value(page) for page in pages]
        if not field.rules:
            self._failures.append(
                f"field {shown(key)!r}: nothing shows what makes it true. Give an example where it is true and one "
                "where it is false, or name it by the words or the class of the thing"
            )
        elif None in found:
            self._warnings.append(
                f"field {shown(key)!r} is null on {counted(found.count(None), 'page')}: the examples differ in several "
                "things, any of which may be meant. Add an example, or name the field by the thing's words."
            )
        return field
