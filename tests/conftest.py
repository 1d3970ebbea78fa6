import json
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings
from loky import cpu_count

from tests.cli import DAY, DEMO, ENVIRONMENT, ROOT, Cli, Result
from tests.demo.fault_injector import FaultyPortal
from tests.forking import ForkServer, keep_compiled_templates
from usptotempl.demo import SampleCatalogue

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return cpu_count() + 1  # tests of pacing and timeouts leave a core idle


@pytest.fixture(scope="session", autouse=True)
def _quick_commands(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jinja")
    keep_compiled_templates(folder)
    Cli.fork_server = ForkServer(ENVIRONMENT, folder)


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture
def first_demo(cli, tmp_path_factory):
    """The result of `make demo`'s command, copied to the test's folder. All workers share one true launch."""
    own = tmp_path_factory.getbasetemp()
    shared = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "first-demo"
    outcome = shared.with_suffix(".json")
    with FileLock(shared.with_suffix(".lock")):
        if not outcome.exists():
            shared.mkdir()
            shutil.copy(ROOT / "scrapy.cfg", shared)
            result = cli.finish(Cli(shared).start(*DEMO, program="scrapy"))
            outcome.write_text(json.dumps([result.status, result.text]))
    shutil.copytree(shared, cli.folder, dirs_exist_ok=True)
    return Result(*json.loads(outcome.read_text()), cli.output / f"demo/{DAY}")


@pytest.fixture
def small_portal():
    """The demo portal with 40 patents a week. `.week` has the numbers of 1979-07-03, sorted."""
    with FaultyPortal(SampleCatalogue(per_week=40)) as portal:
        portal.week = sorted(patent.number for patent in portal.catalogue.issued_on(DAY))
        yield portal
