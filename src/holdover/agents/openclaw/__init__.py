"""OpenClaw: a database in `agents/<agent>/agent/`, or in older releases files in `agents/<agent>/sessions/`."""

from __future__ import annotations

from holdover.agents.base import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.base import Env


def root(env: Env) -> str:
    profile = env.get("OPENCLAW_PROFILE", "").strip()
    name = ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"
    return folder({**env, "HOME": folder(env, "OPENCLAW_HOME")}, "OPENCLAW_STATE_DIR", name)
