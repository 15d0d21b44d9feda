"""Holdover installs from a wheel and from a git URL, and runs outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.repos import Repo

CHECKOUT = Path(__file__).resolve().parents[1]
pytestmark = pytest.mark.skipif(not shutil.which("uv"), reason="uv is not installed")


def uv(*arguments):
    subprocess.run(["uv", "--quiet", *map(str, arguments)], check=True, timeout=300)


@pytest.fixture
def source(tmp_path):
    copy = Repo.create(tmp_path / "source")
    shutil.copytree(CHECKOUT / "src", copy.path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, copy.path)
    copy.commit("Holdover")
    return copy.path


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_gives_the_brief(home, project, source, tmp_path, way):
    target = f"holdover @ git+{source.as_uri()}"
    if way == "wheel":
        uv("build", "--wheel", source, "--out-dir", tmp_path / "dist")
        (target,) = (tmp_path / "dist").glob("*.whl")
    uv("venv", "--python", sys.executable, tmp_path / "env")
    uv("pip", "install", "--no-config", "--python", tmp_path / "env", target)
    installed = next((tmp_path / "env").rglob("site-packages")) / "holdover"
    shipped = (path for path in (source / "src" / "holdover").rglob("*") if path.is_file())
    assert [p for p in shipped if not (installed / p.relative_to(source / "src" / "holdover")).exists()] == []
    shutil.rmtree(source)

    home.claude(project).chat("Fix the cart", "Round up?")
    command = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "holdover"
    done = subprocess.run([command], env=home.env, cwd=project, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[1] == "  Round up?  #2"
