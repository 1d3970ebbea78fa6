"""The saved template model, which several crawls may share, and the rules that are kept in it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from usptotempl.common.errors import BadArgument, UnreadableFile
from usptotempl.common.files import writing_to
from usptotempl.routing.taught_file import has_model, lessons_of, load_model, save_taught, taught_path
from usptotempl.rules import Rules
from usptotempl.rules.ruleset import KIND as FIELDS
from usptotempl.templates import METHODS, TemplateModel
from usptotempl.templates.template import LEARNED

__all__ = ["LEARNED", "ModelFile"]

T = TypeVar("T")


class ModelFile:
    """The model at `path`, or an empty one if there is none or `fresh` is set.

    `method` and `count` are the user's wishes. Without a method, a saved model keeps its own.
    """

    def __init__(
        self, path: Path, method: str | None = None, count: int | None = None, fresh: bool = False
    ) -> None:
        if method and method not in METHODS:
            raise BadArgument(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
        self.path, self.count = path, count
        self.model = self._load(method or METHODS[0], fresh)
        self.method = method or self.model.method

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], default_path: Path, fresh: bool = False) -> ModelFile:
        return cls.at(Path(settings["TEMPLATE_MODEL"] or default_path).expanduser(), settings, fresh)

    @classmethod
    def at(cls, path: Path, settings: Mapping[str, Any], fresh: bool = False) -> ModelFile:
        """The model at `path`, with the method and count that the settings ask for."""
        count = settings["TEMPLATE_COUNT"]
        if count not in (None, "") and not (str(count).isdecimal() and int(count)):
            raise BadArgument(f"The number of templates must be a whole number of 1 or more, not {count!r}.")
        return cls(path, settings["TEMPLATE_METHOD"], int(count) if count else None, fresh)

    @property
    def finds_layouts(self) -> bool:
        """`TemplateModel.finds_layouts`, of the model as it will be after its next update."""
        return TemplateModel(self.method).finds_layouts

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Start from the file as it is now, and save `self.model` at the end."""
        with writing_to(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_name(f".{self.path.name}.lock")):
                self.model = self._load(self.method)
                before = lessons_of(self.model)
                yield
                lessons = lessons_of(self.model)
                if lessons != before or (any(lessons) and not taught_path(self.path).exists()):
                    save_taught(self.model, self.path)
                self.model.save(self.path)

    def rule_sets(self, loaders: Mapping[str, Callable[[Any], T]]) -> dict[str, T]:
        """The saved rules of the kinds that have a loader, by name, oldest first."""
        saved = self.model.rules.items()
        try:
            return {name: loaders[data["kind"]](data) for name, data in saved if data["kind"] in loaders}
        except (UnreadableFile, LookupError, TypeError) as error:
            raise UnreadableFile(f"The learned rules in {self.path} cannot be read: {error}") from None

    def rules_named(self, name: str) -> list[Rules]:
        """The rules of this kind of page, oldest first. Raises BadArgument if there is none."""
        taught = self.rule_sets({FIELDS: Rules.from_json})
        if found := [rules for key, rules in taught.items() if self.model.name_of(key) == name]:
            return found
        names = ", ".join(dict.fromkeys(filter(None, map(self.model.name_of, taught)))) or "no names yet"
        raise BadArgument(f"No kind of page is named {name!r} in {self.path}, which has {names}.")

    def keep_rules(self, stem: str, data: dict[str, Any], kind: str | None = None) -> str:
        """Keep rules under a free name, which is returned. Earlier ones stay: stored pages may need them."""
        names = itertools.chain([stem], (f"{stem}.{n}" for n in itertools.count(2)))
        rules, kinds = self.model.rules, self.model.kinds
        is_free = (n for n in names if n not in rules or (rules[n] == data and kinds.get(n) == kind))
        rules[name := next(is_free)] = data
        if kind:
            kinds[name] = kind
        return name

    def bind(self, ids: Sequence[str], data: dict[str, Any], kind: str | None = None) -> str:
        """Keep rules, give them to these templates, and return their name.

        A template has one set of a user's fields, for a `kind` of page, and one extractor of records.
        """
        name = self.keep_rules(LEARNED + (ids[0] if ids else "unknown"), data, kind)
        for template in filter(None, map(self.model.templates.get, ids)):
            if data["kind"] == FIELDS:
                template.taught = name
            else:
                template.extractor = name
        return name

    def _load(self, method: str, fresh: bool = False) -> TemplateModel:
        return (
            load_model(self.path)
            if has_model(self.path) and not fresh
            else TemplateModel.fit_rows([], method)
        )


def load_rules(model_path: str | Path, name: str) -> Rules:
    """The rules that `learn --name` saved for a kind of page, with their repairs.

    Of several layouts, they are those of the newest. Raises ValueError if there is no such model or name.
    """
    path = Path(model_path).expanduser()
    if not has_model(path):
        raise BadArgument(f"There is no model at {path}.")
    file = ModelFile(path)
    return file.rules_named(name)[-1]
