"""The examples and the table of methods in docs/usage.md."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from holdover import Holdover, cli

PAGE = (Path(__file__).parents[2] / "docs" / "usage.md").read_text(encoding="utf-8")


def test_the_examples_run(home):
    project = home.folder("code/shop-api")
    session = home.claude(project, id="6be7601b")
    for _ in range(21):
        session.chat("Fix the cart", "Round up?")
    shutil.copytree(home.path / ".claude", home.path / "backup")
    (program,) = re.findall(r"(?s)```python\n(.*?)```", PAGE)
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=project, env=home.env, capture_output=True, text=True, check=True
    )
    assert done.stdout.startswith("found Round up?")
    for line in re.findall(r"(?m)^holdover\b(?!.*--in )[^>\n]*", PAGE):  # --in would start an agent
        words = [word.replace("~", str(home.path)) for word in shlex.split(line, comments=True)[1:]]
        done = home.run(*words, cwd=project)
        assert done.returncode == 0, (line, done.stderr)


def test_every_command_has_its_methods():
    rows = re.findall(r"(?m)^\| (`.*) \| (.*) \|$", PAGE.partition("## From Python")[2])
    commands = {name for row in rows for name in re.findall(r"`([a-z]+)", row[0])}
    methods = {name for row in rows for name in re.findall(r"`([a-z_]+)", row[1])}
    assert commands >= cli.COMMANDS.keys() - {"completion", "hook"}
    assert [name for name in methods if not hasattr(Holdover, name)] == []
