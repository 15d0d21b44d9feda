"""Going on with a session in an agent of the user's choice."""

from __future__ import annotations

import os

from holdover import agents
from holdover.api.core import Core, explained
from holdover.errors import HoldoverError
from holdover.record import Record
from holdover.store import loops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.hooks import Wire
    from holdover.model import Brief


class Launch(Record):
    """How to start an agent. `env` holds the variables to add to its environment, if any."""

    argv: list[str]
    cwd: str
    env: dict[str, str] = {}


class Launching(Core):
    @explained
    def launch_command(self, agent: str, brief: Brief) -> Launch:
        """The command that goes on with a brief's session in `agent`: natively resumed, or else briefed.

        Run it straight away: that agent's next start in the folder gets no other brief from its hook.
        """
        from holdover.brief import for_agent, handover

        wire: Wire = agents.module(agent, "hook").WIRE
        session = brief.session
        if session is None or session.ending == "empty":
            raise HoldoverError(f"there is no session to go on with in {agent}")
        program, cwd = self._program(agent, wire.program), session.cwd or os.getcwd()
        if not (os.path.isabs(cwd) and os.path.isdir(cwd)):
            raise HoldoverError(f"cannot start {agent}: the session's folder {cwd} is gone")
        native = session.agent == agent and session.source_exists and _is_plain(session.id)
        if native and (command := agents.load(agent).resume_command(session.id)):
            return Launch([program, *command[1:]], cwd)
        loops.hand_over(self._db, session.agent, session.id)
        if program.lower().endswith((".cmd", ".bat")):
            # cmd.exe would run parts of a transcript as commands, so the hook delivers the brief.
            handover.leave(self.config.places.data, agent, cwd, for_agent.handed_over(brief.text).wrapped())
            return Launch([program], cwd)
        # It starts with the wrapper's "<", so no agent takes it for an option, a file or a command.
        opening = for_agent.wrap(for_agent.HANDED_OVER, brief.text)
        handover.leave(self.config.places.data, agent, cwd, "")
        arguments, env = wire.opening(opening)
        return Launch([program, *arguments], cwd, env)

    def _program(self, agent: str, name: str) -> str:
        import shutil

        # Only absolute entries: the others would lead into the project.
        for folder in filter(os.path.isabs, os.get_exec_path(self.env)):
            if (found := shutil.which(name, path=folder)) and os.path.isabs(found):
                return found
        raise HoldoverError(f"cannot start {agent}: its program, {name}, is not on PATH")


def _is_plain(session_id: str) -> bool:
    """An id comes from a file, and must not pass for an option."""
    return session_id[:1].isalnum() and all(c.isalnum() or c in "-_.:" for c in session_id)
