from __future__ import annotations

import argparse
import shlex
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from usptotempl.base_commands.command import ProjectCommand, user_path
from usptotempl.common.errors import COMPLETE, BadArgument
from usptotempl.common.output import DEMO, MODEL_FILE, Output, output_of
from usptotempl.common.words import counted
from usptotempl.page import PageRefused
from usptotempl.patents.record import Patent
from usptotempl.patents.records.reading import PATENTS
from usptotempl.patents.runs.history import copy_runs
from usptotempl.patents.store.copies import best_copies
from usptotempl.patents.store.joining import copy_pages, copy_weekly_files
from usptotempl.patents.store.store import Store
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.router import Router
from usptotempl.templates import TemplateModel

PROBED_PAGES = 5  # of each template, to find its extractor


class Command(ProjectCommand):
    """Join the stores of several nodes into one, and refit the templates over the whole.

    The stores named are only read. Running it again adds nothing twice.

    Example: usptotempl merge node1/output node2/output -o merged
    """

    def syntax(self) -> str:
        return "STORE... [-o FOLDER] [options]"

    def add_own_options(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "stores", nargs="+", type=user_path, help="a store.sqlite, or the output folder that holds it"
        )
        parser.add_argument("-o", "--output", metavar="FOLDER", type=user_path, help="default: output")

    def execute(self, opts: argparse.Namespace) -> int:
        output = Output(opts.output) if opts.output else output_of(self.settings)
        with ExitStack() as stack:
            parts = [
                stack.enter_context(closing(Store(_store_file(path), create=False))) for path in opts.stores
            ]
            sources = {source for part in parts for source in part.sources()}
            if DEMO in sources and output.folder.name != DEMO:
                output = output.demo
            models = [ModelFile(part.path.with_name(MODEL_FILE)).model for part in parts]
            router = Router(ModelFile.from_settings(self.settings, output.model), PATENTS)
            store = stack.enter_context(closing(Store(output.store)))
            if DEMO in (sources := sources | store.sources()) and len(sources) > 1:
                raise BadArgument("That would mix the demo's samples with real pages. Merge them apart.")
            for part in parts:
                pages, weeks = copy_pages(store, part), copy_weekly_files(store, part)
                also = f" and {counted(weeks, 'weekly file')}" if weeks else ""
                print(f"{part.path}: {counted(pages, 'page')}{also} added")
                copy_runs(store, part)
            _refit(router, store, models)
            patents, templates = sum(1 for _ in best_copies(store)), len(router.model.templates)
        print(f"{output.store} holds {counted(patents, 'patent')} in {counted(templates, 'template')}.")
        print(f"To write them out: usptotempl export -s USPTO_OUTPUT_DIR={shlex.quote(str(output.folder))}")
        return COMPLETE


def _refit(router: Router[Patent], store: Store, models: list[TemplateModel]) -> None:
    """Keep every node's learned rules, fit the templates once over the whole store, and bind them anew."""
    page_ids = []
    for page_id in store.page_ids():
        with suppress(PageRefused):
            router.observe(store.page(page_id), page_id)
            page_ids.append(page_id)
    if not page_ids:
        return
    with router.editing():
        for model in models:
            for name, data in model.rules.items():
                if data not in router.model.rules.values():
                    router.file.keep_rules(name, data, model.kinds.get(name))
            named = {
                kind: given for kind, given in model.taught_kinds.items() if kind in model.kinds.values()
            }
            router.model.taught_kinds = named | router.model.taught_kinds
        router.cluster(refit=True)
    probed: Counter[str | None] = Counter()
    for page_id, label in zip(page_ids, router.model.labels, strict=True):
        probed[label] += 1
        if probed[label] <= PROBED_PAGES:
            router.read_by[page_id] = router.read(store.page(page_id)).extractor
    router.update()


def _store_file(path: Path) -> Path:
    for candidate in (path, Output(path).store, Output(path).demo.store):
        if candidate.is_file():
            return candidate
    raise BadArgument(f"There is no store at {path}.")
