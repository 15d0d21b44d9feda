"""Going on with a session in an agent of the user's choice."""

from __future__ import annotations

import os
import shutil

from holdover import agents
from holdover.api.context import Context, Path
from holdover.brief import for_agent, handover
from holdover.errors import FolderGoneError, HoldoverError
from holdover.find.project import BESIDE, HERE, Project
from holdover.model import Brief, Session
from holdover.reports import Launch
from holdover.store import folders, imported, loops, sessions, sources
from holdover.store.viewer import UNRESTRICTED


def launch_command(context: Context, agent: str, brief: Brief, asked: Path | None) -> Launch:
    wire = agents.wire(agent)
    session = brief.session
    if session is None or session.ending == "empty":
        raise HoldoverError(f"there is no session to go on with in {agent}")
    program, cwd = find_program(context, agent, wire.program), session.cwd or os.getcwd()
    native = session.agent == agent and session.source_exists and _is_plain(session.id)
    # Resumed natively in another folder, the agent would go on with paths that are not there.
    stored = sessions.by_id(context.db, UNRESTRICTED, session.agent, session.id)
    native = native and not (stored and sessions.ran_in(context.db, stored))
    if not _exists(cwd):
        if not (checkout := _checkout_for(context, cwd, asked)):
            raise FolderGoneError(
                f"cannot start {agent}: the session's folder {cwd} is gone, and no other checkout of its"
                " project is known; run this again in one"
            )
        cwd, native = checkout, False
    source = _native_source(context, session) if native else None
    if source and (arguments := wire.resuming(session.id, source)):
        return Launch([program, *arguments], cwd)
    if not (wire.takes_a_first_prompt or wire.hears_prompts(context.env)):
        raise HoldoverError(f"{agent} can get a brief only from its hook; run `holdover install {agent}`")
    loops.hand_over(context.db, session.agent, session.id)
    # cmd.exe would run parts of a transcript as commands, so there too the hook delivers the brief.
    if not wire.takes_a_first_prompt or program.lower().endswith((".cmd", ".bat")):
        handover.leave(context.config.places.data, agent, cwd, for_agent.handed_over(brief.text).wrapped())
        return Launch([program], cwd)
    # It starts with the wrapper's "<", so no agent takes it for an option, a file or a command.
    opening = for_agent.wrap(for_agent.HANDED_OVER, brief.text)
    handover.leave(context.config.places.data, agent, cwd, "")
    arguments, env = wire.opening(opening)
    return Launch([program, *arguments], cwd, env)


def _exists(folder: str) -> bool:
    return os.path.isabs(folder) and os.path.isdir(folder)


def _checkout_for(context: Context, gone: str, asked: Path | None) -> str | None:
    """Where the project of a folder that is gone is now: the asked checkout, or else one that is known."""
    db, config = context.db, context.config
    if not (folder := folders.get(db, gone)):
        return None
    if _exists(folder.real) and not folder.is_excluded(config):  # a link is gone, or the home has moved
        return folder.real
    above = os.path.dirname(gone)
    while os.path.isabs(above) and not os.path.isdir(above) and above != os.path.dirname(above):
        above = os.path.dirname(above)
    clones = [other.root for other in folders.every(db) if imported.same_repository(folder, other)]
    main = folder.repository and os.path.dirname(folder.repository)
    for place in dict.fromkeys([context.project(asked).root, folder.root, main, above, *clones]):
        if place and _exists(place) and not folders.look_at(place).is_excluded(config):
            project = Project(db, config, place)
            if project.checkout and project.tiers.get(gone) in (HERE, BESIDE):
                return project.root
    return None


def _native_source(context: Context, session: Session) -> str | None:
    """The session's file, if it lies where its agent looks. `sync PATH` reads files from anywhere."""
    usual = set(agents.load(session.agent).source_folders(context.env))
    paths = filter(os.path.exists, sources.paths_of(context.db, session.agent, session.id))
    below = tuple(os.path.join(folder, "") for folder in usual)
    return next((path for path in paths if path in usual or path.startswith(below)), None)


def find_program(context: Context, agent: str, name: str) -> str:
    # Only absolute entries: the others would lead into the project.
    for folder in filter(os.path.isabs, os.get_exec_path(context.env)):
        if (found := shutil.which(name, path=folder)) and os.path.isabs(found):
            return found
    raise HoldoverError(f"cannot start {agent}: its program, {name}, is not on PATH")


def _is_plain(session_id: str) -> bool:
    """An id comes from a file, and must not pass for an option."""
    return session_id[:1].isalnum() and all(c.isalnum() or c in "-_.:" for c in session_id)
