import pytest

from holdover.server import freshness
from tests.server.serving import serving


@pytest.fixture(autouse=True)
def always_fresh(monkeypatch):
    """However busy the machine is, a request waits for its sync."""
    monkeypatch.setattr(freshness, "TIMEOUT", 60)
    monkeypatch.setattr(freshness, "CHEAP", 60)


@pytest.fixture
def client(home):
    with serving(home) as client:
        yield client
