import os
import subprocess
import sys

import pytest

from tests.checks.story import BEFORE
from tests.support.repos import Repo


@pytest.fixture(autouse=True)
def clean_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def reftable():
    return False


@pytest.fixture
def repo(tmp_path, reftable):
    repo = Repo.create(tmp_path / "shop", reftable=reftable)
    repo.commit("Start", {"cart.py": "one", "other.py": "one", ".gitignore": "*.log\n"}, when=BEFORE)
    return repo


@pytest.fixture
def launch():
    """Starts a Python script, and returns its process and the first line that it prints."""
    started = []

    def launch(script, cwd, *arguments):
        process = subprocess.Popen(
            [sys.executable, script, *arguments],
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        started.append(process)
        return process, process.stdout.readline().strip()

    yield launch
    for process in started:
        with process:
            process.kill()
