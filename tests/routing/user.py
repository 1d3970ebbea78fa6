"""What a user runs: the `learn` command, and a spider with the add-on against a site on loopback."""

import base64
import json
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.cli import Cli, read_jsonl, serving
from usptotempl.repair import Alarm

SPIDER = Path(__file__).with_name("spider.py")


@dataclass
class Crawled:
    values: dict  # by path
    names: dict
    repaired: dict
    alarms: list
    held: int
    seconds: float  # of CPU time, without the start-up
    order: list  # of the items


def teach(model, examples, pages=(), name=None, options=()):
    """`examples` are pages with their values, and `pages` are more of the site."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "pages").mkdir()
        for number, html in enumerate(dict.fromkeys([*(html for html, _ in examples), *pages])):
            (folder / f"pages/{number}.html").write_bytes(_bytes(html))
        listed = [{"page": f"pages/{number}.html", **values} for number, (_, values) in enumerate(examples)]
        (folder / "examples.json").write_text(json.dumps(listed))
        usual = ["--pages", "pages", "-s", f"TEMPLATE_MODEL={model}", *(["--name", name] if name else [])]
        result = Cli(folder)("learn", "examples.json", *usual, *options)
    assert result.status == 0, result.text
    return result


def crawl(model, site, status=200, **settings):
    """`site` has each path's page, in the order of the crawl."""

    def answer(request):
        return status, {"Content-Type": "text/html; charset=utf-8"}, _bytes(site[request.path])

    with TemporaryDirectory() as temporary, serving(answer) as server:
        folder = Path(temporary)
        (folder / "urls.txt").write_text("\n".join(server.url + path for path in site))
        options = [f"-s{name}={value}" for name, value in (settings | {"TEMPLATE_MODEL": model}).items()]
        result = Cli(folder).scrapy("runspider", SPIDER, "-O", "items.jsonl", *options)
        assert (result.status, "ERROR" in result.text, server.asked) == (0, False, list(site)), result.text
        items = {item["url"].removeprefix(server.url): item for item in read_jsonl(folder / "items.jsonl")}
        summary = json.loads((folder / "summary.json").read_text())
    return Crawled(
        {path: items[path]["values"] for path in site},
        {path: items[path]["name"] for path in site},
        {path: items[path]["repaired"] for path in site},
        [Alarm(**alarm) for alarm in summary["alarms"]],
        sum(item["was_held"] for item in items.values()),
        summary["seconds"],
        list(items),
    )


def unpacked(text):
    """A file's text, with that of everything in it that is packed."""
    for run in re.findall(r"[A-Za-z0-9+/]{40,}=*", text):
        with suppress(ValueError, zlib.error):
            text += zlib.decompress(base64.b64decode(run), wbits=47).decode(errors="replace")
    return text


def _bytes(html):
    return html.encode() if isinstance(html, str) else html
