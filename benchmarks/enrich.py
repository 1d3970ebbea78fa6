"""Time and peak memory of `enrich`, on invented tables of about the size of PatentsView's."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from benchmarks.collection import timed
from tests.cli import ENVIRONMENT, Cli
from usptotempl.patents.query.duck import new_connection
from usptotempl.patents.sources.patentsview import ASSIGNEES, CLASSES, INVENTORS

PERSON = "'in-' || hash(n) % 4e6::INT, 'Ann ' || chr((65 + n % 26)::INT), 'Bell' || hash(n) % 4e6::INT"
FIRM = "'as-' || hash(n) % 6e5::INT, 'Sample ' || (6e5 ^ random())::INT || ' Co., Ltd.', '', ''"
CODE = "n // 9e6::INT, 'A' || 10 + hash(n) % 60 || 'B' || hash(n) % 99 || '/00'"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    scale = parser.parse_args().scale
    print("| Table | Million rows | Seconds | Peak MB |\n|---|---|---|---|")
    for table, millions, values in ((INVENTORS, 23, PERSON), (ASSIGNEES, 9, FIRM), (CLASSES, 60, CODE)):
        with tempfile.TemporaryDirectory() as folder:
            cli = Cli(Path(folder))
            (tables := cli.output / "patentsview").mkdir(parents=True)
            for each in (INVENTORS, ASSIGNEES, CLASSES):  # the others have one row
                rows, shown = (int(millions * scale * 1e6), values) if each is table else (1, ",'0'" * 4)
                select = f"SELECT 3930000 + n % 9e6::INT, {shown.lstrip(',')} FROM range({rows}) t(n)"
                columns = ", ".join(each.columns)
                new_connection().sql(f"SELECT {columns} FROM ({select}) t({columns})").write_csv(
                    str(tables / f"{each.name}.tsv"), sep="\t"
                )
            seconds, peak = timed(cli, ("enrich",), env=ENVIRONMENT | {"USPTO_API_KEY": ""})
            print(f"| `{table.name}` | {millions * scale:g} | {seconds:.0f} | {peak} |", flush=True)


if __name__ == "__main__":
    main()
