import pytest

from tests.wiring.settings import SETTINGS, write


@pytest.fixture
def home(home):
    """With no agent program on PATH."""
    home.env["PATH"] = ""
    return home


@pytest.fixture
def furnished(home):
    """A home in which all seven agents have settings of the user's own."""
    for name, text in SETTINGS.items():
        write(home, name, text)
    return home
