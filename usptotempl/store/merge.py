"""Joining stores, and the models that came with them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from usptotempl.page import PageRefused
from usptotempl.record import NotAPatentPage
from usptotempl.store.database import Store
from usptotempl.store.model_file import ModelFile
from usptotempl.store.reader import ExtractorCrash, Reader

PROBED_PAGES = 5  # of each template, to find its extractor


def refit(store: Store, model_file: ModelFile, rules: Iterable[tuple[str, Any]]) -> None:
    """Fit the templates once over the whole store, keep every node's learned rules, and bind them anew."""
    with model_file.editing():
        for name, data in rules:
            if data not in model_file.model.rules.values():
                model_file.keep_rules(name, data)
        ids = store.page_ids()
        rows = {page_id: row for page_id in ids for row in model_file.rows([store.page(page_id)], refused=[])}
        model_file.refit(list(rows.values()))
        reader, model = Reader(store, model_file), model_file.model
        for template in model.templates.values():
            members = [
                page_id for page_id, label in zip(rows, model.labels, strict=True) if label == template.id
            ]
            for page_id in members[:PROBED_PAGES]:
                with suppress(NotAPatentPage, PageRefused, ExtractorCrash):
                    template.extractor = (
                        template.extractor or reader.read_page("", store.page(page_id)).extractor
                    )
