"""Which command the agents should call: an absolute one that upgrades leave in place."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from string import Template

from holdover.agents.base import Env
from holdover.errors import HoldoverError
from holdover.places import expand, user_home

_FIX = "install it for good with `uv tool install` or `pipx install`, and run `holdover install` from there"


def program() -> list[str]:
    """This environment's own script, however Holdover was started and whatever PATH holds."""
    script = os.path.join(sysconfig.get_path("scripts"), "holdover.exe" if os.name == "nt" else "holdover")
    # Hooks run in a project's folder: -P keeps its files from being imported.
    return [script] if os.path.isfile(script) else [sys.executable, "-P", "-m", "holdover"]


def is_found(portable: str, env: Env) -> bool:
    """Whether a shell would find a program that is named through a variable, ~ or PATH."""
    variables = {**env, "HOME": user_home(env)}
    try:
        path = Template(re.sub(r"%(\w+)%", r"${\1}", portable)).substitute(variables)
    except (KeyError, ValueError):
        return True  # only the agent's own shell can tell
    return bool(shutil.which(expand(path, user_home(env)), path=env.get("PATH") or os.defpath))


def check_lasting(env: Env) -> None:
    """Refuse a Holdover that an agent would not be able to start later."""
    folder = sys.prefix
    while folder != (folder := os.path.dirname(folder)):
        # uvx, `uv run --with` and `pipx run` work in tagged caches. A venv's own tag means nothing.
        if os.path.isfile(os.path.join(folder, "CACHEDIR.TAG")):
            raise HoldoverError(f"this Holdover runs from the cache {folder}, which gets cleared; {_FIX}")
    bare = {name: value for name, value in env.items() if name != "PYTHONPATH"}
    try:
        subprocess.run([*program(), "--version"], env=bare, capture_output=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        raise HoldoverError(f"`{' '.join(program())}` does not start on its own; {_FIX}") from None
