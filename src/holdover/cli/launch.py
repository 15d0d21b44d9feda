"""`resume --in`: handing the terminal over to an agent."""

from __future__ import annotations

import os
import signal
import subprocess
import sys

from holdover.api import Holdover
from holdover.errors import HoldoverError
from holdover.model import Brief


def start(holdover: Holdover, agent: str, brief: Brief) -> int:
    """Become the agent. On Windows, where no process can, wait for it and return its exit status."""
    launch = holdover.launch_command(agent, brief)
    env = {**holdover.env, **launch.env, "PWD": launch.cwd}
    holdover.close()
    sys.stdout.flush()
    try:
        if sys.platform == "win32":
            signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is meant for the agent
            return subprocess.call(launch.argv, cwd=launch.cwd, env=env)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and so would the agent
            signal.signal(number, signal.SIG_DFL)
        os.chdir(launch.cwd)
        program, *arguments = launch.argv
        added = {name: _utf8(value) for name, value in launch.env.items()}
        os.execve(program, [program, *map(_utf8, arguments)], {**env, **added})
    except OSError as error:
        raise HoldoverError(f"cannot start {launch.argv[0]}: {error.strerror}") from error


def _utf8(text: str) -> str:
    """What the system gets as UTF-8, which agents read whatever the locale."""
    return os.fsdecode(text.encode())
