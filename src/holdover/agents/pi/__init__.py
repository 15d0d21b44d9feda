"""pi: `sessions/<folder>/<time>_<session>.jsonl`."""

from __future__ import annotations

from holdover.agents.base import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.base import Env


def root(env: Env) -> str:
    return folder(env, "PI_CODING_AGENT_DIR", ".pi", "agent")
