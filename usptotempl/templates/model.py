"""The templates of a site: fitting them, matching pages to them, and keeping them."""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from usptotempl.errors import BadArgument, UnreadableFile
from usptotempl.files import replacing
from usptotempl.page import Html, Page
from usptotempl.templates.features import DomFeatures, dom_features
from usptotempl.templates.kmedians import KMedians

METHODS = ("structure", "paper", "text-mdl", "minhash-jaccard", "minhash-dice")
RADIUS = 0.55


class Row(NamedTuple):
    key: int
    name: str
    features: DomFeatures
    tokens: tuple[str, ...]
    labels: tuple[str, ...]


def row_of(page: Page, method: str) -> Row:
    _check(method, None)
    key = int.from_bytes(blake2b(page.body, digest_size=6).digest())
    return Row(key, page.url or "", dom_features(page), *page.derive(_outline))


def _outline(page: Page) -> tuple[tuple[str, ...], tuple[str, ...]]:
    tokens, labels = set(), set()
    for element in page.root.iter():
        parent = element.getparent()
        steps = [element] if parent is None else [parent, element]
        tokens.add(sys.intern("/".join(f"{e.tag}.{re.sub('[0-9]', '', e.get('class', ''))}" for e in steps)))
        text = " ".join((element.text or "")[:200].split())
        if len(text) < 50 and (text.endswith(":") or (text and element.tag in ("h2", "h3", "b"))):
            labels.add(text)
    return tuple(tokens), tuple(labels)


def _check(method: str, k: int | None) -> None:
    if method not in METHODS:
        raise BadArgument(f"there is no method {method!r}: choose from {', '.join(METHODS)}")
    if k is not None and k < 1:
        raise BadArgument(f"the number of templates must be at least 1, not {k!r}")


@dataclass
class Match:
    template: str | None
    distance: float
    blocks: set[str]

    @property
    def variant(self) -> str | None:
        return None if self.template is None else " + ".join(sorted(self.blocks)) or "plain"


@dataclass
class Template:
    id: str
    size: int
    typical: str
    blocks: dict[str, float]
    radius: float | None
    centre: list[Any]
    keys: list[int]
    extractor: str | None = None

    def distance(self, row: Row) -> float:
        if self.radius is None:
            return float(sum(abs(a - b) for a, b in zip(self.centre, row.features, strict=True)))
        shared = len(set(self.centre).intersection(row.tokens))
        return 1 - shared / (len(self.centre) + len(row.tokens) - shared)


@dataclass
class TemplateModel:
    method: str
    templates: dict[str, Template] = field(default_factory=dict)
    rules: dict[str, Any] = field(default_factory=dict)
    issued: int = 0
    labels: list[str | None] = field(default_factory=list)

    @classmethod
    def fit(cls, htmls: Iterable[Html], method: str = "structure", k: int | None = None) -> TemplateModel:
        rows = [row_of(Page.of(html), method) for html in htmls]
        if not rows:
            raise ValueError("there are no pages to fit")
        return cls.fit_rows(rows, method, k)

    @classmethod
    def fit_rows(
        cls, rows: Iterable[Row], method: str, k: int | None = None, previous: TemplateModel | None = None
    ) -> TemplateModel:
        _check(method, k)
        if previous and previous.method == method:
            return previous.updated(rows, k)
        return cls(method, {}, *((previous.rules, previous.issued) if previous else ({}, 0))).updated(rows, k)

    def updated(self, rows: Iterable[Row], k: int | None = None) -> TemplateModel:
        rows = list(rows)
        model = replace(self, templates={name: replace(old) for name, old in self.templates.items()})
        unknown = sorted({row.key: row for row in rows if not model.classify_row(row).template}.values())
        if unknown and self.method == "paper":
            matrix = [row.features for row in unknown]
            found = KMedians(min(k or 5, len(set(matrix)))).fit(matrix).labels_
            for cluster in set(found):
                model._add([row for row, label in zip(unknown, found, strict=True) if label == cluster])
        while unknown := [row for row in unknown if not model.classify_row(row).template]:
            leader = Template("", 0, "", {}, RADIUS, list(unknown[0].tokens), [])
            model._add([row for row in unknown if leader.distance(row) <= RADIUS])
            unknown = unknown[1:]
        model.labels = [model.classify_row(row).template for row in rows]
        for template in model.templates.values():
            own = (row.key for row, label in zip(rows, model.labels, strict=True) if label == template.id)
            template.keys = sorted({*template.keys, *own})
            template.size = len(template.keys)
        model.templates = dict(sorted(model.templates.items(), key=lambda item: -item[1].size))
        return model

    def _add(self, rows: list[Row]) -> None:
        self.issued += 1
        labels = Counter(label for row in rows for label in row.labels).most_common(50)
        blocks = {label: count / len(rows) for label, count in labels if 1 < count < len(rows)}
        tokens = Counter(token for row in rows for token in row.tokens)
        centre: list[Any] = sorted(token for token, count in tokens.items() if 2 * count >= len(rows))
        if paper := self.method == "paper":
            centre = [median(column) for column in zip(*(row.features for row in rows), strict=True)]
        template = Template(f"t{self.issued}", 0, "", blocks, None if paper else RADIUS, centre, [])
        template.typical = min(rows, key=template.distance).name
        self.templates[template.id] = template

    def classify(self, html: Html) -> Match:
        return self.classify_row(row_of(Page.of(html), self.method))

    def classify_row(self, row: Row) -> Match:
        if not self.templates:
            return Match(None, 1.0, set())
        distance, name = min((template.distance(row), name) for name, template in self.templates.items())
        nearest = self.templates[name]
        if nearest.radius is not None and distance > nearest.radius:
            return Match(None, distance, set())
        return Match(name, distance, nearest.blocks.keys() & row.labels)

    def save(self, path: str | Path) -> None:
        data = {"format": 0, "method": self.method, "rules": self.rules, "issued": self.issued}
        data["templates"] = [vars(template) for template in self.templates.values()]
        with replacing(Path(path)) as draft:
            draft.write_text(json.dumps(data))

    @classmethod
    def load(cls, path: str | Path) -> TemplateModel:
        try:
            data = json.loads(Path(path).read_bytes())
            if data["format"] != 0:
                raise UnreadableFile(f"it has format {data['format']}, from a newer release")
            templates = {saved["id"]: Template(**saved) for saved in data["templates"]}
            return cls(data["method"], templates, data["rules"], data["issued"])
        except (ValueError, KeyError, TypeError) as error:
            raise UnreadableFile(f"{path} is not a readable template model: {error}") from None
