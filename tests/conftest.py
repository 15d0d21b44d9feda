import os
import sys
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
    "tests/platforms/",
    "tests/test_packaging.py",
)

# These are known to pass on Windows' Python: `scripts/test-windows tests`. Many of the others need sh, links,
# signals or Unix's permissions, so all are left out there, unless a file is asked for by name.
ON_WINDOWS = (
    "tests/platforms/",
    "tests/agents/test_claude_code.py",
    "tests/cli/test_encodings.py",
    "tests/digest/test_wording_rules.py",
    "tests/redact/test_rules.py",
    "tests/redact/test_vendors.py",
    "tests/store/test_database.py",
    "tests/system/test_bulk_json.py",
    "tests/system/test_lock.py",
    "tests/system/test_paths.py",
    "tests/system/test_processes.py",
    "tests/test_recording.py",
    "tests/test_rules.py",
    "tests/wiring/test_documents.py",
)


def pytest_ignore_collect(collection_path, config):
    if sys.platform == "win32" and collection_path.match("test_*.py"):
        return not collection_path.relative_to(config.rootpath).as_posix().startswith(ON_WINDOWS)
    return None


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
