"""Which process has prompted a session of OpenCode 2. Its service does not say."""

from __future__ import annotations

import os

from holdover.agents import open_sessions
from holdover.agents.hooks import Caller
from holdover.system import processes


def is_run(client: Caller) -> bool:
    return "run" in client.arguments


def of(session: str, cwd: str, *, has_choices: bool) -> Caller | None:
    """None if it is out of sight, as the app is. `has_choices`: the session names its agent and model."""
    here = []
    for pid in processes.pids():
        program, *arguments = processes.arguments(pid) or [""]
        if open_sessions.program(program) != "opencode" or arguments[:1] == ["serve"]:
            continue
        client = Caller(pid, arguments)
        if is_run(client) and {session, f"--session={session}"} & set(arguments):
            return client
        if processes.folder(pid) == os.path.realpath(cwd):
            here.append(client)
    runs = [client for client in here if is_run(client) and _may_have_prompted(client, has_choices)]
    windows = [client for client in here if not is_run(client)]
    return runs[0] if runs else max(windows, key=lambda one: processes.last_input(one.pid), default=None)


def _may_have_prompted(run: Caller, has_choices: bool) -> bool:
    """A window always names the agent and the model. A run does so only if it was given both."""
    options = {word.partition("=")[0] for word in run.arguments}
    if options & {"--continue", "-c", "--fork"}:
        return True
    return has_choices == bool("--agent" in options and options & {"--model", "-m"})
