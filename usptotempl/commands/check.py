from __future__ import annotations

import argparse
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from usptotempl.base_commands.command import ProjectCommand, add_spider_option, user_path
from usptotempl.base_commands.user_project import model_file_of, user_spider
from usptotempl.common.errors import COMPLETE, INCOMPLETE, BadArgument
from usptotempl.common.words import counted
from usptotempl.page import Page, PageRefused
from usptotempl.page.words import squeeze
from usptotempl.routing.router import Router
from usptotempl.routing.survey import Survey
from usptotempl.routing.taught_file import has_model
from usptotempl.rules.learning.main_text import ends_of
from usptotempl.saved.example_files import read_examples
from usptotempl.saved.typed_cells import typed_cell
from usptotempl.templates.template import TaughtKind

FIRST_FEW = 2  # items that may stand for a whole list, as they do for `learn`


class Command(ProjectCommand):
    """Test the saved rules on pages whose values are known.

    EXAMPLES is a file as for `learn`. Each difference is printed, and makes the exit status 3.
    A list of two may be just the start of the page's. No file is changed.

    Example: usptotempl check examples.json --name product
    """

    def syntax(self) -> str:
        return "EXAMPLES [--name NAME] [options]"

    def add_own_options(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "examples", type=user_path, help="a JSON or CSV file of page paths and their values"
        )
        parser.add_argument("--name", help="the kind that the pages must be taken for")
        add_spider_option(parser)

    def execute(self, opts: argparse.Namespace) -> int:
        file = model_file_of(user_spider(self.settings, opts.spider, opts.name), self.settings)
        router: Router[None] = Router(file)
        if not (has_model(file.path) and router.taught):
            raise BadArgument(f"Nothing has been taught in {file.path}. Run `usptotempl learn` first.")
        if opts.name:
            file.rules_named(opts.name)
        examples = read_examples(opts.examples, [Path()], needs_values=not opts.name)
        faults = [
            f"{page.url}: {fault}"
            for page, values in examples
            for fault in _faults(router, page, values, opts.name)
        ]
        values = counted(sum(len(values) for _, values in examples), "value")
        total = f"{values} on {counted(len(examples), 'page')}: {counted(len(faults), 'difference')}."
        print(*faults, total, sep="\n")
        return INCOMPLETE if faults else COMPLETE


def _faults(router: Router[None], page: Page, wanted: Mapping[str, Any], name: str | None) -> Iterator[str]:
    try:
        taught = router.read_taught(page, router.model.classify(page))
    except PageRefused as refusal:
        raise BadArgument(f"{page.url}: {refusal}") from None
    if taught.is_undecided:
        [taught] = Survey(router).decide([page])
    # A saved page has lost its URL, but the user says that it is of this kind.
    kind_of = router.model.name_of
    taught = next((each for each in taught.at_their_addresses if kind_of(each.rules) == name), taught)
    if name and kind_of(taught.rules) != name and router.model.taught_kinds.get(name, TaughtKind()).urls:
        taught = router.kinds.read(page, router.model.classify(page), claimed_by=name)
    if not taught.rules or (name and kind_of(taught.rules) != name):
        taker = (
            f"it is taken for {kind_of(taught.rules) or 'another kind'}"
            if taught.rules
            else "no rules take it"
        )
        yield taker + (f", and it should be {name}" if name else "")
        return
    for field in taught.passed_over:
        yield f"{field}: some records are in a markup that the rules cannot read"
    found = taught.values or dict.fromkeys(router.taught[taught.rules].fields)
    for field, value in wanted.items():
        if field not in found:
            yield f"{field}: no such field has been taught"
        else:
            yield from _differences(field, value, found[field])


def _differences(place: str, wanted: Any, found: Any) -> Iterator[str]:
    if (
        isinstance(found, list) and wanted is not None and not isinstance(wanted, list)
    ):  # a cell of a CSV file with one item
        wanted = [wanted]
    if isinstance(wanted, dict) and isinstance(found, dict):
        for key, value in wanted.items():
            yield from _differences(f"{place}.{key}", value, found.get(key))
    elif isinstance(wanted, list) and isinstance(found, list) and wanted and found:
        if len(found) != len(wanted) and not len(found) > len(wanted) == FIRST_FEW:
            yield f"{place}: expected {counted(len(wanted), 'item')}, found {len(found):,}"
        for number, pair in enumerate(zip(wanted, found, strict=False), 1):
            yield from _differences(f"{place}[{number}]", *pair)
    elif not _is_same(wanted, found):
        yield f"{place}: expected {_shown(wanted)}, found {_shown(found)}"


def _is_same(wanted: Any, found: Any) -> bool:
    if isinstance(wanted, str) and isinstance(found, int | float):  # a cell of a CSV file
        wanted = typed_cell(wanted)
    if not (isinstance(wanted, str) and isinstance(found, str)):
        is_blank = wanted in (None, "", []) and found in (None, "", [])
        return is_blank or (isinstance(wanted, bool) == isinstance(found, bool) and wanted == found)
    ends = (map(squeeze, each) for each in ends_of(wanted))
    text = squeeze(found)
    return squeeze(wanted) == text or any(
        text.startswith(head) and text.endswith(tail) for head, tail in ends
    )


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
