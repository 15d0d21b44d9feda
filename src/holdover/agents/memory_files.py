"""The files in which the agents keep instructions and memories of their own."""

from __future__ import annotations

import glob
import os
import re

from holdover.agents import claude_code, codex, gemini_cli, hermes, openclaw, pi
from holdover.agents.base import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.base import Env

IN_A_PROJECT = (
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    ".claude/rules/*.md",
    "GEMINI.md",
    ".hermes.md",
    "HERMES.md",
)


def paths(env: Env, root: str, cwd: str) -> list[str]:
    """Those that exist: the user's own, and the project's from `cwd` upwards."""
    slug = re.sub(r"[^A-Za-z0-9]", "-", root)
    places: list[tuple[str, tuple[str, ...]]] = [
        (claude_code.root(env), ("CLAUDE.md", "rules/*.md", f"projects/{slug}/memory/*.md")),
        (codex.root(env), ("AGENTS.md", "AGENTS.override.md")),
        (gemini_cli.root(env), ("GEMINI.md",)),
        (folder(env, "XDG_CONFIG_HOME", ".config"), ("opencode/AGENTS.md",)),
        (pi.root(env), ("AGENTS.md", "APPEND_SYSTEM.md")),
        (hermes.root(env), ("memories/MEMORY.md", "memories/USER.md")),
        (openclaw.root(env), ("workspace/MEMORY.md", "workspace/USER.md", "workspace/AGENTS.md")),
        (root, IN_A_PROJECT),
    ]
    while cwd != os.path.dirname(cwd):
        places.append((cwd, IN_A_PROJECT))
        cwd = os.path.dirname(cwd)
    patterns = (os.path.join(glob.escape(place), name) for place, names in places for name in names)
    return sorted({path for each in patterns for path in glob.glob(each) if os.path.isfile(path)})
