"""Running the project's commands as a user does: in a subprocess, against a loopback server."""

import csv
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DAY = date(1979, 7, 3)
DEMO = ("crawl", "uspto", "-a", f"date={DAY}", "-a", "source=demo")
ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "1", "no_proxy": "127.0.0.1,localhost"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)  # or each subprocess compiles the project again
SELECTORS = {"date", "numbers", "query", "assignee", "inventor", "cpc"}
LOG_RECORD = re.compile(r"(?m)^(?=\d{4}-\d\d-\d\d \S+ \[)")
DEBUG = re.compile(r"\S+ \S+ \S+ DEBUG: ")
PROVENANCE = ("url", "fetched_at", "template", "variant", "routed_by")


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def content(records):
    """Records by number, without the keys that say when and how each was fetched and routed."""
    return {r["number"]: {key: value for key, value in r.items() if key not in PROVENANCE} for r in records}


@dataclass
class Result:
    status: int
    text: str
    folder: Path

    @property
    def records(self):
        return read_jsonl(self.folder / "patents.jsonl")

    @property
    def numbers(self):
        return sorted(record["number"] for record in self.records)

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text(encoding="utf-8"))

    @property
    def missing(self):
        return {entry["number"]: entry["reason"] for entry in self.summary["missing"]}


class Cli:
    """The `usptotempl` script, in a folder of its own.

    `start` always launches Python anew. A call forks instead, where that makes no difference.
    """

    fork_server = None  # conftest.py sets one; the benchmarks time true launches

    def __init__(self, folder):
        self.folder = folder
        self.output = folder / "output"

    def start(self, *arguments, program="usptotempl", **options):
        command = [sys.executable, "-m", program, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, **{"env": ENVIRONMENT} | pipes | options)

    def finish(self, process, folder="run"):
        try:
            text, _ = process.communicate(timeout=240)
        finally:
            process.kill()
        # Only a record of level DEBUG, which the user has to ask for, may hold a traceback.
        crashes = [part for part in LOG_RECORD.split(text) if "Traceback" in part and not DEBUG.match(part)]
        assert not crashes, crashes[0]
        assert "ScrapyDeprecationWarning" not in text, text
        return Result(process.returncode, text, self.output / folder)

    def fork(self, *arguments, program="usptotempl", **options):
        """Like `start`, for a command that is only handed to `finish`."""
        if self.fork_server and self.fork_server.can_run(**options):
            return self.fork_server.start(program, map(str, arguments), self.folder, **options)
        return self.start(*arguments, program=program, **options)

    def __call__(self, *arguments, folder="run", **options):
        return self.finish(self.fork(*arguments, **options), folder)

    def scrapy(self, *arguments):
        """Scrapy's own script, which knows nothing of this project's settings."""
        return self(*arguments, program="scrapy")

    def crawl_command(self, url, *extra, rate=0, **arguments):
        arguments = {"run": "run"} | (arguments if set(arguments) & SELECTORS else {"date": DAY} | arguments)
        named = [part for name, value in arguments.items() for part in ("-a", f"{name}={value}")]
        settings = ["-s", f"USPTO_BASE_URL={url}", "-s", f"USPTO_REQUESTS_PER_MINUTE={rate}"]
        return ["crawl", "uspto", *named, *settings, *extra]

    def crawl(self, url, *extra, **arguments):
        """Of 1979-07-03, unless the arguments select something else."""
        return self(*self.crawl_command(url, *extra, **arguments), folder=arguments.get("run", "run"))

    def pages(self, path, *extra):
        return self("crawl", "pages", "-a", f"path={path}", "-a", "run=run", *extra)


@contextmanager
def serving(answer, tls=None):
    """A loopback server. `answer(request)` gives (status, headers, body); `.asked` lists the paths."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            asked.append(self.path)
            status, headers, body = answer(self)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)
            self.close_connection |= "Content-Length" in headers  # it may promise more than was sent

        do_POST = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.asked, server.url = asked, f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def rewriting(portal, rewrite):
    """The portal behind a proxy that passes each reply through `rewrite(path, body)`.

    That gives the new body, or a status, a body and perhaps more headers.
    """

    def answer(request):
        connection = HTTPConnection(portal.url.removeprefix("http://"))
        connection.request(request.command, request.path, request.body or None, dict(request.headers))
        reply = connection.getresponse()
        headers = {name: value for name, value in reply.getheaders() if name.lower() != "content-length"}
        body = rewrite(request.path, reply.read())
        connection.close()
        status, body, *more = body if isinstance(body, tuple) else (reply.status, body)
        return status, headers | dict(*more), body

    with serving(answer) as proxy:
        yield proxy
