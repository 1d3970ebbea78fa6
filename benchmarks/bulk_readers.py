"""CPU time of reading a week's whole records, as a multiple of the barest pass over the same documents."""

from __future__ import annotations

import argparse
import io
import re
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

from lxml import etree

from tests.bulk.invented import APS_HEADER, with_check
from tests.data import DATA
from usptotempl import read_patents
from usptotempl.patents.sources.bulk.weekly_file import documents

TURN = 100  # documents
DATES = {"aps": "1979-07-03", "st32": "2003-01-07", "xml4": "2024-01-09"}
FIRST_NUMBERS = {"aps": 4_159_541, "st32": 6_502_244, "xml4": 11_864_479}
# The document's own number, and then its date.
_OWN = {
    "aps": re.compile(rb"(?<=WKU  )(\S{9}).*?\nISD  (\d{8})", re.DOTALL),
    "st32": re.compile(rb"<B110>.*?<PDAT>(\w+).*?<B140>.*?<PDAT>(\d{8})", re.DOTALL),
    "xml4": re.compile(rb"<publication-reference>.*?<doc-number>(\w+).*?<date>(\d{8})", re.DOTALL),
}


def samples(format_name: str) -> list[bytes]:
    """Every real full text of a grant in this format."""
    files = sorted((DATA / "bulk" / format_name).iterdir())
    return [each.body for file in files for each in documents(io.BytesIO(file.read_bytes()))]


def build_week(
    path: Path,
    format: str,  # noqa: A002
    size: int,
    *,
    date: str | None = None,
    first: int | None = None,
) -> list[str]:
    """Writes a zip with one weekly file of `size` bytes or just over, and returns the numbers in it.

    `format` is "aps", "st32" or "xml4". The samples repeat, each copy with the ISO `date` and a number of
    its own, counted from `first`. A design stays a design, and so on.
    """
    day = (date or DATES[format]).replace("-", "").encode()
    originals = [(body, _OWN[format].search(body)) for body in samples(format)]
    name = Path(path).with_suffix(".txt" if format == "aps" else ".xml").name
    numbers: list[str] = []
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive,
        archive.open(name, "w") as week,
    ):
        written = week.write(APS_HEADER[:-7] + day[2:] + b"\n") if format == "aps" else 0
        for serial, (body, own) in enumerate(cycle(originals), first or FIRST_NUMBERS[format]):
            if written >= size:
                break
            prefix = re.match(rb"[A-Z]*", own[1])[0].decode()
            digits = f"{serial:08}"[len(prefix) :]
            printed = with_check(prefix + digits) if format == "aps" else prefix + digits
            parts = (body[: own.start(1)], printed.encode(), body[own.end(1) : own.start(2)], day)
            written += week.write(b"".join([*parts, body[own.end(2) :].rstrip(b"\r\n"), b"\n"]))
            numbers.append(f"{prefix}{int(digits)}")
    return numbers


def measure(format_name: str, size: int, folder: Path) -> tuple[int, Counter[str]]:
    """The count of documents, and each reader's CPU seconds. They take turns, so a busy spell slows all."""
    import patpubrender
    from fastpat.parse import grant

    zipped = folder / f"{format_name}.zip"
    numbers = build_week(zipped, format_name, size)
    with zipfile.ZipFile(zipped) as archive:
        plain = Path(archive.extract(archive.namelist()[0], folder))
        packed = archive.open(plain.name)
    is_aps = format_name == "aps"
    # These are handed each document in memory, so they pay for neither reading nor splitting.
    per_document: dict[str, Callable[[bytes], object]] = {
        "bare": (lambda body: body.decode("latin-1").splitlines()) if is_aps else etree.fromstring,
        "unzip": lambda body: packed.read(len(body)),
        "patpubrender, a part": lambda body: patpubrender.parse(body.decode()),
        "patpubrender, with the description": lambda body: patpubrender.parse_to_markdown(body.decode()),
    }
    streams: dict[str, Iterator[object]] = {
        "read_patents": read_patents(plain),
        "from the zip": read_patents(zipped),
        "fastpat, a part": grant.parse_grant_gen1(plain)
        if is_aps
        else grant.parse_wrapper(plain, "us-patent-grant", grant.parse_grant_gen3),
    }
    seconds: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    with plain.open("rb") as week:
        bodies = (document.body for document in documents(week))
        while turn := list(islice(bodies, TURN)):
            for name, results in (
                {name: map(work, turn) for name, work in per_document.items()} | streams
            ).items():
                start = time.process_time()
                for result in islice(results, TURN):
                    del result  # a tree is freed before the next is built
                    counts[name] += 1
                seconds[name] += time.process_time() - start
    if not counts["read_patents"] == counts["from the zip"] == len(numbers):
        raise SystemExit(f"the week has {len(numbers)} documents, and the readers gave {dict(counts)}")
    plain.unlink()
    return len(numbers), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="the size of each week, unzipped")
    size = parser.parse_args().megabytes * 1_000_000
    for format_name in ("xml4", "aps"):
        with tempfile.TemporaryDirectory() as folder:
            count, seconds = measure(format_name, size, Path(folder))
        bare, unzip, whole = seconds["bare"], seconds.pop("unzip"), seconds.pop("from the zip")
        print(f"\n{format_name}, {count:,} documents\n\n| Reader | Seconds | Ratio |\n|---|---|---|")
        for name, spent in seconds.items():
            print(f"| {name} | {spent:.1f} | {spent / bare:.1f} |")
        print(f"| bare, with unzipping | {bare + unzip:.1f} | |")
        print(f"| read_patents on the zip, against that | {whole:.1f} | {whole / (bare + unzip):.1f} |")


if __name__ == "__main__":
    main()
