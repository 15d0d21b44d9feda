"""Going on with a session in an agent of the user's choice."""

from __future__ import annotations

import os
import shutil

from holdover import agents
from holdover.api.context import Context
from holdover.brief import for_agent, handover
from holdover.errors import HoldoverError
from holdover.model import Brief, Session
from holdover.reports import Launch
from holdover.store import loops, sources


def launch_command(context: Context, agent: str, brief: Brief) -> Launch:
    wire = agents.wire(agent)
    session = brief.session
    if session is None or session.ending == "empty":
        raise HoldoverError(f"there is no session to go on with in {agent}")
    program, cwd = find_program(context, agent, wire.program), session.cwd or os.getcwd()
    if not (os.path.isabs(cwd) and os.path.isdir(cwd)):
        raise HoldoverError(f"cannot start {agent}: the session's folder {cwd} is gone")
    native = session.agent == agent and session.source_exists and _is_plain(session.id)
    source = _native_source(context, session) if native else None
    if source and (arguments := wire.resuming(session.id, source)):
        return Launch([program, *arguments], cwd)
    loops.hand_over(context.db, session.agent, session.id)
    if program.lower().endswith((".cmd", ".bat")):
        # cmd.exe would run parts of a transcript as commands, so the hook delivers the brief.
        handover.leave(context.config.places.data, agent, cwd, for_agent.handed_over(brief.text).wrapped())
        return Launch([program], cwd)
    # It starts with the wrapper's "<", so no agent takes it for an option, a file or a command.
    opening = for_agent.wrap(for_agent.HANDED_OVER, brief.text)
    handover.leave(context.config.places.data, agent, cwd, "")
    arguments, env = wire.opening(opening)
    return Launch([program, *arguments], cwd, env)


def _native_source(context: Context, session: Session) -> str | None:
    """The session's file, if it lies where its agent looks. `sync PATH` reads files from anywhere."""
    usual = set(agents.load(session.agent).source_folders(context.env))
    paths = filter(os.path.exists, sources.paths_of(context.db, session.agent, session.id))
    return next((path for path in paths if path in usual or os.path.dirname(path) in usual), None)


def find_program(context: Context, agent: str, name: str) -> str:
    # Only absolute entries: the others would lead into the project.
    for folder in filter(os.path.isabs, os.get_exec_path(context.env)):
        if (found := shutil.which(name, path=folder)) and os.path.isabs(found):
            return found
    raise HoldoverError(f"cannot start {agent}: its program, {name}, is not on PATH")


def _is_plain(session_id: str) -> bool:
    """An id comes from a file, and must not pass for an option."""
    return session_id[:1].isalnum() and all(c.isalnum() or c in "-_.:" for c in session_id)
