"""What `learn` does to a model: a kind gets its rules, and the templates of its examples."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from usptotempl.common.errors import BadArgument
from usptotempl.page import Page
from usptotempl.routing.kinds import Trial
from usptotempl.routing.router import Router
from usptotempl.rules import Rules
from usptotempl.rules.markup import WEB_ADDRESS
from usptotempl.rules.value_types import is_filled
from usptotempl.templates import Template, row_of
from usptotempl.templates.outline import without_words
from usptotempl.templates.template import LEARNED, TaughtKind

MOST_EXAMPLES = 10  # that are kept of a kind, the newest


@dataclass
class Teaching:
    """`rules` were learned on the `examples`. Call `apply` under `router.editing`, after `router.cluster`.

    With a `name`, the kind keeps the fields that are not given, and no other name is touched. With none, or
    with `replaces`, the examples' templates get these fields alone, whoever had them.
    """

    router: Router[Any]
    examples: Sequence[Page]
    rules: Rules
    name: str | None = None
    urls: Sequence[str] = ()
    replaces: bool = False
    warnings: list[str] = field(default_factory=list)

    def apply(self) -> str:
        """Gives the name of the kind's rules for the examples."""
        router = self.router
        if not self.name:
            self._leave_shared_rules()
        holders = [name for each in self._templates() if (name := each.taught) and name in router.taught]
        kind = self._take_over(holders)
        sets = {name: rules for name, rules in router.taught.items() if router.model.kind_of(name) == kind}
        reader = next((name for name in holders if name in sets), None) or self._reader(sets)
        rules = self._joined(sets, reader)
        corrected = self._corrected(sets[reader]) if reader else set()
        given = router.model.taught_kinds.pop(kind or "", TaughtKind())
        name = self._bind(rules, sets, reader, kind)
        for other in sets.keys() & router.model.rules.keys() - {name}:  # the kind's other layouts
            kept = sets[other].only(sets[other].fields.keys() & rules.fields.keys() - corrected)
            router.model.rules[other] = rules.overlaid(kept)._replace(layout=kept.layout).to_json()
        router.model.taught_kinds[router.model.kind_of(name)] = self._with_examples(given)
        self._part_from_others(name)
        return name

    def _templates(self) -> list[Template]:
        model = self.router.model
        ids = dict.fromkeys(model.classify(page).template for page in self.examples)
        return [model.templates[each] for each in ids if each]

    def _leave_shared_rules(self) -> None:
        """Nameless rules that were also taught on another template stay with that one, as they are."""
        model, own = self.router.model, self._templates()
        for template in own:
            kind = model.kind_of(template.taught or "")
            given = model.taught_kinds.get(kind, TaughtKind())
            homes = {example: model.template_of(example) for example in given.examples}
            others = tuple(example for example, home in homes.items() if home and home not in own)
            if others and not model.name_of_kind(kind):
                model.taught_kinds[kind], template.taught = given._replace(examples=others), None

    def _take_over(self, holders: Sequence[str]) -> str | None:
        """The kind that is taught. Those that give way to it, and have its examples, become part of it."""
        model = self.router.model
        kind = self.name or next(map(model.kind_of, holders), None)
        giving_way = (each for each in holders if self.replaces or not (self.name and model.name_of(each)))
        for old in dict.fromkeys(map(model.kind_of, giving_way)):
            if kind and old != kind:
                if not old.startswith(LEARNED):
                    self.warnings.append(f"these pages were named {old!r}. That name is gone.")
                model.kinds |= {each: kind for each in model.rules if model.kind_of(each) == old}
                model.taught_kinds.setdefault(kind, model.taught_kinds.pop(old, TaughtKind()))
        return kind

    def _reader(self, sets: dict[str, Rules]) -> str | None:
        """The rules that take an example by its fields, though it has a template of its own."""
        readings = (self.router.read_taught(page, self.router.model.classify(page)) for page in self.examples)
        return next((each.rules for each in readings if each.rules in sets), None)

    def _joined(self, sets: dict[str, Rules], reader: str | None) -> Rules:
        new = self.rules
        if not sets or (new.fields and (self.replaces or not self.name)):
            return new
        old = sets[reader or next(reversed(sets))]
        if reader:
            return old.overlaid(new)
        shown = (Trial("", old, page).shown for page in self.examples)
        found = {name for each in shown for name in each.placed | each.named}
        if lacking := [name for name in old.fields if name not in found and name not in new.fields]:
            self.warnings.append(
                f"these pages have a layout of their own, in which {', '.join(lacking)} will be null. "
                "Give the value too, if they have one."
            )
        joined = old.emptied(lacking).overlaid(new)
        usual = (*new.layout.usual_fields, *sorted(found - new.fields.keys()))
        return joined._replace(layout=new.layout._replace(usual_fields=usual))

    def _corrected(self, old: Rules) -> set[str]:
        """The fields that now mean something else. Their old rules would be wrong in any layout."""
        pairs = [(old.extract(page), self.rules.extract(page)) for page in self.examples]
        return {
            name for was, now in pairs for name in now if is_filled(was.get(name)) and was[name] != now[name]
        }

    def _bind(self, rules: Rules, sets: dict[str, Rules], reader: str | None, kind: str | None) -> str:
        """Put the rules in place of the reader. The kind's rules that then have no template are dropped."""
        model = self.router.model
        own = [each for each in self._templates() if each.taught in sets or each.taught not in model.rules]
        ids = [each.id for each in own] + [
            e.id for e in model.templates.values() if reader and e.taught == reader
        ]
        in_use = {each.taught for each in model.templates.values() if each.id not in ids}
        for unused in sets.keys() - in_use:
            del model.rules[unused]
            model.kinds.pop(unused, None)
        return self.router.file.bind(ids, rules.to_json(), kind)

    def _with_examples(self, given: TaughtKind) -> TaughtKind:
        signatures = [row_of(page, "structure").signature for page in self.examples]
        examples = tuple(dict.fromkeys([*signatures, *(() if self.replaces else given.examples)]))
        if not self.urls:
            return TaughtKind(examples[:MOST_EXAMPLES], *(() if self.replaces else given[1:]))
        files = (row.name for row in self.router.rows.values() if not WEB_ADDRESS.match(row.name))
        names_files = any(re.search(pattern, name) for name in files for pattern in self.urls)
        return TaughtKind(examples[:MOST_EXAMPLES], tuple(self.urls), names_files)

    def _are_read_by(self, kind: str) -> bool:
        """Whether the examples show that kind's fields too."""
        router = self.router
        theirs = (rules for name, rules in router.taught.items() if router.model.kind_of(name) == kind)
        trials = (Trial("", rules, page) for rules in theirs for page in self.examples)
        return any(each.is_full and each.shown.usual <= each.shown.placed for each in trials)

    def _part_from_others(self, name: str) -> None:
        router, model = self.router, self.router.model
        kind = model.kind_of(name)
        layouts = {without_words(row_of(page, "structure").signature) for page in self.examples}
        holders = {model.kind_of(each.taught) for each in self._templates() if each.taught} - {kind}
        for other in sorted(holders):
            theirs = model.taught_kinds.get(other, TaughtKind())
            if model.taught_kinds[kind].urls or theirs.urls:
                continue
            if layouts.intersection(map(without_words, theirs.examples)):
                raise BadArgument(
                    f"These pages have the very layout of {other!r}. Tell the two apart with --url, "
                    f"or give --replace to put {kind!r} in its place."
                )
            if self._are_read_by(other):
                self.warnings.append(
                    f"these pages are much like those of {other!r}. Each page will go to the kind whose "
                    "example is nearer. To rename that kind instead, teach again with --replace."
                )
        router.keep_kinds_apart()
