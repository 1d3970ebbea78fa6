import os
import signal
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import usptotempl
from tests.demo.client import Client


def test_the_command_serves_from_a_zipped_egg_until_interrupted(tmp_path):
    package, egg = Path(usptotempl.__file__).parent, tmp_path / "project.egg"
    with zipfile.ZipFile(egg, "w") as archive:
        for path in package.rglob("*"):
            if path.suffix in (".py", ".html", ".css", ".txt"):
                archive.write(path, path.relative_to(package.parent))
    with subprocess.Popen(
        [sys.executable, "-m", "usptotempl.demo", "--redesign", "tables"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(egg)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run started in the background would pass on its deafness to SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            with closing(Client(SimpleNamespace(url=process.stdout.readline().strip()))) as client:
                client.open_session()
                assert b"<caption>Invented by" in client.page().body
                assert client.document().json["guid"] == "US-4159541-A"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=20) == ("", "")
            assert process.returncode == 0
        finally:
            process.kill()
