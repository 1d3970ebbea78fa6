import marshal
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import MAGIC_NUMBER
from pathlib import Path

import pytest
import requests

from tests.cli import ENVIRONMENT, ROOT

SCRIPTS = Path(sys.executable).parent
# A checkout on PYTHONPATH would be imported in place of the egg.
NODE_ENVIRONMENT = {name: value for name, value in ENVIRONMENT.items() if name != "PYTHONPATH"}
UNCHECKED_HEADER = MAGIC_NUMBER + b"\1".ljust(
    12, b"\0"
)  # of a .pyc that is not set against its source (PEP 552)


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """A copy to build in, since building leaves files behind."""
    copy = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "usptotempl", copy / "usptotempl", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "scrapy.cfg", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="session")
def egg(checkout):
    build = [SCRIPTS / "scrapyd-deploy", "--build-egg", "project.egg"]
    subprocess.run(build, cwd=checkout, env=ENVIRONMENT, capture_output=True, check=True)
    return checkout / "project.egg"


def with_bytecode(egg, folder):
    """A copy that starts sooner. From the egg as it is built, each job compiles every module again."""
    copy = shutil.copy(egg, folder)
    with zipfile.ZipFile(copy, "a") as archive:
        for name in [name for name in archive.namelist() if name.endswith(".py")]:
            code = compile(archive.read(name), name, "exec", dont_inherit=True)
            archive.writestr(f"{name}c", UNCHECKED_HEADER + marshal.dumps(code))
    return copy


class Daemon:
    """A real Scrapyd on loopback, with the project deployed to it by scrapyd-deploy.

    With `installed`, it also has the checkout on its path, and the runner of docs/deployment.md.
    """

    def __init__(self, folder, installed):
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        self.folder, self.url = folder, f"http://127.0.0.1:{port}"
        folder.mkdir()
        (folder / "scrapyd.conf").write_text(
            f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.05\nitems_dir = items\n"
            + ("runner = usptotempl.scrapyd_runner\n" if installed else "")
        )
        with (folder / "daemon.log").open("w") as log:
            self.process = subprocess.Popen(
                [SCRIPTS / "scrapyd"],
                cwd=folder,
                env=NODE_ENVIRONMENT | ({"PYTHONPATH": str(ROOT)} if installed else {}),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def deploy(self, egg):
        self.wait_for(lambda: requests.get(f"{self.url}/daemonstatus.json", timeout=5))
        config = self.folder / "client" / "scrapy.cfg"
        config.parent.mkdir()
        config.write_text((ROOT / "scrapy.cfg").read_text().replace("http://localhost:6800", self.url))
        deployed = subprocess.run(
            [SCRIPTS / "scrapyd-deploy", "--egg", egg],
            cwd=config.parent,
            env=ENVIRONMENT,
            capture_output=True,
            text=True,
        )
        assert '"spiders": 2' in deployed.stdout, deployed.stdout + deployed.stderr

    def jobs(self, state):
        return requests.get(f"{self.url}/listjobs.json", timeout=30).json()[state]

    def wait_for(self, condition):
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline:
            with suppress(requests.ConnectionError):
                if found := condition():
                    return found
            time.sleep(0.1)
        raise AssertionError((self.folder / "daemon.log").read_text())

    def kill(self):
        """With its jobs, as when the machine goes down."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


@pytest.fixture
def daemons(tmp_path, egg):
    started = []

    def start(count, installed=False, compiled=False):
        started.extend(Daemon(tmp_path / f"node{n}", installed) for n in range(count))
        deployed = with_bytecode(egg, tmp_path) if compiled else egg
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda daemon: daemon.deploy(deployed), started))
        return started

    yield start
    for daemon in started:
        daemon.kill()
