"""Who drives an agent whose hooks do not say: told from its process. Several agents share these options."""

from __future__ import annotations

import os
from typing import Literal

from holdover.agents.base import Env
from holdover.agents.hooks import Caller


def driver(agent: Caller, env: Env) -> Literal["editor", "person", "script"]:
    options = {word.partition("=")[0] for word in agent.arguments}
    if options & {"--acp", "--experimental-acp"}:  # through pipes, but for a person
        return "editor"
    if options & {"-i", "--interactive", "--prompt-interactive"}:
        return "person"
    in_ci = "true" in (env.get("CI"), env.get("GITHUB_ACTIONS"))
    return "script" if in_ci or options & {"-p", "--prompt"} or _is_piped(agent.pid) else "person"


def _is_piped(pid: int) -> bool:
    """Whether a process's input or output is no terminal. Only Linux tells."""
    try:
        ends = [os.readlink(f"/proc/{pid}/fd/{number}") for number in (0, 1)]
    except OSError:
        return False
    return not all(end.startswith(("/dev/pts/", "/dev/tty", "/dev/console")) for end in ends)
