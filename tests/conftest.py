import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import SHARED
from tests.support.home import Home
from tests.support.repos import Repo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

LONG_AGO = 1_700_000_000

# These start agents, a browser, a database, servers or many processes, or wait for real time to pass.
SLOW = (
    "tests/e2e/",
    "tests/page/",
    "tests/team/",
    "tests/server/",
    "tests/survival/",
    "tests/handoff/",
    "tests/hook/",
    "tests/mcp/",
    "tests/test_packaging.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def project(home):
    """A plain folder."""
    return home.folder("code/shop")


@pytest.fixture
def repo(home):
    """A git repository with one old commit."""
    made = Repo.create(home.path / "code" / "shop-api")
    made.commit("Start", {"cart.py": "total = 0\n", "README.md": "# Shop\n"}, when=LONG_AGO)
    return made


@pytest.fixture
def git_tools(monkeypatch):
    """Puts a git that knows reftable, with Git LFS and jj, first on PATH."""
    folder = Path(__file__).parent.parent / ".git-tools" / "bin"
    if not folder.is_dir():
        pytest.skip("needs a newer git, git-lfs and jj: run scripts/install-git")
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED
