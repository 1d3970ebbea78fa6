from __future__ import annotations

import argparse
import shlex
import sys
import textwrap
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from scrapy.settings import SETTINGS_PRIORITIES

from usptotempl.base_commands.command import ProjectCommand, user_path
from usptotempl.common.errors import COMPLETE, INCOMPLETE, BadArgument, UserError
from usptotempl.common.files import writing_to
from usptotempl.common.words import counted
from usptotempl.discovery.found_folder import FoundFolder
from usptotempl.discovery.kinds import Kind, kinds_of
from usptotempl.discovery.site_crawl import SiteSample
from usptotempl.discovery.tables import FORMATS, Table
from usptotempl.page import Page, PageRefused
from usptotempl.report import PageTally, write_report
from usptotempl.report.found import FoundTable
from usptotempl.rules.markup import WEB_ADDRESS
from usptotempl.saved import named_pages
from usptotempl.templates import Row, TemplateModel, row_of

LIMIT = 200
REPORT = "report.html"
Pages = Callable[[], Iterator[Page]]  # they are read again for each pass, since none is kept


class Command(ProjectCommand):
    """Turn a site into tables, with no example.

    It finds the kinds of page, and proposes the fields of each. For each it writes a table, and a file of
    examples for `learn`. Given a URL, it crawls that one site and keeps the pages in the folder.

    Example: usptotempl discover saved/ -o found/
    """

    requires_project = False

    def syntax(self) -> str:
        return "PATH_OR_URL [-o FOLDER] [--limit N] [options]"

    def add_own_options(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("source", help="a folder, zip or WARC of pages, or the URL to start a crawl at")
        parser.add_argument(
            "-o", "--output", metavar="FOLDER", type=user_path, default=Path("found"), help="default: found"
        )
        parser.add_argument("--limit", metavar="N", help=f"the most pages to crawl; default: {LIMIT}")

    def execute(self, opts: argparse.Namespace) -> int:
        if opts.output.is_file():
            raise BadArgument(f"-o names a folder, and {opts.output} is a file.")
        folder, unread = FoundFolder(opts.output), list[str]()
        pages = (
            self._crawled(opts, folder, unread) if WEB_ADDRESS.match(opts.source) else _saved(opts, unread)
        )
        rows = _rows(pages(), unread)
        if not rows:
            advice = "Give a folder, zip or WARC of HTML pages, or the URL of a site."
            raise BadArgument(
                "\n".join([f"{opts.source} has no HTML page that can be read. {advice}", *unread[:5]])
            )
        model = TemplateModel.fit_rows(rows.values(), "structure")
        templates = dict(zip(rows, model.labels_of(list(rows.values())), strict=True))
        kinds = kinds_of((label, page) for at, page in enumerate(pages()) if (label := templates.get(at)))
        kind_of = {template: kind for kind in kinds for template in kind.templates}
        tally = _write_tables(
            folder,
            kinds,
            model,
            ((kind_of.get(templates.get(at) or ""), rows.get(at), page) for at, page in enumerate(pages())),
            unread,
        )

        def open_pages(names: Collection[str]) -> Iterator[tuple[str, Page]]:
            return ((page.url, page) for page in pages() if page.url in names and page.url)

        with writing_to(folder.path / REPORT):
            write_report(
                folder.path / REPORT,
                tally,
                f"fields of {opts.source}",
                open_pages,
                list(dict.fromkeys(unread)),
            )
        folder.note_results(_results(kinds))
        print(f"{counted(len(rows), 'page')} of {counted(len(kinds), 'kind')}.")
        for kind in kinds:
            print(*_described(kind, model, tally.found.get(kind.templates[0])), sep="\n")
        print(*(f"Not read: {fault}\n" for fault in dict.fromkeys(unread)), sep="", end="", file=sys.stderr)
        if not tally.found:
            raise BadArgument("No kind of page gave a table. The lines above say why.")
        examples = shlex.quote(str(folder.path / f"{next(iter(tally.found))}.examples.json"))
        print(f"\nThe tables are in {folder.path}, and {folder.path / REPORT} shows them.")
        print("To keep a kind's fields, delete or rename them in its examples as you wish, and run:")
        print(f"  usptotempl learn {examples} --name NAME")
        return INCOMPLETE if unread else COMPLETE

    def _crawled(self, opts: argparse.Namespace, folder: FoundFolder, unread: list[str]) -> Pages:
        url, limit = opts.source, str(opts.limit or LIMIT)
        if not (limit.isdecimal() and int(limit)):
            raise BadArgument(f"--limit must be a whole number of 1 or more, not {limit!r}.")
        if not _has_host(url):
            raise BadArgument(f"{url} is not the URL of a site.")
        sample = SiteSample(url, folder, int(limit))
        sample.fetch(
            {
                name: self.settings[name]
                for name in self.settings
                if self.settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
            }
        )
        if not sample.files:
            cause = " ".join(sample.faults) or f"{url} only redirects, in a circle. It may want cookies."
            raise UserError(f"No page could be had. {cause}")
        unread += sample.faults
        urls = [url for url, name in folder.notes.pages.items() if name in sample.files]
        return lambda: filter(None, map(folder.kept_page, urls))


def _has_host(url: str) -> bool:
    try:
        return bool(urlsplit(url).hostname) and urlsplit(url).port != 0
    except ValueError:
        return False


def _saved(opts: argparse.Namespace, unread: list[str]) -> Pages:
    if opts.limit:
        raise BadArgument("--limit is for a crawl. All the pages of a folder or a file are read.")
    if (path := user_path(opts.source)).resolve() == opts.output.resolve():
        raise BadArgument(f"Give -o another folder than {path}, which has the pages.")
    return lambda: named_pages(path, unread, ignore=opts.output)


def _rows(pages: Iterator[Page], unread: list[str]) -> dict[int, Row]:
    """By the number of each page that is within the limits."""
    rows = {}
    for at, page in enumerate(pages):
        try:
            rows[at] = row_of(page, "structure")
        except PageRefused as refusal:
            unread.append(f"{page.url}: {refusal}")
    return rows


def _results(kinds: Sequence[Kind]) -> list[str]:
    endings = (*FORMATS, "examples.json")
    return [
        REPORT,
        *(f"{kind.templates[0]}.{ending}" for kind in kinds if kind.proposal for ending in endings),
    ]


def _write_tables(
    folder: FoundFolder,
    kinds: Sequence[Kind],
    model: TemplateModel,
    pages: Iterator[tuple[Kind | None, Row | None, Page]],
    unread: list[str],
) -> PageTally:
    for name in folder.clear_results(_results(kinds)):
        print(f"A file that you had changed is kept as {folder.path / name}.", file=sys.stderr)
    tally, proposals = PageTally(model), {kind: kind.proposal for kind in kinds if kind.proposal}
    with writing_to(folder.path), ExitStack() as stack:
        tables = {
            kind: Table(folder.path, kind.templates[0], each.rules, stack) for kind, each in proposals.items()
        }
        for kind, row, page in (each for each in pages if each[0] and each[1]):
            assert kind
            assert row
            try:
                values = kind.proposal.rules.extract(page) if kind.proposal else {}
            except PageRefused as refusal:
                unread.append(f"{page.url}: {refusal}")
                continue
            if values:
                tables[kind].add(page.url or "", values)
            match = replace(model.classify_row(row), template=kind.templates[0])
            tally.add_page(page.url or "", match, row.features._asdict(), page.url, values)
    for kind, proposal in proposals.items():
        folder.write_examples(f"{kind.templates[0]}.examples.json", proposal.examples, proposal.other_pages)
        tally.found[kind.templates[0]], kind.blank = tables[kind].found(), tables[kind].blank
    return tally


def _described(kind: Kind, model: TemplateModel, table: FoundTable | None) -> Iterator[str]:
    name, *others = kind.templates
    joined = f" (with {', '.join(others)})" if others else ""
    yield f"\n{name}{joined}: {counted(kind.size, 'page')}, such as {model.templates[name].typical}"
    if table is None:
        yield textwrap.fill(f"No table. {kind.advice}", 110, initial_indent="  ", subsequent_indent="  ")
        return
    width = max(len(field.name) for field in table.fields)
    for field in table.fields:
        samples = " · ".join(text if len(text) < 36 else f"{text[:34]}…" for text in field.samples[:2])
        yield f"  {field.name:{width}} {field.fill_rate:>5.0%}  {''.join(filter(str.isprintable, samples))}"
    if kind.blank:
        names = ", ".join(kind.blank[:3])
        yield f"  Nothing was found on {counted(len(kind.blank), 'page')}, such as {names}."
