from __future__ import annotations

import argparse
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from usptotempl.addon.project import UserSpider
from usptotempl.base_commands.command import ProjectCommand, add_demo_option, add_spider_option, user_path
from usptotempl.base_commands.user_project import user_spider
from usptotempl.common.errors import COMPLETE, INCOMPLETE, BadArgument
from usptotempl.common.files import replacing, writing_to
from usptotempl.common.output import output_of
from usptotempl.common.words import counted
from usptotempl.feeds import open_records
from usptotempl.page import Page, PageRefused
from usptotempl.report import PageTally, write_report
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.router import Router
from usptotempl.routing.taught_file import has_model
from usptotempl.saved import named_pages
from usptotempl.templates import METHODS, DomFeatures, Row, TemplateModel, row_of
from usptotempl.templates.comparison import PUBLISHED_MS, adjusted_rand_index, sample, try_method

if TYPE_CHECKING:
    from usptotempl.patents.store.store import Store

LABEL_COLUMNS = ("page", "template", "variant", "distance", *DomFeatures._fields)
BLOCKS_SHOWN = 20
URL_IN_WARC = re.compile(r"#\w+://.*")
COMPARISON_LINE = "{:16}{:>10}{:>10}{:>9}{:>11}{:>15}{:>7}"
COMPARISON_KEY = """\
read: parsing and describing one page. fit: clustering them all. match: placing one described page.
These are CPU times. The paper's are from another machine, and it does not say what it timed.
text-mdl and the two MinHash methods are reconstructions."""


class Command(ProjectCommand):
    """Find the templates of any folder of HTML, or of the store.

    In a project with the add-on, it lists the templates of a spider's model, which --save refits.

    Example: usptotempl cluster saved/ -o labels.csv --report report.html
    """

    def syntax(self) -> str:
        return "[PATH] [options]"

    def add_own_options(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "path", nargs="?", type=user_path, help="a folder, file, zip or WARC; default: the store"
        )
        parser.add_argument("--method", choices=METHODS, help=f"default: {METHODS[0]}")
        parser.add_argument("-k", metavar="N", help="the number of templates; default: chosen (5 for paper)")
        parser.add_argument(
            "-o", "--output", metavar="FILE", type=user_path, help="write each page's template, as CSV"
        )
        parser.add_argument(
            "--report", metavar="FILE", type=user_path, help="write the templates side by side, as HTML"
        )
        parser.add_argument("--save", action="store_true", help="route later crawls by these templates")
        parser.add_argument(
            "--compare",
            action="store_true",
            help="time all five methods, as the paper's Table 4 does, and score them against the sub-folders",
        )
        add_spider_option(parser)
        add_demo_option(parser)

    def check(self, opts: argparse.Namespace) -> None:
        if opts.compare and (opts.method or opts.save):
            raise BadArgument("--compare tries every method and saves none: leave out --method and --save.")
        if opts.compare and opts.report:
            raise BadArgument("--report shows one method's templates: leave out --compare.")
        if opts.report and opts.report.is_dir():
            raise BadArgument(f"--report names a file, and {opts.report} is a folder.")

    def execute(self, opts: argparse.Namespace) -> int:
        self.check(opts)
        needs_model = not opts.demo and (opts.save or not opts.path)
        if needs_model and (spider := user_spider(self.settings, opts.spider)):
            if not opts.path:
                return show_saved(spider, opts)
            self.settings = spider.settings
            self.settings.set("TEMPLATE_MODEL", str(spider.model), "cmdline")
        self.settings.set(
            "TEMPLATE_METHOD", opts.method or self.settings["TEMPLATE_METHOD"] or METHODS[0], "cmdline"
        )
        self.settings.set("TEMPLATE_COUNT", opts.k or self.settings["TEMPLATE_COUNT"], "cmdline")
        if opts.path:
            output = output_of(self.settings).demo if opts.demo else output_of(self.settings)
        else:
            output = self.stored_output(opts.demo)
        # A look at other pages than the model's has nothing to do with the saved model or its ids.
        fresh = opts.compare or (opts.path and not opts.save)
        model_file = ModelFile.from_settings(self.settings, output.model, fresh=fresh)
        router: Router[None] = Router(model_file)
        unread: list[str] = []
        pages = named_pages(opts.path, unread) if opts.path else stored_pages(output.store)
        drawn, left_out = sample(pages, unread) if opts.compare else ([], 0)
        rows = [] if opts.compare else router.observe_all(pages, unread)
        if drawn:
            compare(drawn, left_out, model_file.count, opts)
        elif rows:
            cluster(router, rows, opts)
        if rows and opts.report:
            report_on(router.model, rows, unread, output.store, opts)
        print(*(f"Not read: {fault}\n" for fault in unread), sep="", end="", file=sys.stderr)
        if not drawn and not rows:
            raise BadArgument(f"{opts.path or output.store} holds no HTML page that can be read.")
        return INCOMPLETE if unread else COMPLETE


def show_saved(spider: UserSpider, opts: argparse.Namespace) -> int:
    """The add-on keeps no pages, so there is only its model to show."""
    if opts.save or opts.compare or opts.method or opts.k or opts.output or opts.report:
        raise BadArgument(
            "The add-on keeps no pages. Give a folder of them, as in: usptotempl cluster saved/"
        )
    if not has_model(spider.model):
        raise BadArgument(f"There is no model at {spider.model} yet. Run: scrapy crawl {spider.name}")
    model = ModelFile(spider.model).model
    print(f"{counted(len(model.templates), 'template')} in {spider.model}, by the {model.method} method")
    print(*template_lines(model, {each.id: each.size for each in model.templates.values()}), sep="\n")
    return COMPLETE


def open_store(path: Path) -> closing[Store]:
    from usptotempl.patents.store.store import Store  # saved pages need nothing of the patent application

    return closing(Store(path, create=False))


def stored_pages(path: Path) -> Iterator[Page]:
    with open_store(path) as store:
        yield from store.pages()


def cluster(router: Router[None], rows: list[Row], opts: argparse.Namespace) -> None:
    before = list(router.model.templates)
    if opts.save:
        router.update(refit=True)
    else:
        router.cluster(refit=True)
    model = router.model
    model.labels = model.labels_of(rows)  # of copies too
    print(*table(model), sep="\n")
    if opts.output:
        write_csv(opts.output, LABEL_COLUMNS, label_lines(model, rows))
    if opts.save:
        print(f"Saved in {router.file.path}.")
        if gone := [name for name in before if name not in model.templates]:
            print(f"These templates are gone: {', '.join(gone)}.")
    else:
        print("Routing is unchanged; --save would change it.")


def report_on(
    model: TemplateModel, rows: list[Row], unread: list[str], store: Path, opts: argparse.Namespace
) -> None:
    tally, numbers = PageTally(model), {} if opts.path else patent_numbers(store)
    named: dict[str, Row] = {}
    copies: Counter[str] = Counter()
    for row in rows:
        name = numbers.get(row.name, row.name)
        copies[name] += 1
        named[name := f"{name} ({copies[name]})" if copies[name] > 1 else name] = row
        tally.add_page(name, model.classify_row(row), row.features._asdict(), row.name)

    def open_pages(names: Collection[str]) -> Iterator[tuple[str, Page]]:
        """Reads the pages again, since none was kept."""
        wanted = {(named[name].name, named[name].key): name for name in names}
        urls = {url for url, _ in wanted}
        for page in named_pages(opts.path, []) if opts.path else stored_pages(store):
            with suppress(PageRefused):
                if page.url in urls and (name := wanted.get((page.url, row_of(page, model.method).key))):
                    yield name, page

    where = opts.path or ("the demo's invented pages" if opts.demo else "the stored pages")
    with writing_to(opts.report):
        write_report(opts.report, tally, f"templates of {where}", open_pages, unread)
    print(f"Report: {opts.report}")


def patent_numbers(path: Path) -> dict[str, str]:
    """By address. A stored page's address says little to a reader, and may be long gone."""
    with open_store(path) as store:
        return dict(store.rows("SELECT url, number FROM pages WHERE number NOT NULL"))


def compare(pages: list[Page], left_out: int, k: int | None, opts: argparse.Namespace) -> None:
    names = [page.url or "" for page in pages]
    truth = sub_folders(names) if opts.path else {}
    of_all = f" of {len(pages) + left_out:,}, since text-mdl takes no more" if left_out else ""
    print(f"The paper's Table 4, on {counted(len(pages), 'page')}{of_all}")
    headings = ("method", "templates", "read, ms", "fit, s", "match, ms", "published, ms")
    print(COMPARISON_LINE.format(*headings, "ARI" if truth else "").rstrip(), flush=True)
    labels = {}
    for method in METHODS:
        trial = try_method(method, pages, k)
        labels[method] = trial.model.labels
        score = adjusted_rand_index(list(truth.values()), [labels[method][index] for index in truth])
        line = COMPARISON_LINE.format(
            method,
            len(trial.model.templates),
            f"{1000 * trial.reading / len(pages):.2f}",
            f"{trial.fitting:.2f}",
            f"{1000 * trial.matching / len(pages):.4f}",
            PUBLISHED_MS.get(method, "-"),
            f"{score:z.2f}" if truth else "",
        )
        print(line.rstrip(), flush=True)
    print(COMPARISON_KEY)
    if truth:
        where = f"the {len(set(truth.values()))} sub-folders, over the {len(truth):,} pages in them"
        print(f"ARI (adjusted Rand index): agreement with {where}. 1 is the same grouping, and 0 is chance.")
    else:
        print("To score the methods too, give a folder with a sub-folder of pages for each true template.")
    if opts.output:
        write_csv(opts.output, ("page", *labels), zip(names, *labels.values(), strict=True))


def sub_folders(names: list[str]) -> dict[int, str]:
    """Each page's folder at the first level where they part, by position. Empty if that groups nothing.

    >>> sub_folders(["shop/about.html", "shop/book/1.html", "shop/book/old/2.html", "shop/list/1.html"])
    {1: 'book', 2: 'book', 3: 'list'}
    """
    paths = [URL_IN_WARC.sub("", name).split("/")[:-1] for name in names]
    levels = zip(*filter(None, paths), strict=False)
    depth = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    folders = {index: path[depth] for index, path in enumerate(paths) if len(path) > depth}
    return folders if 1 < len(set(folders.values())) < len(folders) else {}


def table(model: TemplateModel) -> Iterator[str]:
    counts = [counted(len(model.labels), "page"), counted(len(model.templates), "template")]
    counts += [f"{unknown:,} unknown"] if (unknown := model.labels.count(None)) else []
    yield f"{', '.join(counts)}, by the {model.method} method"
    yield from template_lines(model, Counter(model.labels))


def template_lines(model: TemplateModel, sizes: Mapping[Any, int]) -> Iterator[str]:
    yield f"{'template':10}{'pages':>7}  typical page, and blocks"
    for template in model.templates.values():
        name = f"  (named {name})" if (name := model.name_of(template.taught)) else ""
        yield f"{template.id:10}{sizes[template.id]:>7,}  {template.typical}{name}"
        # The blocks that divide a template most evenly say most about it.
        optional = sorted(
            (abs(share - 0.5), label, share) for label, share in template.blocks.items() if 0 < share < 1
        )
        blocks = [f"{label} {min(share, 0.99):.0%}" for _, label, share in optional]
        if len(blocks) > BLOCKS_SHOWN:
            blocks[BLOCKS_SHOWN:] = [f"and {len(blocks) - BLOCKS_SHOWN} more"]
        if blocks:
            yield textwrap.fill(" | ".join(blocks), 110, initial_indent=" " * 19, subsequent_indent=" " * 19)


def label_lines(model: TemplateModel, rows: list[Row]) -> Iterator[tuple[object, ...]]:
    for row, label in zip(rows, model.labels, strict=True):
        match = model.classify_row(row)
        yield row.name, label, match.variant, round(match.distance, 4), *row.features


def write_csv(path: Path, columns: tuple[str, ...], lines: Iterable[tuple[object, ...]]) -> None:
    with writing_to(path), replacing(path) as draft, open_records(draft, "csv", columns) as write:
        for line in lines:
            write(dict(zip(columns, line, strict=True)))
    print(f"Labels: {path}")
