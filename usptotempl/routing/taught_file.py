"""The file beside the model that has only what the user taught, and its repairs: for version control."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from usptotempl.rules.ruleset import KIND as FIELDS
from usptotempl.templates import TemplateModel
from usptotempl.templates.blocks import Tally
from usptotempl.templates.counted_pages import CountedPages


def taught_path(model_path: Path) -> Path:
    return model_path.with_name(f"{model_path.stem}.taught.json")


def has_model(path: Path) -> bool:
    return path.exists() or taught_path(path).exists()


def load_model(path: Path) -> TemplateModel:
    """The model, or one made from its taught file if that differs, as after a checkout."""
    other = taught_path(path)
    if not path.exists():
        return TemplateModel.load(other)
    model = TemplateModel.load(path)
    if not other.exists():
        return model
    taught = TemplateModel.load(other)
    if lessons_of(taught) == lessons_of(model):
        return model
    extractors = {name: data for name, data in model.rules.items() if name not in _field_rules(model)}
    return replace(taught, rules=extractors | taught.rules, last_id=max(model.last_id, taught.last_id))


def save_taught(model: TemplateModel, model_path: Path) -> None:
    """It is a model itself, of the taught templates alone, and with none of their pages' words."""
    bound = (each for each in model.templates.values() if each.taught)
    templates = {each.id: replace(each, extractor=None, blocks={}, tally=Tally()) for each in bound}
    taught = replace(model, templates=templates, rules=_field_rules(model), counted=CountedPages())
    taught.save(taught_path(model_path))


def lessons_of(model: TemplateModel) -> list[dict[str, Any]]:
    """All that only `learn` and self-repair change."""
    return [_field_rules(model), dict(model.kinds), dict(model.taught_kinds)]


def _field_rules(model: TemplateModel) -> dict[str, Any]:
    rules = model.rules.items()
    return {name: data for name, data in rules if isinstance(data, dict) and data.get("kind") == FIELDS}
