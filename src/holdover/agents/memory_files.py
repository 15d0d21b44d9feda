"""The files in which the agents keep instructions and memories of their own."""

from __future__ import annotations

import glob
import os

from holdover.agents import setup
from holdover.agents.base import Env


def paths(env: Env, root: str, cwd: str) -> list[str]:
    """Those that exist: the user's own, and the project's from `cwd` upwards."""
    setups = setup.every().values()
    in_a_project = ("AGENTS.md", *(name for each in setups for name in each.project_memory_files))
    places = [place for each in setups for place in each.memory_files(env, root).items()]
    places.append((root, in_a_project))
    while cwd != os.path.dirname(cwd):
        places.append((cwd, in_a_project))
        cwd = os.path.dirname(cwd)
    patterns = (os.path.join(glob.escape(place), name) for place, names in places for name in names)
    return sorted({path for each in patterns for path in glob.glob(each) if os.path.isfile(path)})
