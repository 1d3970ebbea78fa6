import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from tests.cli import ENVIRONMENT, ROOT

SCRIPTS = Path(sys.executable).parent


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """A copy to build in, since building leaves files behind."""
    copy = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "usptotempl", copy / "usptotempl", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "scrapy.cfg", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


class Daemon:
    """A real Scrapyd on loopback, with the project deployed to it by scrapyd-deploy."""

    def __init__(self, folder, checkout):
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        self.folder, self.url, self.checkout = folder, f"http://127.0.0.1:{port}", checkout
        folder.mkdir()
        (folder / "scrapyd.conf").write_text(
            f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\nitems_dir = items\n"
        )
        with (folder / "daemon.log").open("w") as log:
            self.process = subprocess.Popen(
                [SCRIPTS / "scrapyd"],
                cwd=folder,
                env=ENVIRONMENT,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def deploy(self):
        self.wait_for(lambda: requests.get(f"{self.url}/daemonstatus.json", timeout=5))
        config = self.checkout / "scrapy.cfg"
        config.write_text((ROOT / "scrapy.cfg").read_text().replace("http://localhost:6800", self.url))
        deployed = subprocess.run(
            [SCRIPTS / "scrapyd-deploy"], cwd=self.checkout, env=ENVIRONMENT, capture_output=True, text=True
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
def daemons(tmp_path, checkout):
    started = []

    def start(count):
        started.extend(Daemon(tmp_path / f"node{n}", checkout) for n in range(count))
        for daemon in started:
            daemon.deploy()
        return started

    yield start
    for daemon in started:
        daemon.kill()
