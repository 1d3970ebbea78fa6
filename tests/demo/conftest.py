import pytest

from tests.demo.client import connected


@pytest.fixture
def client():
    with connected() as client:
        yield client
