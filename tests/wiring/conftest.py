import pytest

from holdover.agents import setup
from tests.wiring.settings import SETTINGS, write


@pytest.fixture
def home(home):
    """With no agent program on PATH."""
    home.env["PATH"] = ""
    return home


@pytest.fixture
def furnished(home):
    """A home in which every agent is present, with settings of the user's own."""
    for each in setup.every().values():
        home.folder(each.folders(home.env)[0])
    for name, text in SETTINGS.items():
        write(home, name, text)
    return home
