"""Claude Code's command hooks."""

from __future__ import annotations

from holdover.agents.hooks import NativeWire, without_mentions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.base import Env
    from holdover.agents.hooks import Moment, Opening, Payload


class ClaudeCodeWire(NativeWire):
    program = "claude"

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        if moment := super().moment(payload, env, notes):
            moment.headless = (
                env.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
                or env.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
            )
            moment.silent = bool(payload.get("agent_id"))
        return moment

    def opening(self, brief: str) -> Opening:
        return [without_mentions(brief)], {}


WIRE = ClaudeCodeWire()
