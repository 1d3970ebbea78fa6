"""What the commands share: help with an example, and errors without a traceback."""

from __future__ import annotations

import argparse
import inspect
import io
import os
import sys
from abc import abstractmethod
from pathlib import Path
from typing import Any

from scrapy.commands import ScrapyCommand, ScrapyHelpFormatter
from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.log import configure_logging

from usptotempl.common.errors import BAD_ARGUMENT, FAILED, BadArgument, UserError
from usptotempl.common.output import Output, output_of


class HelpFormatter(ScrapyHelpFormatter, argparse.RawDescriptionHelpFormatter):
    pass


class StoreOnce(argparse.Action):
    """Refuses a second value for an option that takes one. argparse would keep the last and say nothing."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        first = vars(namespace).setdefault("_first_values", {}).setdefault(self.dest, values)
        if first != values:
            raise argparse.ArgumentError(self, f"it takes one value, and was given {first} and {values}")
        setattr(namespace, self.dest, values)


class ProjectCommand(ScrapyCommand):
    """The subclass's docstring is its help, and the first line of that its summary."""

    requires_project = True
    requires_crawler_process = False
    settings: Settings

    def short_desc(self) -> str:
        return self.long_desc().partition("\n")[0].rstrip(".")

    def long_desc(self) -> str:
        return inspect.getdoc(self) or ""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        _escape_what_cannot_be_printed()  # here, since the help is printed before `run`
        parser.formatter_class = HelpFormatter
        parser.usage = str(parser.usage).replace("scrapy", "usptotempl", 1)  # which works in any folder
        parser.register("action", None, StoreOnce)
        self.add_own_options(parser)
        super().add_options(parser)

    def add_own_options(self, parser: argparse.ArgumentParser) -> None:
        """The options that come before Scrapy's global ones."""

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args:
            raise UsageError(f"unexpected {' '.join(args)}")
        if not self.requires_crawler_process:
            configure_logging(self.settings)
        try:
            self.exitcode = self.execute(opts)
            sys.stdout.flush()
        except BrokenPipeError:  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            self.exitcode = FAILED
        except UserError as error:
            print(f"Error: {error}", file=sys.stderr)
            self.exitcode = exit_status(error)
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            self.exitcode = FAILED

    @abstractmethod
    def execute(self, opts: argparse.Namespace) -> int:
        """Do the work and give the exit status."""

    def stored_output(self, demo: bool) -> Output:
        """The output folder whose store to read. The demo's is taken unasked only where there is no other."""
        output = output_of(self.settings)
        if demo or (not output.store.exists() and output.demo.store.exists()):
            output = output.demo
            print(f"Reading the demo's invented samples in {output.store}.", file=sys.stderr)
        if not output.store.exists():
            raise BadArgument(
                f"There is no store at {output.store}. Crawl first, or give -s USPTO_OUTPUT_DIR=FOLDER."
            )
        return output


def _escape_what_cannot_be_printed() -> None:
    """A terminal that knows only ASCII gets `\\xe9` for a letter that it lacks, as standard error does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def add_spider_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--spider", metavar="NAME", help="in a project with the add-on: the spider whose model is meant"
    )


def add_demo_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--demo", action="store_true", help="read the demo's store, not the real one")


def exit_status(error: UserError) -> int:
    return BAD_ARGUMENT if isinstance(error, BadArgument) else FAILED


def user_path(text: str) -> Path:
    return Path(text).expanduser()
