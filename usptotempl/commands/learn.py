from __future__ import annotations

import argparse
import itertools
import re
import shlex
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from scrapy.utils.conf import closest_scrapy_cfg, get_config

from usptotempl.addon.project import ADDON, UserSpider
from usptotempl.base_commands.command import ProjectCommand, add_spider_option, user_path
from usptotempl.base_commands.user_project import OUR_SETTINGS, model_file_of, user_spider
from usptotempl.common.errors import COMPLETE, BadArgument
from usptotempl.common.words import counted
from usptotempl.page import Page, PageRefused
from usptotempl.repair import FirstMemory, Memory
from usptotempl.routing.reading import Reading
from usptotempl.routing.router import Router
from usptotempl.routing.teaching import Teaching
from usptotempl.rules import DoubtfulExample, Rules, learn
from usptotempl.rules.value_types import is_filled
from usptotempl.saved import named_pages
from usptotempl.saved.example_files import has_values, read_examples
from usptotempl.templates import TemplateModel, row_of

UNLABELLED_PAGES = 60  # held in memory for learning; the fill rates are of all
NAME = re.compile(r"(?!t\d+\Z)\w(?:[\w .-]{0,58}\w)?")


class Command(ProjectCommand):
    """Teach fields by example, for the pages of any site.

    EXAMPLES is a JSON file, [{"page": "saved/1.html", "title": "...", "authors": ["...", "..."]}],
    or a CSV file with a column `page` and a column for each field, its lists joined by ' | '.
    For a listing, give its first two records: "books": [{"title": "...", "link": "..."}, {...}].
    A number, an ISO date or true gives that type. Of a long text, "the first words ... the last" will do.
    With --name, the pages alone will do: [{"page": "saved/1.html"}].
    Teaching a name again changes the fields that are given, and keeps the others.
    In a Scrapy project with the add-on, it teaches the model of that project's spider.

    Example: usptotempl learn examples.json --pages saved/
    """

    def syntax(self) -> str:
        return "EXAMPLES [--pages PATH] [--name NAME] [options]"

    def add_own_options(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "examples", type=user_path, help="a JSON or CSV file of page paths and their values"
        )
        parser.add_argument(
            "--pages",
            metavar="PATH",
            type=user_path,
            help="more pages of the site, with no values; default for X.json: any folder X.pages",
        )
        parser.add_argument("--name", help="name this kind of page, for template_callbacks and alarms")
        parser.add_argument(
            "--url",
            metavar="REGEX",
            action="append",
            default=[],
            help="the URLs that are of this kind, and no others are; it can be repeated",
        )
        parser.add_argument(
            "--replace", action="store_true", help="drop the fields, URLs and name that these pages had"
        )
        add_spider_option(parser)

    def execute(self, opts: argparse.Namespace) -> int:
        _check_options(opts)
        spider = user_spider(self.settings, opts.spider, opts.name)
        model_file = model_file_of(spider, self.settings)
        folders = [Path(), *filter(None, [opts.pages])]
        examples = read_examples(opts.examples, folders, needs_values=not opts.name)
        taught = [page for page, _ in examples]
        unread: list[str] = []
        beside = opts.examples.with_suffix(".pages")  # as `discover` leaves them
        more = opts.pages or (beside if beside.is_dir() else None)

        def pages() -> Iterator[Page]:
            return named_pages(more, unread) if more else iter(taught)

        router: Router[None] = Router(model_file)
        router.observe_all(taught, unread)
        if unread:
            raise BadArgument(unread[0])
        router.observe_all(pages(), unread)
        Memory(model_file.path, ())  # a damaged one is refused before anything changes
        has_fields, alike = (
            any(has_values(values) for _, values in examples),
            _of_same_layout(taught, pages),
        )
        with warnings.catch_warnings(record=True, action="always", category=DoubtfulExample) as doubts:
            rules = learn(examples, alike) if has_fields else Rules.without_fields([*taught, *alike])
        teaching = Teaching(router, taught, rules, opts.name, opts.url, opts.replace)
        with router.editing():
            router.cluster()
            name = teaching.apply()
        ids = [
            each for each in dict.fromkeys(router.model.classify(page).template for page in taught) if each
        ]
        memory = FirstMemory(router, name)
        for page in taught:
            memory.note(page, router.read(page))
        if has_fields:
            print(
                f"Learned {name} from {len(taught)} of the site's pages, and saved it in {model_file.path}."
            )
        described = list(_described(router, name, pages(), memory.note))
        if has_fields or not router.taught[name].fields:
            memory.save()
        if opts.name:
            print(f"Named {' and '.join(ids) or 'these pages'} {opts.name!r}, in {model_file.path}.")
        print(*(f"{line}\n" for line in described if has_fields), sep="", end="")
        for warning in [*teaching.warnings, *(doubt.message for doubt in doubts)]:
            print(f"Warning: {warning}", file=sys.stderr)
        print(*_next_steps(spider, opts), sep="\n")
        print(*(f"Not read: {fault}\n" for fault in dict.fromkeys(unread)), sep="", end="", file=sys.stderr)
        return COMPLETE


def _check_options(opts: argparse.Namespace) -> None:
    if opts.name is not None and not NAME.fullmatch(opts.name):
        raise BadArgument(
            f"--name: {opts.name!r} will not do. Use up to 60 letters, digits, spaces, dots, _ or -, "
            "and no id such as t1."
        )
    if opts.url and not opts.name:
        raise BadArgument("--url says which URLs have a name. Give --name too.")
    for pattern in opts.url:
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise BadArgument(f"--url: {pattern!r} is not a regular expression: {error}.") from None
        if not pattern.strip():
            raise BadArgument("--url is empty. Give a regular expression, such as '/p/\\d+'.")


def _next_steps(spider: UserSpider | None, opts: argparse.Namespace) -> Iterator[str]:
    if spider is None:
        yield f"Now run: usptotempl crawl pages -a path={shlex.quote(str(opts.pages or 'PATH'))}"
        if (
            closest_scrapy_cfg()
            and get_config().get("settings", "default", fallback=OUR_SETTINGS) != OUR_SETTINGS
        ):
            yield f'To teach a spider of this project instead, it needs the setting ADDONS = {{"{ADDON}": 0}}'
        return
    if opts.name and opts.name not in spider.callbacks:
        method = re.sub(r"\W", "_", opts.name)
        yield f'To route by it, give the spider: template_callbacks = {{"{opts.name}": "parse_{method}"}}'
    yield f"Now run: scrapy crawl {spider.name}"


def _of_same_layout(taught: list[Page], pages: Callable[[], Iterator[Page]]) -> list[Page]:
    """An even sample of the pages that share a template with an example."""
    rows = {}
    for page in itertools.chain(taught, pages()):
        with suppress(PageRefused):
            rows[page.url] = row_of(page, "structure")
    labels = dict(zip(rows, TemplateModel.fit_rows(rows.values(), "structure").labels, strict=True))
    wanted = {labels[page.url] for page in taught}
    names = [name for name, label in labels.items() if label in wanted]
    sample = set(names[:: len(names) // UNLABELLED_PAGES + 1])
    return [page for page in pages() if page.url in sample]


def _described(
    router: Router[None], name: str, pages: Iterable[Page], note: Callable[[Page, Reading[None]], None]
) -> Iterator[str]:
    """Each field's fill rate, on the pages that a crawl will route to the rules."""
    rules = router.taught[name]
    filled: Counter[str] = Counter()
    met: Counter[str] = Counter()
    read = others = 0
    for page in pages:
        note(page, reading := router.read(page))
        if reading.taught_values and router.model.kind_of(reading.taught_by or "") == router.model.kind_of(
            name
        ):
            read += 1
            for field, value in _flattened(reading.taught_values):
                met[field] += 1
                filled[field] += is_filled(value)
        else:
            others += 1
    yield f"The rules fit {counted(read, 'page')}" + (f"; {others:,} have another layout." if others else ".")
    xpaths = rules.xpaths()
    fields = []
    for field, rule in rules.fields.items():
        inner = rules.listings[rule.listing].fields if rule.listing and not rule.column else ()
        fields += [field, *(f"{field}.{key}" for key in inner)]
        if inner:
            yield f"They find {counted(met[fields[-1]], 'record')} of {field}."
    width = max(map(len, ["field", *fields])) + 2
    yield f"{'field':{width}}fill rate  leading rule"
    for field in fields:
        yield f"{field:{width}}{filled[field] / max(met[field], 1):>9.0%}  {xpaths.get(field, 'none')}"


def _flattened(values: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    """Each field's value, and that of each field of each record."""
    for field, value in values.items():
        yield field, value
        for record in value if isinstance(value, list) else ():
            if isinstance(record, dict):
                yield from ((f"{field}.{key}", inner) for key, inner in record.items())
