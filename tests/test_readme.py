"""The README's offline commands, in their order, in a folder with only scrapy.cfg."""

import json
import re
import shlex
import subprocess
import sys

from tests.cli import DEMO, ENVIRONMENT, ROOT, read_csv, read_jsonl
from tests.crawls.truth import poorer_than_before
from usptotempl.demo import SampleCatalogue

README = (ROOT / "README.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```\n\n", README, re.DOTALL | re.MULTILINE)


def test_the_offline_commands_do_what_the_readme_shows(tmp_path, first_demo):
    lines = [line.partition("  #")[0].rstrip() for block in blocks("sh") for line in block.splitlines()]
    commands = [line for line in lines if line.startswith("scrapy") and re.search("source=demo|--demo", line)]
    assert len(commands) == 5
    assert commands[0] in (ROOT / "Makefile").read_text()
    assert commands[0].split() == ["scrapy", *DEMO]  # which `first_demo` has run
    done = []
    for command in commands[1:]:
        arguments = [sys.executable, "-m", *shlex.split(command)]
        done.append(subprocess.run(arguments, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True))
    said = [first_demo.text, *(each.stderr for each in done)]
    assert [first_demo.status, *(each.returncode for each in done)] == [0] * 5, said
    assert blocks("text")[0] in said[0]
    assert blocks("text")[1] in said[3]
    mixed = read_jsonl(tmp_path / "output/demo/1979-07-17_limit-100/patents.jsonl")
    assert (len(mixed), poorer_than_before(mixed, SampleCatalogue())) == (100, [])

    shown = json.loads(blocks("json")[0])
    record = read_jsonl(tmp_path / "output/demo/1979-07-03/patents.jsonl")[0]
    for key, value in shown.items():
        assert all(item in record[key] for item in value) if isinstance(value, list) else record[key] == value


def test_discovery_works_on_pages_that_a_clone_can_make(cli, tmp_path):
    save, discover = re.findall(
        r"(?m)^(.*?) +#", next(block for block in blocks("sh") if "discover" in block)
    )
    subprocess.run([sys.executable, *save.split()[1:]], cwd=tmp_path, env=ENVIRONMENT, check=True)
    assert cli(*discover.split()[1:]).status == 0
    rows, catalogue = read_csv(tmp_path / "found/t1.csv"), SampleCatalogue()
    truth = [catalogue.get(row["page"].removesuffix(".html")).title for row in rows]
    assert (len(rows), [row["title"] for row in rows]) == (100, truth)


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            file = page.parent / target if target else page
            assert file.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w-]", "", text.lower().replace(" ", "-")) for text in headings
                ], page.name
