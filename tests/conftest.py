import pytest
from hypothesis import settings
from loky import cpu_count

from tests.cli import DAY, ENVIRONMENT, Cli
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
def small_portal():
    """The demo portal with 40 patents a week. `.week` has the numbers of 1979-07-03, sorted."""
    with FaultyPortal(SampleCatalogue(per_week=40)) as portal:
        portal.week = sorted(patent.number for patent in portal.catalogue.issued_on(DAY))
        yield portal
